/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A hash map from non-zero words to words, with no allocation per entry, unlike the SDK's.
 * A zeroed Map is empty.
 */
#ifndef ALGPROF_VGTOOL_BASE_MAP_H
#define ALGPROF_VGTOOL_BASE_MAP_H

#include "pub_tool_basics.h"

typedef struct {
    UWord key; /* 0 in an unused entry */
    UWord value;
} MapEntry;

typedef struct {
    MapEntry *entries;
    UInt capacity; /* 0 or a power of two */
    UInt used;
} Map;

/* Makes room for `count` entries in all. */
void map_reserve(Map *map, UInt count);
/* Empties the map, and keeps its memory. */
void map_clear(Map *map);
void map_free(Map *map);
/* For a map whose values come from VG_(malloc). */
void map_free_with_values(Map *map);

/* Removes a key, and returns its value; 0 if it is absent. */
UWord map_take(Map *map, UWord key);

/* The used entry after `previous`, or the first if that is NULL; NULL at the end. */
MapEntry *map_next(const Map *map, MapEntry *previous);

static inline UWord map_hash(UWord key)
{
    return (key ^ key >> 29) * 0x9e3779b97f4a7c15UL >> 32;
}

static inline MapEntry *map_probe(const Map *map, UWord key)
{
    UWord mask = map->capacity - 1;
    UWord i = map_hash(key) & mask;

    while (map->entries[i].key != key && map->entries[i].key != 0)
        i = (i + 1) & mask;
    return &map->entries[i];
}

/* 0 if the key is absent. */
static inline UWord map_get(const Map *map, UWord key)
{
    return map->used == 0 ? 0 : map_probe(map, key)->value;
}

/* The key's value, which starts as 0. The pointer holds until the next insertion. */
static inline UWord *map_at(Map *map, UWord key)
{
    if (UNLIKELY(map->used >= map->capacity / 4 * 3))
        map_reserve(map, map->used + 1);

    MapEntry *entry = map_probe(map, key);
    if (entry->key == 0) {
        entry->key = key;
        map->used++;
    }
    return &entry->value;
}

#endif
