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

struct outbox {
    uint32_t gates[REMEMBERED_SENDS];
    size_t count; /* ever put in */
};

static bool explains(const struct leg *leg, double time)
{
    return time >= leg->ready + LEAST_WAIT_NS && time < leg->exit;
}

static uint32_t receiver_of(const struct schedule *schedule, uint32_t gate)
{
    const struct groups *links = &schedule->links_by_gate;
    for (uint32_t i = links->first[gate]; i < links->first[gate + 1]; i++) {
        if (link_is_await(schedule_link(schedule, links, i)))
            return schedule_link(schedule, links, i)->leg;
    }
    return NOT_FOUND;
}

/* Of the calls of a lane up to `last`, the latest that was entered before `time`, or the first. */
static uint32_t entered_before(const struct schedule *schedule, uint32_t last, double time)
{
    uint32_t first = schedule->lanes[schedule->legs[last].lane].first_leg;
    while (first < last) {
        uint32_t middle = last - (last - first) / 2;
        if (schedule->legs[middle].entry < time)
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
static bool comes_just_after(const struct schedule *schedule, uint32_t call, const struct leg *send)
{
    const struct leg *peer = &schedule->legs[call];
    return peer->entry >= send->exit && peer->entry - effort_time(peer->work) < send->exit &&
           WAIT_PER_SKEW * (peer->entry - send->exit) < send->exit - send->ready;
}

static void wait_for_receivers(struct schedule *schedule, uint32_t sender,
                               const struct outbox *outbox)
{
    struct leg *leg = &schedule->legs[sender];
    struct gate handshake = {.kind = GATE_HANDSHAKE, .hops = 1};
    uint32_t latest = NOT_FOUND;
    for (size_t i = 0; i < outbox->count && i < REMEMBERED_SENDS; i++) {
        uint32_t receiver = receiver_of(schedule, outbox->gates[i]);
        if (receiver == NOT_FOUND || schedule->legs[receiver].exit < leg->entry)
            continue;
        bool is_skewed = comes_just_after(schedule, receiver, leg);
        uint32_t call = is_skewed ? receiver : entered_before(schedule, receiver, leg->exit);
        const struct leg *peer = &schedule->legs[call];
        if (peer->is_mpi && (is_skewed || explains(leg, peer->entry)) &&
            peer->entry > handshake.opened) {
            latest = call;
            handshake.opened = peer->entry;
            handshake.bytes = schedule->gates[outbox->gates[i]].bytes;
        }
    }
    if (latest != NOT_FOUND) {
        uint32_t gate = schedule_add_gate(schedule, handshake);
        schedule_add_signal(schedule, latest, gate);
        schedule_add_await(schedule, sender, gate);
        leg->ready = handshake.opened;
        leg->exit = fmax(leg->exit, leg->ready);
    }
}

static void wait_as_probe(struct schedule *schedule, uint32_t probe)
{
    const struct groups *links = &schedule->links_by_leg;
    struct leg *leg = &schedule->legs[probe];
    for (uint32_t i = links->first[probe + 1]; i < links->first[probe + 2]; i++) {
        struct link link = *schedule_link(schedule, links, i);
        const struct gate *gate = &schedule->gates[link.gate];
        if (link_is_await(&link) && gate->kind == GATE_MESSAGE && explains(leg, gate->opened)) {
            leg->ready = gate->opened;
            schedule_add_await(schedule, probe, link.gate);
        }
    }
}

static void infer_in_lane(struct schedule *schedule, uint32_t lane)
{
    const struct groups *links = &schedule->links_by_leg;
    struct outbox outbox = {.count = 0};
    uint32_t end = schedule_lane_end(schedule, lane);
    for (uint32_t at = schedule->lanes[lane].first_leg; at < end; at++) {
        bool is_collective = false;
        for (uint32_t i = links->first[at]; i < links->first[at + 1]; i++) {
            const struct link *link = schedule_link(schedule, links, i);
            enum gate_kind kind = schedule->gates[link->gate].kind;
            is_collective |= kind == GATE_COLLECTIVE;
            if (link->is_signal && kind == GATE_MESSAGE)
                outbox.gates[outbox.count++ % REMEMBERED_SENDS] = link->gate;
        }
        if (is_collective || schedule->legs[at].exit - schedule->legs[at].ready <= LEAST_WAIT_NS)
            continue;
        if (links->first[at] == links->first[at + 1] && at + 1 < end)
            wait_as_probe(schedule, at);
        wait_for_receivers(schedule, at, &outbox);
    }
}

void handshakes_infer(struct schedule *schedule)
{
    size_t known = schedule->link_count;
    for (uint32_t lane = 0; lane < schedule->lane_count; lane++)
        infer_in_lane(schedule, lane);
    if (schedule->link_count > known)
        schedule_index_links(schedule);
}
