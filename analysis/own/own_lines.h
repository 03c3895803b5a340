/* SPDX-License-Identifier: MIT */
/*
 * What each of the user's own lines cost, with the library code that it called, and what that was.
 * This explains a component, so its cost never goes further out than the function that opened it.
 */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_LINES_H
#define ALGPROF_ANALYSIS_OWN_OWN_LINES_H

#include "dumps/model/profile.h"

/* What the profile must keep. */
#define OWN_DIMENSIONS (DIMENSION_BIT(BY_PATH) | DIMENSION_BIT(BY_SOURCE))

struct own_line {
    /* The real function that the line is in. For own code that was inlined into a library's
     * function, such as a lambda into std::sort, it is the inlined one. */
    uint32_t function;
    uint32_t file; /* a name */
    uint32_t line; /* may be 0 */
    /* The library function that it called, real or inlined; NOT_FOUND for its own instructions. */
    uint32_t callee;
};

struct own_lines {
    /* group: as in BY_FUNCTION; subject: a number for own_line_at(). It has self costs alone.
     * Cost that no own line caused is not in it. */
    struct table costs;
    struct table lines;
    bool is_estimated; /* the profile has no call paths */
};

/* `directory` is as in own_code.h. Do this before own_rewrite(), which forgets the callees. */
void own_lines_build(struct own_lines *lines, const struct profile *profile, const char *directory);
void own_lines_release(struct own_lines *lines);

struct own_line own_line_at(const struct own_lines *lines, uint32_t number);

#endif
