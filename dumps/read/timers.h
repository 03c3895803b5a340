/* SPDX-License-Identifier: MIT */
/*
 * TAU's timers, which its profile files and PerfDBF XML both hold: one thread's rows in one metric,
 * on their way into the model. Failures go to the source.
 */
#ifndef ALGPROF_DUMPS_READ_TIMERS_H
#define ALGPROF_DUMPS_READ_TIMERS_H

#include "dumps/model/profile.h"
#include "dumps/parse/source.h"

/* TAU's numbers for a thread, each from 0. */
struct timers_place {
    uint32_t node;
    uint32_t context;
    uint32_t thread;
};

struct timer {
    char *name; /* may be changed */
    long double calls;
    long double exclusive;
    long double inclusive;
};

struct timers {
    struct profile *profile;
    struct source *source;
    uint32_t metric;
    struct entry_owner owner;
    bool is_first_metric; /* the thread's other metrics repeat its calls and user events */
    bool is_admitted;     /* by the scope's filter */
    struct names throttled;
    cost_t sum;
    long double carry; /* what rounding has left out of the sum so far */
};

/* A part of a timer's name. All is zero if it has none. */
struct timer_file {
    const char *path;
    size_t length;
    uint32_t line;
};

/* In "f [{a.c} {12,1}-{20,1}]", or in "for [OpenMP location: file:a.c <12, 20>]". */
struct timer_file timers_find_file(const char *name);

/* Samples, call sites and parameters split up again what some timer has measured already. */
bool timers_repeat_another(const char *name);

/* These fail the source unless the whole text is such a number. */
long double timers_parse_value(struct source *source, const char *text);
uint32_t timers_parse_id(struct source *source, const char *text);

/*
 * Threads of one `run` and place are the same. `place` is NULL where it is not known. False if the
 * source has failed, or if the profile has this metric of this thread already.
 */
bool timers_begin(struct timers *timers, struct profile *profile, struct source *source,
                  const char *run, const struct timers_place *place, const char *metric);
void timers_add(struct timers *timers, struct timer timer);
void timers_add_user_event(struct timers *timers, char *name, struct user_event event);
/* Adds the thread's rows to the profile as a dump. */
void timers_end(struct timers *timers);

#endif
