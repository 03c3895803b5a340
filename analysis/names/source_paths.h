/* SPDX-License-Identifier: MIT */
/* The part of source_terms.h that deals with call paths. */
#ifndef ALGPROF_ANALYSIS_NAMES_SOURCE_PATHS_H
#define ALGPROF_ANALYSIS_NAMES_SOURCE_PATHS_H

#include "dumps/model/profile.h"
#include "nolibc/spelling.h"

/* What is known of one of the profile's functions. */
struct piece {
    uint32_t name;  /* in the source */
    uint32_t whole; /* the function that gets its costs, or NOT_FOUND so far */
    enum origin origin;
    bool is_nested; /* some of its inclusive cost is in that of another piece */
};

/*
 * Gives each frame its whole function. A piece whose function is on the
 * path already goes back to that frame, as recursion does. `pieces` is by function.
 */
void source_paths_fold(struct profile *profile, const struct piece *pieces);

#endif
