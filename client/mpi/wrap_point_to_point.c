/* SPDX-License-Identifier: MIT */
/* Sends, receives and probes. */
#include <stddef.h>

#include "client/mpi/call.h"
#include "client/mpi/messages.h"
#include "client/mpi/requests.h"

static void sent(int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    message_report(message_of_send(comm, peer, tag, bytes_of(count, type)));
}

static void prepare_send(int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                         MPI_Request handle)
{
    struct wire_message message = message_of_send(comm, peer, tag, bytes_of(count, type));
    requests_add((struct request){handle, REQUEST_PERSISTENT_SEND, .message = message});
}

static void received(MPI_Comm comm, const MPI_Status *status)
{
    message_report_receive(communicator_of(comm), status);
}

static void expect(int peer, MPI_Comm comm, MPI_Request handle)
{
    if (peer != MPI_PROC_NULL)
        requests_add((struct request){handle, REQUEST_RECEIVE,
                                      .communicator = communicator_retain(communicator_of(comm))});
}

static void started(const MPI_Request *handles, int count)
{
    struct request *taken = requests_take(handles, count);
    for (const struct request *request = taken; request != NULL; request = request->next) {
        if (request->kind == REQUEST_PERSISTENT_SEND)
            message_report(request->message);
    }
    requests_return(taken, handles);
}

/* Only the status says who sent a message, and how long it was. */
#define KEEP_STATUS                                       \
    MPI_Status own_status;                                \
    if (call.has_messages && status == MPI_STATUS_IGNORE) \
    status = &own_status

#define RECEIVE(name, parameters, arguments, report)                                             \
    WRAP(                                                                                        \
        name, (UNPACK parameters, MPI_Status * status), (UNPACK arguments, status), KEEP_STATUS; \
        call_wait(call, WIRE_WAIT_POINT_TO_POINT),                                               \
        if (call.has_messages && result == MPI_SUCCESS) {                                        \
            report;                                                                              \
            received(comm, status);                                                              \
        })

#define TO int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define TO_VALUES count, type, peer, tag, comm

#define SEND(blocking, immediate)                                                              \
    WAIT(POINT_TO_POINT, blocking, (const void *data, TO), (data, TO_VALUES), sent(TO_VALUES)) \
    WAIT(POINT_TO_POINT, immediate, (const void *data, TO, MPI_Request *request),              \
         (data, TO_VALUES, request), sent(TO_VALUES))                                          \
    WAIT(POINT_TO_POINT, blocking##_init, (const void *data, TO, MPI_Request *request),        \
         (data, TO_VALUES, request), prepare_send(TO_VALUES, *request))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
SEND(Send, Isend)
SEND(Bsend, Ibsend)
SEND(Rsend, Irsend)
SEND(Ssend, Issend)

RECEIVE(Recv, (void *data, TO), (data, TO_VALUES), )
WAIT(POINT_TO_POINT, Irecv, (void *data, TO, MPI_Request *request), (data, TO_VALUES, request),
     expect(peer, comm, *request))
WAIT(POINT_TO_POINT, Recv_init, (void *data, TO, MPI_Request *request), (data, TO_VALUES, request),
     expect(peer, comm, *request))

WAIT(POINT_TO_POINT, Start, (MPI_Request *request), (request), started(request, 1))
WAIT(POINT_TO_POINT, Startall, (int count, MPI_Request *requests), (count, requests),
     started(requests, count))

RECEIVE(Sendrecv,
        (const void *out, int count, MPI_Datatype type, int peer, int tag, void *in, int in_count,
         MPI_Datatype in_type, int source, int in_tag, MPI_Comm comm),
        (out, count, type, peer, tag, in, in_count, in_type, source, in_tag, comm),
        sent(TO_VALUES))
RECEIVE(Sendrecv_replace,
        (void *data, int count, MPI_Datatype type, int peer, int tag, int source, int in_tag,
         MPI_Comm comm),
        (data, count, type, peer, tag, source, in_tag, comm),
        sent(TO_VALUES))

WAIT(POINT_TO_POINT, Probe, (int peer, int tag, MPI_Comm comm, MPI_Status *status),
     (peer, tag, comm, status), )
WRAP(Iprobe, (int peer, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
     (peer, tag, comm, flag, status),
     call_poll(call, WIRE_WAIT_POINT_TO_POINT),
     call_polled(call, result == MPI_SUCCESS && *flag))

/* These two take the message out of the queue, so they stand for its receive. */
RECEIVE(Mprobe, (int peer, int tag, MPI_Comm comm, MPI_Message *message),
        (peer, tag, comm, message), )
WRAP(Improbe, (int peer, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
               MPI_Status *status),
     (peer, tag, comm, flag, message, status),
     KEEP_STATUS; call_poll(call, WIRE_WAIT_POINT_TO_POINT),
     bool has_found = result == MPI_SUCCESS && *flag;
     call_polled(call, has_found);
     if (has_found && call.has_messages) received(comm, status))
WAIT(POINT_TO_POINT, Mrecv,
     (void *data, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status),
     (data, count, type, message, status), )
WAIT(POINT_TO_POINT, Imrecv,
     (void *data, int count, MPI_Datatype type, MPI_Message *message, MPI_Request *request),
     (data, count, type, message, request), )

/* One-sided communication is timed where it synchronises, and has no messages. */
WAIT(COLLECTIVE, Win_fence, (int mode, MPI_Win window), (mode, window), )
WAIT(POINT_TO_POINT, Win_start, (MPI_Group group, int mode, MPI_Win window), (group, mode, window), )
WAIT(POINT_TO_POINT, Win_complete, (MPI_Win window), (window), )
WAIT(POINT_TO_POINT, Win_wait, (MPI_Win window), (window), )
WAIT(POINT_TO_POINT, Win_lock, (int type, int peer, int mode, MPI_Win window),
     (type, peer, mode, window), )
WAIT(POINT_TO_POINT, Win_unlock, (int peer, MPI_Win window), (peer, window), )
WAIT(POINT_TO_POINT, Win_lock_all, (int mode, MPI_Win window), (mode, window), )
WAIT(POINT_TO_POINT, Win_unlock_all, (MPI_Win window), (window), )
WAIT(POINT_TO_POINT, Win_flush, (int peer, MPI_Win window), (peer, window), )
WAIT(POINT_TO_POINT, Win_flush_all, (MPI_Win window), (window), )
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
