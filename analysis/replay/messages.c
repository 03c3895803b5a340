/* SPDX-License-Identifier: MIT */
/* Pairs off sends with receives, and collective calls with each other, as MPI does: in order. */
#include <math.h>
#include <stdlib.h>

#include "analysis/replay/schedule.h"

struct tally {
    uint64_t expected; /* calls, or 0 for a message */
    uint64_t calls;
};

struct matcher {
    struct schedule *schedule;
    uint32_t first_gate;
    struct table channels; /* an envelope or a communicator */
    struct table counts;   /* group: a channel; subject: one of its ends; count: its calls so far */
    struct table gates;    /* group: a channel; detail: the number of the call */
    struct tally *tallies; /* one for each of those */
};

/* The threads of a rank may take turns at one channel. */
static int by_time_in_rank(const void *left, const void *right)
{
    const struct posting *a = left;
    const struct posting *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->leg != b->leg)
        return a->leg < b->leg ? -1 : 1;
    return (a->transfer > b->transfer) - (a->transfer < b->transfer);
}

/* Its index in the matcher's tables. */
static uint32_t next_gate(struct matcher *matcher, struct key channel_key, uint32_t end,
                          struct gate new_gate)
{
    uint32_t channel = table_intern(&matcher->channels, channel_key);
    uint64_t number = table_entry(&matcher->counts, (struct key){channel, end, 0})->count++;
    size_t known = matcher->gates.count;
    uint32_t index = table_intern(&matcher->gates, (struct key){channel, 0, number});
    if (index == known) {
        schedule_add_gate(matcher->schedule, new_gate);
        matcher->tallies = memory_extend(matcher->tallies, known, sizeof *matcher->tallies);
        matcher->tallies[index] = (struct tally){0};
    }
    matcher->tallies[index].calls++;
    return index;
}

static uint32_t add_message(struct matcher *matcher, const struct posting *posting)
{
    const struct transfer *transfer = posting->transfer;
    bool is_send = transfer->kind == TRANSFER_SEND;
    struct key envelope = {
        .group = is_send ? posting->rank : transfer->peer,
        .subject = is_send ? transfer->peer : posting->rank,
        .detail = hash_mix(hash_mix(0, transfer->communicator), transfer->tag),
    };
    struct gate message = {.kind = GATE_MESSAGE, .hops = 1};
    uint32_t gate = matcher->first_gate + next_gate(matcher, envelope, is_send, message);
    if (is_send)
        schedule_add_signal(matcher->schedule, posting->leg, gate);
    else
        schedule_add_await(matcher->schedule, posting->leg, gate);
    return gate;
}

static uint32_t add_collective(struct matcher *matcher, const struct posting *posting)
{
    const struct transfer *transfer = posting->transfer;
    struct key communicator = {NOT_FOUND, NOT_FOUND, transfer->communicator};
    struct gate collective = {
        .kind = GATE_COLLECTIVE,
        .is_barrier = transfer->kind == TRANSFER_ALL_TO_ALL,
        .hops = ceil(log2((double)transfer->tag)), /* along a binary tree */
    };
    uint32_t index = next_gate(matcher, communicator, posting->rank, collective);
    uint32_t gate = matcher->first_gate + index;
    matcher->tallies[index].expected = transfer->tag;

    bool is_source = (posting->rank == transfer->peer) == (transfer->kind == TRANSFER_ONE_TO_ALL);
    if (collective.is_barrier || is_source)
        schedule_add_signal(matcher->schedule, posting->leg, gate);
    if (collective.is_barrier || !is_source)
        schedule_add_await(matcher->schedule, posting->leg, gate);
    return gate;
}

static void count_gates(const struct matcher *matcher)
{
    struct schedule *schedule = matcher->schedule;
    for (size_t i = 0; i < matcher->gates.count; i++) {
        const struct tally *tally = &matcher->tallies[i];
        struct gate *gate = &schedule->gates[matcher->first_gate + i];
        if (tally->expected > 0) {
            gate->is_incomplete = tally->calls != tally->expected;
            schedule->collectives++;
            schedule->doubts.incomplete_collectives += gate->is_incomplete;
        } else if (tally->calls == 2) {
            schedule->messages++;
        } else if (gate->signals > 0) {
            schedule->doubts.unmatched_sends++;
        } else {
            schedule->doubts.unmatched_receives++;
        }
    }
}

void messages_pair_off(struct schedule *schedule, struct postings *postings)
{
    struct matcher matcher = {.schedule = schedule, .first_gate = (uint32_t)schedule->gate_count};
    if (postings->count > 0)
        qsort(postings->items, postings->count, sizeof *postings->items, by_time_in_rank);
    for (size_t i = 0; i < postings->count; i++) {
        const struct posting *posting = &postings->items[i];
        bool is_message = posting->transfer->kind <= TRANSFER_RECEIVE;
        if (!is_message && posting->transfer->tag <= 1)
            continue;
        uint32_t gate =
            is_message ? add_message(&matcher, posting) : add_collective(&matcher, posting);
        schedule->gates[gate].bytes =
            fmax(schedule->gates[gate].bytes, (double)posting->transfer->bytes);
    }
    count_gates(&matcher);
    for (size_t i = 0; i < schedule->link_count; i++)
        schedule->links[i].is_broken = schedule->gates[schedule->links[i].gate].signals == 0;
    schedule_index_links(schedule);

    table_release(&matcher.channels);
    table_release(&matcher.counts);
    table_release(&matcher.gates);
    free(matcher.tallies);
}
