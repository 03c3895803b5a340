/* SPDX-License-Identifier: MIT */
/*
 * Which rows of two profiles are the same thing. Build paths, addresses, symbol versions and PIDs
 * differ from run to run, so an identity has only as much of them as it takes to tell rows apart.
 * All zero is empty.
 */
#ifndef ALGPROF_ANALYSIS_DIFF_IDENTITY_H
#define ALGPROF_ANALYSIS_DIFF_IDENTITY_H

#include "analysis/names/path_pairs.h"
#include "analysis/views/view.h"

struct identities {
    struct names texts;
    struct path_pairs objects;
    struct path_pairs files;
    struct path_pairs data_files;
    struct table source_files; /* group: side; subject: a function's name; count: its file's + 1 */
    struct names ambiguous;    /* names that one side has in several files */
    struct table addresses;    /* group: side; subject: object; detail: the name of unnamed code */
    struct table one_sided; /* group: side; subject: an object with an address only on that side */
};

/* The texts last as long as the identities. */
struct identity {
    const char *key;
    const char *name;
    const char *object; /* of a function; otherwise NULL */
    const char *place;  /* the file or object that tells it from its namesakes, or NULL */
};

/* A function's name without what differs between builds. It is `name` itself, or is in `texts`. */
const char *identity_function_name(struct names *texts, const char *name);

void identities_prepare(struct identities *identities,
                        const struct profile *const profiles[SIDE_COUNT]);
struct identity identity_of(struct identities *identities, enum side side, struct view *view,
                            struct key row_key);
void identities_release(struct identities *identities);

#endif
