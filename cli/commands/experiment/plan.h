/* SPDX-License-Identifier: MIT */
/* An experiment file: the jobs of a nightly run. docs/nightly.md describes it. */
#ifndef ALGPROF_CLI_COMMANDS_EXPERIMENT_PLAN_H
#define ALGPROF_CLI_COMMANDS_EXPERIMENT_PLAN_H

#include "base/words.h"
#include "history/regress/rules.h"

enum plan_key {
    PLAN_PROJECT,
    PLAN_BUILD,   /* a script for the shell */
    PLAN_COMMAND, /* these two are words, yet to be expanded */
    PLAN_OPTIONS,
    PLAN_DIRECTORY, /* these three are absolute paths */
    PLAN_SETTINGS,
    PLAN_RULES,
    PLAN_REPETITIONS, /* these two are numbers */
    PLAN_TIMEOUT,
    PLAN_KEY_COUNT
};

/* A [job NAME], which has been given the values of [experiment] that it lacked, but for Build. */
struct plan_job {
    char *name;
    char *values[PLAN_KEY_COUNT]; /* NULL where there is none; never the directory */
    struct words overrides;       /* of the settings, as -s takes them */
    struct rules rules;
    size_t line; /* of its header */
};

/* Owns all that it points to. */
struct plan {
    char *directory;        /* the file's, absolute */
    struct plan_job common; /* [experiment] */
    struct plan_job *jobs;
    size_t count;
    struct alert_settings alerts;
    struct names warnings; /* of each file that was read, as settings_warn() takes them */
};

/* Reads the rules too. Release the plan either way. */
bool plan_read(struct plan *plan, const char *path, struct algprof_settings_error *error);
void plan_release(struct plan *plan);

/* NULL if there is none. */
struct plan_job *plan_find(const struct plan *plan, const char *name);
/* Leaves only these jobs. */
void plan_keep(struct plan *plan, const struct names *names);

uint64_t plan_repetitions(const struct plan_job *job);
/* In seconds; 0 is none. */
uint64_t plan_timeout(const struct plan_job *job);
/* The experiment file's, or else those of the job's rules. */
const struct alert_settings *plan_alerts(const struct plan *plan, const struct plan_job *job);

/* Prints what would be done. False, after saying why, if some job's settings are wrong. */
bool plan_describe(const struct plan *plan, bool sends_alerts);

#endif
