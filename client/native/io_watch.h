/* SPDX-License-Identifier: MIT */
/*
 * Decides at which calls the I/O counters are read, since that costs twenty times the rest of a
 * call. They are read around every stretch that is new or has done I/O, and at other calls as often
 * as a small budget allows. If I/O shows up between two such readings, any stretch in between may
 * have done it. Each of those is then watched until its number of runs has doubled.
 */
#ifndef ALGPROF_CLIENT_NATIVE_IO_WATCH_H
#define ALGPROF_CLIENT_NATIVE_IO_WATCH_H

#include "client/native/budget.h"
#include "client/native/hooks.h"
#include "client/native/io_counters.h"

struct algprof_io_watch {
    bool is_open;
    bool reads_always;
    bool must_read; /* at the next call */
    struct algprof_io_counters counters;
    struct algprof_budget budget;
    uint64_t reading_ns;

    uint64_t readings;
    uint64_t unread_calls;           /* since the last reading */
    struct algprof_stretch *running; /* or NULL */
    struct algprof_hook *watched;    /* whose stretch that is, if it is watched */
};

/* `most_overhead` is as in WIRE_VARIABLE. */
void algprof_io_watch_open(struct algprof_io_watch *watch, uint64_t most_overhead, uint64_t now);
void algprof_io_watch_close(struct algprof_io_watch *watch);

/*
 * The thread goes on to one of the stretches of `hook`. True if the counters were read; if a hook
 * needed that, its watching_ns has grown, and `spent_ns` with it.
 */
bool algprof_io_watch_pass(struct algprof_io_watch *watch, struct algprof_hooks *hooks,
                           struct algprof_hook *hook, struct algprof_stretch *next, uint64_t now,
                           uint64_t *spent_ns);

#endif
