/* SPDX-License-Identifier: MIT */
/* The record in a directory of `algprof scale`: its job, and what became of each cell's runs. */
#ifndef ALGPROF_DUMPS_RUN_STUDY_RECORD_H
#define ALGPROF_DUMPS_RUN_STUDY_RECORD_H

#include "base/table.h"
#include "dumps/model/study.h"
#include "dumps/parse/source.h"

#define STUDY_RECORD_FILE "algprof.scale"

enum attempt_state {
    ATTEMPT_PLANNED, /* not begun, or not finished */
    ATTEMPT_DONE,
    ATTEMPT_FAILED,
    ATTEMPT_STATE_COUNT
};

/* One repetition of one cell. */
struct attempt {
    uint32_t cores;
    uint32_t input;
    uint32_t repetition; /* from 1 */
    enum attempt_state state;
    const char *name;    /* of its run directory, within the study's */
    const char *failure; /* words such as "exited with status 1" */
};

/* What must be the same in all the runs. */
enum job_part {
    JOB_COMMAND,
    JOB_LAUNCHER,
    JOB_SETTINGS,
    JOB_PART_COUNT
};

extern const char *const job_part_names[JOB_PART_COUNT];

/* It owns its texts, which are never NULL. */
struct study_record {
    const char *job[JOB_PART_COUNT];
    struct names inputs;
    struct names warnings;
    struct names texts;
    struct table ids; /* in the order of `attempts`, which it counts */
    struct attempt *attempts;
};

void study_record_init(struct study_record *record);
void study_record_release(struct study_record *record);

/* The index of this attempt, which starts as planned. */
uint32_t study_record_plan(struct study_record *record, uint32_t cores, const char *input,
                           uint32_t repetition);

bool study_record_exists(const char *directory);
bool study_record_read(struct study_record *record, const char *directory,
                       struct read_error *error);
/* Replaces the file whole or not at all. Returns 0 or an errno. */
int study_record_write(const struct study_record *record, const char *directory);

#endif
