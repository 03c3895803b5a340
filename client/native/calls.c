/* SPDX-License-Identifier: MIT */
#include "client/native/calls.h"

#include "client/native/recorder.h"

enum {
    /* A prime, so that the samples do not keep step with a loop of the job's. */
    CALLS_PER_SAMPLE = 61,
    /* After this much time off the core, the thread's wait for a core is read again. That reading
     * takes about a hundredth as long. */
    MOST_UNEXPLAINED_NS = 500000,
};

static bool may_go_untimed(const struct algprof_recorder *recorder, const struct algprof_hook *hook,
                           const struct algprof_call *call)
{
    return call->kind != ALGPROF_CALL_INCIDENT &&
           !atomic_load_explicit(&recorder->channel.ring->pinned[hook->number],
                                 memory_order_relaxed);
}

/* A new id may begin an event, which the sidecar must see in its place. */
static bool has_new_id(const struct algprof_recorder *recorder, const struct algprof_call *call)
{
    return call->has_id && (!recorder->has_id || recorder->last_id != call->id);
}

/* Adds to the count in the hook's last WIRE_UNTIMED record, unless that is published already. */
static void count_untimed(struct algprof_recorder *recorder, struct algprof_hook *hook)
{
    struct algprof_channel *channel = &recorder->channel;

    hook->open_untimed++;
    if (hook->untimed_record_end > channel->published)
        channel->ring->words[(hook->untimed_record_end - 1) % WIRE_RING_WORDS]++;
    else if (algprof_recorder_note(recorder, WIRE_UNTIMED, hook->number, &(uint64_t){1},
                                   sizeof(uint64_t)))
        hook->untimed_record_end = channel->written;
}

/* The reading of I/O is kept out of the hook's time. */
static struct algprof_stamp take_readings(struct algprof_recorder *recorder,
                                          struct algprof_hook *hook, bool is_before)
{
    struct algprof_stamp stamp = {.instant = algprof_clocks_read(&recorder->clocks)};

    if (recorder->clocks.unexplained_ns > MOST_UNEXPLAINED_NS) {
        recorder->clocks.unexplained_ns = 0;
        stamp.queued = algprof_io_counters_read_queued(&recorder->io.counters);
        /* Or the sidecar's samples would take that read for the job's. */
        recorder->io.must_read = true;
    }
    if (recorder->io.is_open &&
        algprof_io_watch_pass(&recorder->io, &recorder->hooks, hook,
                              is_before ? &hook->inside : &hook->following, stamp.instant.wall,
                              &recorder->limit.spent_ns)) {
        stamp.io = &recorder->io.counters.last;
        if (is_before)
            stamp.instant = algprof_clocks_read(&recorder->clocks);
    }
    return stamp;
}

/* True if the call was recorded with no reading from /proc, so that its cost is typical. */
static bool time_call(struct algprof_recorder *recorder, struct algprof_hook *hook,
                      const struct algprof_call *call)
{
    static const enum wire_kind kinds[] = {
        [ALGPROF_CALL_BEFORE] = WIRE_BEFORE,
        [ALGPROF_CALL_AFTER] = WIRE_AFTER,
        [ALGPROF_CALL_INCIDENT] = WIRE_INCIDENT,
    };
    bool is_before = call->kind == ALGPROF_CALL_BEFORE;

    if (!algprof_recorder_has_room(recorder, ALGPROF_TIMED_RECORD_WORDS))
        return false;

    struct algprof_stamp stamp = take_readings(recorder, hook, is_before);
    if (call->has_id) {
        stamp.id = &call->id;
        recorder->has_id = true;
        recorder->last_id = call->id;
    }
    algprof_recorder_stamp(recorder, kinds[call->kind], hook->number, &stamp);
    recorder->timed_calls++;

    uint64_t now = stamp.instant.wall;
    if (is_before) {
        hook->calls++;
        hook->began = now;
        hook->open_untimed = 0;
        return !stamp.io && !stamp.queued;
    }
    /* Only now is the hook's time known, by which the limit judges it. */
    hook->ran_ns += now - hook->began;
    if (!hook->is_untimed && may_go_untimed(recorder, hook, call))
        algprof_overhead_limit_charge(&recorder->limit, &recorder->hooks, hook, now);
    return !stamp.io && !stamp.queued;
}

/* True if it was timed, and can serve as a sample of what that costs. */
static bool record(struct algprof_recorder *recorder, const struct algprof_call *call)
{
    struct algprof_hook *hook = algprof_hooks_find(&recorder->hooks, call->component, call->hook);

    if (!hook) {
        algprof_recorder_drop(recorder);
        return false;
    }
    if (!hook->is_named) {
        hook->is_named = algprof_recorder_note(recorder, WIRE_NAME, hook->number, hook->component,
                                               hook->names_size);
        algprof_recorder_check_reader(recorder);
        if (!hook->is_named)
            return false;
    }
    if (call->kind == ALGPROF_CALL_AFTER && hook->open_untimed > 0)
        hook->open_untimed--;
    else if (call->kind == ALGPROF_CALL_BEFORE && hook->is_untimed &&
             may_go_untimed(recorder, hook, call) && !has_new_id(recorder, call))
        count_untimed(recorder, hook);
    else
        return time_call(recorder, hook, call);
    return false;
}

void algprof_record_call(const struct algprof_call *call)
{
    struct algprof_recorder *recorder = algprof_recorder_take();

    if (!recorder)
        return;
    if (recorder->timed_calls < CALLS_PER_SAMPLE) {
        record(recorder, call);
    } else {
        uint64_t began = algprof_wall_time();
        if (record(recorder, call))
            algprof_cost_learn(&recorder->limit.call_ns, algprof_wall_time() - began);
        recorder->timed_calls = 0;
    }
    algprof_recorder_give_back();
}
