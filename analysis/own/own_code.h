/* SPDX-License-Identifier: MIT */
/* Tells the user's own source files from those of the system and of packages. */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_CODE_H
#define ALGPROF_ANALYSIS_OWN_OWN_CODE_H

#include "dumps/model/profile.h"

struct own_code {
    const struct profile *profile;
    const char *directory; /* the user's choice, or NULL for the default. Borrowed */
    struct names roots;    /* that directory in each spelling, or the projects in /opt */
    struct table answers;  /* group, subject: the names of object and file; count: 1 + answer */
};

/* The default depends on the profile's functions, so the profile must be loaded. */
void own_code_init(struct own_code *own, const struct profile *profile, const char *directory);
void own_code_release(struct own_code *own);

/* Whether the code of this function that is in this file, which is a name, is the user's. */
bool own_code_has(struct own_code *own, uint32_t function, uint32_t file);

#endif
