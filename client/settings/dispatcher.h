/* SPDX-License-Identifier: MIT */
/* An entry of Dispatcher: a pattern for a function, then what its arguments are. Keeps no state. */
#ifndef ALGPROF_CLIENT_SETTINGS_DISPATCHER_H
#define ALGPROF_CLIENT_SETTINGS_DISPATCHER_H

#include <stddef.h>

struct algprof_dispatcher {
    size_t pattern_length;
    unsigned component_argument; /* from 1 */
    unsigned hook_argument;      /* or 0 */
};

/* Reads a text such as "run_hook(_, component, hook)". Returns what is wrong with it, or NULL. */
const char *algprof_dispatcher_parse(struct algprof_dispatcher *dispatcher, const char *text);

#endif
