/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The simulated caches: first-level ones for instructions and data, above a shared last level.
 * Each replaces its least recently used line, and allocates on a write.
 *
 * Generated code deals with first-level hits itself. It looks the line up in a directory, and
 * writes the time beside it. So no order need be kept, and a helper runs only for a miss, or for
 * one of the few lines that share a place in the directory.
 */
#ifndef ALGPROF_VGTOOL_COSTS_CACHE_H
#define ALGPROF_VGTOOL_COSTS_CACHE_H

#include "pub_tool_basics.h"

#define CACHE_DIRECTORY_SIZE 8192

typedef enum {
    CACHE_I1,
    CACHE_D1,
    CACHE_FIRST_LEVELS
} FirstLevel;

/* A line is placed by the lowest bits of its number, which is its address divided by its size. */
typedef struct {
    UWord starts[CACHE_DIRECTORY_SIZE]; /* the address of a line in the cache, or 0 */
    UWord gap[40];                      /* keeps a line and its time in different real cache sets */
    ULong used_at[CACHE_DIRECTORY_SIZE];
} CacheDirectory;

/* By FirstLevel. While the caches are off these are dummies, in which nearly everything hits. */
extern CacheDirectory *cache_directories;

void cache_init(void);
/* While they are off, they keep their contents and see nothing. */
void cache_enable(Bool on);
UInt cache_line_bits(FirstLevel level);

typedef enum {
    CACHE_HIT,
    CACHE_MISSED_FIRST_LEVEL,
    CACHE_MISSED_BOTH_LEVELS,
} CacheResult;

/* An access that spans two lines misses once, if either does. It may span no more.
 * `time` is at least 2, and rises by 2 or more with each access. */
CacheResult cache_access(FirstLevel level, Addr address, UWord size, ULong time);

#endif
