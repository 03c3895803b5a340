/* SPDX-License-Identifier: MIT */
/*
 * Which rows of two profiles are the same thing. Build paths, addresses, symbol versions and PIDs
 * differ from run to run, so an identity has only as much of them as it takes to tell rows apart.
 * All zero is empty.
 */
#ifndef ALGPROF_ANALYSIS_IDENTITY_H
#define ALGPROF_ANALYSIS_IDENTITY_H

#include "analysis/view.h"

enum side {
    OLD,
    NEW,
    SIDE_COUNT
};

struct identities {
    struct names texts;
    struct table meanings; /* group: side; subject: a short text; count: what it stood for */
    struct names ambiguous;
};

/* The texts last as long as the identities. */
struct identity {
    const char *key;
    const char *name;
    const char *object; /* of a function; otherwise NULL */
};

/* Call for both sides first. */
void identities_survey(struct identities *identities, const struct profile *profile,
                       enum side side);
struct identity identity_of(struct identities *identities, struct view *view, struct key row_key);
void identities_release(struct identities *identities);

#endif
