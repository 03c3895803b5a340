/* SPDX-License-Identifier: MIT */
/* Judges a run and sends its alerts, for `regress` and `experiment`. */
#ifndef ALGPROF_CLI_COMMANDS_REGRESS_JUDGING_H
#define ALGPROF_CLI_COMMANDS_REGRESS_JUDGING_H

#include "cli/common/db_request.h"
#include "history/regress/rules.h"
#include "history/regress/verdict.h"

/* The defaults if `file` is NULL. Says what is wrong, if anything. Release the rules either way. */
bool judging_load_rules(struct rules *rules, const char *file);

/*
 * These say what is wrong, if anything. The verdict starts as all zero; release it either way.
 * judge_paths() opens the database if need be. A run that the experiment holds is judged against
 * the trials before it, and its findings and the rules are recorded there.
 */
bool judge_paths(struct db_request *db, const struct rules *rules, const char *const *paths,
                 size_t path_count, struct verdict *verdict);
/* Needs the database only for paths that are trials. */
bool judge_paths_against(const struct db_request *db, const char *baseline,
                         const struct rules *rules, const char *const *paths, size_t path_count,
                         struct verdict *verdict);

/* Sends a failing verdict, if alerts are configured. False after saying what was not sent. */
bool judging_alert(const struct alert_settings *alerts, const struct verdict *verdict);
/* The exit status. */
int judging_status(const struct verdict *verdict);

/* Says what could not be delivered. */
bool judging_send(const struct alert_settings *alerts, const struct alert *alert);

#endif
