/* SPDX-License-Identifier: MIT */
/* The rows that belong to a trial. Each function works inside its caller's transaction. */
#ifndef ALGPROF_HISTORY_STORE_TRIAL_ROWS_H
#define ALGPROF_HISTORY_STORE_TRIAL_ROWS_H

#include "history/store/snapshot.h"
#include "history/store/sql.h"
#include "history/store/store.h"

#define FACT_METADATA "metadata"
#define FACT_SETUP "setup"

void trial_rows_insert(struct sql *sql, int64_t id, struct new_trial trial,
                       const struct snapshot *snapshot);
void trial_rows_delete(struct sql *sql, int64_t id);

#endif
