/* SPDX-License-Identifier: MIT */
/*
 * Two kinds of waiting leave no record, and show only in the times. The sender of a large message
 * waits until the receiver enters MPI. A probe waits for the message that the next call receives.
 */
#include <math.h>

#include "analysis/replay/schedule.h"

enum {
    LEAST_WAIT_NS = 20000, /* anything shorter may be coincidence */
    REMEMBERED_SENDS = 32,
    WAIT_PER_SKEW = 20, /* a wait this many times as long as the clocks' error is no coincidence */
};

struct recent_sends {
    uint32_t sync_points[REMEMBERED_SENDS];
    size_t count; /* ever put in */
};

static bool explains(const struct step *step, double time)
{
    return time >= step->ready + LEAST_WAIT_NS && time < step->exit;
}

static uint32_t receiver_of(const struct schedule *schedule, uint32_t sync_point)
{
    const struct groups *links = &schedule->links_by_sync_point;
    for (uint32_t i = links->first[sync_point]; i < links->first[sync_point + 1]; i++) {
        if (link_is_await(schedule_link(schedule, links, i)))
            return schedule_link(schedule, links, i)->step;
    }
    return NOT_FOUND;
}

/* The thread's latest call up to `last` that was entered before `time`, or else its first. */
static uint32_t entered_before(const struct schedule *schedule, uint32_t last, double time)
{
    uint32_t first = schedule->threads[schedule->steps[last].thread].first_step;
    while (first < last) {
        uint32_t middle = last - (last - first) / 2;
        if (schedule->steps[middle].entry < time)
            first = middle;
        else
            last = middle - 1;
    }
    return first;
}

/*
 * The ranks' clocks are aligned only roughly, so a send may seem to end just before the call that
 * it waited for. The receiver must have been at work by then, or its call could depend on the send.
 */
static bool comes_just_after(const struct schedule *schedule, uint32_t call,
                             const struct step *send)
{
    const struct step *peer = &schedule->steps[call];
    return peer->entry >= send->exit && peer->entry - effort_time(peer->work) < send->exit &&
           WAIT_PER_SKEW * (peer->entry - send->exit) < send->exit - send->ready;
}

static void wait_for_receivers(struct schedule *schedule, uint32_t sender,
                               const struct recent_sends *sends)
{
    struct step *step = &schedule->steps[sender];
    struct sync_point handshake = {.kind = SYNC_POINT_HANDSHAKE, .hops = 1};
    uint32_t latest = NOT_FOUND;
    for (size_t i = 0; i < sends->count && i < REMEMBERED_SENDS; i++) {
        uint32_t receiver = receiver_of(schedule, sends->sync_points[i]);
        if (receiver == NOT_FOUND || schedule->steps[receiver].exit < step->entry)
            continue;
        bool is_skewed = comes_just_after(schedule, receiver, step);
        uint32_t call = is_skewed ? receiver : entered_before(schedule, receiver, step->exit);
        const struct step *peer = &schedule->steps[call];
        if (peer->is_mpi && (is_skewed || explains(step, peer->entry)) &&
            peer->entry > handshake.opened) {
            latest = call;
            handshake.opened = peer->entry;
            handshake.bytes = schedule->sync_points[sends->sync_points[i]].bytes;
        }
    }
    if (latest != NOT_FOUND) {
        uint32_t sync_point = schedule_add_sync_point(schedule, handshake);
        schedule_add_signal(schedule, latest, sync_point);
        schedule_add_await(schedule, sender, sync_point);
        step->ready = handshake.opened;
        step->exit = fmax(step->exit, step->ready);
    }
}

static void wait_as_probe(struct schedule *schedule, uint32_t probe)
{
    const struct groups *links = &schedule->links_by_step;
    struct step *step = &schedule->steps[probe];
    for (uint32_t i = links->first[probe + 1]; i < links->first[probe + 2]; i++) {
        struct link link = *schedule_link(schedule, links, i);
        const struct sync_point *sync_point = &schedule->sync_points[link.sync_point];
        if (link_is_await(&link) && sync_point->kind == SYNC_POINT_MESSAGE &&
            explains(step, sync_point->opened)) {
            step->ready = sync_point->opened;
            schedule_add_await(schedule, probe, link.sync_point);
        }
    }
}

static void infer_in_thread(struct schedule *schedule, uint32_t thread)
{
    const struct groups *links = &schedule->links_by_step;
    struct recent_sends sends = {.count = 0};
    uint32_t end = schedule_thread_end(schedule, thread);
    for (uint32_t at = schedule->threads[thread].first_step; at < end; at++) {
        bool is_collective = false;
        for (uint32_t i = links->first[at]; i < links->first[at + 1]; i++) {
            const struct link *link = schedule_link(schedule, links, i);
            enum sync_point_kind kind = schedule->sync_points[link->sync_point].kind;
            is_collective |= kind == SYNC_POINT_COLLECTIVE;
            if (link->is_signal && kind == SYNC_POINT_MESSAGE)
                sends.sync_points[sends.count++ % REMEMBERED_SENDS] = link->sync_point;
        }
        if (is_collective || schedule->steps[at].exit - schedule->steps[at].ready <= LEAST_WAIT_NS)
            continue;
        if (links->first[at] == links->first[at + 1] && at + 1 < end)
            wait_as_probe(schedule, at);
        wait_for_receivers(schedule, at, &sends);
    }
}

void handshakes_infer(struct schedule *schedule)
{
    size_t known = schedule->link_count;
    for (uint32_t thread = 0; thread < schedule->thread_count; thread++)
        infer_in_thread(schedule, thread);
    if (schedule->link_count > known)
        schedule_index_links(schedule);
}
