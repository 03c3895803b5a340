/* SPDX-License-Identifier: MIT */
/*
 * What the sidecar keeps of one process for a replay, if [native] Timeline is on: each thread's
 * stretches of work and waiting, and its messages. Every function accepts NULL for a timeline.
 */
#ifndef ALGPROF_SIDECAR_COSTS_TIMELINE_H
#define ALGPROF_SIDECAR_COSTS_TIMELINE_H

#include <stdbool.h>
#include <stddef.h>

#include "client/native/wire.h"

struct timeline;

/* The time between two records of a thread. Those of one thread come in order. */
struct stretch {
    uint32_t thread;    /* numbered as in the dumps */
    uint32_t component; /* the innermost open hook, by its ID in the journal; 0 for none */
    uint64_t start;     /* CLOCK_MONOTONIC */
    uint64_t end;
    uint64_t cpu_ns;
    bool is_wait; /* inside MPI */
};

/* `room` is how many bytes all the timelines of a sidecar may still take. It is borrowed. */
struct timeline *timeline_new(size_t *room);
void timeline_free(struct timeline *timeline);

/* Each ID is defined before it is used. Copies the texts. */
void timeline_name(struct timeline *timeline, uint32_t component, const char *name,
                   const char *hook);
void timeline_add(struct timeline *timeline, const struct stretch *stretch);
/* It belongs to the thread's next stretch, which is a wait. */
void timeline_add_message(struct timeline *timeline, uint32_t thread,
                          const struct wire_message *message);
/* Calls were dropped, so nothing from here on can be replayed. */
void timeline_break(struct timeline *timeline);

struct timeline_owner {
    const char *run;
    const char *host;
    uint64_t pid;
    uint64_t image;
    bool has_rank;
    uint32_t rank;
    const char *file_suffix; /* HOST.PID.IMAGE, as in the name of its journal */
};

/* Says why, if it fails. */
bool timeline_write(const struct timeline *timeline, const char *directory,
                    const struct timeline_owner *owner);

#endif
