/* SPDX-License-Identifier: MIT */
/* One run of one cell of a sweep: its command line, its directory and its log. */
#ifndef ALGPROF_CLI_COMMANDS_SCALE_CELL_H
#define ALGPROF_CLI_COMMANDS_SCALE_CELL_H

#include "cli/commands/scale/sweep_plan.h"
#include "dumps/run/study_record.h"
#include "jobs/launch.h"

/* The caller frees these two. The second is a name that nothing in the directory has yet. */
char *cell_describe(const struct study_record *record, const struct attempt *attempt);
char *cell_free_name(const char *directory, const struct attempt *attempt);

/* NULL if its run can be read, or else words as for a failure, which the caller frees. */
char *cell_fault(const char *directory, const struct attempt *attempt);

/* Under the attempt's name. After a failure it shows the end of the log. */
struct child_outcome cell_run(const struct sweep *sweep, const struct attempt *attempt,
                              const char *input);

/* An input as the record has it: by its number, if the command takes it as a secret. The caller
 * frees it. */
char *cell_name_input(const struct sweep *sweep, size_t index);

#endif
