/* SPDX-License-Identifier: MIT */
/* Carries out a plan: builds, runs, stores, judges and alerts. */
#ifndef ALGPROF_CLI_COMMANDS_EXPERIMENT_PERFORM_H
#define ALGPROF_CLI_COMMANDS_EXPERIMENT_PERFORM_H

#include "cli/commands/experiment/plan.h"
#include "cli/common/db_request.h"

struct experiment {
    struct plan plan;
    struct db_request db;
    const char *out_directory; /* where the runs are kept; NULL removes each once it is stored */
    bool sends_alerts;
};

/* Returns the highest of the jobs' statuses, and sets the signal that interrupted them, or 0. */
int experiment_perform(struct experiment *experiment, int *interruption);
/* Sends a message to all who would get an alert. Returns the exit status. */
int experiment_test_alerts(const struct experiment *experiment);

#endif
