/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread that stops very often is faster translated. Each stop adds its cost to the thread's lost
 * time, and each stretch of untranslated code takes some off again. At the limit the thread
 * lingers, which means that it stays translated for a while, and then tries again.
 *
 * The figures are ticks, of which there are two or three to the nanosecond.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_OVERHEAD_H
#define ALGPROF_VGTOOL_FASTFORWARD_OVERHEAD_H

#include "vgtool/base/arch.h"

#include "pub_tool_basics.h"

#define OVERHEAD_STEP_TICKS 1000
#define OVERHEAD_TRANSLATION_TICKS 500000
#define OVERHEAD_UNWINDING_TICKS 1000
#define OVERHEAD_FRAME_TICKS 100
#define OVERHEAD_SAVED_PER_TICK 3
#define OVERHEAD_MOST_LOST 20000000
#define OVERHEAD_LINGER_TICKS 3000000
#define OVERHEAD_LINGER_PER_UNWINDING 32
#define OVERHEAD_STEPS_PER_BREAKPOINT 100

typedef struct {
    ULong lost;
    ULong unwinding_ticks; /* of the last time */
    ULong lingers_until;   /* or 0 */
    ULong steps_since_site;
} Overhead;

static inline void overhead_note_run(Overhead *overhead, ULong ticks, ULong lost_ticks)
{
    overhead->lost = VG_MIN(overhead->lost, OVERHEAD_MOST_LOST) + lost_ticks;
    overhead->lost -= VG_MIN(overhead->lost, OVERHEAD_SAVED_PER_TICK * ticks);
}

static inline void overhead_note_step(Overhead *overhead)
{
    overhead->lost += OVERHEAD_STEP_TICKS;
    overhead->steps_since_site++;
}

/* Lingering helps only in code that runs again and again. */
static inline void overhead_note_translation(Overhead *overhead)
{
    overhead->lost -= VG_MIN(overhead->lost, OVERHEAD_TRANSLATION_TICKS);
}

static inline void overhead_note_unwinding(Overhead *overhead, UWord frames)
{
    overhead->unwinding_ticks = OVERHEAD_UNWINDING_TICKS + frames * OVERHEAD_FRAME_TICKS;
    overhead->lost += overhead->unwinding_ticks;
}

static inline Bool overhead_is_too_high(const Overhead *overhead)
{
    return overhead->lost >= OVERHEAD_MOST_LOST;
}

/* Whether it is held up by the code around the sites, rather than by the sites themselves. */
static inline Bool overhead_needs_breakpoints(Overhead *overhead)
{
    if (!overhead_is_too_high(overhead) ||
        overhead->steps_since_site < OVERHEAD_STEPS_PER_BREAKPOINT)
        return False;
    overhead->steps_since_site = 0; /* the page may have no room, and asking takes time */
    return True;
}

static inline void overhead_linger(Overhead *overhead)
{
    overhead->lingers_until =
        arch_ticks() +
        VG_MAX(OVERHEAD_LINGER_TICKS, OVERHEAD_LINGER_PER_UNWINDING * overhead->unwinding_ticks);
}

static inline Bool overhead_is_lingering(Overhead *overhead)
{
    if (overhead->lingers_until != 0 && arch_ticks() > overhead->lingers_until)
        overhead->lingers_until = 0;
    return overhead->lingers_until != 0;
}

#endif
