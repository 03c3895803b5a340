/* SPDX-License-Identifier: MIT */
/* A hash table of links that its user embeds in its own records, and owns. */
#ifndef ALGPROF_NOLIBC_TABLE_H
#define ALGPROF_NOLIBC_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "nolibc/allocator.h"

struct algprof_link {
    struct algprof_link *next;
    uint64_t hash;
};

/* Starts zeroed. */
struct algprof_table {
    struct algprof_link **buckets;
    size_t bucket_count; /* 0, or a power of two */
    size_t count;
};

/* The record whose `member` is at `pointer`. */
#define ALGPROF_CONTAINER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Makes room for one more link, so that adding cannot fail. False without memory. */
bool algprof_table_reserve(struct algprof_table *table, const struct algprof_allocator *allocator);
void algprof_table_add(struct algprof_table *table, struct algprof_link *link, uint64_t hash);
void algprof_table_remove(struct algprof_table *table, struct algprof_link *link);
/* The next link with this hash after `previous`, or the first if that is NULL. */
struct algprof_link *algprof_table_find(const struct algprof_table *table, uint64_t hash,
                                        const struct algprof_link *previous);
/* Frees the buckets, and leaves the table empty. */
void algprof_table_release(struct algprof_table *table, const struct algprof_allocator *allocator);

#endif
