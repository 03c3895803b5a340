/* SPDX-License-Identifier: MIT */
/*
 * The library's state in a process: which profiler runs it, and which settings are in force.
 * Any thread may call. The caller pauses the algprof tool around each call.
 */
#ifndef ALGPROF_CLIENT_SESSION_H
#define ALGPROF_CLIENT_SESSION_H

#include <stdatomic.h>

#include "client/settings/settings.h"
#include "intervals/controller.h"

/* Where a hook call must go. */
enum algprof_route {
    ALGPROF_ROUTE_SESSION,  /* to algprof_session_call() */
    ALGPROF_ROUTE_TOOL,     /* to the tool, and to the session only if that needs matches */
    ALGPROF_ROUTE_RECORDER, /* to algprof_record_call() */
    ALGPROF_ROUTE_NOWHERE,
};

/* Declared hidden, so that reading it is one load. */
extern atomic_int algprof_route __attribute__((visibility("hidden")));

/* Keeps errno. */
void algprof_session_call(const struct algprof_call *call);

/*
 * Puts the job's own settings in force, changed or replaced by any that the profiler brought.
 * `status` and `error` are the result of reading them. Returns 0, or a negative errno with the
 * cause in `error`.
 */
int algprof_session_configure(struct algprof_settings *settings, int status,
                              struct algprof_settings_error *error);

/* As algprof_named_incident(). */
const char *algprof_session_named_incident(size_t index);

#endif
