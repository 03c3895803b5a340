/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/translate/jump_targets.h"

#include "vgtool/base/memory.h"
#include "vgtool/symbols/objects.h"

/* A retranslation costs as much as some thousands of mispredicted jumps. */
#ifndef RUNS_TO_WATCH
#define RUNS_TO_WATCH 20000
#endif

static Forecast *settled;

Forecast *forecast_at(Addr address)
{
    Forecast **forecast = (Forecast **)map_at(&object_at(address)->forecasts, address);

    if (!*forecast) {
        *forecast = memory_permanent(sizeof(Forecast));
        (*forecast)->runs_left = RUNS_TO_WATCH;
    }
    return *forecast;
}

/* Misra and Gries's count of the frequent items in a stream. */
static void vote(Forecast *forecast, Addr target)
{
    for (UInt i = 0; i < FORECAST_TARGETS; i++) {
        if (forecast->targets[i] == target) {
            forecast->votes[i]++;
            return;
        }
    }
    for (UInt i = 0; i < FORECAST_TARGETS; i++) {
        if (forecast->votes[i] == 0) {
            forecast->targets[i] = target;
            forecast->votes[i] = 1;
            return;
        }
    }
    for (UInt i = 0; i < FORECAST_TARGETS; i++)
        forecast->votes[i]--;
}

static void settle(Forecast *forecast)
{
    if (forecast->votes[1] > forecast->votes[0]) {
        Forecast old = *forecast;
        for (UInt i = 0; i < FORECAST_TARGETS; i++) {
            forecast->targets[i] = old.targets[1 - i];
            forecast->votes[i] = old.votes[1 - i];
        }
    }
    forecast->next_settled = settled;
    settled = forecast;
}

void forecast_watch(Forecast *forecast, Addr target)
{
    if (forecast_is_settled(forecast))
        return;
    vote(forecast, target);
    if (--forecast->runs_left == 0)
        settle(forecast);
}

Addr forecast_target(const Forecast *forecast, UInt rank)
{
    return forecast_is_settled(forecast) && forecast->votes[rank] >= RUNS_TO_WATCH / 16
               ? forecast->targets[rank]
               : 0;
}

void forecasts_forget(Addr start, Addr end)
{
    for (Forecast *forecast = settled; forecast; forecast = forecast->next_settled)
        for (UInt i = 0; i < FORECAST_TARGETS; i++)
            if (start <= forecast->targets[i] && forecast->targets[i] < end)
                forecast->targets[i] = 0;
}
