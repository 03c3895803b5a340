/* SPDX-License-Identifier: MIT */
#include "client/mpi/messages.h"

#include <stddef.h>

#include "client/mpi/call.h"

#define NO_PEER UINT64_MAX

uint64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0)
        mpi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

/* MPI_PROC_NULL, and the MPI_ANY_SOURCE of an empty status, are negative. */
static struct wire_message address(const struct communicator *communicator,
                                   enum wire_transfer transfer, int peer, int tag, uint64_t bytes)
{
    if (communicator == NULL || peer < 0 || peer >= communicator->peer_count ||
        communicator->peers[peer] == MPI_UNDEFINED)
        return (struct wire_message){.peer = NO_PEER};
    return (struct wire_message){transfer, (uint64_t)communicator->peers[peer], (uint64_t)tag,
                                 communicator->number, bytes};
}

struct wire_message message_of_send(MPI_Comm handle, int peer, int tag, uint64_t bytes)
{
    return address(communicator_of(handle), WIRE_SENT, peer, tag, bytes);
}

struct wire_message message_of_collective(const struct communicator *communicator,
                                          enum wire_transfer transfer, int root, uint64_t bytes)
{
    if (communicator == NULL)
        return (struct wire_message){.peer = NO_PEER};
    /* The members of an intercommunicator are not all told who the root is. */
    if (communicator->is_inter)
        transfer = WIRE_ALL_TO_ALL;
    bool has_root = transfer != WIRE_ALL_TO_ALL;
    struct wire_message message =
        address(communicator, transfer, has_root ? root : 0, communicator->members, bytes);
    if (!has_root && message.peer != NO_PEER)
        message.peer = 0;
    return message;
}

void message_report(struct wire_message message)
{
    if (message.peer != NO_PEER)
        call_report(&message);
}

void message_report_receive(const struct communicator *communicator, const MPI_Status *status)
{
    int is_cancelled = 0;
    MPI_Count bytes = 0;
    mpi.Test_cancelled(status, &is_cancelled);
    if (is_cancelled || status->MPI_SOURCE < 0)
        return;
    mpi.Get_elements_x(status, mpi.byte, &bytes);
    message_report(address(communicator, WIRE_RECEIVED, status->MPI_SOURCE, status->MPI_TAG,
                           bytes > 0 ? (uint64_t)bytes : 0));
}

void message_report_barrier(const struct communicator *communicator)
{
    message_report(message_of_collective(communicator, WIRE_ALL_TO_ALL, 0, 0));
}
