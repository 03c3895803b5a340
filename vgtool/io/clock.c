/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/io/clock.h"

#include "vgtool/base/arch.h"
#include "vgtool/control/systime.h"

static Bool asks_kernel;
static ULong epoch_offset; /* of the monotonic clock */
static ULong first_ticks, first_nanoseconds;
static ULong calibrate_at;
static double tick_length = 1;

void io_clock_init(Bool is_absolute)
{
    asks_kernel = is_absolute;
    first_nanoseconds = systime_now(VKI_CLOCK_MONOTONIC);
    first_ticks = calibrate_at = arch_ticks();
    epoch_offset = systime_now(VKI_CLOCK_REALTIME) - first_nanoseconds;
}

ULong io_clock_now(void)
{
    return asks_kernel ? systime_now(VKI_CLOCK_MONOTONIC) + epoch_offset : arch_ticks();
}

/* Each time that the process has become twice as old. */
static void calibrate(ULong now)
{
    ULong age = now - first_ticks;

    tick_length = (double)(systime_now(VKI_CLOCK_MONOTONIC) - first_nanoseconds) / (double)age;
    calibrate_at = now + age;
}

ULong io_clock_since(ULong began)
{
    ULong now = io_clock_now();

    /* A thread may have moved to a processor whose counter is a little behind. */
    if (now <= began)
        return 0;
    if (asks_kernel)
        return now - began;
    if (UNLIKELY(now > calibrate_at))
        calibrate(now);
    return (ULong)((double)(Long)(now - began) * tick_length);
}
