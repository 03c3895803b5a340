/* SPDX-License-Identifier: MIT */
/* The job of plan.h on MPI ranks, which meet at a barrier or by messages. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/parallel/plan.h"

static const char help[] =
    "  --messages BYTES    meet by messages of this size to and from rank 0, not at a barrier\n"
    "  --pair UNIT         another step, for two ranks, in units of so many microseconds:\n"
    "                      rank 0 runs F for 4 and Other for 3, and sends; rank 1 runs Prepare\n"
    "                      for 1, receives, and runs Finish for 2. That takes 9, or with\n"
    "                      '--move F' 7\n";

static int rank;
static int rank_count;
static char *message;
static int message_bytes;

static void send_to(int peer)
{
    MPI_Send(message, message_bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD);
}

static void receive_from(int peer)
{
    MPI_Recv(message, message_bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void meet_at_barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void meet_by_messages(void)
{
    if (rank != 0) {
        send_to(0);
        receive_from(0);
        return;
    }
    for (int peer = 1; peer < rank_count; peer++)
        receive_from(peer);
    for (int peer = 1; peer < rank_count; peer++)
        send_to(peer);
}

static void do_pair_steps(struct plan *plan)
{
    double unit = (double)plan->pair_unit;
    plan->microseconds[PART_F] = 4 * plan->pair_unit;
    for (long step = 0; step < plan->steps; step++) {
        if (rank == 0) {
            plan_do_part(plan, PART_F, rank);
            compute("Other", 3 * unit);
            send_to(1);
        } else {
            compute("Prepare", unit);
            plan_do_part(plan, PART_F, rank);
            receive_from(0);
            compute("Finish", 2 * unit);
        }
        meet_at_barrier();
    }
}

static int run(struct plan *plan)
{
    meet_at_barrier();
    double start = wall_seconds();
    if (plan->pair_unit > 0)
        do_pair_steps(plan);
    else
        plan_do_steps(plan, rank, plan->message_bytes >= 0 ? meet_by_messages : meet_at_barrier);
    return rank == 0 ? print_time(plan, wall_seconds() - start) : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    struct plan plan = plan_from_arguments(argc, argv, "mp", help);
    message_bytes = plan.message_bytes > 0 ? (int)plan.message_bytes : 0;
    message = calloc((size_t)message_bytes + 1, 1);
    if (message == NULL) {
        perror("cannot make a message");
        return EXIT_FAILURE;
    }

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    plan.workers = rank_count;
    int status = EXIT_FAILURE;
    if (plan.pair_unit == 0 || rank_count == 2)
        status = run(&plan);
    else if (rank == 0)
        (void)fputs("--pair needs two ranks\n", stderr);
    MPI_Finalize();
    free(message);
    return status;
}
