/* SPDX-License-Identifier: MIT */
/* How the sidecar and the job's processes find each other without the environment: see wire.h. */
#ifndef ALGPROF_SIDECAR_INPUT_DISCOVERY_H
#define ALGPROF_SIDECAR_INPUT_DISCOVERY_H

#include <sys/resource.h>

#include "client/native/wire.h"
#include "sidecar/input/proc.h"

struct discovery {
    struct wire_discovery *shared; /* NULL where the system allows none */
    int descriptor;
    struct rlimit limit; /* RLIMIT_LOCKS as it was */
};

/* Sets this process's limit, for the job to inherit. `address` is as in WIRE_VARIABLE. */
void discovery_open(struct discovery *discovery, const char *address);
void discovery_close(struct discovery *discovery);

bool discovery_has_losses(const struct discovery *discovery);
/* The processes that have inherited the limit, whoever their parents are by now. */
struct pid_list discovery_list_processes(const struct discovery *discovery);

#endif
