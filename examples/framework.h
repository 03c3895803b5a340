/* SPDX-License-Identifier: MIT */
/*
 * A small event-processing framework in the manner of Gaudi: named components with hooks, an event
 * loop and incidents. framework.c is the only file that knows of algprof.
 *
 * It runs on one thread and allocates nothing: the job owns its components.
 */
#ifndef EXAMPLE_FRAMEWORK_H
#define EXAMPLE_FRAMEWORK_H

struct event;

/* The first member of every service and algorithm. Any hook may be NULL. */
struct component {
    const char *name;
    void (*initialize)(struct component *self);
    void (*handle)(struct component *self, const char *incident);
    void (*execute)(struct component *self, struct event *event);
    void (*finalize)(struct component *self);
};

/* An algorithm that runs others in order. */
struct sequencer {
    struct component base;
    struct component **members; /* ends with NULL */
};

struct job {
    struct component **services;   /* ends with NULL; these hear the incidents */
    struct component **algorithms; /* ends with NULL */
    int runs;
    int events_per_run;
};

struct sequencer sequencer_make(const char *name, struct component **members);

/* Initializes all components, processes every run and event, and finalizes. */
void job_run(const struct job *job);

#endif
