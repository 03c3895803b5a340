/* SPDX-License-Identifier: MIT */
/* A diagnosis as JSON: what --json prints, the page shows, and a later diagnosis reads. */
#ifndef ALGPROF_CLI_DIAGNOSE_RECORD_H
#define ALGPROF_CLI_DIAGNOSE_RECORD_H

#include "cli/diagnose/session.h"

#define RECORD_FILE "diagnosis.json"
#define RECORD_KIND "diagnosis"

json_t *json_of_diagnosis(const struct session *session);
/* Into the session's directory. False after saying why not. */
bool record_write(const struct session *session, const json_t *record);

#endif
