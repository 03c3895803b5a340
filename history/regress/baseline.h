/* SPDX-License-Identifier: MIT */
/*
 * Judges one component's cost in one metric against its earlier values. These are replayed in
 * order, and one that was itself a regression is left out, so it never becomes the baseline.
 */
#ifndef ALGPROF_HISTORY_REGRESS_BASELINE_H
#define ALGPROF_HISTORY_REGRESS_BASELINE_H

#include "history/regress/rules.h"

enum {
    BASELINE_WINDOW = 20 /* how many values give a noisy metric's median and spread */
};

struct point {
    amount_t value;
    int64_t trial;
    bool follows_gap; /* the trials just before it were not read */
};

enum movement {
    MOVEMENT_NONE,
    MOVEMENT_STEP,
    MOVEMENT_CREEP,
    MOVEMENT_FALL,
};

/* What a value is compared with. */
struct baseline {
    amount_t value;
    amount_t allowed; /* growth */
    int64_t trial;    /* one whose functions stand for it */
};

struct assessment {
    enum movement movement;
    struct baseline baseline;
};

/* There is at least one point, and the oldest is first. `limits` has its floor and RULE_NOISY. */
struct assessment baseline_assess(const struct point *points, size_t count, amount_t value,
                                  const struct limits *limits);

#endif
