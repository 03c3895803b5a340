/* SPDX-License-Identifier: MIT */
/*
 * The readers of a process's journal. Each returns false with the cause in `error`, after which
 * the profile is fit only to be released.
 */
#ifndef ALGPROF_DUMPS_RUN_JOURNAL_H
#define ALGPROF_DUMPS_RUN_JOURNAL_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

/*
 * Adds the process, its warnings and its selectors, and puts in `dump_files` the dumps that it
 * wrote. `dump_files` is NULL where only part of a run is read, which leaves out the selectors and
 * the lost dumps: they are the whole run's concern. A second journal of one process is a copy, and
 * adds nothing.
 */
bool journal_read(struct profile *profile, const char *path, struct names *dump_files,
                  bool *is_copy, struct read_error *error);

/* Adds the costs by event of those batches that the profile's dumps hold, so call it last. */
bool journal_read_shares(struct profile *profile, const char *path, struct read_error *error);

/* How far a journal that is still growing has got. Starts as all zero. */
struct journal_tail {
    uint64_t offset;
    uint64_t events;
    uint64_t dumps;
    bool exited;
};

/* Reads what was added since the last call. A journal that cannot be read adds nothing. */
void journal_follow(struct journal_tail *tail, const char *path);

#endif
