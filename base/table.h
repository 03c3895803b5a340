/* SPDX-License-Identifier: MIT */
/*
 * Counts and costs by key, in order of arrival. All zero is an empty table without costs, which
 * serves as a set or a map. A pointer to an entry is valid until the table next grows.
 */
#ifndef ALGPROF_BASE_TABLE_H
#define ALGPROF_BASE_TABLE_H

#include <stdbool.h>

#include "base/slots.h"

/* Signed, since some profilers record memory that was freed. */
typedef int64_t cost_t;

struct key {
    uint32_t group;
    uint32_t subject;
    uint64_t detail;
};

struct entry {
    struct key key;
    uint64_t count;
    cost_t self[]; /* one for each metric, followed by the inclusive costs */
};

struct table {
    size_t width; /* the number of metrics */
    size_t count;
    char *entries;
    struct slots index;
};

static inline size_t table_entry_size(size_t width)
{
    return sizeof(struct entry) + 2 * width * sizeof(cost_t);
}

static inline struct entry *table_at(const struct table *table, size_t index)
{
    return (struct entry *)(table->entries + index * table_entry_size(table->width));
}

static inline cost_t *table_inclusive(const struct table *table, struct entry *entry)
{
    return entry->self + table->width;
}

/* The index of the key's entry, or NOT_FOUND. */
uint32_t table_find(const struct table *table, struct key key);
/* The count of the key's entry, or 0 if there is none. */
uint64_t table_count_of(const struct table *table, struct key key);
/* The index of the key's entry, which starts as zero. */
uint32_t table_intern(struct table *table, struct key key);
/* The same, as a pointer. */
struct entry *table_entry(struct table *table, struct key key);
/* Adds to the key's entry. Either array may be NULL. */
void table_add(struct table *table, struct key key, uint64_t count, const cost_t *self,
               const cost_t *inclusive);
/* Takes these self costs from the key's entry. */
void table_subtract(struct table *table, struct key key, const cost_t *costs);
/* The indices of the entries, in order of their keys. The caller frees them. */
uint32_t *table_order(const struct table *table);
/* Makes room for more metrics, which start as zero. A lesser width drops the last. */
void table_widen(struct table *table, size_t width);
/* Empties it, but keeps its memory for reuse. */
void table_clear(struct table *table);
/* Leaves an empty table of the same width. */
void table_release(struct table *table);

/* A sum that does not fit stays at the limit, and makes the result false. */
static inline bool costs_add(cost_t *sums, const cost_t *costs, size_t width)
{
    bool fits = true;
    for (size_t i = 0; i < width; i++) {
        if (__builtin_add_overflow(sums[i], costs[i], &sums[i])) {
            sums[i] = costs[i] > 0 ? INT64_MAX : INT64_MIN;
            fits = false;
        }
    }
    return fits;
}

/* Replaces `costs` by `whole` minus `costs`. */
void costs_subtract_from(cost_t *costs, const cost_t *whole, size_t width);
bool costs_are_zero(const cost_t *costs, size_t width);

#endif
