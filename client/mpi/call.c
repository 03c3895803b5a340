/* SPDX-License-Identifier: MIT */
#include "client/mpi/call.h"

#include <time.h>

#include "client/native/waits.h"

/* Polls with no more than a pause between them are one spin, which is recorded in slices. */
enum {
    LONGEST_PAUSE_NS = 1000,
    SLICE_NS = 100000,
    SHORTEST_SPIN_NS = 1000,
};

static atomic_bool are_inspected;
static atomic_bool have_messages;

static _Thread_local struct {
    bool is_in_call;
    bool is_in_open_mpi;
    bool is_waiting; /* as the recorder has been told */
    enum wire_wait spin_kind;
    uint64_t spin_start; /* of the part that is not yet recorded */
    uint64_t spin_end;   /* 0 if the last call was no poll */
} thread __attribute__((tls_model("initial-exec")));

void calls_start_inspecting(bool with_messages)
{
    have_messages = with_messages;
    are_inspected = true;
}

void calls_give_up_messages(void)
{
    if (atomic_exchange(&have_messages, false))
        algprof_private_warn("memory ran out, so the timeline lacks this rank's later messages");
}

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

struct call call_enter(const struct binding *next)
{
    struct call call = {.is_timed = !thread.is_in_call};
    call.is_inspected = next->open_mpi != NULL && !thread.is_in_open_mpi && are_inspected;
    call.has_messages = call.is_inspected && have_messages;
    thread.is_in_call = true;
    thread.is_in_open_mpi |= call.is_inspected;
    return call;
}

void call_wait(struct call call, enum wire_wait kind)
{
    if (!call.is_timed)
        return;
    thread.spin_end = 0;
    thread.is_waiting = true;
    algprof_private_wait(kind);
}

void call_poll(struct call call, enum wire_wait kind)
{
    if (!call.is_timed)
        return;
    uint64_t time = now();
    if (time - thread.spin_end > LONGEST_PAUSE_NS)
        thread.spin_start = time;
    thread.spin_end = time;
    thread.spin_kind = kind;
}

static void record_spin(void)
{
    if (!thread.is_waiting)
        algprof_private_wait_since(thread.spin_kind, thread.spin_start);
    thread.is_waiting = true;
}

void call_polled(struct call call, bool has_found)
{
    if (!call.is_timed)
        return;
    thread.spin_end = now();
    if (thread.spin_end - thread.spin_start >= (has_found ? SHORTEST_SPIN_NS : SLICE_NS))
        record_spin();
    /* Or a loop of polls that all succeed would be recorded a microsecond at a time. */
    if (has_found)
        thread.spin_end = 0;
}

void call_report(const struct wire_message *message)
{
    record_spin();
    algprof_private_message(message);
}

void call_leave(struct call call)
{
    if (call.is_inspected)
        thread.is_in_open_mpi = false;
    if (!call.is_timed)
        return;
    thread.is_in_call = false;
    if (!thread.is_waiting)
        return;
    thread.is_waiting = false;
    algprof_private_waited();
    if (thread.spin_end != 0)
        thread.spin_start = thread.spin_end = now();
}
