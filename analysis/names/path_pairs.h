/* SPDX-License-Identifier: MIT */
/* Which paths of two builds are the same file, though the trees lie in different places. */
#ifndef ALGPROF_ANALYSIS_NAMES_PATH_PAIRS_H
#define ALGPROF_ANALYSIS_NAMES_PATH_PAIRS_H

#include "base/names.h"
#include "base/table.h"

enum side {
    OLD,
    NEW,
    SIDE_COUNT
};

/* All zero is empty. */
struct path_pairs {
    struct names paths;
    struct table partners; /* group: side; subject: path; count: the index of its partner + 1 */
};

void path_pairs_add(struct path_pairs *pairs, enum side side, const char *path);
/* Pairs those that share the longest ends. Of object files, it then pairs libraries that differ in
 * their versions, and an executable on each side that is left over. */
void path_pairs_match(struct path_pairs *pairs, bool are_objects);
/* A number that a path shares only with its partner. */
uint32_t path_pairs_number(const struct path_pairs *pairs, enum side side, const char *path);
void path_pairs_release(struct path_pairs *pairs);

#endif
