/* SPDX-License-Identifier: MIT */
#include "base/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static uint32_t hash_key(struct key key)
{
    return (uint32_t)hash_mix(hash_mix(0, (uint64_t)key.group << 32 | key.subject), key.detail);
}

static uint32_t find(const struct table *table, struct key key, uint32_t hash)
{
    size_t probes = 0;
    uint32_t index = 0;
    while ((index = slots_next(&table->index, hash, &probes)) != NOT_FOUND) {
        struct key found = table_at(table, index)->key;
        if (found.group == key.group && found.subject == key.subject && found.detail == key.detail)
            break;
    }
    return index;
}

uint32_t table_find(const struct table *table, struct key key)
{
    return find(table, key, hash_key(key));
}

uint64_t table_count_of(const struct table *table, struct key key)
{
    uint32_t index = table_find(table, key);
    return index != NOT_FOUND ? table_at(table, index)->count : 0;
}

uint32_t table_intern(struct table *table, struct key key)
{
    uint32_t hash = hash_key(key);
    uint32_t index = find(table, key, hash);
    if (index != NOT_FOUND)
        return index;

    size_t size = table_entry_size(table->width);
    slots_add(&table->index, hash, table->count);
    table->entries = memory_extend(table->entries, table->count, size);
    struct entry *entry = table_at(table, table->count);
    memset(entry, 0, size);
    entry->key = key;
    return (uint32_t)table->count++;
}

struct entry *table_entry(struct table *table, struct key key)
{
    return table_at(table, table_intern(table, key));
}

void table_add(struct table *table, struct key key, uint64_t count, const cost_t *self,
               const cost_t *inclusive)
{
    struct entry *entry = table_entry(table, key);
    if (__builtin_add_overflow(entry->count, count, &entry->count))
        entry->count = UINT64_MAX;
    if (self != NULL)
        costs_add(entry->self, self, table->width);
    if (inclusive != NULL)
        costs_add(table_inclusive(table, entry), inclusive, table->width);
}

void table_widen(struct table *table, size_t width)
{
    struct table wide = {.width = width};
    size_t size = (width < table->width ? width : table->width) * sizeof(cost_t);
    for (size_t i = 0; i < table->count; i++) {
        struct entry *old = table_at(table, i);
        struct entry *entry = table_entry(&wide, old->key);
        entry->count = old->count;
        memcpy(entry->self, old->self, size);
        memcpy(table_inclusive(&wide, entry), table_inclusive(table, old), size);
    }
    table_release(table);
    *table = wide;
}

void table_clear(struct table *table)
{
    if (table->count > 0)
        memset(table->index.slots, 0, table->index.capacity * sizeof *table->index.slots);
    table->count = 0;
}

void table_release(struct table *table)
{
    free(table->entries);
    slots_release(&table->index);
    *table = (struct table){.width = table->width};
}

void costs_subtract_from(cost_t *costs, const cost_t *whole, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        if (__builtin_sub_overflow(whole[i], costs[i], &costs[i]))
            costs[i] = whole[i] < 0 ? INT64_MIN : INT64_MAX;
    }
}

bool costs_are_zero(const cost_t *costs, size_t width)
{
    for (size_t i = 0; i < width; i++) {
        if (costs[i] != 0)
            return false;
    }
    return true;
}

void table_subtract(struct table *table, struct key key, const cost_t *costs)
{
    cost_t *self = table_entry(table, key)->self;
    for (size_t i = 0; i < table->width; i++) {
        cost_t rest = costs[i];
        costs_subtract_from(&rest, &self[i], 1);
        self[i] = rest;
    }
}

static int by_key(const void *left, const void *right, void *table)
{
    struct key a = table_at(table, *(const uint32_t *)left)->key;
    struct key b = table_at(table, *(const uint32_t *)right)->key;
    if (a.group != b.group)
        return a.group < b.group ? -1 : 1;
    if (a.subject != b.subject)
        return a.subject < b.subject ? -1 : 1;
    return COMPARE(a.detail, b.detail);
}

uint32_t *table_order(const struct table *table)
{
    uint32_t *order = memory_zeroed(table->count, sizeof *order);
    for (uint32_t i = 0; i < table->count; i++)
        order[i] = i;
    qsort_r(order, table->count, sizeof *order, by_key, (void *)table);
    return order;
}
