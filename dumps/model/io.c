/* SPDX-License-Identifier: MIT */
#include "dumps/model/io.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    MOST_TALLIED = 256 /* so that many dumps take neither more memory nor more time each */
};

const char *const io_metric_names[IO_METRICS] = {
    "opens",       "reads",     "writes",       "bytes_read",  "bytes_written", "read_ns",
    "write_ns",    "meta_ns",   "seq_reads",    "seq_writes",  "consec_reads",  "consec_writes",
    "rw_switches", "unaligned", "seeks",        "stats",       "mmaps",         "bytes_mapped",
    "syncs",       "renames",   "failed_opens", "failed_stats"};

const char *const io_bin_names[IO_SIZE_BINS] = {"100", "1K",  "10K",  "100K", "1M",
                                                "4M",  "10M", "100M", "1G",   "more"};
const uint64_t io_bin_edges[IO_SIZE_BINS - 1] = {100,     1 << 10,  10 << 10,  100 << 10, 1 << 20,
                                                 4 << 20, 10 << 20, 100 << 20, 1 << 30};

size_t io_metric_named(const char *name)
{
    size_t metric = name != NULL ? 0 : IO_METRICS;
    while (metric < IO_METRICS && !text_equal(name, io_metric_names[metric]))
        metric++;
    return metric;
}

static bool comes_before(struct io_count a, struct io_count b)
{
    return a.count != b.count ? a.count > b.count : a.value > b.value;
}

void io_tally_add(struct io_tally *tally, struct io_count count)
{
    size_t at = 0;
    while (at < tally->count && tally->items[at].value != count.value)
        at++;
    if (at < tally->count)
        costs_add(&count.count, &tally->items[at].count, 1);
    else if (at < MOST_TALLIED)
        tally->items = memory_resize(tally->items, ++tally->count, sizeof count);
    else if (!comes_before(count, tally->items[--at]))
        return;
    for (; at > 0 && comes_before(count, tally->items[at - 1]); at--)
        tally->items[at] = tally->items[at - 1];
    tally->items[at] = count;
}

void io_side_merge(struct io_side *sum, const struct io_side *side)
{
    if (side->end > sum->end)
        sum->end = side->end;
    if (side->slowest_ns > sum->slowest_ns) {
        sum->slowest_ns = side->slowest_ns;
        sum->slowest_size = side->slowest_size;
    }
    costs_add(sum->sizes, side->sizes, IO_SIZE_BINS);
}

void io_pattern_merge(struct io_pattern *sum, const struct io_pattern *pattern)
{
    for (size_t i = 0; i < IO_DIRECTIONS; i++)
        io_side_merge(&sum->sides[i], &pattern->sides[i]);
    for (size_t i = 0; i < pattern->sizes.count; i++)
        io_tally_add(&sum->sizes, pattern->sizes.items[i]);
    for (size_t i = 0; i < pattern->strides.count; i++)
        io_tally_add(&sum->strides, pattern->strides.items[i]);
}

struct io_pattern *io_patterns_entry(struct io_patterns *patterns, struct key key)
{
    size_t count = patterns->keys.count;
    uint32_t index = table_intern(&patterns->keys, key);
    if (index == count)
        APPEND(patterns->items, count, (struct io_pattern){0});
    return &patterns->items[index];
}

const struct io_pattern *io_patterns_find(const struct io_patterns *patterns, struct key key)
{
    static const struct io_pattern empty;
    uint32_t index = table_find(&patterns->keys, key);
    return index != NOT_FOUND ? &patterns->items[index] : &empty;
}

void io_patterns_release(struct io_patterns *patterns)
{
    for (size_t i = 0; i < patterns->keys.count; i++) {
        free(patterns->items[i].sizes.items);
        free(patterns->items[i].strides.items);
    }
    free(patterns->items);
    table_release(&patterns->keys);
}

uint32_t io_add_path(struct names *names, const char *path)
{
    if (strpbrk(path, "?@") == NULL)
        return names_add(names, path);
    return names_take(names, text_without_secrets(path));
}
