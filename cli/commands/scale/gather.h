/* SPDX-License-Identifier: MIT */
/* Makes a study from PATHs of any kind. */
#ifndef ALGPROF_CLI_COMMANDS_SCALE_GATHER_H
#define ALGPROF_CLI_COMMANDS_SCALE_GATHER_H

#include "cli/common/json.h"
#include "cli/common/query.h"
#include "dumps/model/study.h"
#include "dumps/run/copies.h"

struct gathering {
    struct study study;
    const struct query *query;
    const char *command; /* of the first sweep, or NULL */
    json_t *failed;      /* the runs of sweeps that failed */
    struct table seen;   /* the files that were read */
    struct copies copies;
};

void gathering_init(struct gathering *gathering, const struct query *query);
void gathering_release(struct gathering *gathering);

/* `cores` may be 0 and `input` NULL. Says what is wrong, if anything. */
bool gather_path(struct gathering *gathering, const char *path, uint32_t cores, const char *input);

#endif
