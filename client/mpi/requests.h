/* SPDX-License-Identifier: MIT */
/*
 * The requests of which something must be remembered: those of collective calls, so that the wait
 * for them counts as collective, and with messages also receives and persistent sends.
 * Any thread may call these.
 */
#ifndef ALGPROF_CLIENT_MPI_REQUESTS_H
#define ALGPROF_CLIENT_MPI_REQUESTS_H

#include "client/mpi/communicators.h"
#include "client/native/wire.h"

enum request_kind {
    REQUEST_RECEIVE,
    REQUEST_PERSISTENT_SEND,
    REQUEST_COLLECTIVE,
};

struct request {
    MPI_Request handle;
    enum request_kind kind;
    struct communicator *communicator; /* of a receive; a reference is held */
    struct wire_message message;       /* of the others, if messages are wanted */
    int index;                         /* in the array that it was taken for */
    struct request *next;
};

/* Takes over the reference to the communicator. */
void requests_add(struct request request);

/* Takes the known ones out, as a list in their order. This must come before the call that may
 * free them, after which MPI can give their handles to another thread. */
struct request *requests_take(const MPI_Request *handles, int count);
/* Puts back those whose handles are still in the array, and forgets the rest. */
void requests_return(struct request *taken, const MPI_Request *handles);

#endif
