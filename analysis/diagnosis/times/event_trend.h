/* SPDX-License-Identifier: MIT */
/* How a focus's cost goes from event to event, and a few key events that show it. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_EVENT_TREND_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_EVENT_TREND_H

#include "analysis/diagnosis/times/time_breakdown.h"

enum {
    MOST_KEY_EVENTS = 5
};

struct key_events {
    uint64_t numbers[MOST_KEY_EVENTS]; /* rising */
    size_t count;
};

/* A part of the cost that a steady job would not have. */
struct excess {
    double time;
    size_t events;
    uint64_t costliest_event;
    double costliest; /* for growth, a usual late event */
    double usual;     /* for growth, a usual early one */
    struct key_events key_events;
};

struct event_trend {
    size_t events; /* of the job; 0 if the focus has little of its cost in them */
    double time;   /* in them */
    struct key_events typical;
    struct excess first, outlying, growth;
};

/*
 * Of its time on the CPU, or else of all its time. Events of one number in several processes count
 * as one.
 */
struct event_trend event_trend_of(const struct time_breakdown *breakdown, uint32_t component,
                                  bool is_of_work, const struct thresholds *thresholds);
/* NULL unless `when` is that of an excess. */
const struct excess *event_trend_excess(const struct event_trend *trend, enum when when);

bool key_events_have(const struct key_events *events, uint64_t number);
/* The focus's CPU time in them. */
double key_events_work(const struct key_events *events, const struct time_breakdown *breakdown,
                       uint32_t component);

#endif
