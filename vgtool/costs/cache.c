/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/cache.h"

#include "vgtool/base/options.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

/* Room for one line in a first level. */
typedef struct {
    UWord line;
    ULong *used_at; /* in the directory while the line is listed there, and otherwise the next */
    ULong unlisted_used_at;
} Way;

typedef struct {
    union {           /* set by set */
        Way *ways;    /* of a first level */
        UWord *lines; /* of the last, with the more recently used first */
    };
    UWord way_count;
    UWord set_mask;
    UInt line_bits;
} Cache;

/* Misses in neighbouring lines, one after the other. */
typedef struct {
    Addr missed_at;
    Bool uses_more; /* of that line */
} Stream;

enum {
    STREAM_COUNT = 16
};

CacheDirectory *cache_directories;

static CacheDirectory directories[CACHE_FIRST_LEVELS], dummies[CACHE_FIRST_LEVELS];
static Cache first_levels[CACHE_FIRST_LEVELS], last_level;
static Stream streams[STREAM_COUNT];
static UInt next_stream;

static void build(Cache *cache, const CacheGeometry *geometry)
{
    UWord count = geometry->size / geometry->line_size;

    if (cache == &last_level) {
        cache->lines = VG_(calloc)("algprof.cache", count, sizeof(UWord));
    } else {
        cache->ways = VG_(malloc)("algprof.cache", count * sizeof(Way));
        for (Way *way = cache->ways; way < cache->ways + count; way++)
            *way = (Way){0, &way->unlisted_used_at, 1};
    }
    cache->way_count = geometry->ways;
    cache->set_mask = count / geometry->ways - 1;
    cache->line_bits = VG_(log2)(geometry->line_size);
}

void cache_init(void)
{
    build(&first_levels[CACHE_I1], &options.i1);
    build(&first_levels[CACHE_D1], &options.d1);
    build(&last_level, &options.ll);
    cache_enable(False);
}

void cache_enable(Bool on)
{
    cache_directories = on ? directories : dummies;
}

UInt cache_line_bits(FirstLevel level)
{
    return first_levels[level].line_bits;
}

static inline UWord first_way(const Cache *cache, UWord line)
{
    return (line & cache->set_mask) * cache->way_count;
}

/* The way that holds the line, or else the least recently used. It has no branch to mispredict. */
static inline Way *choose_way(const Cache *cache, UWord line)
{
    Way *way = &cache->ways[first_way(cache, line)];
    Way *chosen = way;
    ULong earliest = ~0ULL;

    for (const Way *end = way + cache->way_count; way < end; way++) {
        ULong time = *way->used_at & -(ULong)(way->line != line);
        chosen = time < earliest ? way : chosen;
        earliest = time < earliest ? time : earliest;
    }
    return chosen;
}

static inline void unlist(CacheDirectory *directory, Way *way)
{
    if (way->used_at != &way->unlisted_used_at)
        directory->starts[way->line % CACHE_DIRECTORY_SIZE] = 0;
    way->unlisted_used_at = *way->used_at;
    way->used_at = &way->unlisted_used_at;
}

static inline Bool misses_first_level(FirstLevel level, UWord line, ULong time)
{
    const Cache *cache = &first_levels[level];
    CacheDirectory *directory = &directories[level];
    UWord place = line % CACHE_DIRECTORY_SIZE;
    Addr listed = directory->starts[place];
    Bool missed = False;

    if (listed != line << cache->line_bits) {
        if (listed != 0)
            unlist(directory, choose_way(cache, listed >> cache->line_bits));

        Way *way = choose_way(cache, line);
        missed = way->line != line;
        unlist(directory, way);
        way->line = line;
        way->used_at = &directory->used_at[place];
        directory->starts[place] = line << cache->line_bits;
    }
    directory->used_at[place] = time;
    return missed;
}

static Bool misses_last_level(UWord line)
{
    UWord *way = &last_level.lines[first_way(&last_level, line)];
    UWord displaced = line;

    for (const UWord *end = way + last_level.way_count; way < end; way++) {
        UWord next = *way;
        *way = displaced;
        if (next == line)
            return False;
        displaced = next;
    }
    return True;
}

/* The line stays in the cache, but its next use comes to the helper. */
static void watch_line(UWord line)
{
    Way *way = choose_way(&first_levels[CACHE_D1], line);

    if (way->line == line)
        unlist(&directories[CACHE_D1], way);
}

static void note_hit(Addr address)
{
    UInt bits = first_levels[CACHE_D1].line_bits;

    for (Stream *stream = streams; stream < streams + STREAM_COUNT; stream++) {
        if (stream->missed_at == address)
            watch_line(address >> bits);
        else if (stream->missed_at >> bits == address >> bits)
            stream->uses_more = True;
    }
}

/* Taking one word from each line is not streaming: memory cannot keep up with that. */
static Bool is_prefetched(Addr address)
{
    UInt bits = first_levels[CACHE_D1].line_bits;
    UWord line = address >> bits;
    Stream *stream = streams;

    while (stream < streams + STREAM_COUNT && (stream->missed_at >> bits) + 1 != line &&
           stream->missed_at >> bits != line + 1)
        stream++;
    Bool continues = stream < streams + STREAM_COUNT;
    Bool was_expected = continues && stream->uses_more;
    if (!continues)
        stream = &streams[next_stream++ % STREAM_COUNT];
    *stream = (Stream){address, False};
    watch_line(line);
    return was_expected;
}

CacheResult cache_access(FirstLevel level, Addr address, UWord size, ULong time)
{
    Addr end = address + size - 1;
    UInt bits = first_levels[level].line_bits;

    if (cache_directories == dummies) {
        dummies[level].starts[(address >> bits) % CACHE_DIRECTORY_SIZE] = address >> bits << bits;
        return CACHE_HIT;
    }

    Bool missed = misses_first_level(level, address >> bits, time);
    if (end >> bits != address >> bits)
        missed |= misses_first_level(level, end >> bits, time + 1);
    Bool prefetches = options.cache_prefetch && level == CACHE_D1;
    if (prefetches && !missed)
        note_hit(end);
    if (!missed)
        return CACHE_HIT;

    bits = last_level.line_bits;
    missed = misses_last_level(address >> bits);
    if (end >> bits != address >> bits)
        missed |= misses_last_level(end >> bits);
    if (prefetches && is_prefetched(end))
        return CACHE_HIT;
    return missed ? CACHE_MISSED_BOTH_LEVELS : CACHE_MISSED_FIRST_LEVEL;
}
