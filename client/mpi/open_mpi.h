/* SPDX-License-Identifier: MIT */
/*
 * What we ask of Open MPI ourselves. Its constants, such as MPI_COMM_WORLD, are addresses in a
 * library that we are not linked to, so they too are looked up.
 */
#ifndef ALGPROF_CLIENT_MPI_OPEN_MPI_H
#define ALGPROF_CLIENT_MPI_OPEN_MPI_H

#include <mpi.h>
#include <stdbool.h>

#define OPEN_MPI_FUNCTIONS(F) \
    F(Comm_create_keyval)     \
    F(Comm_get_attr)          \
    F(Comm_group)             \
    F(Comm_rank)              \
    F(Comm_remote_group)      \
    F(Comm_set_attr)          \
    F(Comm_test_inter)        \
    F(Get_elements_x)         \
    F(Group_free)             \
    F(Group_size)             \
    F(Group_translate_ranks)  \
    F(Test_cancelled)         \
    F(Type_size_x)

struct open_mpi {
#define DECLARE(name) __typeof__(PMPI_##name) *(name);
    OPEN_MPI_FUNCTIONS(DECLARE)
#undef DECLARE
    MPI_Comm world;
    MPI_Comm no_communicator;
    MPI_Datatype byte;
    MPI_Request finished_request; /* shared by all that were complete as they began */
};

extern struct open_mpi mpi;

/* Fills in `mpi` from a binding's library. False if something is missing. */
bool open_mpi_load(void *library);

#endif
