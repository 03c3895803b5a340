/* SPDX-License-Identifier: MIT */
#include "analysis/own/own_workers.h"

/* Amounts by function, and the weights by which its workers share them. */
struct sharing {
    struct table amounts;
    struct table weights;
};

static struct key worker_of(struct key key)
{
    return (struct key){key.group, 0, key.detail};
}

static struct table finish(struct sharing *sharing)
{
    struct table shares = amounts_share(&sharing->amounts, &sharing->weights, key_without_detail);
    table_release(&sharing->amounts);
    table_release(&sharing->weights);
    return shares;
}

/* By how much each function's self cost has risen, or with a sign of -1 has fallen. */
static struct table changes_of(struct profile *profile, struct own_moves *moves, int sign)
{
    const struct table *new = &moves->costs[BY_FUNCTION];
    struct table *old = &profile->costs[BY_FUNCTION];
    struct table changes = {.width = old->width};
    for (size_t i = 0; i < new->count; i++)
        table_add(&changes, table_at(new, i)->key, 0, table_at(new, i)->self, NULL);
    for (size_t i = 0; i < old->count; i++)
        table_subtract(&changes, table_at(old, i)->key, table_at(old, i)->self);
    for (size_t i = 0; i < changes.count; i++) {
        cost_t *change = table_at(&changes, i)->self;
        for (size_t m = 0; m < changes.width; m++)
            change[m] =
                (sign > 0) == (change[m] > 0) && change[m] != INT64_MIN ? sign * change[m] : 0;
    }
    return changes;
}

/* A function's gain is shared by the cost of its workers' calls, and that of promoted code, which
 * no worker has yet, by their losses. */
static struct table claims_of(struct profile *profile, struct own_moves *moves,
                              const struct table *losses)
{
    const struct table *old = &profile->costs[BY_WORKER];
    struct sharing gains = {changes_of(profile, moves, 1), {.width = old->width}};
    for (size_t i = 0; i < old->count; i++) {
        struct entry *entry = table_at(old, i);
        cost_t *weight = table_entry(&gains.weights, entry->key)->self;
        costs_add(weight, entry->self, old->width);
        costs_subtract_from(weight, table_inclusive(old, entry), old->width);
        for (size_t m = 0; m < old->width; m++)
            weight[m] = weight[m] > 0 ? weight[m] : 1;
    }
    for (size_t i = 0; i < gains.amounts.count; i++) {
        struct key function = table_at(&gains.amounts, i)->key;
        bool is_promoted = table_find(&profile->costs[BY_FUNCTION], function) == NOT_FOUND;
        for (size_t j = 0; is_promoted && j < losses->count; j++) {
            const struct entry *loss = table_at(losses, j);
            if (loss->key.group == function.group)
                table_add(&gains.weights,
                          (struct key){function.group, function.subject, loss->key.detail}, 0,
                          loss->self, NULL);
        }
    }
    return finish(&gains);
}

static void move_self_costs(struct profile *profile, struct own_moves *moves)
{
    const struct table *old = &profile->costs[BY_WORKER];
    struct table *new = &moves->costs[BY_WORKER];
    struct table falls = changes_of(profile, moves, -1);
    struct table lost = amounts_share(&falls, old, key_without_detail);
    struct table losses = {.width = old->width};
    for (size_t i = 0; i < old->count; i++)
        table_add(new, table_at(old, i)->key, 0, table_at(old, i)->self, NULL);
    for (size_t i = 0; i < lost.count; i++) {
        const struct entry *loss = table_at(&lost, i);
        table_subtract(new, loss->key, loss->self);
        table_add(&losses, worker_of(loss->key), 0, loss->self, NULL);
    }
    struct table claims = claims_of(profile, moves, &losses);
    /* A worker that ran no own code gets its losses back. */
    const struct table *takers[] = {&claims, &lost};
    for (size_t i = 0; i < COUNT_OF(takers); i++) {
        struct table shares = amounts_share(&losses, takers[i], worker_of);
        for (size_t j = 0; j < shares.count; j++)
            table_add(new, table_at(&shares, j)->key, 0, table_at(&shares, j)->self, NULL);
        table_release(&shares);
    }
    table_release(&claims);
    table_release(&losses);
    table_release(&lost);
    table_release(&falls);
}

/* What a function's calls still cost is shared by its workers' inclusive costs. */
static void set_inclusive_costs(struct profile *profile, struct own_moves *moves)
{
    const struct table *functions = &moves->costs[BY_FUNCTION];
    const struct table *old = &profile->costs[BY_WORKER];
    struct table *new = &moves->costs[BY_WORKER];
    struct sharing calls = {{.width = old->width}, {.width = old->width}};
    for (size_t i = 0; i < functions->count; i++) {
        struct entry *function = table_at(functions, i);
        table_add(&calls.amounts, function->key, 0, table_inclusive(functions, function), NULL);
        table_subtract(&calls.amounts, function->key, function->self);
    }
    for (size_t i = 0; i < old->count; i++)
        table_add(&calls.weights, table_at(old, i)->key, 0, table_inclusive(old, table_at(old, i)),
                  NULL);
    struct table shares = finish(&calls);
    for (size_t i = 0; i < new->count; i++) {
        struct entry *entry = table_at(new, i);
        cost_t *inclusive = table_inclusive(new, entry);
        costs_add(inclusive, entry->self, new->width);
        costs_add(inclusive, table_entry(&shares, entry->key)->self, new->width);
        entry->count = costs_are_zero(inclusive, new->width) ? 0 : table_count_of(old, entry->key);
    }
    table_release(&shares);
}

void own_workers_estimate(struct profile *profile, struct own_moves *moves)
{
    table_clear(&moves->costs[BY_WORKER]);
    move_self_costs(profile, moves);
    set_inclusive_costs(profile, moves);
}
