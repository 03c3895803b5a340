/* SPDX-License-Identifier: MIT */
#include "cli/common/function_choice.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/names/short_name.h"
#include "base/grid.h"
#include "base/message.h"
#include "base/text.h"
#include "nolibc/plain_name.h"
#include "nolibc/spelling.h"
#include "nolibc/text.h"

enum {
    MOST_SUGGESTIONS = 10
};

/* How well a text matches a name. The best comes last. */
enum match {
    MATCH_NONE,
    MATCH_ANYWHERE,
    MATCH_WORD,      /* "Track" for "ns::Track<int>::fit()" */
    MATCH_MEMBER,    /* "fit" for "Track::fit(int)" */
    MATCH_START,     /* "Track<int>::fit" for "Track<int>::fit()" */
    MATCH_PLAIN,     /* "Track::fit" for "void Track<int>::fit<char>(char)" */
    MATCH_SHORTENED, /* as a table shows it */
    MATCH_EXACT,
};

/* Unlike the view by function, it has the components' nodes. */
static const struct view_kind everything = {.name = "function",
                                            .dimension = BY_FUNCTION,
                                            .has_inclusive = true,
                                            .describe = view_describe_function};

/* What overloads and the instances of a template have in common. The caller frees it. */
static char *plain_name(const char *name)
{
    char *plain = text_copy(name);
    spelling_abbreviate(plain);
    plain_name_make(plain);
    plain_name_cut_arguments(plain);
    return plain;
}

/* The plain name, by which the forms for arrays are overloads of operator new and delete too. */
static char *overloaded_name(const char *name)
{
    char *plain = plain_name(name);
    if (text_ends_with(plain, "operator new[]") || text_ends_with(plain, "operator delete[]"))
        plain[strlen(plain) - strlen("[]")] = '\0';
    return plain;
}

static enum match match_of_plain_name(const char *name, const char *text)
{
    char *plain = overloaded_name(name);
    enum match match = text_equal(plain, text) ? MATCH_PLAIN : MATCH_NONE;
    if (match == MATCH_NONE && text_ends_with(plain, text) &&
        plain[strlen(plain) - strlen(text) - 1] == ':')
        match = MATCH_MEMBER;
    free(plain);
    return match;
}

static enum match match_of_name(const char *name, const char *text)
{
    if (text_equal(name, text))
        return MATCH_EXACT;
    char *shortened = short_name(name, SHORT_NAME_WIDTH);
    bool is_shown_so = text_equal(shortened, text);
    free(shortened);
    if (is_shown_so)
        return MATCH_SHORTENED;

