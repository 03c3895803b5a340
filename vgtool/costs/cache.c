/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/cache.h"

#include "vgtool/base/options.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

typedef struct {
    UWord *lines;   /* set by set. In the last level, the more recently used come first */
    ULong *used_at; /* in a first level, unless the directory has a later time */
    UWord ways;
    UWord set_mask;
    UInt line_bits;
} Cache;

/* Of the set that a line belongs in. */
typedef struct {
    Bool is_found;
    UWord oldest; /* a way */
    ULong latest; /* a time */
} Search;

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

    cache->lines = VG_(calloc)("algprof.cache", count, sizeof(UWord));
    if (cache != &last_level)
        cache->used_at = VG_(calloc)("algprof.cache", count, sizeof(ULong));
    cache->ways = geometry->ways;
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
    return (line & cache->set_mask) * cache->ways;
}

/* One pass, with no branch to mispredict, which also takes the times out of the directory. */
static inline Search search(const Cache *cache, const CacheDirectory *directory, UWord line)
{
    UWord first = first_way(cache, line);
    Search result = {.oldest = first};
    ULong earliest = ~0ULL;

    for (UWord way = first, end = first + cache->ways; way < end; way++) {
        UWord held = cache->lines[way];
        UWord place = held % CACHE_DIRECTORY_SIZE;
        ULong listed_time = directory->used_at[place] & -(ULong)(directory->lines[place] == held);
        ULong time = listed_time > cache->used_at[way] ? listed_time : cache->used_at[way];

        cache->used_at[way] = time;
        result.is_found |= held == line;
        result.latest = time > result.latest ? time : result.latest;
        result.oldest = time < earliest ? way : result.oldest;
        earliest = time < earliest ? time : earliest;
    }
    return result;
}

static void unlist(const Cache *cache, CacheDirectory *directory, UWord place)
{
    /* With more sets than places, it may be of another set than the one just searched. */
    if (cache->set_mask >= CACHE_DIRECTORY_SIZE)
        search(cache, directory, directory->lines[place]);
    directory->lines[place] = 0;
    directory->used_at[place] = 0;
}

static Bool misses_first_level(FirstLevel level, UWord line)
{
    const Cache *cache = &first_levels[level];
    CacheDirectory *directory = &directories[level];
    UWord place = line % CACHE_DIRECTORY_SIZE;
    Search result = search(cache, directory, line);

    unlist(cache, directory, place);
    if (!result.is_found) {
        UWord victim = cache->lines[result.oldest];
        if (directory->lines[victim % CACHE_DIRECTORY_SIZE] == victim)
            unlist(cache, directory, victim % CACHE_DIRECTORY_SIZE);
        cache->lines[result.oldest] = line;
    }
    directory->lines[place] = line;
    directory->used_at[place] = result.latest + 1;
    return !result.is_found;
}

static Bool misses_last_level(UWord line)
{
    UWord *way = &last_level.lines[first_way(&last_level, line)];
    UWord displaced = line;

    for (const UWord *end = way + last_level.ways; way < end; way++) {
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
    search(&first_levels[CACHE_D1], &directories[CACHE_D1], line);
    directories[CACHE_D1].lines[line % CACHE_DIRECTORY_SIZE] = 0;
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

CacheResult cache_access(FirstLevel level, Addr address, UWord size)
{
    Addr end = address + size - 1;
    UInt bits = first_levels[level].line_bits;

    if (cache_directories == dummies) {
        dummies[level].lines[(address >> bits) % CACHE_DIRECTORY_SIZE] = address >> bits;
        return CACHE_HIT;
    }

    Bool missed = misses_first_level(level, address >> bits);
    if (end >> bits != address >> bits)
        missed |= misses_first_level(level, end >> bits);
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
