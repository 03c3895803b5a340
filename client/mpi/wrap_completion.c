/* SPDX-License-Identifier: MIT */
/* The families of MPI_Wait and MPI_Test. */
#include <stdlib.h>

#include "client/mpi/call.h"
#include "client/mpi/messages.h"
#include "client/mpi/requests.h"

struct completion {
    const MPI_Request *handles;
    struct request *taken;
    enum wire_wait kind;
    bool has_messages;
    MPI_Status *statuses;
    MPI_Status *own_statuses; /* in place of those that the job ignores */
};

static struct completion begin(struct call call, const MPI_Request *handles, int count,
                               MPI_Status **statuses, int status_count)
{
    struct completion completion = {.handles = handles, .kind = WIRE_WAIT_POINT_TO_POINT};
    if (call.is_inspected)
        completion.taken = requests_take(handles, count);
    for (const struct request *each = completion.taken; each != NULL; each = each->next) {
        if (each->kind == REQUEST_COLLECTIVE)
            completion.kind = WIRE_WAIT_COLLECTIVE;
    }
    if (completion.taken == NULL || !call.has_messages || statuses == NULL)
        return completion;
    if (*statuses == MPI_STATUSES_IGNORE)
        *statuses = completion.own_statuses = calloc((size_t)status_count, sizeof **statuses);
    completion.statuses = *statuses;
    completion.has_messages = *statuses != NULL;
    if (!completion.has_messages)
        calls_give_up_messages();
    return completion;
}

static void report(const struct request *request, const MPI_Status *status)
{
    if (request->kind == REQUEST_RECEIVE)
        message_report_receive(request->communicator, status);
    else if (request->kind == REQUEST_COLLECTIVE)
        message_report(request->message);
}

/* `done` requests have completed: those at these indices, or with NULL the first. */
static void report_all(const struct completion *completion, int done, const int *indices)
{
    const struct request *request = completion->taken;
    for (int i = 0; i < done; i++) {
        int index = indices != NULL ? indices[i] : i;
        if (index < request->index)
            request = completion->taken;
        while (request->index < index && request->next != NULL)
            request = request->next;
        if (request->index == index)
            report(request, &completion->statuses[i]);
    }
}

static void end(struct completion *completion, int done, const int *indices)
{
    if (completion->has_messages)
        report_all(completion, done, indices);
    requests_return(completion->taken, completion->handles);
    free(completion->own_statuses);
}

/* `done` counts the statuses that a successful call has filled, of the `room` that there is. */
#define COMPLETE(name, parameters, arguments, count, room, before, done, indices, after)     \
    WRAP(name, (UNPACK parameters, MPI_Status * statuses), (UNPACK arguments, statuses),     \
         struct completion completion = begin(call, requests, count, &statuses, room);       \
         before(call, completion.kind), int done_count = result == MPI_SUCCESS ? (done) : 0; \
         after; end(&completion, done_count, indices))
#define WAIT_FOR(name, parameters, arguments, count, room, done, indices) \
    COMPLETE(name, parameters, arguments, count, room, call_wait, done, indices, )
#define TEST_FOR(name, parameters, arguments, count, room, done, indices)        \
    COMPLETE(name, parameters, arguments, count, room, call_poll, done, indices, \
             call_polled(call, done_count > 0))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
WAIT_FOR(Wait, (MPI_Request *requests), (requests), 1, 1, 1, NULL)
TEST_FOR(Test, (MPI_Request *requests, int *flag), (requests, flag), 1, 1, *flag != 0, NULL)

WAIT_FOR(Waitall, (int count, MPI_Request *requests), (count, requests), count, count, count, NULL)
TEST_FOR(Testall, (int count, MPI_Request *requests, int *flag), (count, requests, flag),
         count, count, *flag ? count : 0, NULL)

WAIT_FOR(Waitany, (int count, MPI_Request *requests, int *index), (count, requests, index),
         count, 1, 1, index)
TEST_FOR(Testany, (int count, MPI_Request *requests, int *index, int *flag),
         (count, requests, index, flag), count, 1, *flag != 0, index)

WAIT_FOR(Waitsome, (int count, MPI_Request *requests, int *done, int *indices),
         (count, requests, done, indices), count, count, *done, indices)
TEST_FOR(Testsome, (int count, MPI_Request *requests, int *done, int *indices),
         (count, requests, done, indices), count, count, *done, indices)

/* It leaves the request as it is, for one of the others. */
WRAP(Request_get_status, (MPI_Request request, int *flag, MPI_Status *status),
     (request, flag, status),
     struct completion completion = begin(call, &request, 1, NULL, 0);
     call_poll(call, completion.kind),
     call_polled(call, result == MPI_SUCCESS && *flag);
     end(&completion, 0, NULL))

WRAP(Request_free, (MPI_Request *request), (request),
     struct completion completion = begin(call, request, 1, NULL, 0),
     end(&completion, 0, NULL))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
