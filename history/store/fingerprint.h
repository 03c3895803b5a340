/* SPDX-License-Identifier: MIT */
/*
 * Tells whether two profiles are one run, wherever its files lie and in whatever order they were
 * read. Databases hold fingerprints, so the way they are made must not change.
 */
#ifndef ALGPROF_HISTORY_STORE_FINGERPRINT_H
#define ALGPROF_HISTORY_STORE_FINGERPRINT_H

#include "dumps/model/profile.h"

struct fingerprint {
    char text[17];
    bool has_run_id;
};

/* Counts repeat exactly, so the files of a tool that gives a run no id may be the same for two
 * runs. There the commit, which may be NULL, tells them apart. */
struct fingerprint fingerprint_of(const struct profile *profile, const char *commit);

#endif
