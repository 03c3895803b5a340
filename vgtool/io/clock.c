/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/clock.h"

#include "vgtool/arch.h"
#include "vgtool/systime.h"

static Bool asks_kernel;
static ULong epoch_offset; /* of the monotonic clock */
static ULong first_ticks, first_nanoseconds;
static double tick_length = 1;

void io_clock_init(Bool is_absolute)
{
    asks_kernel = is_absolute;
    first_nanoseconds = systime_now(VKI_CLOCK_MONOTONIC);
    first_ticks = arch_ticks();
    epoch_offset = systime_now(VKI_CLOCK_REALTIME) - first_nanoseconds;
}

ULong io_clock_now(void)
{
    return asks_kernel ? systime_now(VKI_CLOCK_MONOTONIC) + epoch_offset : arch_ticks();
}

void io_clock_calibrate(void)
{
    ULong nanoseconds = systime_now(VKI_CLOCK_MONOTONIC) - first_nanoseconds;
    Long ticks = (Long)(arch_ticks() - first_ticks);

    if (!asks_kernel && ticks > 0)
        tick_length = (double)nanoseconds / (double)ticks;
}

ULong io_clock_nanoseconds(ULong ticks)
{
    return (ULong)((double)ticks * tick_length);
}
