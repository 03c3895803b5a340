/* SPDX-License-Identifier: MIT */
/* Turns the arguments of a call that has succeeded into messages, and reports them. */
#ifndef ALGPROF_CLIENT_MPI_MESSAGES_H
#define ALGPROF_CLIENT_MPI_MESSAGES_H

#include "client/mpi/communicators.h"
#include "client/native/wire.h"

/* The type is not looked at if the count is 0. */
uint64_t bytes_of(MPI_Count count, MPI_Datatype type);

/* If the job has no such peer or root, these two give a message that will not be reported. */
struct wire_message message_of_send(MPI_Comm handle, int peer, int tag, uint64_t bytes);
struct wire_message message_of_collective(const struct communicator *communicator,
                                          enum wire_transfer transfer, int root, uint64_t bytes);
void message_report(struct wire_message message);

/* These two accept NULL for a communicator. */
void message_report_receive(const struct communicator *communicator, const MPI_Status *status);
void message_report_barrier(const struct communicator *communicator);

#endif
