/* SPDX-License-Identifier: MIT */
/*
 * One call to MPI, and the macros that make its wrappers.
 *
 * Timing needs nothing of the arguments, so it works with any MPI: Open MPI's handles are as wide
 * as any other's, and pass through unchanged. Only in a call that `is_inspected` may they be read.
 */
#ifndef ALGPROF_CLIENT_MPI_CALL_H
#define ALGPROF_CLIENT_MPI_CALL_H

#include "client/mpi/binding.h"
#include "client/mpi/open_mpi.h"
#include "client/native/wire.h"

/* Calls nest: another tool's MPI_Send calls PMPI_Send, and MPI itself calls its own functions. */
struct call {
    bool is_timed;     /* it is the thread's outermost */
    bool is_inspected; /* it is the outermost that goes straight to Open MPI */
    bool has_messages; /* it is inspected, and messages are wanted */
};

/* For MPI_Init: later calls are inspected, and may have messages. */
void calls_start_inspecting(bool with_messages);
/* Reports no further message, and warns once that this is for lack of memory. */
void calls_give_up_messages(void);

struct call call_enter(const struct binding *next);
/* One of these two comes before MPI is called. A poll is a call that never blocks, and so may
 * come millions of times a second. */
void call_wait(struct call call, enum wire_wait kind);
void call_poll(struct call call, enum wire_wait kind);
void call_polled(struct call call, bool has_found);
void call_report(const struct wire_message *message);
void call_leave(struct call call);

#define EXPORTED __attribute__((visibility("default")))
#define UNPACK(...) __VA_ARGS__

#define ENTRY(symbol, name, parameters, arguments)                                        \
    EXPORTED int symbol parameters                                                        \
    {                                                                                     \
        static binding_list bindings;                                                     \
        return wrap_##name(binding_find(&bindings, #symbol, __builtin_return_address(0)), \
                           UNPACK arguments);                                             \
    }

/*
 * Defines MPI_name, and PMPI_name as well, which is what the Fortran bindings call. `before` and
 * `after` are statements that may use `call`, and `after` also `result`.
 */
#define WRAP(name, parameters, arguments, before, after)                  \
    static int wrap_##name(const struct binding *next, UNPACK parameters) \
    {                                                                     \
        __typeof__(PMPI_##name) *function = (void *)next->function;       \
        struct call call = call_enter(next);                              \
        before;                                                           \
        int result = function arguments;                                  \
        after;                                                            \
        call_leave(call);                                                 \
        return result;                                                    \
    }                                                                     \
    ENTRY(MPI_##name, name, parameters, arguments)                        \
    ENTRY(PMPI_##name, name, parameters, arguments)

/* The usual case: all of the call is a wait, and `report` tells its messages if it succeeded. */
#define WAIT(kind, name, parameters, arguments, report)                 \
    WRAP(                                                               \
        name, parameters, arguments, call_wait(call, WIRE_WAIT_##kind), \
        if (call.has_messages && result == MPI_SUCCESS) { report; })

#endif
