/* SPDX-License-Identifier: MIT */
/* A diagnosis in plain words. */
#ifndef ALGPROF_CLI_COMMANDS_DIAGNOSE_RENDER_H
#define ALGPROF_CLI_COMMANDS_DIAGNOSE_RENDER_H

#include <stdio.h>

#include "cli/commands/diagnose/state.h"

/* `record` is the state's JSON. */
void render_diagnosis(const struct diagnose_state *state, const json_t *record, FILE *stream);

#endif
