/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The simulated caches: first-level ones for instructions and data, above a shared last level.
 * Each replaces its least recently used line, and allocates on a write.
 */
#ifndef ALGPROF_VGTOOL_CACHE_H
#define ALGPROF_VGTOOL_CACHE_H

#include "pub_tool_basics.h"

/* Lines are known by their address divided by their size. */
typedef struct {
    UWord *newest; /* by set. Generated code tests this itself, and most accesses end there */
    UWord *older;  /* the other ways, set by set, the more recent first */
    UWord older_ways;
    UWord set_mask;
    UInt line_bits;
} Cache;

extern Cache cache_i1, cache_d1;

void cache_init(void);

typedef enum {
    CACHE_HIT,
    CACHE_MISSED_FIRST_LEVEL,
    CACHE_MISSED_BOTH_LEVELS,
} CacheResult;

/* An access that spans two lines misses once, if either does. It may span no more. */
CacheResult cache_access(Cache *first_level, Addr address, UWord size);

#endif
