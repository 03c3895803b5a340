/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A thread that stops very often is faster translated. Each stop adds its cost to the thread's
 * lost time, and each stretch of untranslated code wins some back. At the limit the thread lingers
 * in translated code for a while, and then tries again.
 *
 * The figures are ticks, of which there are two or three to the nanosecond.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_OVERHEAD_H
#define ALGPROF_VGTOOL_FASTFORWARD_OVERHEAD_H

#include "vgtool/base/arch.h"

#include "pub_tool_basics.h"

#define PACE_STEP_TICKS 1000
#define PACE_TRANSLATION_TICKS 500000
#define PACE_UNWINDING_TICKS 1000
#define PACE_FRAME_TICKS 100
#define PACE_SAVED_PER_TICK 3
#define PACE_MOST_LOST 20000000
#define PACE_LINGER_TICKS 3000000
#define PACE_LINGER_PER_UNWINDING 32
#define PACE_STEPS_PER_BREAKPOINT 100

typedef struct {
    ULong lost;
    ULong unwinding_ticks; /* of the last time */
    ULong lingers_until;   /* or 0 */
    ULong steps_since_site;
} Pace;

static inline void pace_note_run(Pace *pace, ULong ticks, ULong lost_ticks)
{
    pace->lost = VG_MIN(pace->lost, PACE_MOST_LOST) + lost_ticks;
    pace->lost -= VG_MIN(pace->lost, PACE_SAVED_PER_TICK * ticks);
}

static inline void pace_note_step(Pace *pace)
{
    pace->lost += PACE_STEP_TICKS;
    pace->steps_since_site++;
}

/* Lingering helps only in code that runs again and again. */
static inline void pace_note_translation(Pace *pace)
{
    pace->lost -= VG_MIN(pace->lost, PACE_TRANSLATION_TICKS);
}

static inline void pace_note_unwinding(Pace *pace, UWord frames)
{
    pace->unwinding_ticks = PACE_UNWINDING_TICKS + frames * PACE_FRAME_TICKS;
    pace->lost += pace->unwinding_ticks;
}

static inline Bool pace_is_too_slow(const Pace *pace)
{
    return pace->lost >= PACE_MOST_LOST;
}

/* Whether it is held up by the code around the sites, rather than by the sites themselves. */
static inline Bool pace_needs_breakpoints(Pace *pace)
{
    if (!pace_is_too_slow(pace) || pace->steps_since_site < PACE_STEPS_PER_BREAKPOINT)
        return False;
    pace->steps_since_site = 0; /* the page may have no room, and asking takes time */
    return True;
}

static inline void pace_linger(Pace *pace)
{
    pace->lingers_until =
        arch_ticks() + VG_MAX(PACE_LINGER_TICKS, PACE_LINGER_PER_UNWINDING * pace->unwinding_ticks);
}

static inline Bool pace_is_lingering(Pace *pace)
{
    if (pace->lingers_until != 0 && arch_ticks() > pace->lingers_until)
        pace->lingers_until = 0;
    return pace->lingers_until != 0;
}

#endif
