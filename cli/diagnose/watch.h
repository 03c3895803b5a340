/* SPDX-License-Identifier: MIT */
/* Follows a rerun, to tell when it has given all that is wanted and still has long to go. */
#ifndef ALGPROF_CLI_DIAGNOSE_WATCH_H
#define ALGPROF_CLI_DIAGNOSE_WATCH_H

#include "cli/progress.h"
#include "dumps/profile.h"

enum {
    WATCH_PATIENCE_SECONDS = 10
};

struct watch {
    struct progress progress;
    uint64_t dumps;  /* that are wanted */
    uint64_t events; /* of the whole job */
    struct progress_sample first;
};

/* For a rerun that dumps after so many events in each process. The directory is borrowed. */
void watch_start(struct watch *watch, const char *directory, const struct profile *survey,
                 size_t dumps_each);
/* As a launch's `has_enough`. */
bool watch_has_enough(void *watch);
void watch_stop(struct watch *watch);

#endif
