/* SPDX-License-Identifier: MIT */
#include "client/mpi/open_mpi.h"

#include <dlfcn.h>
#include <stddef.h>

struct open_mpi mpi;

static void *find_function(void *library, const char *name, bool *ok)
{
    void *address = dlsym(library, name);
    *ok &= address != NULL;
    return address;
}

/* An executable has copies of those that it uses, and the library then uses these too. */
static void *find_constant(void *library, const char *name, bool *ok)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    return address != NULL ? address : find_function(library, name, ok);
}

bool open_mpi_load(void *library)
{
    bool ok = true;
#define LOAD(name) mpi.name = find_function(library, "PMPI_" #name, &ok);
    OPEN_MPI_FUNCTIONS(LOAD)
    mpi.world = find_constant(library, "ompi_mpi_comm_world", &ok);
    mpi.no_communicator = find_constant(library, "ompi_mpi_comm_null", &ok);
    mpi.byte = find_constant(library, "ompi_mpi_byte", &ok);
    mpi.finished_request = find_constant(library, "ompi_request_empty", &ok);
    dlerror();
    return ok;
}
