/* SPDX-License-Identifier: MIT */
/* Runs, cut down to what judging needs: their set-up, and their self costs by component. */
#ifndef ALGPROF_HISTORY_SAMPLES_H
#define ALGPROF_HISTORY_SAMPLES_H

#include "history/store.h"

struct sample {
    int64_t trial;          /* or 0 */
    struct profile outline; /* only its set-up, metrics, totals, `incomplete` and `is_excerpt` */
    uint64_t events;        /* those that have a cost */
    uint64_t events_ended;
    bool follows_gap; /* the trials just before it were not read */
    /* subject: a component of the set. In place of the inclusive cost is the part in events. */
    struct table costs;
};

/* Oldest first. All zero is empty. */
struct samples {
    struct sample *items;
    size_t count;
    struct names components; /* Name.hook, NAME_NONE or VERDICT_WHOLE */
};

/* The profile must keep BY_SHARE. */
void samples_add_profile(struct samples *samples, const struct profile *profile);
/*
 * Adds the experiment's trials below `before`, unless that is 0, from the last accepted one on. Of
 * these it takes the first few and the `newest`, so a long history costs no more than a short one.
 */
bool samples_add_history(struct samples *samples, struct store *store, struct experiment_name in,
                         int64_t before, size_t newest);
void samples_release(struct samples *samples);

/* NULL if the sample lacks the component. */
struct entry *sample_costs(const struct sample *sample, uint32_t component);

#endif
