/* SPDX-License-Identifier: MIT */
#include "cli/diagnose/watch.h"

#include "cli/launch.h"

#define SHORTEST_TRIAL_SECONDS 0.5

void watch_start(struct watch *watch, const char *directory, const struct profile *survey,
                 size_t dumps_each)
{
    *watch = (struct watch){.dumps = 0};
    progress_start(&watch->progress, directory);
    for (size_t i = 0; i < survey->process_ids.count; i++) {
        watch->events += survey->processes[i].events;
        watch->dumps += survey->processes[i].events > 0 ? dumps_each : 0;
    }
}

/* The pace counts from the last dump on, since collecting and starting up are slower. */
bool watch_has_enough(void *context)
{
    struct watch *watch = context;
    struct progress_counts done = progress_follow(&watch->progress);
    if (watch->dumps == 0 || done.dumps < watch->dumps || done.events >= watch->events)
        return false;
    double now = launch_clock();
    if (watch->first.seconds == 0)
        watch->first = (struct progress_sample){now, done.events};
    double elapsed = now - watch->first.seconds;
    /* The event that is under way may be about to end. */
    double pace = elapsed / (double)(done.events - watch->first.events + 1);
    return elapsed >= SHORTEST_TRIAL_SECONDS &&
           pace * (double)(watch->events - done.events) > WATCH_PATIENCE_SECONDS;
}

void watch_stop(struct watch *watch)
{
    progress_stop(&watch->progress);
}
