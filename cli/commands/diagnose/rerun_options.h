/* SPDX-License-Identifier: MIT */
/* The options of an `algprof run` that looks into some suspects, and into little else. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_RERUN_OPTIONS_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_RERUN_OPTIONS_H

#include "analysis/diagnosis/diagnosis.h"
#include "base/words.h"

/* The settings cannot mix these, so each takes a run of its own. */
enum reach {
    REACH_HOOKS,
    REACH_EVENTS,
    REACH_EVERYTHING,
};

/* All zero is empty. */
struct aim {
    enum reach reach;
    struct names algorithms; /* patterns */
    struct names intervals;
    struct table events; /* as details */
    bool needs_the_end;  /* or else all is in the dumps of those events */
    bool simulates_caches;
    bool simulates_branches;
    bool counts_divisions;
    bool separates_threads;
    bool records_io;
    bool times_system_calls;
};

enum reach reach_for(const struct diagnosis *diagnosis, const struct suspect *suspect);
/* The suspects of an aim must have one reach. */
void aim_add(struct aim *aim, const struct diagnosis *diagnosis, const struct suspect *suspect);
/* Adds the options. */
void aim_spell(const struct aim *aim, struct words *words);
void aim_release(struct aim *aim);

/* Adds the options of the run that would show a user this finding. */
void aim_spell_finding(const struct diagnosis *diagnosis, const struct finding *finding,
                       struct words *words);

#endif
