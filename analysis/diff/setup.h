/* SPDX-License-Identifier: MIT */
/* What differs in how two profiles were made. */
#ifndef ALGPROF_ANALYSIS_DIFF_SETUP_H
#define ALGPROF_ANALYSIS_DIFF_SETUP_H

#include "analysis/diff/identity.h"

struct setup_difference {
    const char *key; /* of the profiles' set-up, a setting's name, "events" or "metrics" */
    const char *values[SIDE_COUNT];
    bool is_setting;
};

/* Owns its texts. */
struct setup_differences {
    struct setup_difference *items;
    size_t count;
    struct names texts;
};

/* How many events have a cost. The profile must keep BY_SHARE. */
uint64_t setup_events_collected(const struct profile *profile);
/* Those in which I/O was recorded, which with Scope = job may be more. */
uint64_t setup_events_of_io(const struct profile *profile);
/* How many ended, collected or not. */
uint64_t setup_events_ended(const struct profile *profile);

/* Settings are compared line by line, so they should be in canonical form. */
void setup_compare(struct setup_differences *differences,
                   const struct profile *const profiles[SIDE_COUNT]);
void setup_differences_release(struct setup_differences *differences);

#endif
