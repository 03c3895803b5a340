/* SPDX-License-Identifier: MIT */
#include "analysis/views/listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "dumps/model/inlining.h"

/* The `group` of a sum. Its subject is a file's name. */
enum sum_kind {
    SUM_OF_FILE,
    SUM_OF_FUNCTION, /* detail: the function */
    SUM_OF_LINE,     /* detail: the line */
    SUM_OF_INLINED,  /* detail: pair_of(the function's name, line) */
};

#define AMBIGUOUS UINT64_MAX
#define ANY_FUNCTION NOT_FOUND

struct builder {
    struct listing *listing;
    struct listing_request request;
    struct view view; /* for the component that it selects */
    struct names bases;
    struct table paths; /* group: function; subject: of `bases`; count: the file's name + 1 */
};

static bool path_ends_with(const char *path, const char *end)
{
    while (text_after(end, "./") != NULL)
        end += strlen("./");
    if (strlen(end) > strlen(path))
        return false;
    const char *tail = path + strlen(path) - strlen(end);
    return text_equal(tail, end) && (tail == path || tail[-1] == '/');
}

static bool selects(const struct builder *builder, struct key key)
{
    const struct table *functions = builder->request.functions;
    return view_selects(&builder->view, key.group) &&
           (!functions || table_find(functions, (struct key){.subject = key.subject}) != NOT_FOUND);
}

static void add_sum(struct builder *builder, struct key key, const cost_t *costs)
{
    const char *wanted = builder->request.file;
    if (wanted == NULL ||
        path_ends_with(profile_name(builder->request.profile, key.subject), wanted))
        table_add(&builder->listing->sums, key, 0, costs, NULL);
}

static struct entry *path_entry(struct builder *builder, uint32_t function, uint32_t file)
{
    const char *base = path_base(profile_name(builder->request.profile, file));
    return table_entry(&builder->paths,
                       (struct key){function, names_add(&builder->bases, base), 0});
}

static void note_path(struct builder *builder, uint32_t function, uint32_t file)
{
    struct entry *entry = path_entry(builder, function, file);
    entry->count = entry->count == 0 || entry->count == file + 1 ? file + 1 : AMBIGUOUS;
}

static void add_lines(struct builder *builder)
{
    const struct profile *profile = builder->request.profile;
    const struct table *lines = &profile->costs[BY_SOURCE];
    for (size_t i = 0; i < lines->count; i++) {
        const struct entry *entry = table_at(lines, i);
        uint32_t function = entry->key.subject;
        uint32_t file = pair_first(entry->key.detail);
        if (profile->inlinings.count > 0) {
            note_path(builder, function, file);
            note_path(builder, ANY_FUNCTION, file);
        }
        if (!selects(builder, entry->key))
            continue;
        add_sum(builder, (struct key){SUM_OF_FILE, file, 0}, entry->self);
        add_sum(builder, (struct key){SUM_OF_FUNCTION, file, function}, entry->self);
        add_sum(builder, (struct key){SUM_OF_LINE, file, pair_second(entry->key.detail)},
                entry->self);
    }
}

/* An inlined call's file has no directory, so it is the one of that name that has costs. */
static void add_inlined_calls(struct builder *builder)
{
    const struct profile *profile = builder->request.profile;
    const struct table *calls = &profile->costs[BY_INLINE];
    for (size_t i = 0; i < calls->count; i++) {
        struct entry *entry = table_at(calls, i);
        if (entry->key.detail == INLINING_NONE || !selects(builder, entry->key))
            continue;
        struct inlining call = inlining_at(profile, (uint32_t)entry->key.detail);
        uint64_t found = path_entry(builder, entry->key.subject, call.file)->count;
        if (found == 0)
            found = path_entry(builder, ANY_FUNCTION, call.file)->count;
        if (found == 0 || found == AMBIGUOUS || call.line == 0)
            continue;
        uint32_t file = (uint32_t)found - 1;
        add_sum(builder, (struct key){SUM_OF_FILE, file, 0}, NULL);
        add_sum(builder, (struct key){SUM_OF_LINE, file, call.line}, NULL);
        add_sum(builder, (struct key){SUM_OF_INLINED, file, pair_of(call.function, call.line)},
                table_inclusive(calls, entry));
    }
}

static void append(struct listed_costs *costs, struct listed_cost cost)
{
    APPEND(costs->items, costs->count, cost);
}

/* A file's sum came before all others of that file, and its count becomes the file's index. */
static void distribute(struct listing *listing, const struct profile *profile, struct entry *sum)
{
    struct key key = sum->key;
    if (key.group == SUM_OF_FILE) {
        sum->count = listing->count;
        APPEND(
            listing->files, listing->count,
            (struct listed_file){.name = profile_name(profile, key.subject), .costs = sum->self});
        return;
    }
    struct key whole = {SUM_OF_FILE, key.subject, 0};
    struct listed_file *file = &listing->files[table_count_of(&listing->sums, whole)];
    uint32_t number = pair_second(key.detail);
    if (key.group == SUM_OF_FUNCTION)
        append(&file->functions,
               (struct listed_cost){0, profile_function(profile, number).name, sum->self});
    else if (key.group == SUM_OF_LINE)
        append(&file->lines, (struct listed_cost){number, NULL, sum->self});
    else
        append(&file->lines, (struct listed_cost){
                                 number, profile_name(profile, pair_first(key.detail)), sum->self});
}

static int costliest_first(const cost_t *a, const cost_t *b, const size_t *metric)
{
    return COMPARE(b[*metric], a[*metric]);
}

static int by_line(const void *left, const void *right, void *metric)
{
    const struct listed_cost *a = left;
    const struct listed_cost *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->function == NULL || b->function == NULL)
        return (a->function != NULL) - (b->function != NULL);
    int order = costliest_first(a->costs, b->costs, metric);
    return order != 0 ? order : strcmp(a->function, b->function);
}

static int by_cost(const void *left, const void *right, void *metric)
{
    const struct listed_file *a = left;
    const struct listed_file *b = right;
    int order = costliest_first(a->costs, b->costs, metric);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static void sort(struct listed_costs *costs, size_t metric)
{
    if (costs->count > 0)
        qsort_r(costs->items, costs->count, sizeof *costs->items, by_line, &metric);
}

void listing_build(struct listing *listing, struct listing_request request)
{
    struct builder builder = {.listing = listing, .request = request};
    *listing = (struct listing){.sums.width = request.profile->metrics.count};
    view_build(&builder.view, request.profile, view_kind_named("component"), request.metric);
    memcpy(listing->totals, builder.view.totals, sizeof listing->totals);
    add_lines(&builder);
    add_inlined_calls(&builder);
    view_release(&builder.view);
    names_release(&builder.bases);
    table_release(&builder.paths);

    for (size_t i = 0; i < listing->sums.count; i++)
        distribute(listing, request.profile, table_at(&listing->sums, i));
    for (size_t i = 0; i < listing->count; i++) {
        sort(&listing->files[i].lines, request.metric);
        sort(&listing->files[i].functions, request.metric);
    }
    if (listing->count > 0)
        qsort_r(listing->files, listing->count, sizeof *listing->files, by_cost, &request.metric);
}

void listing_release(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->files[i].lines.items);
        free(listing->files[i].functions.items);
    }
    free(listing->files);
    table_release(&listing->sums);
}
