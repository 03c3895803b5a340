/* SPDX-License-Identifier: MIT */
/* Claims a run directory, so that it never mixes two runs and never overwrites one. */
#ifndef ALGPROF_JOBS_CLAIM_H
#define ALGPROF_JOBS_CLAIM_H

#include <stdbool.h>

#include "base/words.h"
#include "jobs/mpi.h"

struct claim {
    char *name;      /* as the user would write it */
    char *directory; /* absolute */
    char *run_id;
    char *settings; /* the path of the settings in it, or NULL */
    bool is_shared; /* other ranks, or an enclosing run, write there too */
    struct mpi_rank rank;
    struct words made; /* the directories and files that we created, in order */
};

/* `name` and `settings_text` may be NULL. On failure says what to do, and leaves nothing behind.
 * Release the claim either way. */
bool claim_make(struct claim *claim, const char *name, const char *settings_text);
/* For a job that never started: removes what it and the claim created. */
void claim_withdraw(struct claim *claim);
/* Whether the directory is still marked as a run, and a file can be written there. */
bool claim_is_intact(const struct claim *claim);
void claim_release(struct claim *claim);

#endif
