/* SPDX-License-Identifier: MIT */
/* What `algprof predict` found, and how it is shown. Times are nanoseconds. */
#ifndef ALGPROF_CLI_COMMANDS_PREDICT_PREDICTION_H
#define ALGPROF_CLI_COMMANDS_PREDICT_PREDICTION_H

#include <stdio.h>

#include "analysis/replay/savings.h"
#include "cli/commands/predict/request.h"

struct prediction {
    const struct predict_request *request;
    struct profile profile; /* for its components and warnings */
    struct recording recording;
    struct replay_processes processes;
    struct schedule schedule;

    double replayed;        /* with nothing changed */
    double baseline;        /* the same, but for --cpu-time */
    double changed;         /* if there is a what-if */
    struct savings savings; /* if there is none */
};

/* Adds a warning to the profile for each reason to distrust the prediction. */
void prediction_add_caveats(struct prediction *prediction);
void prediction_print_text(const struct prediction *prediction, FILE *stream);
void prediction_print_json(const struct prediction *prediction, FILE *stream);

struct time_text {
    char text[32];
};

/* With four digits or so, and a unit. */
struct time_text prediction_time(double nanoseconds);

static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static inline double prediction_error(const struct prediction *prediction)
{
    double measured = prediction->schedule.measured;
    return share_of(prediction->replayed - measured, measured);
}

#endif
