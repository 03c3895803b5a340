/* SPDX-License-Identifier: MIT */
/* The rows that belong to a trial. Each function works inside its caller's transaction. */
#ifndef ALGPROF_HISTORY_STORE_TRIAL_ROWS_H
#define ALGPROF_HISTORY_STORE_TRIAL_ROWS_H

#include "history/store/facts.h"
#include "history/store/snapshot.h"
#include "history/store/sql.h"

#define FACT_METADATA "metadata"
#define FACT_SETUP "setup"

void trial_rows_insert(struct sql *sql, int64_t id, const struct profile *profile,
                       const struct facts *metadata, const struct snapshot *snapshot);
void trial_rows_delete(struct sql *sql, int64_t id);

#endif
