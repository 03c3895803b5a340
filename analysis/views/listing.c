/* SPDX-License-Identifier: MIT */
#include "analysis/views/listing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static bool path_ends_with(const char *path, const char *end)
{
    while (text_after(end, "./") != NULL)
        end += strlen("./");
    if (strlen(end) > strlen(path))
        return false;
    const char *tail = path + strlen(path) - strlen(end);
    return text_equal(tail, end) && (tail == path || tail[-1] == '/');
}

static void add_lines(struct listing *listing, struct listing_request request)
{
    const struct table *rows = &listing->view.rows;
    for (size_t i = 0; i < rows->count; i++) {
        struct entry *row = table_at(rows, i);
        const char *name = profile_name(request.profile, row->key.subject);
        if (request.file != NULL && !path_ends_with(name, request.file))
            continue;
        uint32_t index =
            table_intern(&listing->file_sums, (struct key){.subject = row->key.subject});
        if (index == listing->count)
            APPEND(listing->files, listing->count, (struct listed_file){.name = name});
        costs_add(table_at(&listing->file_sums, index)->self, row->self, rows->width);
        struct listed_line line = {
            (uint32_t)row->key.detail, row->self, table_inclusive(rows, row),
            line_callees_of(&listing->view.callees, row->key.subject, row->key.detail)};
        APPEND(listing->files[index].lines, listing->files[index].line_count, line);
    }
}

static void add_functions(struct listing *listing, struct listing_request request,
                          const struct table *lines)
{
    struct table *sums = &listing->function_sums;
    for (size_t i = 0; i < lines->count; i++) {
        const struct entry *line = table_at(lines, i);
        uint32_t file =
            table_find(&listing->file_sums, (struct key){.subject = pair_first(line->key.detail)});
        if (file != NOT_FOUND && view_selects(&listing->view, line->key.group))
            table_add(sums, (struct key){file, line->key.subject, 0}, 0, line->self, NULL);
    }
    for (size_t i = 0; i < sums->count; i++) {
        const struct entry *sum = table_at(sums, i);
        struct listed_file *file = &listing->files[sum->key.group];
        uint32_t name = table_at(&listing->file_sums, sum->key.group)->key.subject;
        struct listed_function function = {profile_function(request.profile, sum->key.subject).name,
                                           sum->self};
        file->is_own |= request.is_own(request.context, sum->key.subject, name);
        if (sum->self[request.metric] != 0)
            APPEND(file->functions, file->function_count, function);
    }
}

/*
 * Mostly a file's self cost. A line of the user's that calls costly code counts for a tenth, which
 * keeps its file in sight without letting every caller hide the work. It counts for less if the
 * file only waited for its calls. A library's cost counts for a tenth too, so that the user's line
 * which caused it comes first.
 */
static double weigh(const struct listed_file *file, size_t metric)
{
    double self = (double)file->self[metric];
    if (!file->is_own)
        return self / 10;
    double weight = self;
    for (size_t i = 0; i < file->line_count; i++)
        weight = fmax(weight, (double)file->lines[i].inclusive[metric] / (self != 0 ? 10 : 100));
    return weight;
}

static int by_number(const void *left, const void *right)
{
    const struct listed_line *a = left;
    const struct listed_line *b = right;
    return COMPARE(a->number, b->number);
}

static int by_cost(const void *left, const void *right, void *context)
{
    const struct listed_function *a = left;
    const struct listed_function *b = right;
    size_t metric = *(const size_t *)context;
    int order = COMPARE(b->self[metric], a->self[metric]);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static int by_weight(const void *left, const void *right)
{
    const struct listed_file *a = left;
    const struct listed_file *b = right;
    int order = a->weight != b->weight ? COMPARE(b->weight, a->weight) : b->is_own - a->is_own;
    return order != 0 ? order : strcmp(a->name, b->name);
}

void listing_build(struct listing *listing, struct listing_request request)
{
    size_t width = request.profile->metrics.count;
    *listing = (struct listing){.file_sums.width = width, .function_sums.width = width};
    struct line_costs costs;
    line_costs_build(&costs, request.profile, request.functions);
    view_build_lines(&listing->view, request.profile, &costs, request.metric);
    add_lines(listing, request);
    add_functions(listing, request, &costs.lines);
    line_costs_release(&costs);

    for (size_t i = 0; i < listing->count; i++) {
        struct listed_file *file = &listing->files[i];
        file->self = table_at(&listing->file_sums, i)->self;
        file->weight = weigh(file, request.metric);
        qsort(file->lines, file->line_count, sizeof *file->lines, by_number);
        if (file->function_count > 0)
            qsort_r(file->functions, file->function_count, sizeof *file->functions, by_cost,
                    &request.metric);
    }
    if (listing->count > 0)
        qsort(listing->files, listing->count, sizeof *listing->files, by_weight);
}

void listing_release(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        free(listing->files[i].lines);
        free(listing->files[i].functions);
    }
    free(listing->files);
    view_release(&listing->view);
    table_release(&listing->file_sums);
    table_release(&listing->function_sums);
}
