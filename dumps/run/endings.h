/* SPDX-License-Identifier: MIT */
/* Whether the way in which each process ended leaves its run complete. */
#ifndef ALGPROF_DUMPS_RUN_ENDINGS_H
#define ALGPROF_DUMPS_RUN_ENDINGS_H

#include "dumps/model/profile.h"

/* A signal that one of the job's processes sent to another, or to a group. */
struct sent_signal {
    uint64_t number;
    uint64_t target;
    bool is_to_group;
};

void endings_add_signal(struct profile *profile, const struct process *sender,
                        struct sent_signal signal);
/* Once all is read. Warns of the processes that did not end as the job meant them to. */
void endings_judge(struct profile *profile);

#endif
