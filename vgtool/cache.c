/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/cache.h"

#include "vgtool/options.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

Cache cache_i1, cache_d1;
static Cache last_level;

static void build(Cache *cache, const CacheGeometry *geometry, UWord *newest)
{
    UWord sets = geometry->size / geometry->line_size / geometry->ways;

    cache->newest = newest ? newest : VG_(calloc)("algprof.cache", sets, sizeof(UWord));
    cache->older = VG_(calloc)("algprof.cache", sets * geometry->ways, sizeof(UWord));
    cache->older_ways = geometry->ways - 1;
    cache->set_mask = sets - 1;
    cache->line_bits = VG_(log2)(geometry->line_size);
}

void cache_init(void)
{
    /* The tool's own data lies low enough for an instruction to hold its address. */
    static UWord newest_i1[MOST_FIRST_LEVEL_SETS];
    static UWord newest_d1[MOST_FIRST_LEVEL_SETS];

    build(&cache_i1, &options.i1, newest_i1);
    build(&cache_d1, &options.d1, newest_d1);
    build(&last_level, &options.ll, NULL);
}

static inline Bool misses_line(const Cache *cache, UWord line)
{
    UWord set = line & cache->set_mask;
    UWord displaced = cache->newest[set];

    if (displaced == line)
        return False;
    cache->newest[set] = line;

    UWord *way = &cache->older[set * cache->older_ways];
    for (const UWord *end = way + cache->older_ways; way < end; way++) {
        UWord next = *way;
        *way = displaced;
        if (next == line)
            return False;
        displaced = next;
    }
    return True;
}

static inline Bool misses(const Cache *cache, Addr address, UWord size)
{
    UWord first = address >> cache->line_bits;
    UWord last = (address + size - 1) >> cache->line_bits;
    Bool missed = misses_line(cache, first);

    if (UNLIKELY(last != first))
        missed |= misses_line(cache, last);
    return missed;
}

CacheResult cache_access(Cache *first_level, Addr address, UWord size)
{
    if (!misses(first_level, address, size))
        return CACHE_HIT;
    return misses(&last_level, address, size) ? CACHE_MISSED_BOTH_LEVELS : CACHE_MISSED_FIRST_LEVEL;
}
