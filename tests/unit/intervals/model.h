/* SPDX-License-Identifier: MIT */
/*
 * The rules of docs/settings.md once more, as plainly as can be, to check the controller against.
 * The model keeps no counters and forgets nothing: each answer is worked out from lists.
 */
#ifndef ALGPROF_TESTS_UNIT_INTERVALS_MODEL_H
#define ALGPROF_TESTS_UNIT_INTERVALS_MODEL_H

#include "tests/unit/intervals/job.h"

enum {
    MODEL_CALLS = 200,
    MODEL_INTERVALS = 3
};

/* `names` is a pattern of the form "A|B", or one incident. */
struct model_point {
    const char *names;
    const char *hook;
};

struct model_settings {
    const char *algorithms; /* like a point's names, or NULL */
    struct model_point starts[MODEL_INTERVALS];
    struct model_point ends[MODEL_INTERVALS];
    int interval_count;
    const char *dump_incident;
    bool dump_each_event;
    bool dump_each_interval;
    bool all_threads;
    int ignore_first;
    int only_from; /* with `only_to`, the range of ProfiledEvents; 0 for all */
    int only_to;
};

/* The causes of one call's dump. */
struct model_causes {
    bool intervals[MODEL_INTERVALS];
    bool incident;
    int event;
};

struct model_state {
    bool counting;
    bool in_interval[MODEL_INTERVALS];
    struct model_point point; /* NULLs outside any hook */
    int event;                /* 0 for none */
};

void model_start(const struct model_settings *settings);
/* At most MODEL_CALLS times. Every call has a hook in lower case, and its strings stay valid. */
struct model_causes model_call(int thread, const struct algprof_call *call);
struct model_state model_state(int thread);

#endif
