/* SPDX-License-Identifier: MIT */
/* What a sweep runs: one job, on each of some numbers of cores and each of some inputs. */
#ifndef ALGPROF_CLI_COMMANDS_SCALE_SWEEP_PLAN_H
#define ALGPROF_CLI_COMMANDS_SCALE_SWEEP_PLAN_H

#include "cli/common/settings.h"

#define SWEEP_CORES "{cores}"
#define SWEEP_INPUT "{input}"

struct core_counts {
    uint32_t *items;
    size_t count;
};

struct sweep {
    const char *directory;
    struct core_counts cores;
    struct words inputs; /* perhaps none */
    uint64_t repetitions;
    struct words launcher;
    struct settings_source settings;
    struct words command;
};

#endif
