/* SPDX-License-Identifier: MIT */
/* For the files that implement store.h. */
#ifndef ALGPROF_HISTORY_STORE_STORE_STATE_H
#define ALGPROF_HISTORY_STORE_STORE_STATE_H

#include "history/store/sql.h"

struct store {
    struct sql sql;
    bool is_blank; /* it has no tables, and perhaps no connection; see STORE_PEEK */
};

/* Takes the project's name and the experiment's. */
#define SELECT_EXPERIMENT                                                  \
    "SELECT e.id FROM experiment e JOIN project p ON p.id = e.project_id " \
    "WHERE p.name = ? AND e.name = ?"

/* Begins a transaction, which has failed already if there is no such trial. */
void store_begin_on_trial(struct store *store, enum sql_purpose purpose, int64_t id);

#endif
