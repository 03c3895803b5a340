/* SPDX-License-Identifier: MIT */
#include "nolibc/table.h"

enum {
    FIRST_BUCKET_COUNT = 64
};

static struct algprof_link **bucket_of(const struct algprof_table *table, uint64_t hash)
{
    /* Event ids serve as their own hashes, and may differ only in their high bits. */
    uint64_t mixed = (hash ^ (hash >> 32)) * UINT64_C(0x9e3779b97f4a7c15);

    return &table->buckets[(mixed >> 32) & (table->bucket_count - 1)];
}

bool algprof_table_reserve(struct algprof_table *table, const struct algprof_allocator *allocator)
{
    if (table->count < table->bucket_count / 2)
        return true;

    struct algprof_table grown = {
        .bucket_count = table->bucket_count ? 2 * table->bucket_count : FIRST_BUCKET_COUNT,
    };
    grown.buckets = allocator->allocate(grown.bucket_count * sizeof(struct algprof_link *));
    if (!grown.buckets)
        return false;
    for (size_t i = 0; i < table->bucket_count; i++) {
        while (table->buckets[i]) {
            struct algprof_link *link = table->buckets[i];
            table->buckets[i] = link->next;
            algprof_table_add(&grown, link, link->hash);
        }
    }
    algprof_table_release(table, allocator);
    *table = grown;
    return true;
}

void algprof_table_add(struct algprof_table *table, struct algprof_link *link, uint64_t hash)
{
    struct algprof_link **bucket = bucket_of(table, hash);

    *link = (struct algprof_link){.next = *bucket, .hash = hash};
    *bucket = link;
    table->count++;
}

void algprof_table_remove(struct algprof_table *table, struct algprof_link *link)
{
    struct algprof_link **place = bucket_of(table, link->hash);

    while (*place != link)
        place = &(*place)->next;
    *place = link->next;
    table->count--;
}

struct algprof_link *algprof_table_find(const struct algprof_table *table, uint64_t hash,
                                        const struct algprof_link *previous)
{
    if (table->count == 0)
        return NULL;

    struct algprof_link *link = previous ? previous->next : *bucket_of(table, hash);
    while (link && link->hash != hash)
        link = link->next;
    return link;
}

void algprof_table_release(struct algprof_table *table, const struct algprof_allocator *allocator)
{
    algprof_release(allocator, table->buckets);
    *table = (struct algprof_table){0};
}
