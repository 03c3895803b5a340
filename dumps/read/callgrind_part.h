/* SPDX-License-Identifier: MIT */
/*
 * One part of a callgrind file while it is read: what its header and algprof's records say, and
 * its costs by component. Private to the callgrind reader. Failures go to the source.
 */
#ifndef ALGPROF_DUMPS_READ_CALLGRIND_PART_H
#define ALGPROF_DUMPS_READ_CALLGRIND_PART_H

#include "dumps/read/callgrind_paths.h"

struct part {
    struct profile *profile;
    struct source *source;

    /* These carry over to the file's next part. */
    struct columns columns;
    uint64_t pid;
    const char *command;

    uint64_t number;
    uint64_t thread;
    const char *causes;
    cost_t sum[PROFILE_MAX_METRICS];

    bool is_own;            /* algprof wrote it, so its calls give exact inclusive costs */
    bool threads_are_whole; /* their records give calls and inclusive costs */
    bool next_call_is_open;
    bool has_asked_filter;
    bool is_admitted;
    uint32_t process;
    uint32_t component;      /* of the current section */
    struct table components; /* group: component */
    struct table threads;    /* detail: thread number */
    struct table inlinings;  /* detail: the file's id; count: the profile's */
    uint32_t inlining;       /* of the current costs */
    uint32_t call_inlining;  /* that makes the next call */
    struct table intervals;  /* subject: name */
    struct table batches;    /* detail: batch */
    struct path_reader paths;
};

void part_init(struct part *part, struct profile *profile, struct source *source);
/* Call once the part's metrics are known, and before any cost. */
void part_begin_costs(struct part *part);
/* Who has the costs of the current section. */
struct entry_owner part_owner(struct part *part);
/* Whether the scope's filter lets it in. Ask no sooner than the first cost. */
bool part_is_admitted(struct part *part);
/* Adds self cost to the current section. */
void part_add_cost(struct part *part, const cost_t *costs);
/* `line` is what follows FORMAT_DUMP_RECORD and its tab. */
void part_read_record(struct part *part, char *line);
/* Adds the part to the profile as a dump, and makes ready for the next. */
void part_finish(struct part *part);
void part_release(struct part *part);

#endif
