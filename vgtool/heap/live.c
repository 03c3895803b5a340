/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/heap/live.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/map.h"
#include "vgtool/base/memory.h"

#include "pub_tool_vki.h"

/* The word before each of glibc's blocks is the size that it set aside, plus these flags. */
#define GLIBC_FLAGS 7UL
#define GLIBC_IS_MAPPED 2UL
#define GLIBC_MOST_PADDING 64

/* An entry is twice a block's size, plus this flag. It is 0 if there is no block. */
#define HAS_GLIBC_HEADER 1UL

/* Most blocks are small and aligned, and are used in the order of their addresses. A table with a
 * place for each such address is then much quicker than hashing, and is an eighth of their size. */
#define ALIGNMENT 16
#define REGION_SIZE 16384
#define LARGEST_SMALL_ENTRY 4096
#define LOOK_IN_OTHERS 0xffff

static Map regions; /* their tables, by their last address */
static Map others;  /* entries, by address */

/* The blocks that one piece of code uses lie in a few regions at a time. */
#define RECENT_REGIONS 256
static MapEntry recent_regions[RECENT_REGIONS];

static UWord add_region(Addr last)
{
    UShort *table = memory_permanent(REGION_SIZE / ALIGNMENT * sizeof *table);

    /* It may have large blocks already. */
    for (UInt i = 0; i < REGION_SIZE / ALIGNMENT; i++)
        table[i] = LOOK_IN_OTHERS;
    return *map_at(&regions, last) = (UWord)table;
}

/* NULL if it has none. */
static inline UShort *place_of(Addr address, Bool may_add)
{
    UWord key = address | (REGION_SIZE - 1);
    MapEntry *recent = &recent_regions[address / REGION_SIZE % RECENT_REGIONS];

    if (UNLIKELY(address % ALIGNMENT != 0))
        return NULL;
    if (UNLIKELY(recent->key != key)) {
        UWord table = map_get(&regions, key);
        if (table == 0 && !may_add)
            return NULL;
        *recent = (MapEntry){key, table != 0 ? table : add_region(key)};
    }
    return (UShort *)recent->value + address % REGION_SIZE / ALIGNMENT;
}

static inline Bool header_fits(Addr address, SizeT size)
{
    const UWord *header = (const UWord *)address - 1;

    if (address % ALIGNMENT != 0 || !guest_page_is_readable((Addr)header))
        return False;
    return (*header & ~GLIBC_FLAGS) - size <=
           GLIBC_MOST_PADDING + (*header & GLIBC_IS_MAPPED ? VKI_PAGE_SIZE : 0);
}

void live_add(Addr address, SizeT size, Bool is_from_glibc)
{
    UWord entry = 2 * size + (is_from_glibc && header_fits(address, size) ? HAS_GLIBC_HEADER : 0);
    Bool is_small = entry <= LARGEST_SMALL_ENTRY;
    UShort *place = place_of(address, is_small);

    if (place)
        *place = is_small ? entry : LOOK_IN_OTHERS;
    if (!place || !is_small)
        *map_at(&others, address) = entry;
}

/* Outside the windows, the block may have been freed and its address given to another. Other
 * allocators keep an address for blocks of much the same size, but glibc does not. */
SizeT live_take(Addr address)
{
    UShort *place = place_of(address, False);
    UWord entry = place && *place != LOOK_IN_OTHERS ? *place : map_take(&others, address);
    SizeT size = entry / 2;

    if (place)
        *place = 0;
    return (entry & HAS_GLIBC_HEADER) && !header_fits(address, size) ? 0 : size;
}
