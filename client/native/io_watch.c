/* SPDX-License-Identifier: MIT */
#include "client/native/io_watch.h"

#include "client/native/clocks.h"

enum {
    FIRST_WATCHED_RUNS = 3,
    WATCHED_RUNS_AFTER_IO = 1000,
    PARTS_OF_THE_OVERHEAD = 20, /* one of which pays for the readings that no stretch needs */
    MOST_SHARED_OVERHEAD = WIRE_WHOLE_TIME / 10, /* a higher limit is there to time more calls */
    SAVING_NS = 1000000000,
    FIRST_GUESS_NS = 1000,
};

void algprof_io_watch_open(struct algprof_io_watch *watch, uint64_t most_overhead, uint64_t now)
{
    uint64_t overhead = most_overhead < MOST_SHARED_OVERHEAD ? most_overhead : MOST_SHARED_OVERHEAD;
    double share = (double)overhead / WIRE_WHOLE_TIME / PARTS_OF_THE_OVERHEAD;

    *watch = (struct algprof_io_watch){
        .reads_always = most_overhead > WIRE_WHOLE_TIME,
        .budget = algprof_budget_start(share, SAVING_NS, now),
        .reading_ns = FIRST_GUESS_NS,
        .readings = 1,
    };
    watch->is_open = algprof_io_counters_open(&watch->counters);
}

void algprof_io_watch_close(struct algprof_io_watch *watch)
{
    if (watch->is_open)
        algprof_io_counters_close(&watch->counters);
    watch->is_open = false;
}

static void watch_longer(struct algprof_stretch *stretch, uint64_t further_runs)
{
    if (stretch->watched_until < 2 * stretch->runs + further_runs)
        stretch->watched_until = 2 * stretch->runs + further_runs;
}

static void watch_possible_causes(const struct algprof_io_watch *watch, struct algprof_hooks *hooks)
{
    if (watch->unread_calls == 0) {
        if (watch->running)
            watch_longer(watch->running, WATCHED_RUNS_AFTER_IO);
        return;
    }
    for (struct algprof_hook *hook = hooks->first; hook; hook = hook->next) {
        if (hook->inside.last_reading == watch->readings)
            watch_longer(&hook->inside, 0);
        if (hook->following.last_reading == watch->readings)
            watch_longer(&hook->following, 0);
    }
}

static void take_reading(struct algprof_io_watch *watch, struct algprof_hooks *hooks, uint64_t now)
{
    if (algprof_io_counters_read(&watch->counters))
        watch_possible_causes(watch, hooks);
    watch->readings++;
    watch->must_read = false;
    watch->unread_calls = 0;
    algprof_cost_learn(&watch->reading_ns, algprof_wall_time() - now);
}

static bool can_afford_reading(struct algprof_io_watch *watch, uint64_t now)
{
    algprof_budget_earn(&watch->budget, now);
    if (watch->budget.balance_ns < (double)watch->reading_ns)
        return false;
    watch->budget.balance_ns -= (double)watch->reading_ns;
    return true;
}

bool algprof_io_watch_pass(struct algprof_io_watch *watch, struct algprof_hooks *hooks,
                           struct algprof_hook *hook, struct algprof_stretch *next, uint64_t now,
                           uint64_t *spent_ns)
{
    next->runs++;
    bool is_watched = next->runs <= FIRST_WATCHED_RUNS ||
                      (next->runs <= next->watched_until && !hook->is_unwatched);
    struct algprof_hook *needed_by = is_watched ? hook : watch->watched;
    bool is_free = watch->reads_always || watch->must_read || can_afford_reading(watch, now);

    if (is_free || needed_by)
        take_reading(watch, hooks, now);
    else
        watch->unread_calls++;
    if (needed_by && !is_free) {
        needed_by->watching_ns += watch->reading_ns;
        *spent_ns += watch->reading_ns;
    }
    next->last_reading = watch->readings;
    watch->running = next;
    watch->watched = is_watched ? hook : NULL;
    return is_free || needed_by;
}
