/* SPDX-License-Identifier: MIT */
/* The inside of struct algprof_rules, for the controller and for whoever makes rules. */
#ifndef ALGPROF_INTERVALS_RULE_SET_H
#define ALGPROF_INTERVALS_RULE_SET_H

#include <stdint.h>

#include "intervals/rules.h"

#define ALGPROF_EXECUTE_HOOK "execute"
#define ALGPROF_INCIDENT_HOOK "incident"

/* A selector, and the calls that it selects. Its index is also its bit among the matches. */
struct algprof_rule {
    struct algprof_selector selector;
    const char *component;     /* a pattern, or an incident's name */
    const char *hook;          /* in lower case */
    const char *interval_text; /* empty except for a start point */

    /* Worked out on unpacking. */
    bool is_pattern;
    size_t interval; /* of a start or end point */
};

struct algprof_interval_rule {
    const char *text;
    bool one_point; /* it has no end selector */
};

enum algprof_function_kind {
    ALGPROF_FUNCTION_COMPONENT,
    ALGPROF_FUNCTION_EVENT,
    ALGPROF_FUNCTION_INCIDENT,
};

/* Those that a calling convention passes in registers. */
#define ALGPROF_MOST_ARGUMENTS 6

/* An entry of [hooks]. The controller does not look at these: the tool turns them into calls. */
struct algprof_function_rule {
    enum algprof_function_kind kind;
    const char *pattern;
    unsigned component_argument; /* which argument, from 1, is the component's name; or 0 */
    unsigned hook_argument;
};

struct algprof_number_span {
    uint64_t first;
    uint64_t last;
};

struct algprof_rules {
    bool dump_each_event;
    bool dump_each_interval;
    bool all_threads;
    uint64_t ignore_first_events;
    struct algprof_number_span *spans; /* ProfiledEvents; none means all */
    size_t span_count;
    struct algprof_rule *selectors;
    size_t selector_count;
    struct algprof_function_rule *functions;
    size_t function_count;

    /* Worked out on unpacking. */
    struct algprof_interval_rule *intervals;
    size_t interval_count;
    bool has_algorithms;
    char *packed; /* the strings point into this copy */
    size_t packed_size;
};

/* Returns the size of the packed form, and writes it unless `packed` is NULL. */
size_t algprof_rules_pack(const struct algprof_rules *rules, void *packed);

bool algprof_rules_filter_events(const struct algprof_rules *rules);
bool algprof_rules_admit(const struct algprof_rules *rules, uint64_t event_number);
/* Whether each event is a window, since nothing else is selected. */
bool algprof_rules_profile_events(const struct algprof_rules *rules);

#endif
