/* SPDX-License-Identifier: MIT */
#include "examples/framework.h"

#include <algprof.h>

#include "examples/event.h"

static void initialize_all(struct component **components)
{
    for (struct component *each; (each = *components); components++) {
        algprof_before(each->name, "initialize");
        if (each->initialize)
            each->initialize(each);
        algprof_after(each->name, "initialize");
    }
}

static void execute_all(struct component **components, struct event *event)
{
    for (struct component *each; (each = *components); components++) {
        algprof_before(each->name, "execute");
        if (each->execute)
            each->execute(each, event);
        algprof_after(each->name, "execute");
    }
}

static void finalize_all(struct component **components)
{
    for (struct component *each; (each = *components); components++) {
        algprof_before(each->name, "finalize");
        if (each->finalize)
            each->finalize(each);
        algprof_after(each->name, "finalize");
    }
}

/* algprof_incident() would do too, but the bracket puts the listeners inside an interval. */
static void fire(const struct job *job, const char *incident)
{
    algprof_before(incident, "incident");
    for (struct component **service = job->services; *service; service++) {
        if ((*service)->handle)
            (*service)->handle(*service, incident);
    }
    algprof_after(incident, "incident");
}

static void sequencer_initialize(struct component *self)
{
    initialize_all(((struct sequencer *)self)->members);
}

static void sequencer_execute(struct component *self, struct event *event)
{
    execute_all(((struct sequencer *)self)->members, event);
}

static void sequencer_finalize(struct component *self)
{
    finalize_all(((struct sequencer *)self)->members);
}

struct sequencer sequencer_make(const char *name, struct component **members)
{
    return (struct sequencer){.base = {.name = name,
                                       .initialize = sequencer_initialize,
                                       .execute = sequencer_execute,
                                       .finalize = sequencer_finalize},
                              .members = members};
}

static void process_event(const struct job *job)
{
    struct event event = {0};

    fire(job, "BeginEvent");
    execute_all(job->algorithms, &event);
    fire(job, "EndEvent");
}

void job_run(const struct job *job)
{
    initialize_all(job->services);
    initialize_all(job->algorithms);
    for (int run = 0; run < job->runs; run++) {
        fire(job, "BeginRun");
        for (int event = 0; event < job->events_per_run; event++)
            process_event(job);
        fire(job, "EndRun");
    }
    finalize_all(job->algorithms);
    finalize_all(job->services);
}
