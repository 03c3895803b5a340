/* SPDX-License-Identifier: MIT */
#include "client/mpi/communicators.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "client/mpi/call.h"

static int attribute;
static MPI_Group whole_job;

/* Numbers stay within 63 bits, so that any reader can hold them. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash + 1) * UINT64_C(0x9e3779b97f4a7c15) + value;
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 29) >> 1;
}

uint64_t communicator_next_number(struct communicator *communicator)
{
    return mix(communicator->number, ++communicator->child_count);
}

struct communicator *communicator_retain(struct communicator *communicator)
{
    if (communicator != NULL)
        communicator->references++;
    return communicator;
}

void communicator_release(struct communicator *communicator)
{
    if (communicator != NULL && --communicator->references == 0)
        free(communicator);
}

static struct communicator *allocate(int peer_count)
{
    struct communicator *made = calloc(1, sizeof *made + (size_t)peer_count * sizeof(int));
    if (made == NULL) {
        calls_give_up_messages();
        return NULL;
    }
    made->references = 1;
    made->members = made->peer_count = peer_count;
    return made;
}

/* MPI calls this for each duplicate, even one that may not be used yet. */
static int copy_attribute(MPI_Comm handle, int key, void *state, void *value, void *copy_out,
                          int *is_copied)
{
    (void)handle, (void)key, (void)state;
    struct communicator *parent = value;
    struct communicator *copy = allocate(parent->peer_count);
    *is_copied = copy != NULL;
    if (copy == NULL)
        return MPI_SUCCESS;
    copy->number = communicator_next_number(parent);
    copy->is_inter = parent->is_inter;
    copy->members = parent->members;
    copy->rank = parent->rank;
    memcpy(copy->peers, parent->peers, (size_t)parent->peer_count * sizeof(int));
    *(void **)copy_out = copy;
    return MPI_SUCCESS;
}

static int delete_attribute(MPI_Comm handle, int key, void *value, void *state)
{
    (void)handle, (void)key, (void)state;
    communicator_release(value);
    return MPI_SUCCESS;
}

/* One side of a communicator. */
static struct communicator *describe_side(MPI_Comm handle, int (*get_group)(MPI_Comm, MPI_Group *))
{
    MPI_Group group = NULL;
    int size = 0;
    get_group(handle, &group);
    mpi.Group_size(group, &size);
    struct communicator *side = allocate(size);
    for (int i = 0; side != NULL && i < size; i++) {
        side->peers[i] = i;
        /* Each takes a search of the whole job. */
        if (handle != mpi.world)
            mpi.Group_translate_ranks(group, 1, &i, whole_job, &side->peers[i]);
        side->number = mix(side->number, (uint64_t)side->peers[i]);
    }
    mpi.Group_free(&group);
    return side;
}

static struct communicator *describe(MPI_Comm handle)
{
    int is_inter = 0;
    mpi.Comm_test_inter(handle, &is_inter);
    struct communicator *local = describe_side(handle, mpi.Comm_group);
    if (local == NULL || !is_inter)
        return local;
    struct communicator *remote = describe_side(handle, mpi.Comm_remote_group);
    if (remote != NULL) {
        remote->is_inter = true;
        remote->members += local->members;
        remote->number ^= local->number;
    }
    free(local);
    return remote;
}

static struct communicator *attach(MPI_Comm handle, uint64_t origin)
{
    struct communicator *communicator = describe(handle);
    if (communicator == NULL)
        return NULL;
    communicator->number = mix(origin, communicator->number);
    mpi.Comm_rank(handle, &communicator->rank);
    if (mpi.Comm_set_attr(handle, attribute, communicator) == MPI_SUCCESS)
        return communicator;
    free(communicator);
    return NULL;
}

void communicator_register(MPI_Comm handle, uint64_t origin)
{
    if (handle != mpi.no_communicator)
        attach(handle, origin);
}

static struct communicator *find(MPI_Comm handle)
{
    struct communicator *communicator = NULL;
    int is_known = 0;
    mpi.Comm_get_attr(handle, attribute, &communicator, &is_known);
    return is_known ? communicator : NULL;
}

struct communicator *communicator_of(MPI_Comm handle)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct communicator *communicator = find(handle);
    if (communicator != NULL)
        return communicator;
    /* We did not see it made, as with MPI_COMM_SELF. Two threads may be the first to use it. */
    pthread_mutex_lock(&lock);
    communicator = find(handle);
    if (communicator == NULL)
        communicator = attach(handle, 0);
    pthread_mutex_unlock(&lock);
    return communicator;
}

bool communicators_start(void)
{
    return mpi.Comm_create_keyval(copy_attribute, delete_attribute, &attribute, NULL) ==
               MPI_SUCCESS &&
           mpi.Comm_group(mpi.world, &whole_job) == MPI_SUCCESS && attach(mpi.world, 0) != NULL;
}
