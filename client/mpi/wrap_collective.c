/* SPDX-License-Identifier: MIT */
/* Collective calls, each with its non-blocking form. */
#include <stddef.h>

#include "client/mpi/call.h"
#include "client/mpi/messages.h"
#include "client/mpi/requests.h"

static uint64_t sum_of(const struct communicator *communicator, const int *counts,
                       const MPI_Datatype *types, bool has_one_type)
{
    uint64_t bytes = 0;
    for (int i = 0; i < communicator->peer_count; i++)
        bytes += bytes_of(counts[i], types[has_one_type ? 0 : i]);
    return bytes;
}

/* Members may wait for these in different orders, so each gets a number of its own. */
static void begin_collective(struct call call, struct communicator *communicator,
                             struct wire_message message, MPI_Request handle)
{
    if (communicator != NULL)
        message.communicator = communicator_next_number(communicator);
    if (handle != mpi.finished_request)
        requests_add((struct request){handle, REQUEST_COLLECTIVE, .message = message});
    else if (call.has_messages)
        message_report(message);
}

/* `bytes` is this rank's share. It may use `known`, and reads only arguments that MPI reads too,
 * which on an intercommunicator are others. */
#define MESSAGE(transfer, root, bytes)                  \
    message_of_collective(known, WIRE_##transfer, root, \
                          known != NULL && !known->is_inter ? (bytes) : 0)

#define COLLECTIVE(blocking, immediate, parameters, arguments, transfer, root, bytes)            \
    WAIT(COLLECTIVE, blocking, parameters, arguments,                                            \
         struct communicator *known = communicator_of(comm);                                     \
         message_report(MESSAGE(transfer, root, bytes)))                                         \
    WRAP(                                                                                        \
        immediate, (UNPACK parameters, MPI_Request * request), (UNPACK arguments, request),      \
        call_wait(call, WIRE_WAIT_COLLECTIVE), if (call.is_inspected && result == MPI_SUCCESS) { \
            struct communicator *known = call.has_messages ? communicator_of(comm) : NULL;       \
            begin_collective(call, known, MESSAGE(transfer, root, bytes), *request);             \
        })

#define OUT const void *out, int out_count, MPI_Datatype out_type
#define OUT_VALUES out, out_count, out_type
#define IN void *in, int in_count, MPI_Datatype in_type
#define IN_VALUES in, in_count, in_type
#define OUTS const void *out, const int *out_counts, const int *out_at, MPI_Datatype out_type
#define OUTS_VALUES out, out_counts, out_at, out_type
#define INS void *in, const int *in_counts, const int *in_at, MPI_Datatype in_type
#define INS_VALUES in, in_counts, in_at, in_type
#define REDUCING const void *out, void *in, int count, MPI_Datatype type, MPI_Op op
#define REDUCING_VALUES out, in, count, type, op

#define OUT_BYTES bytes_of(out_count, out_type)
#define IN_BYTES bytes_of(in_count, in_type)
#define OWN_BYTES(side) bytes_of(side##_counts[known->rank], side##_type)

#define REDUCTION(blocking, immediate)                                                  \
    COLLECTIVE(blocking, immediate, (REDUCING, MPI_Comm comm), (REDUCING_VALUES, comm), \
               ALL_TO_ALL, 0, bytes_of(count, type))
