/* SPDX-License-Identifier: MIT */
/* How the sidecar and the job's processes find each other without the environment: see wire.h. */
#ifndef ALGPROF_SIDECAR_INPUT_DISCOVERY_H
#define ALGPROF_SIDECAR_INPUT_DISCOVERY_H

#include <sys/resource.h>

#include "client/native/wire.h"
#include "sidecar/input/proc.h"

struct board {
    struct wire_board *shared; /* NULL where the system allows none */
    int descriptor;
    struct rlimit limit; /* RLIMIT_LOCKS as it was */
};

/* Sets this process's limit, for the job to inherit. `address` is as in WIRE_VARIABLE. */
void board_open(struct board *board, const char *address);
void board_close(struct board *board);

bool board_has_losses(const struct board *board);
/* Adds the processes that have inherited the limit, whoever their parents are by now. */
void board_list_processes(const struct board *board, struct pid_list *processes);

#endif
