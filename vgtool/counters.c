/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/counters.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_mallocfree.h"

/* Address space only: pages that are never touched cost nothing. Valgrind's translation table
 * holds two million blocks. */
#define MOST_COUNTERS (1UL << 25)

UChar *counters_base;
static UInt highest_id;

void counters_init(void)
{
    SizeT flags_size = MOST_COUNTERS / COUNTERS_PER_GROUP + 64;
    SizeT size = flags_size + MOST_COUNTERS * sizeof(ULong);
    UChar *memory = VG_(am_shadow_alloc)(size);

    if (!memory)
        VG_(out_of_memory_NORETURN)("algprof.counters", size);
    counters_base = memory + flags_size;
    tl_assert((UChar)(Addr)counters_base != 0);
}

void counters_reserve(UInt id)
{
    if (id >= MOST_COUNTERS)
        VG_(out_of_memory_NORETURN)("algprof.counters", id * sizeof(ULong));
    highest_id = id;
}

static void drain_group(UInt first, void (*take)(UInt id, ULong count))
{
    ULong *counts = (ULong *)(counters_base + counters_count_offset(first));

    if (take)
        for (UInt i = 0; i < COUNTERS_PER_GROUP; i++)
            if (counts[i] != 0)
                take(first + i, counts[i]);
    for (UInt i = 0; i < COUNTERS_PER_GROUP; i++)
        counts[i] = 0;
    counters_base[counters_flag_offset(first)] = 0;
}

void counters_drain(void (*take)(UInt id, ULong count))
{
    const UInt per_word = COUNTERS_PER_GROUP * sizeof(UWord);
    const UWord *flags = (const UWord *)counters_base;

    for (UInt first = 0; first <= highest_id; first += per_word) {
        if (LIKELY(*--flags == 0))
            continue;
        for (UInt group = first; group < first + per_word; group += COUNTERS_PER_GROUP)
            if (counters_base[counters_flag_offset(group)] != 0)
                drain_group(group, take);
    }
}
