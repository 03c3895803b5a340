/* SPDX-License-Identifier: MIT */
#include "client/mpi/requests.h"

#include <pthread.h>
#include <stdlib.h>

#include "client/mpi/call.h"

enum {
    BUCKETS = 4093
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct request *buckets[BUCKETS];
static atomic_size_t known_count; /* so that most jobs never take the lock */

/* Where the handle's request is, or would be linked in. */
static struct request **place_of(MPI_Request handle)
{
    struct request **place = &buckets[(uintptr_t)handle % BUCKETS];
    while (*place != NULL && (*place)->handle != handle)
        place = &(*place)->next;
    return place;
}

static void forget(struct request *request)
{
    communicator_release(request->communicator);
    free(request);
    known_count--;
}

static void put(struct request *request)
{
    struct request **place = place_of(request->handle);
    /* It ended where we could not see, as in one of the job's callbacks. */
    struct request *stale = *place;
    request->next = stale != NULL ? stale->next : NULL;
    *place = request;
    if (stale != NULL)
        forget(stale);
}

void requests_add(struct request request)
{
    struct request *kept = malloc(sizeof *kept);
    if (kept == NULL) {
        communicator_release(request.communicator);
        calls_give_up_messages();
        return;
    }
    *kept = request;
    known_count++;
    pthread_mutex_lock(&lock);
    put(kept);
    pthread_mutex_unlock(&lock);
}

struct request *requests_take(const MPI_Request *handles, int count)
{
    struct request *taken = NULL;
    if (known_count == 0 || handles == NULL)
        return NULL;
    pthread_mutex_lock(&lock);
    for (int i = count; i-- > 0;) {
        struct request **place = place_of(handles[i]);
        struct request *request = *place;
        if (request == NULL)
            continue;
        *place = request->next;
        request->index = i;
        request->next = taken;
        taken = request;
    }
    pthread_mutex_unlock(&lock);
    return taken;
}

void requests_return(struct request *taken, const MPI_Request *handles)
{
    if (taken == NULL)
        return;
    pthread_mutex_lock(&lock);
    while (taken != NULL) {
        struct request *request = taken;
        taken = request->next;
        if (handles[request->index] == request->handle)
            put(request);
        else
            forget(request);
    }
    pthread_mutex_unlock(&lock);
}
