/* SPDX-License-Identifier: MIT */
#include "cli/common/function_choice.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/names/short_name.h"
#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"
#include "nolibc/text.h"

enum {
    MOST_SUGGESTIONS = 10
};

/* How well a text matches a name. The best comes last. */
enum match {
    MATCH_NONE,
    MATCH_ANYWHERE,
    MATCH_WORD,      /* "fit" for "Track::fit(int)" */
    MATCH_SIGNATURE, /* "fit" for "fit(int)" */
    MATCH_SHORTENED, /* as a table shows it */
    MATCH_EXACT,
};

/* Unlike the view by function, it has the components' nodes. */
static const struct view_kind everything = {.name = "function",
                                            .dimension = BY_FUNCTION,
                                            .has_inclusive = true,
                                            .describe = view_describe_function};

static enum match match_of_name(const char *name, const char *text)
{
    if (text_equal(name, text))
        return MATCH_EXACT;
    char *shortened = short_name(name, SHORT_NAME_WIDTH);
    bool is_shown_so = text_equal(shortened, text);
    free(shortened);
    if (is_shown_so)
        return MATCH_SHORTENED;

    enum match match = strcasestr(name, text) != NULL ? MATCH_ANYWHERE : MATCH_NONE;
    for (const char *at = strstr(name, text); at && *at; at = strstr(at + 1, text)) {
        if (strchr("(<[.@", at[strlen(text)]) == NULL)
            continue;
        if (at == name)
            return MATCH_SIGNATURE;
        if (at[-1] == ':' || at[-1] == ' ')
            match = MATCH_WORD;
    }
    return match;
}

/* What follows "PLACE:", where PLACE is the last part of the path; otherwise NULL. */
static const char *after_place(const char *text, const char *path)
{
    const char *rest = text_after(text, path_base(path));
    return rest != NULL && rest[0] == ':' && rest[1] != ':' ? rest + 1 : NULL;
}

static enum match match_of(struct function function, const char *text)
{
    const char *rest = after_place(text, function.object);
    text = rest != NULL ? rest : text;
    rest = after_place(text, function.file);
    return match_of_name(function.name, rest != NULL ? rest : text);
}

static struct function function_of_row(const struct view *view, size_t index)
{
    return profile_function(view->profile, table_at(&view->rows, view->order[index])->key.subject);
}

/* Leaves in the view only the rows that match best. */
static void keep_best(struct view *view, const char *text)
{
    enum match best = MATCH_ANYWHERE;
    size_t kept = 0;
    for (size_t i = 0; i < view->count; i++) {
        enum match match = match_of(function_of_row(view, i), text);
        if (match > best) {
            best = match;
            kept = 0;
        }
        if (match == best)
            view->order[kept++] = view->order[i];
    }
    view->count = kept;
}

static bool look_alike(struct function a, struct function b)
{
    return text_equal(a.name, b.name) && text_equal(path_base(a.file), path_base(b.file)) &&
           text_equal(path_base(a.object), path_base(b.object));
}

static void suggest_nearest(const struct profile *profile, const char *text)
{
    const struct table *functions = &profile->costs[BY_FUNCTION];
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < functions->count; i++) {
        const char *name = profile_function(profile, table_at(functions, i)->key.subject).name;
        char *bare = text_format("%.*s", (int)strcspn(name, "("), name);
        size_t distance = algprof_text_distance(text, bare);
        free(bare);
        if (distance < least && distance <= strlen(text) / 2 &&
            match_of_name(name, text) == MATCH_NONE) {
            least = distance;
            nearest = name;
        }
    }
    say("no function '%s' has a cost%s%s%s%s", text, profile->scope.component ? " in " : "",
        profile->scope.component ? profile->scope.component : "",
        nearest != NULL ? "; the nearest name: " : "; if it was inlined, see 'report --by inlined'",
        nearest != NULL ? nearest : "");
}

/* Each name gets its object or its file, if another has the same name. */
static void suggest_rows(struct view *view, const char *text)
{
    struct grid grid = {0};
    say("'%s' may mean %zu functions; give one of these names:", text, view->count);
    for (size_t i = 0; i < view->count && i < MOST_SUGGESTIONS; i++) {
        struct function function = function_of_row(view, i);
        bool needs_file = false;
        bool needs_object = false;
        for (size_t j = 0; j < view->count; j++) {
            struct function other = function_of_row(view, j);
            if (!text_equal(other.name, function.name))
                continue;
            if (!text_equal(path_base(other.object), path_base(function.object)))
                needs_object = true;
            else if (!text_equal(path_base(other.file), path_base(function.file)))
                needs_file = true;
        }
        grid_right(&grid, "  %s", group_digits(view_row(view, i).self[view->metric]).text);
        grid_left(&grid, "%s%s%s%s%s", needs_object ? path_base(function.object) : "",
                  needs_object ? ":" : "", needs_file ? path_base(function.file) : "",
                  needs_file ? ":" : "", function.name);
        grid_end_row(&grid);
    }
    grid_flush(&grid, stderr);
    if (view->count > MOST_SUGGESTIONS)
        fprintf(stderr, "  and %zu cheaper ones\n", view->count - MOST_SUGGESTIONS);
}

bool function_choose(struct function_choice *choice, const struct profile *profile,
                     const char *text, size_t metric)
{
    struct view view;
    view_build(&view, profile, &everything, metric);
    keep_best(&view, text);

    *choice = (struct function_choice){0};
    bool is_one = view.count > 0;
    for (size_t i = 0; i < view.count && is_one; i++) {
        struct row row = view_row(&view, i);
        is_one = look_alike(function_of_row(&view, 0), function_of_row(&view, i));
        table_intern(&choice->functions, table_at(&view.rows, view.order[i])->key);
        choice->name = row.name;
        choice->calls += row.calls;
        costs_add(choice->self, row.self, view.rows.width);
        costs_add(choice->inclusive, row.inclusive, view.rows.width);
    }
    if (view.count == 0)
        suggest_nearest(profile, text);
    else if (!is_one)
        suggest_rows(&view, text);
    if (!is_one)
        function_choice_release(choice);
    view_release(&view);
    return is_one;
}

void function_choice_print(const struct function_choice *choice, size_t metric, FILE *stream)
{
    print_line(stream, "%s: %s self and %s inclusive, in %s call%s", choice->name,
               group_digits(choice->self[metric]).text,
               group_digits(choice->inclusive[metric]).text,
               group_digits((int64_t)choice->calls).text, text_plural(choice->calls));
}

void function_choice_release(struct function_choice *choice)
{
    table_release(&choice->functions);
}
