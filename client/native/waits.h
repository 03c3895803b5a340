/* SPDX-License-Identifier: MIT */
/*
 * How algprof's MPI library reaches the recorder in libalgprof. These are not public: the two
 * libraries are installed together. They keep errno, and do nothing outside a native run.
 */
#ifndef ALGPROF_CLIENT_NATIVE_WAITS_H
#define ALGPROF_CLIENT_NATIVE_WAITS_H

#include <stdbool.h>

#include "client/native/wire.h"

#pragma GCC visibility push(default)

void algprof_private_rank(uint32_t rank);
void algprof_private_wait(enum wire_wait kind);
/* For a wait that began at this time of CLOCK_MONOTONIC, or at the thread's last record if that is
 * later. The CPU time since that record goes first to the work before the wait. */
void algprof_private_wait_since(enum wire_wait kind, uint64_t start);
void algprof_private_waited(void);
bool algprof_private_wants_messages(void);
void algprof_private_message(const struct wire_message *message);
void algprof_private_warn(const char *text);

#pragma GCC visibility pop

#endif
