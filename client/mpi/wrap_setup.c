/* SPDX-License-Identifier: MIT */
/* The start and end of MPI, and the making of communicators. */
#include <stdlib.h>

#include "client/mpi/call.h"
#include "client/mpi/messages.h"
#include "client/native/waits.h"
#include "nolibc/launchers.h"

static bool has_started;
static struct communicator *whole_job; /* held, since MPI cannot be asked once it has ended */

static void start_with_open_mpi(void)
{
    int rank = 0;
    mpi.Comm_rank(mpi.world, &rank);
    algprof_private_rank((uint32_t)rank);
    bool has_messages = algprof_private_wants_messages() && communicators_start();
    calls_start_inspecting(has_messages);
    if (has_messages)
        whole_job = communicator_retain(communicator_of(mpi.world));
    message_report_barrier(whole_job);
}

static void start_with_another_mpi(void)
{
    struct algprof_launch launch = algprof_launch_find(getenv);
    if (launch.has_rank)
        algprof_private_rank(launch.rank);
    if (launch.rank == 0 && algprof_private_wants_messages())
        algprof_private_warn("the job's MPI is not Open MPI, so its calls are timed, but the "
                             "timeline lacks their messages");
}

static void start(struct call call, const struct binding *next)
{
    if (has_started)
        return;
    if (next->open_mpi != NULL && open_mpi_load(next->open_mpi)) {
        start_with_open_mpi();
        has_started = true;
    } else if (call.is_timed) {
        start_with_another_mpi();
    }
}

/* All members of the parent take part, even those that get no child. */
static void derived(MPI_Comm parent, MPI_Comm child)
{
    struct communicator *known = communicator_of(parent);
    message_report_barrier(known);
    if (known != NULL)
        communicator_register(child, communicator_next_number(known));
}

/* Only its own members take part. */
static void created_from_group(MPI_Comm made, int tag)
{
    communicator_register(made, (uint64_t)tag + 1);
    if (made != mpi.no_communicator)
        message_report_barrier(communicator_of(made));
}

#define START(name, parameters, arguments)                                           \
    WRAP(name, parameters, arguments, call_wait(call, WIRE_WAIT_STARTING_OR_ENDING), \
         if (result == MPI_SUCCESS) start(call, next))

#define DERIVE(name, parameters, arguments)                                     \
    WAIT(COLLECTIVE, name, (MPI_Comm comm, UNPACK parameters, MPI_Comm * made), \
         (comm, UNPACK arguments, made), derived(comm, *made))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
START(Init, (int *argc, char ***argv), (argc, argv))
START(Init_thread, (int *argc, char ***argv, int wanted, int *given), (argc, argv, wanted, given))

/* A duplicate gets its number as its attributes are copied. */
WAIT(COLLECTIVE, Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made),
     message_report_barrier(communicator_of(comm)))
WAIT(COLLECTIVE, Comm_dup_with_info, (MPI_Comm comm, MPI_Info info, MPI_Comm *made),
     (comm, info, made), message_report_barrier(communicator_of(comm)))

DERIVE(Comm_create, (MPI_Group group), (group))
DERIVE(Comm_split, (int colour, int key), (colour, key))
DERIVE(Comm_split_type, (int type, int key, MPI_Info info), (type, key, info))
DERIVE(Intercomm_merge, (int is_high), (is_high))
DERIVE(Cart_create, (int count, const int *sizes, const int *wraps, int reorders),
       (count, sizes, wraps, reorders))
DERIVE(Cart_sub, (const int *kept), (kept))
DERIVE(Graph_create, (int count, const int *index, const int *edges, int reorders),
       (count, index, edges, reorders))
DERIVE(Dist_graph_create,
       (int count, const int *nodes, const int *degrees, const int *targets, const int *weights,
        MPI_Info info, int reorders),
       (count, nodes, degrees, targets, weights, info, reorders))
DERIVE(Dist_graph_create_adjacent,
       (int in_count, const int *sources, const int *in_weights, int out_count, const int *targets,
        const int *out_weights, MPI_Info info, int reorders),
       (in_count, sources, in_weights, out_count, targets, out_weights, info, reorders))

WAIT(COLLECTIVE, Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made),
     (comm, group, tag, made), created_from_group(*made, tag))
WAIT(COLLECTIVE, Intercomm_create,
     (MPI_Comm comm, int leader, MPI_Comm bridge, int remote_leader, int tag, MPI_Comm *made),
     (comm, leader, bridge, remote_leader, tag, made), created_from_group(*made, 0))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The macros cannot write an empty list of parameters. */
static int finalize(const struct binding *next)
{
    struct call call = call_enter(next);
    call_wait(call, WIRE_WAIT_STARTING_OR_ENDING);
    int result = ((int (*)(void))next->function)();
    if (call.has_messages && result == MPI_SUCCESS)
        message_report_barrier(whole_job);
    call_leave(call);
    return result;
}

EXPORTED int MPI_Finalize(void)
{
    static binding_list bindings;
    return finalize(binding_find(&bindings, __func__, __builtin_return_address(0)));
}

EXPORTED int PMPI_Finalize(void)
{
    static binding_list bindings;
    return finalize(binding_find(&bindings, __func__, __builtin_return_address(0)));
}
