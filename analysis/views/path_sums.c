/* SPDX-License-Identifier: MIT */
#include "analysis/views/path_sums.h"

#include <stdlib.h>

#include "dumps/model/paths.h"

void path_sums_start(struct path_sums *sums, const struct profile *profile,
                     enum path_identity identity)
{
    *sums = (struct path_sums){.profile = profile, .rows.width = profile->metrics.count};
    sums->row_of = memory_zeroed(profile->paths.count + 1, sizeof *sums->row_of);
    if (identity == PATHS_BY_NAME)
        sums->namesakes = memory_zeroed(profile->names.count, sizeof *sums->namesakes);
}

static struct key key_of(struct path_sums *sums, struct path path)
{
    struct frame frame = frame_at(sums->profile, path.frame);
    uint32_t parent = sums->row_of[path.parent] - 1;
    if (sums->namesakes == NULL)
        return (struct key){parent, frame.function, frame.is_inlined};
    uint32_t *namesake = &sums->namesakes[profile_function_name(sums->profile, frame.function)];
    if (*namesake == 0)
        *namesake = frame.function + 1;
    return (struct key){parent, *namesake - 1, 0};
}

/* Without recursion, since a path may be of any depth. */
static uint32_t find_row(struct path_sums *sums, uint32_t path)
{
    struct buffer *pending = &sums->pending;
    for (uint32_t at = path; at != PATH_NONE && sums->row_of[at] == 0;
         at = path_at(sums->profile, at).parent)
        buffer_add(pending, &at, sizeof at);
    while (pending->size > 0) {
        uint32_t at = 0;
        pending->size -= sizeof at;
        memcpy(&at, pending->bytes + pending->size, sizeof at);
        sums->row_of[at] = table_intern(&sums->rows, key_of(sums, path_at(sums->profile, at))) + 1;
    }
    return sums->row_of[path] - 1;
}

void path_sums_add(struct path_sums *sums, const struct entry *entry)
{
    struct entry *row = table_at(&sums->rows, find_row(sums, entry->key.subject));
    if (__builtin_add_overflow(row->count, entry->count, &row->count))
        row->count = UINT64_MAX;
    costs_add(row->self, entry->self, sums->rows.width);
}

struct table path_sums_finish(struct path_sums *sums)
{
    const struct table *rows = &sums->rows;
    for (size_t i = rows->count; i-- > 0;) {
        struct entry *row = table_at(rows, i);
        cost_t *inclusive = table_inclusive(rows, row);
        costs_add(inclusive, row->self, rows->width);
        if (row->key.group != NOT_FOUND)
            costs_add(table_inclusive(rows, table_at(rows, row->key.group)), inclusive,
                      rows->width);
    }
    free(sums->row_of);
    free(sums->namesakes);
    free(sums->pending.bytes);
    return sums->rows;
}