    enum match match = match_of_plain_name(name, text);
    if (match != MATCH_NONE)
        return match;
    match = strcasestr(name, text) != NULL ? MATCH_ANYWHERE : MATCH_NONE;
    for (const char *at = strstr(name, text); at && *at; at = strstr(at + 1, text)) {
        if (strchr("(<[.@", at[strlen(text)]) == NULL)
            continue;
        if (at == name)
            return MATCH_START;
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

/* Whether two functions of one name are the same code. Each library may have its own copy of a
 * template or of an allocator, but other namesakes are static, or come from different programs. */
static bool are_copies(struct function a, struct function b)
{
    if (text_after(a.name, "operator new") != NULL || text_after(a.name, "operator delete") != NULL)
        return true;
    return text_equal(path_base(a.file), path_base(b.file)) &&
           (text_equal(path_base(a.object), path_base(b.object)) ||
            (strchr(a.name, '<') != NULL && !spelling_is_unit(a.file)));
}

static bool are_overloads(const struct view *view)
{
    struct names plain_names = {0};
    struct names names = {0};
    struct function *firsts = memory_zeroed(view->count, sizeof *firsts); /* by name */
    bool has_namesakes = false;
    for (size_t i = 0; i < view->count; i++) {
        struct function function = function_of_row(view, i);
        struct function *first = &firsts[names_add(&names, function.name)];
        if (first->name == NULL)
            *first = function;
        has_namesakes |= !are_copies(*first, function);
        names_take(&plain_names, overloaded_name(function.name));
    }
    bool has_one_name = plain_names.count == 1;
    free(firsts);
    names_release(&names);
    names_release(&plain_names);
    return has_one_name && !has_namesakes;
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

static bool is_chosen(const struct function_choice *choice, uint64_t function)
{
    return table_find(&choice->functions, (struct key){.subject = (uint32_t)function}) != NOT_FOUND;
}

static void remove_inner_calls(struct function_choice *choice, const struct view *view)
{
    const struct table *calls = &view->profile->costs[BY_CALL];
    cost_t inner[PROFILE_MAX_METRICS] = {0};
    for (size_t i = 0; i < calls->count; i++) {
        const struct entry *call = table_at(calls, i);
        struct key key = call->key;
        if (key.subject == key.detail || !view_selects(view, key.group) ||
            !is_chosen(choice, key.subject) || !is_chosen(choice, key.detail))
            continue;
        choice->calls -= call->count < choice->calls ? call->count : choice->calls;
        costs_add(inner, call->self, calls->width);
    }
    costs_subtract_from(inner, choice->inclusive, calls->width);
    for (size_t i = 0; i < calls->width; i++)
        choice->inclusive[i] = inner[i] < view->totals[i] ? inner[i] : view->totals[i];
}

/* The shortest, since that of operator new[] serves only if no other form is there. */
static char *common_name(const struct names *names)
{
    char *common = plain_name(names->texts[0]);
    for (size_t i = 1; i < names->count; i++) {
        char *plain = plain_name(names->texts[i]);
        if (strlen(plain) < strlen(common))
            memcpy(common, plain, strlen(plain) + 1);
        free(plain);
    }
    return common;
}

static void choose_rows(struct function_choice *choice, struct view *view)
{
    for (size_t i = 0; i < view->count; i++) {
        struct row row = view_row(view, i);
        table_intern(&choice->functions, table_at(&view->rows, view->order[i])->key);
        names_add(&choice->names, row.name);
        choice->calls += row.calls;
        costs_add(choice->self, row.self, view->rows.width);
        costs_add(choice->inclusive, row.inclusive, view->rows.width);
    }
    remove_inner_calls(choice, view);
    choice->name =
        choice->names.count == 1 ? text_copy(choice->names.texts[0]) : common_name(&choice->names);
}

bool function_choose(struct function_choice *choice, const struct profile *profile,
                     const char *text, size_t metric)
{
    struct view view;
    view_build(&view, profile, &everything, metric);
    keep_best(&view, text);

    *choice = (struct function_choice){0};
    if (view.count == 0)
        suggest_nearest(profile, text);
    else if (are_overloads(&view))
        choose_rows(choice, &view);
    else
        suggest_rows(&view, text);
    view_release(&view);
    return choice->name != NULL;
}

void function_choice_print(const struct function_choice *choice, size_t metric, FILE *stream)
{
    print_line(stream, "%s: %s self and %s inclusive, in %s call%s", choice->name,
               group_digits(choice->self[metric]).text,
               group_digits(choice->inclusive[metric]).text,
               group_digits((int64_t)choice->calls).text, text_plural(choice->calls));
    if (choice->names.count == 1)
        return;
    fprintf(stream, "These %zu functions are taken together:\n", choice->names.count);
    for (size_t i = 0; i < choice->names.count && i < MOST_SUGGESTIONS; i++) {
        /* Wider than in a table, where instances of a template often look the same. */
        char *name = short_name(choice->names.texts[i], 2 * (size_t)SHORT_NAME_WIDTH);
        print_line(stream, "  %s", name);
        free(name);
    }
    if (choice->names.count > MOST_SUGGESTIONS)
        fprintf(stream, "  and %zu cheaper ones\n", choice->names.count - MOST_SUGGESTIONS);
}

void function_choice_release(struct function_choice *choice)
{
    free(choice->name);
    names_release(&choice->names);
    table_release(&choice->functions);
}
