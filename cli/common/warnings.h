/* SPDX-License-Identifier: MIT */
/* The warnings that only a whole run can give, and how warnings reach the terminal. */
#ifndef ALGPROF_CLI_COMMON_WARNINGS_H
#define ALGPROF_CLI_COMMON_WARNINGS_H

#include "dumps/model/profile.h"

/* Adds one for each selector that no process matched. Of `paths`, run directories give their
 * settings where the job never called the library, and so never read them. */
void warnings_add_unmatched(struct profile *profile, const char *const *paths, size_t path_count);

/* Whether one of them starts so. */
bool warnings_include(const struct profile *profile, const char *beginning);

/* Prints them on standard error: at most `limit`, or all for 0. */
void warnings_print(const struct profile *profile, size_t limit);

#endif
