/* SPDX-License-Identifier: MIT */
/* Settings in the form that the controller needs: checked, split into points, patterns numbered. */
#ifndef ALGPROF_INTERVALS_RULES_H
#define ALGPROF_INTERVALS_RULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nolibc/allocator.h"

/* Anything in the settings that names a component or an incident, and so can fail to match. */
enum algprof_selector_kind {
    ALGPROF_SELECTOR_ALGORITHM, /* an entry of ProfiledAlgs */
    ALGPROF_SELECTOR_START,     /* the first or only point of an interval */
    ALGPROF_SELECTOR_END,       /* its second point */
    ALGPROF_SELECTOR_INCIDENT,  /* an entry of DumpAfterIncident */
};

struct algprof_selector {
    enum algprof_selector_kind kind;
    const char *text; /* as the user wrote it */
};

#define ALGPROF_EXECUTE_HOOK "execute"
#define ALGPROF_INCIDENT_HOOK "incident"
/* Says that the framework's ids count its events, and has the id of the first. */
#define ALGPROF_FIRST_ID_INCIDENT "FirstEventId"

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

enum algprof_io_scope {
    ALGPROF_IO_AUTO, /* the job if it reports no hooks, or else the windows */
    ALGPROF_IO_WINDOWS,
    ALGPROF_IO_JOB,
};

/* The [io] section. Like [hooks], it is only for the tool. */
struct algprof_io_rules {
    bool enable;
    bool trace;
    enum algprof_io_scope scope;
    uint64_t most_records;
    uint64_t most_memory;
    const char **patterns; /* the inclusions, then the exclusions */
    size_t pattern_count;
    size_t include_count;
};

#define ALGPROF_IO_MOST_RECORDS 10000
#define ALGPROF_IO_MOST_MEBIBYTES 32
#define ALGPROF_IO_DEFAULTS                                                                     \
    {                                                                                           \
        .most_records = ALGPROF_IO_MOST_RECORDS, .most_memory = ALGPROF_IO_MOST_MEBIBYTES << 20 \
    }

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
    struct algprof_rule *selectors; /* an interval's end comes straight after its start */
    size_t selector_count;
    struct algprof_function_rule *functions;
    size_t function_count;
    bool has_io; /* otherwise the defaults hold */
    struct algprof_io_rules io;

    /* Worked out on unpacking. */
    struct algprof_interval_rule *intervals;
    size_t interval_count;
    bool has_algorithms;
    char *packed; /* the strings point into this copy */
    size_t packed_size;
};

/* Reads the packed form, in which rules travel to the tool. Trusts no byte: NULL if malformed. */
struct algprof_rules *algprof_rules_unpack(const struct algprof_allocator *allocator,
                                           const void *packed, size_t size);
void algprof_rules_free(const struct algprof_allocator *allocator, struct algprof_rules *rules);

/* Returns the size of the packed form, and writes it unless `packed` is NULL. */
size_t algprof_rules_pack(const struct algprof_rules *rules, void *packed);

bool algprof_rules_filter_events(const struct algprof_rules *rules);
bool algprof_rules_admit(const struct algprof_rules *rules, uint64_t event_number);
/* Whether each event is a window, since nothing else is selected. */
bool algprof_rules_profile_events(const struct algprof_rules *rules);
size_t algprof_rules_matches_size(const struct algprof_rules *rules);

/* "algorithm", "start", "end" or "incident". */
const char *algprof_selector_kind_name(enum algprof_selector_kind kind);

#endif
