/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <stdlib.h>

#include "analysis/replay/schedule.h"
#include "base/statistics.h"

enum {
    SMALL_BYTES = 1024, /* these show the latency */
    LARGE_DIVISOR = 4,  /* and those within this factor of the largest, the bandwidth */
    /* A message may take this many times as long as the fit says. The rest is the call's own. */
    TRANSIT_SLACK = 2,
};

/* The time of one hop. NAN unless the call was already waiting for it when it was sent. */
static double hop_time(const struct schedule *schedule, const struct link *link)
{
    const struct sync_point *sync_point = &schedule->sync_points[link->sync_point];
    const struct step *step = &schedule->steps[link->step];
    bool is_typical =
        sync_point->kind == SYNC_POINT_MESSAGE || (sync_point->kind == SYNC_POINT_COLLECTIVE &&
                                                   !step->is_setup && !sync_point->is_incomplete);
    if (!link_is_await(link) || !is_typical || sync_point->opened < step->ready)
        return NAN;
    return (step->exit - sync_point->opened) / sync_point->hops;
}

/* An error in the clocks' offset lengthens one direction and shortens the other, so a mean serves
 * better than a median. This one leaves out the top and bottom quarters. */
static double middle_mean(amount_t *values, size_t count)
{
    amounts_sort(values, count);
    size_t trimmed = count / 4;
    double sum = 0;
    for (size_t i = trimmed; i < count - trimmed; i++)
        sum += (double)values[i];
    return count > 0 ? sum / (double)(count - 2 * trimmed) : 0;
}

static struct network fit_network(const struct schedule *schedule)
{
    amount_t *values = memory_zeroed(schedule->link_count, sizeof *values);
    double most_bytes = 0;
    size_t count = 0;
    for (size_t i = 0; i < schedule->link_count; i++) {
        double bytes = schedule->sync_points[schedule->links[i].sync_point].bytes;
        double time = hop_time(schedule, &schedule->links[i]);
        if (!isnan(time) && bytes <= SMALL_BYTES)
            values[count++] = time;
        else if (!isnan(time))
            most_bytes = fmax(most_bytes, bytes);
    }
    struct network network = {.latency = middle_mean(values, count)};
    count = 0;
    for (size_t i = 0; i < schedule->link_count; i++) {
        double bytes = schedule->sync_points[schedule->links[i].sync_point].bytes;
        double time = hop_time(schedule, &schedule->links[i]);
        if (!isnan(time) && bytes > SMALL_BYTES && bytes >= most_bytes / LARGE_DIVISOR)
            values[count++] = fmax(0, time - network.latency) / bytes;
    }
    network.per_byte = middle_mean(values, count);
    free(values);
    return network;
}

static void split_call(struct schedule *schedule, uint32_t index)
{
    const struct groups *links = &schedule->links_by_step;
    struct step *step = &schedule->steps[index];
    double arrival = step->entry;
    double bytes = 0;
    for (uint32_t i = links->first[index]; i < links->first[index + 1]; i++) {
        struct link *link = schedule_link(schedule, links, i);
        const struct sync_point *sync_point = &schedule->sync_points[link->sync_point];
        if (!link_is_await(link))
            continue;
        link->transit = fmin(step->exit - sync_point->opened,
                             TRANSIT_SLACK * network_transit(schedule->network, sync_point));
        arrival = fmax(arrival, sync_point->opened + link->transit);
        bytes += sync_point->hops * sync_point->bytes;
    }
    double own = fmax(0, step->exit - arrival);
    double wall = effort_time(step->call);
    double busy = wall > 0 ? own * (step->call.busy / wall) : 0;
    step->call = (struct effort){busy, own - busy};
    /* A large message that was there in good time is only copied once it is asked for. */
    step->copying =
        fmin(own, fmax(0, bytes * schedule->network.per_byte - (arrival - step->ready)));
}

void calibrate_costs(struct schedule *schedule)
{
    schedule->network = fit_network(schedule);
    for (uint32_t i = 0; i < schedule->step_count; i++)
        split_call(schedule, i);
}
