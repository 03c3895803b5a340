/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/counters.h"

#include "vgtool/base/memory.h"

#include "pub_tool_libcassert.h"
#include "pub_tool_libcprint.h"

/* Address space only: pages that are never touched cost nothing. Valgrind's translation table
 * holds two million blocks. */
#define MOST_COUNTERS (1UL << 25)

UChar *counters_base;
static UInt highest_id;

/* The SDK's own function for this has changed its parameters. */
static void give_up(const HChar *why)
{
    VG_(fmsg)("algprof: %s\n", why);
    VG_(exit)(1);
}

void counters_init(void)
{
    SizeT flags_size = MOST_COUNTERS / BLOCKS_PER_GROUP + 128;
    SizeT size = flags_size + MOST_COUNTERS * sizeof(ULong);
    UChar *memory = memory_untouched(size);

    if (!memory)
        give_up("there is no address space for the counters: raise ulimit -v");
    counters_base = memory + flags_size;
    tl_assert((UChar)(Addr)counters_base != 0);
}

void counters_reserve(UInt id)
{
    if (id >= MOST_COUNTERS)
        give_up("the job has run more blocks of code than can be counted");
    highest_id = id;
}

static inline void drain_group(UInt first, ComponentCosts *costs)
{
    ULong *restrict counts = (ULong *)(counters_base + counters_count_offset(first));

    if (costs) {
        ULong *restrict sums = costs_group(costs, first)->runs;
#pragma GCC unroll 16
        for (UInt i = 0; i < BLOCKS_PER_GROUP; i++)
            sums[i] += counts[i];
    }
#pragma GCC unroll 16
    for (UInt i = 0; i < BLOCKS_PER_GROUP; i++)
        counts[i] = 0;
}

void counters_drain(ComponentCosts *costs)
{
    const UInt words = highest_id / (BLOCKS_PER_GROUP * sizeof(UWord)) + 1;
    UWord *flags = (UWord *)counters_base;

    for (UInt word = 0; word < words; word++) {
        UWord set = *--flags;
        if (LIKELY(set == 0))
            continue;
        *flags = 0;
        /* The flags run downwards, so the first group's is the highest byte. */
        while (set != 0) {
            UInt byte = __builtin_clzl(set) / 8;
            set &= ~0UL >> 8 >> 8 * byte;
            drain_group((word * sizeof(UWord) + byte) * BLOCKS_PER_GROUP, costs);
        }
    }
}