#define EXCHANGE(blocking, immediate, out, in, bytes)                                            \
    COLLECTIVE(blocking, immediate, (out, in, MPI_Comm comm), (out##_VALUES, in##_VALUES, comm), \
               ALL_TO_ALL, 0, bytes)
#define ROOTED(blocking, immediate, out, in, transfer, bytes)           \
    COLLECTIVE(blocking, immediate, (out, in, int root, MPI_Comm comm), \
               (out##_VALUES, in##_VALUES, root, comm), transfer, root, bytes)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
COLLECTIVE(Barrier, Ibarrier, (MPI_Comm comm), (comm), ALL_TO_ALL, 0, 0)
COLLECTIVE(Bcast, Ibcast, (IN, int root, MPI_Comm comm), (IN_VALUES, root, comm),
           ONE_TO_ALL, root, IN_BYTES)

COLLECTIVE(Reduce, Ireduce, (REDUCING, int root, MPI_Comm comm), (REDUCING_VALUES, root, comm),
           ALL_TO_ONE, root, bytes_of(count, type))
REDUCTION(Allreduce, Iallreduce)
REDUCTION(Scan, Iscan)
REDUCTION(Exscan, Iexscan)
REDUCTION(Reduce_scatter_block, Ireduce_scatter_block)
COLLECTIVE(Reduce_scatter, Ireduce_scatter,
           (const void *out, void *in, const int *in_counts, MPI_Datatype in_type, MPI_Op op,
            MPI_Comm comm),
           (out, in, in_counts, in_type, op, comm), ALL_TO_ALL, 0, OWN_BYTES(in))

ROOTED(Gather, Igather, OUT, IN, ALL_TO_ONE, out == MPI_IN_PLACE ? IN_BYTES : OUT_BYTES)
ROOTED(Gatherv, Igatherv, OUT, INS, ALL_TO_ONE, out == MPI_IN_PLACE ? OWN_BYTES(in) : OUT_BYTES)
ROOTED(Scatter, Iscatter, OUT, IN, ONE_TO_ALL, in == MPI_IN_PLACE ? OUT_BYTES : IN_BYTES)
ROOTED(Scatterv, Iscatterv, OUTS, IN, ONE_TO_ALL, in == MPI_IN_PLACE ? OWN_BYTES(out) : IN_BYTES)

EXCHANGE(Allgather, Iallgather, OUT, IN, IN_BYTES)
EXCHANGE(Allgatherv, Iallgatherv, OUT, INS, OWN_BYTES(in))
EXCHANGE(Alltoall, Ialltoall, OUT, IN, IN_BYTES * (uint64_t)known->members)
EXCHANGE(Alltoallv, Ialltoallv, OUTS, INS, sum_of(known, in_counts, &in_type, true))
COLLECTIVE(Alltoallw, Ialltoallw,
           (const void *out, const int *out_counts, const int *out_at,
            const MPI_Datatype *out_types, void *in, const int *in_counts, const int *in_at,
            const MPI_Datatype *in_types, MPI_Comm comm),
           (out, out_counts, out_at, out_types, in, in_counts, in_at, in_types, comm),
           ALL_TO_ALL, 0, sum_of(known, in_counts, in_types, false))

EXCHANGE(Neighbor_allgather, Ineighbor_allgather, OUT, IN, OUT_BYTES)
EXCHANGE(Neighbor_allgatherv, Ineighbor_allgatherv, OUT, INS, OUT_BYTES)
EXCHANGE(Neighbor_alltoall, Ineighbor_alltoall, OUT, IN, OUT_BYTES)
EXCHANGE(Neighbor_alltoallv, Ineighbor_alltoallv, OUTS, INS, 0)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw,
           (const void *out, const int *out_counts, const MPI_Aint *out_at,
            const MPI_Datatype *out_types, void *in, const int *in_counts, const MPI_Aint *in_at,
            const MPI_Datatype *in_types, MPI_Comm comm),
           (out, out_counts, out_at, out_types, in, in_counts, in_at, in_types, comm),
           ALL_TO_ALL, 0, 0)

WRAP(Comm_idup, (MPI_Comm comm, MPI_Comm *made, MPI_Request *request), (comm, made, request),
     call_wait(call, WIRE_WAIT_COLLECTIVE),
     if (call.is_inspected && result == MPI_SUCCESS) {
         struct communicator *known = call.has_messages ? communicator_of(comm) : NULL;
         begin_collective(call, known, MESSAGE(ALL_TO_ALL, 0, 0), *request);
     })
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
