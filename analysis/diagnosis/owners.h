/* SPDX-License-Identifier: MIT */
/*
 * Which function owns the self cost of each call path. That is the innermost one of the user's own
 * source within the component. Failing that, as in a job without debug information, it is the
 * innermost one that is not part of a runtime library.
 */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_OWNERS_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_OWNERS_H

#include "analysis/diagnosis/library.h"
#include "analysis/own/own_frames.h"

struct path_owner {
    uint32_t path; /* that ends in the owner's frame */
    /* The callee is NOT_FOUND for the owner's self cost. The file is known only for a call from an
     * own line, and is otherwise NOT_FOUND. */
    struct own_line line;
    uint32_t service_function; /* the outermost below the owner, or NOT_FOUND */
};

struct owners {
    struct own_frames frames;
    struct own_lines lines;
    struct library_role *roles; /* by function */
    struct path_owner *of_path; /* NULL if the profile has no paths */
};

void owners_build(struct owners *owners, const struct profile *profile);
void owners_release(struct owners *owners);

static inline enum service owners_service(const struct owners *owners, uint32_t path)
{
    uint32_t function = owners->of_path[path].service_function;
    return function != NOT_FOUND ? owners->roles[function].service : SERVICE_NONE;
}

#endif
