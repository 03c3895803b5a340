/* SPDX-License-Identifier: MIT */
/*
 * Controls stock callgrind. Two things that its manual does not say were observed in version 3.19:
 *
 * - A start or stop switches every thread's collection back on. Collection is therefore toggled
 *   only under the lock, where no other thread can start or stop.
 * - A stop clears the counter behind a dump's `summary:`, but not the value that it had at the last
 *   dump. So a dump goes before the stop, and a zero after it keeps the next summary from
 *   underflowing.
 */
#include <errno.h>
#include <pthread.h>
#include <valgrind/callgrind.h>

#include "client/backends/profiler.h"
#include "client/support/lock.h"
#include "client/support/warn.h"

static struct {
    struct algprof_controller *controller;
    pthread_key_t thread_key; /* the caller's struct algprof_thread */
    bool instrumenting;
    bool dumped; /* during the present call */
    bool is_fork;
    bool finished;
} state;

/* Callgrind answers its own requests with 0, and other tools leave the default. */
static bool is_running(void)
{
    if (VALGRIND_DO_CLIENT_REQUEST_EXPR(1, VG_USERREQ__TOGGLE_COLLECT, 0, 0, 0, 0, 0) != 0)
        return false;
    CALLGRIND_TOGGLE_COLLECT;
    return true;
}

static int get_no_text(enum algprof_request_text which, char **text, size_t *size)
{
    (void)which;
    *text = NULL;
    *size = 0;
    return -ENOENT;
}

static void pause_counting(void)
{
    if (state.instrumenting)
        CALLGRIND_TOGGLE_COLLECT;
}

/* Also brings callgrind into line with the controller, as late as can be. */
static void resume_counting(void)
{
    bool wanted = state.controller && algprof_controller_collecting(state.controller);
    bool was_instrumenting = state.instrumenting;
    bool dumped = state.dumped;

    state.instrumenting = wanted;
    state.dumped = false;
    if (was_instrumenting)
        CALLGRIND_TOGGLE_COLLECT;
    if (wanted && !was_instrumenting)
        CALLGRIND_START_INSTRUMENTATION;
    if (!wanted && was_instrumenting) {
        CALLGRIND_STOP_INSTRUMENTATION;
        if (dumped)
            CALLGRIND_ZERO_STATS;
    }
}

static void on_dump(void *data, const char *causes, struct algprof_event *event)
{
    (void)data;
    (void)event;
    CALLGRIND_DUMP_STATS_AT(causes);
    state.dumped = true;
}

static void on_warning(void *data, const char *message)
{
    (void)data;
    algprof_warn_on_stderr(message);
}

static void on_thread_exit(void *thread)
{
    if (!algprof_lock())
        return;
    pause_counting();
    algprof_controller_warn_open(state.controller, thread);
    algprof_thread_free(state.controller, thread);
    resume_counting();
    algprof_unlock();
}

static bool start_controller(void)
{
    const struct algprof_backend backend = {.dump = on_dump, .warn = on_warning};

    if (pthread_key_create(&state.thread_key, on_thread_exit) != 0)
        return false;
    state.controller = algprof_controller_new(&algprof_heap, &backend);
    if (!state.controller)
        pthread_key_delete(state.thread_key);
    return state.controller != NULL;
}

static int set_rules(const struct algprof_selection *selection)
{
    if (!state.controller && !start_controller())
        return -ENOMEM;
    if (algprof_controller_collecting(state.controller))
        return -EBUSY;

    struct algprof_rules *rules = algprof_selection_copy_rules(selection);
    if (rules && algprof_controller_set_rules(state.controller, rules))
        return 0;
    algprof_rules_free(&algprof_heap, rules);
    return -ENOMEM;
}

/* NULL without memory. */
static struct algprof_thread *calling_thread(void)
{
    struct algprof_thread *thread = pthread_getspecific(state.thread_key);

    if (thread)
        return thread;
    thread = algprof_thread_new(state.controller, NULL);
    if (pthread_setspecific(state.thread_key, thread) == 0)
        return thread;
    algprof_thread_free(state.controller, thread);
    return NULL;
}

static bool handle_call(const struct algprof_call *call)
{
    static bool warned;

    if (state.finished)
        return true;

    struct algprof_thread *thread = calling_thread();
    enum algprof_outcome outcome =
        thread ? algprof_controller_call(state.controller, thread, call) : ALGPROF_NO_MEMORY;
    if (outcome == ALGPROF_NO_MEMORY && !warned) {
        warned = true;
        algprof_warn_on_stderr("out of memory: calls were lost, so the profile is incomplete");
    }
    return outcome != ALGPROF_NEEDS_MATCHES;
}

static void set_matches(const char *component, const uint8_t *matches, size_t size)
{
    (void)size;
    algprof_controller_set_matches(state.controller, component, matches);
}

static void forked(void)
{
    if (!state.controller || state.finished)
        return;
    state.is_fork = true;
    algprof_controller_forked(state.controller, pthread_getspecific(state.thread_key));
    /* Or the child would repeat its parent's costs. */
    CALLGRIND_ZERO_STATS;
}

static void finish(void)
{
    if (!state.controller)
        return;
    algprof_controller_warn_open(state.controller, NULL);
    if (!state.is_fork)
        algprof_controller_warn_unmatched(state.controller);
    /* Its destructor may be about to be unloaded. */
    pthread_key_delete(state.thread_key);
    state.finished = true;
}

const struct algprof_profiler algprof_callgrind = {
    .is_running = is_running,
    .get_text = get_no_text,
    .set_rules = set_rules,
    .call = handle_call,
    .set_matches = set_matches,
    .warn = algprof_warn_on_stderr,
    .pause = pause_counting,
    .resume = resume_counting,
    .forked = forked,
    .finish = finish,
};
