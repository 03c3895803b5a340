/* SPDX-License-Identifier: MIT */
/* The options of an `algprof run` that looks into some suspects, and into little else. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_RERUN_OPTIONS_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_RERUN_OPTIONS_H

#include "analysis/diagnosis/diagnosis.h"
#include "base/words.h"

/* The settings cannot mix these, so each takes a run of its own. */
enum extent {
    EXTENT_HOOKS,
    EXTENT_EVENTS,
    EXTENT_EVERYTHING,
};

/* All zero is empty. */
struct rerun_options {
    enum extent extent;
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

enum extent extent_for(const struct diagnosis *diagnosis, const struct suspect *suspect);
/* All the suspects of a rerun must have the same extent. */
void rerun_options_add(struct rerun_options *options, const struct diagnosis *diagnosis,
                       const struct suspect *suspect);
/* Adds the options. */
void rerun_options_to_words(const struct rerun_options *options, struct words *words);
void rerun_options_release(struct rerun_options *options);

/* Adds the options of the run that would show a user this finding. */
void rerun_options_for_finding(const struct diagnosis *diagnosis, const struct finding *finding,
                               struct words *words);

#endif
