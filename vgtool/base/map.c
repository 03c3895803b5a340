/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/base/map.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

#define SMALLEST_CAPACITY 8

MapEntry *map_next(const Map *map, MapEntry *previous)
{
    for (UWord i = previous ? (UWord)(previous - map->entries) + 1 : 0; i < map->capacity; i++)
        if (map->entries[i].key != 0)
            return &map->entries[i];
    return NULL;
}

void map_reserve(Map *map, UInt count)
{
    Map grown = {.capacity = SMALLEST_CAPACITY, .used = map->used};

    while (grown.capacity / 4 * 3 < count)
        grown.capacity *= 2;
    if (grown.capacity <= map->capacity)
        return;
    grown.entries = VG_(calloc)("algprof.map", grown.capacity, sizeof(MapEntry));
    for (MapEntry *entry = NULL; (entry = map_next(map, entry));)
        *map_probe(&grown, entry->key) = *entry;
    map_free(map);
    *map = grown;
}

UWord map_take(Map *map, UWord key)
{
    MapEntry *gap = map->used != 0 ? map_probe(map, key) : NULL;

    if (!gap || gap->key == 0)
        return 0;

    UWord value = gap->value;
    UWord mask = map->capacity - 1;
    /* No search may have to cross the gap, so each entry that lies beyond it moves up. */
    for (UWord i = (gap - map->entries + 1) & mask; map->entries[i].key != 0; i = (i + 1) & mask) {
        MapEntry *entry = &map->entries[i];
        if (((i - map_hash(entry->key)) & mask) >= ((entry - gap) & mask)) {
            *gap = *entry;
            gap = entry;
        }
    }
    *gap = (MapEntry){0};
    map->used--;
    return value;
}

void map_clear(Map *map)
{
    if (map->used != 0)
        VG_(memset)(map->entries, 0, map->capacity * sizeof(MapEntry));
    map->used = 0;
}

void map_free(Map *map)
{
    VG_(free)(map->entries);
    *map = (Map){0};
}

void map_free_with_values(Map *map)
{
    for (MapEntry *entry = NULL; (entry = map_next(map, entry));)
        VG_(free)((void *)entry->value);
    map_free(map);
}
