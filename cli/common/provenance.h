/* SPDX-License-Identifier: MIT */
/* Where a trial comes from: what the CI's variables, git and the run itself say. */
#ifndef ALGPROF_CLI_COMMON_PROVENANCE_H
#define ALGPROF_CLI_COMMON_PROVENANCE_H

#include "history/store/store.h"

/* Adds what it can find, unless the metadata has that key already. git runs in `checkout`. */
void provenance_add(struct facts *metadata, const struct profile *profile, const char *checkout);

#endif
