/* SPDX-License-Identifier: MIT */
/* Tells which files are copies of others, so that their costs count once. All zero is empty. */
#ifndef ALGPROF_DUMPS_RUN_COPIES_H
#define ALGPROF_DUMPS_RUN_COPIES_H

#include "base/names.h"
#include "base/table.h"

struct copies {
    struct names paths;
    struct table identities; /* detail: a hash; count: a path + 1 */
    struct table heads;    /* detail: a hash; count: the path that is not yet in `contents`, + 1 */
    struct table contents; /* detail: a hash; subject: the digits of the name; count: a path + 1 */
    struct names digits;
};

/* The earlier path that this regular file repeats, gzipped or not, or else NULL. One of algprof's
 * dumps is known by its header, so it may have been edited. */
const char *copies_find_original(struct copies *copies, const char *path);
void copies_release(struct copies *copies);

/* As NAME.bak and NAME.xz are, where NAME is one of the files. */
bool copies_is_named_after_another(const struct names *files, const char *name);
/* As directory_list(), for a run's files, but without such names. */
bool copies_list_originals(const char *directory, const char *prefix, struct names *names);

#endif
