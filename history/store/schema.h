/* SPDX-License-Identifier: MIT */
/* Makes the database's tables, and checks their version. */
#ifndef ALGPROF_HISTORY_STORE_SCHEMA_H
#define ALGPROF_HISTORY_STORE_SCHEMA_H

#include "history/store/sql.h"

extern const unsigned char schema_sql[]; /* the text of schema.sql */

/* Sets `*exists`. Fails if the version is not this algprof's. */
bool schema_check(struct sql *sql, bool *exists);
/* Does nothing if another process was first. */
bool schema_create(struct sql *sql);

#endif
