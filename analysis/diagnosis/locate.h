/* SPDX-License-Identifier: MIT */
/* Finds the line of a finding's function, what that line calls, and the calls that lead there. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_LOCATE_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_LOCATE_H

#include "analysis/diagnosis/refinement.h"

/* The cost that a finding is about. */
struct located_cost {
    const struct ownership *ownership;
    uint32_t place; /* of the function, among its items */
    const struct weights *weights;
    enum service service; /* or SERVICE_NONE for all that the function owns */
};

void finding_locate(struct finding *finding, const struct refinement *refinement,
                    struct located_cost cost);

#endif
