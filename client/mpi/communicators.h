/* SPDX-License-Identifier: MIT */
/*
 * What messages need to know of a communicator. It is kept as an attribute, so MPI says when it
 * goes. Nothing here communicates: each member works out the same number by itself, from the
 * number of the parent, how many children that has had, and who the members are.
 */
#ifndef ALGPROF_CLIENT_MPI_COMMUNICATORS_H
#define ALGPROF_CLIENT_MPI_COMMUNICATORS_H

#include <stdatomic.h>
#include <stdint.h>

#include "client/mpi/open_mpi.h"

struct communicator {
    atomic_uint references;
    uint64_t number;
    uint64_t child_count; /* MPI lets only one thread at a time make collective calls on it */
    bool is_inter;
    int members; /* on both sides */
    int rank;
    int peer_count;
    int peers[]; /* their ranks in the whole job, or MPI_UNDEFINED for those of another job */
};

/* After MPI_Init. */
bool communicators_start(void);

/* Borrowed from the handle. NULL if memory ran out. */
struct communicator *communicator_of(MPI_Comm handle);
/* For a new one that is no duplicate. `origin` is equal in all its members. */
void communicator_register(MPI_Comm handle, uint64_t origin);
/* A new number, for something that all members make in the same order. */
uint64_t communicator_next_number(struct communicator *communicator);

/* A request may outlive the handle. Both accept NULL. */
struct communicator *communicator_retain(struct communicator *communicator);
void communicator_release(struct communicator *communicator);

#endif
