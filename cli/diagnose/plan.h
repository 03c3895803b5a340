/* SPDX-License-Identifier: MIT */
/* The options of an `algprof run` that looks into some suspects, and into little else. */
#ifndef ALGPROF_CLI_DIAGNOSE_PLAN_H
#define ALGPROF_CLI_DIAGNOSE_PLAN_H

#include "analysis/diagnosis/diagnosis.h"
#include "cli/words.h"

/* The settings cannot mix these, so each takes a run of its own. */
enum reach {
    REACH_HOOKS,
    REACH_EVENTS,
    REACH_EVERYTHING,
};

/* All zero is empty. */
struct plan {
    enum reach reach;
    struct names algorithms; /* patterns */
    struct names intervals;
    struct table events; /* as details */
    bool simulates_caches;
    bool simulates_branches;
    bool records_io;
    bool times_system_calls;
};

enum reach reach_for(const struct diagnosis *diagnosis, const struct suspect *suspect);
/* The suspects of a plan must have one reach. */
void plan_add(struct plan *plan, const struct diagnosis *diagnosis, const struct suspect *suspect);
/* Adds the options. */
void plan_spell(const struct plan *plan, struct words *words);
void plan_release(struct plan *plan);

/* Adds the options of the run that would show a user this finding. */
void plan_spell_finding(const struct diagnosis *diagnosis, const struct finding *finding,
                        struct words *words);

#endif
