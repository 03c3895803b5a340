/* SPDX-License-Identifier: MIT */
/* Warns, once, of what is collected in spite of IgnoreFirstNEvents and ProfiledEvents. */
#ifndef ALGPROF_CLI_COMMANDS_RUN_EVENT_FILTER_H
#define ALGPROF_CLI_COMMANDS_RUN_EVENT_FILTER_H

#include "cli/commands/run/options.h"

/* `text` is the settings as a run records them, or NULL. */
void event_filter_check(const char *text, const struct run_options *options);

#endif
