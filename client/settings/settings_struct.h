/* SPDX-License-Identifier: MIT */
/* The settings in memory. settings.h has the functions that fill and release them. */
#ifndef ALGPROF_CLIENT_SETTINGS_SETTINGS_STRUCT_H
#define ALGPROF_CLIENT_SETTINGS_SETTINGS_STRUCT_H

#include "intervals/rules.h"

struct algprof_text_list {
    char **items;
    size_t count;
};

struct algprof_interval_point {
    char *text;      /* as written */
    char *component; /* a pattern, or an incident's literal name */
    char *hook;      /* in lower case */
    bool is_incident;
};

struct algprof_interval {
    char *text; /* as written */
    struct algprof_interval_point start;
    struct algprof_interval_point end; /* repeats `start` in a one-point interval */
    bool one_point;
    bool to_process_end; /* the end point is xxx.yyy */
};

struct algprof_interval_list {
    struct algprof_interval *items;
    size_t count;
};

/* A span includes both its ends. `last` is UINT64_MAX for "100-". */
struct algprof_event_list {
    struct algprof_number_span *items;
    size_t count;
};

enum {
    ALGPROF_SHARE_NONE = 1000001 /* no limit, which is more than all of the time */
};

/* A list keeps the order in which its entries were written. */
struct algprof_settings {
    struct algprof_text_list algorithms;    /* ProfiledAlgs */
    struct algprof_interval_list intervals; /* ProfiledIntervals */
    bool dump_each_event;
    bool dump_each_interval;
    struct algprof_text_list dump_incidents;
    uint64_t ignore_first_events;
    struct algprof_event_list events; /* ProfiledEvents; empty means all */
    bool all_threads;
    struct algprof_text_list component_functions; /* these four are [hooks] */
    struct algprof_text_list dispatchers;
    struct algprof_text_list event_functions;
    struct algprof_text_list incident_functions;
    struct {
        bool enable;
        enum algprof_io_scope scope;
        struct algprof_text_list excluded;
        struct algprof_text_list included;
        uint64_t most_records;
        uint64_t most_memory;
        bool trace;
    } io;
    struct {
        uint64_t most_overhead; /* in millionths of the job's time, or ALGPROF_SHARE_NONE */
        bool cpu_time;
        bool io_counts;
        bool instructions;
        bool timeline;
        uint64_t most_timeline; /* bytes */
    } native;
    uint32_t assigned, overridden; /* a bit for each setting that a file or an override gave */
};

#endif
