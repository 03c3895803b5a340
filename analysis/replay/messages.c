/* SPDX-License-Identifier: MIT */
/* Matches sends with receives, and collective calls with each other, as MPI does: in order. */
#include <math.h>
#include <stdlib.h>

#include "analysis/replay/schedule.h"
#include "base/memory.h"

struct tally {
    uint64_t expected; /* calls, or 0 for a message */
    uint64_t calls;
};

struct matcher {
    struct schedule *schedule;
    uint32_t first_sync_point;
    struct table channels; /* an envelope or a communicator */
    struct table counts;   /* group: a channel; subject: one of its ends; count: its calls so far */
    struct table sync_points; /* group: a channel; detail: the number of the call */
    struct tally *tallies;    /* one for each of those */
};

/* The threads of a rank may take turns at one channel. */
static int by_time_in_rank(const void *left, const void *right)
{
    const struct pending_transfer *a = left;
    const struct pending_transfer *b = right;
    if (a->rank != b->rank)
        return COMPARE(a->rank, b->rank);
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    if (a->step != b->step)
        return COMPARE(a->step, b->step);
    return COMPARE(a->transfer, b->transfer);
}

/* Its index in the matcher's tables. */
static uint32_t next_sync_point(struct matcher *matcher, struct key channel_key, uint32_t end,
                                struct sync_point new_sync_point)
{
    uint32_t channel = table_intern(&matcher->channels, channel_key);
    uint64_t number = table_entry(&matcher->counts, (struct key){channel, end, 0})->count++;
    size_t known = matcher->sync_points.count;
    uint32_t index = table_intern(&matcher->sync_points, (struct key){channel, 0, number});
    if (index == known) {
        schedule_add_sync_point(matcher->schedule, new_sync_point);
        APPEND(matcher->tallies, known, (struct tally){0});
    }
    matcher->tallies[index].calls++;
    return index;
}

static uint32_t add_message(struct matcher *matcher, const struct pending_transfer *pending)
{
    const struct transfer *transfer = pending->transfer;
    bool is_send = transfer->kind == TRANSFER_SEND;
    struct key envelope = {
        .group = is_send ? pending->rank : transfer->peer,
        .subject = is_send ? transfer->peer : pending->rank,
        .detail = hash_mix(hash_mix(0, transfer->communicator), transfer->tag),
    };
    struct sync_point message = {.kind = SYNC_POINT_MESSAGE, .hops = 1};
    uint32_t sync_point =
        matcher->first_sync_point + next_sync_point(matcher, envelope, is_send, message);
    if (is_send)
        schedule_add_signal(matcher->schedule, pending->step, sync_point);
    else
        schedule_add_await(matcher->schedule, pending->step, sync_point);
    return sync_point;
}

static uint32_t add_collective(struct matcher *matcher, const struct pending_transfer *pending)
{
    const struct transfer *transfer = pending->transfer;
    struct key communicator = {NOT_FOUND, NOT_FOUND, transfer->communicator};
    struct sync_point collective = {
        .kind = SYNC_POINT_COLLECTIVE,
        .is_barrier = transfer->kind == TRANSFER_ALL_TO_ALL,
        .hops = ceil(log2((double)transfer->tag)), /* along a binary tree */
    };
    uint32_t index = next_sync_point(matcher, communicator, pending->rank, collective);
    uint32_t sync_point = matcher->first_sync_point + index;
    matcher->tallies[index].expected = transfer->tag;

    bool is_source = (pending->rank == transfer->peer) == (transfer->kind == TRANSFER_ONE_TO_ALL);
    if (collective.is_barrier || is_source)
        schedule_add_signal(matcher->schedule, pending->step, sync_point);
    if (collective.is_barrier || !is_source)
        schedule_add_await(matcher->schedule, pending->step, sync_point);
    return sync_point;
}

static void count_sync_points(const struct matcher *matcher)
{
    struct schedule *schedule = matcher->schedule;
    for (size_t i = 0; i < matcher->sync_points.count; i++) {
        const struct tally *tally = &matcher->tallies[i];
        struct sync_point *sync_point = &schedule->sync_points[matcher->first_sync_point + i];
        if (tally->expected > 0) {
            sync_point->is_incomplete = tally->calls != tally->expected;
            schedule->collectives++;
            schedule->doubts.incomplete_collectives += sync_point->is_incomplete;
        } else if (tally->calls == 2) {
            schedule->messages++;
        } else if (sync_point->signals > 0) {
            schedule->doubts.unmatched_sends++;
        } else {
            schedule->doubts.unmatched_receives++;
        }
    }
}

void messages_match(struct schedule *schedule, struct pending_transfers *transfers)
{
    struct matcher matcher = {.schedule = schedule,
                              .first_sync_point = (uint32_t)schedule->sync_point_count};
    if (transfers->count > 0)
        qsort(transfers->items, transfers->count, sizeof *transfers->items, by_time_in_rank);
    for (size_t i = 0; i < transfers->count; i++) {
        const struct pending_transfer *pending = &transfers->items[i];
        bool is_message = pending->transfer->kind <= TRANSFER_RECEIVE;
        if (!is_message && pending->transfer->tag <= 1)
            continue;
        uint32_t sync_point =
            is_message ? add_message(&matcher, pending) : add_collective(&matcher, pending);
        schedule->sync_points[sync_point].bytes =
            fmax(schedule->sync_points[sync_point].bytes, (double)pending->transfer->bytes);
    }
    count_sync_points(&matcher);
    for (size_t i = 0; i < schedule->link_count; i++)
        schedule->links[i].is_broken =
            schedule->sync_points[schedule->links[i].sync_point].signals == 0;
    schedule_index_links(schedule);

    table_release(&matcher.channels);
    table_release(&matcher.counts);
    table_release(&matcher.sync_points);
    free(matcher.tallies);
}
