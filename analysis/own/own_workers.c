/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_workers.h"

#include <string.h>

static struct key worker_of(struct key key)
{
    return (struct key){key.group, 0, key.detail};
}

static cost_t part_of(cost_t amount, cost_t part, cost_t whole)
{
    return whole > 0 && part > 0
               ? (cost_t)((long double)amount * (part < whole ? part : whole) / whole)
               : 0;
}

/* A function's entry before and after the moves. */
struct change {
    const cost_t *self, *inclusive;
    const cost_t *new_self, *new_inclusive;
};

static struct change change_of(struct profile *profile, struct own_moves *moves, struct key key)
{
    struct table *old = &profile->costs[BY_FUNCTION];
    struct table *new = &moves->costs[BY_FUNCTION];
    struct entry *before = table_entry(old, key_without_detail(key));
    struct entry *after = table_entry(new, key_without_detail(key));
    return (struct change){before->self, table_inclusive(old, before), after->self,
                           table_inclusive(new, after)};
}

/*
 * A worker loses the same part of a library function as all do. The functions that gain share that,
 * each by its gain and by this worker's part of its calls.
 */
void own_workers_estimate(struct profile *profile, struct own_moves *moves)
{
    const struct table *old = &profile->costs[BY_WORKER];
    struct table *new = &moves->costs[BY_WORKER];
    struct table losses = {.width = old->width};
    struct table claims = {.width = old->width};
    table_clear(new);
    for (size_t i = 0; i < old->count; i++) {
        struct entry *entry = table_at(old, i);
        struct change all = change_of(profile, moves, entry->key);
        struct entry *kept = table_entry(new, entry->key);
        struct entry *loss = table_entry(&losses, worker_of(entry->key));
        struct entry *claim = table_entry(&claims, entry->key);
        for (size_t m = 0; m < old->width; m++) {
            cost_t self = entry->self[m];
            cost_t inclusive = table_inclusive(old, entry)[m];
            cost_t gain = all.new_self[m] - all.self[m];
            cost_t lost = gain < 0 ? part_of(self, -gain, all.self[m]) : 0;
            kept->self[m] = self - lost;
            table_inclusive(new, kept)[m] =
                part_of(inclusive, all.new_inclusive[m], all.inclusive[m]);
            loss->self[m] += lost;
            claim->self[m] =
                gain > 0 ? part_of(gain, inclusive - self, all.inclusive[m] - all.self[m]) : 0;
        }
        kept->count = costs_are_zero(all.new_inclusive, old->width) ? 0 : entry->count;
    }
    struct table gains = amounts_share(&losses, &claims, worker_of);
    /* A worker that ran no own code keeps what it had. */
    struct table returns = amounts_share(&losses, old, worker_of);
    for (size_t i = 0; i < old->count; i++) {
        table_add(new, table_at(&gains, i)->key, 0, table_at(&gains, i)->self, NULL);
        table_add(new, table_at(&returns, i)->key, 0, table_at(&returns, i)->self,
                  table_at(&returns, i)->self);
    }
    table_release(&returns);
    table_release(&gains);
    table_release(&claims);
    table_release(&losses);
}
