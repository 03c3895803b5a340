/* SPDX-License-Identifier: MIT */
/*
 * Finds the function that a wrapper stands in for. The library is preloaded into every process of
 * a job, so it is linked to no MPI, and uses whichever its caller has.
 */
#ifndef ALGPROF_CLIENT_MPI_BINDING_H
#define ALGPROF_CLIENT_MPI_BINDING_H

#include <stdbool.h>
#include <stdint.h>

typedef void any_function(void);

/* What a name means to the code between two addresses. It is never changed or freed. */
struct binding {
    uintptr_t start;
    uintptr_t end;
    any_function *function; /* one that only fails, in a process with no MPI */
    void *open_mpi;         /* for dlsym(), if the function is Open MPI's own; otherwise NULL */
    const struct binding *next;
};

/* Those of one name. Starts as NULL. */
typedef _Atomic(const struct binding *) binding_list;

/* From any thread. Keeps errno. */
const struct binding *binding_find(binding_list *list, const char *name, const void *caller);

#endif
