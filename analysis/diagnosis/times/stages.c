/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/stages.h"

#include <stdlib.h>

#include "base/text.h"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes != NULL && text_after(text, *prefixes) == NULL)
        prefixes++;
    return *prefixes != NULL;
}

/* WHEN_THROUGHOUT if the name does not say. */
static enum when stage_by_name(const char *hook)
{
    static const char *const early[] = {"init", "config", "start", "setup", "beginjob", NULL};
    static const char *const late[] = {"final", "stop", "terminat", "teardown", "endjob", NULL};
    return text_equal(hook, HOOK_EXECUTE) ? WHEN_STEADY
           : starts_with_any(hook, early) ? WHEN_INITIALISATION
           : starts_with_any(hook, late)  ? WHEN_FINALISATION
                                          : WHEN_THROUGHOUT;
}

/* Where it comes among the names that the job reported, or NOT_FOUND. */
static uint32_t first_appearance(const struct profile *profile, uint32_t component)
{
    const struct component *named = &profile->components[component];
    return table_find(&profile->seen, (struct key){names_find(&profile->names, named->name),
                                                   names_find(&profile->names, named->hook), 0});
}

static void assign_by_order(struct time_breakdown *breakdown)
{
    const struct profile *profile = breakdown->profile;
    uint32_t loop = NOT_FOUND;
    for (uint32_t i = COMPONENT_NONE + 1; i < breakdown->count; i++) {
        if (breakdown->focuses[i].stage == WHEN_STEADY && first_appearance(profile, i) < loop)
            loop = first_appearance(profile, i);
    }
    for (uint32_t i = COMPONENT_NONE + 1; i < breakdown->count; i++) {
        uint32_t place = first_appearance(profile, i);
        if (breakdown->focuses[i].stage != WHEN_THROUGHOUT)
            continue;
        /* With nothing else for a loop, any hook may be it. */
        if (loop == NOT_FOUND)
            breakdown->focuses[i].stage = WHEN_STEADY;
        else if (place == NOT_FOUND ||
                 table_at(&profile->seen, place)->count > profile->process_ids.count)
            breakdown->focuses[i].stage = breakdown->has_events ? WHEN_OUTSIDE_EVENTS : WHEN_STEADY;
        else
            breakdown->focuses[i].stage = place < loop ? WHEN_INITIALISATION : WHEN_FINALISATION;
    }
}

void stages_assign(struct time_breakdown *breakdown)
{
    const struct table *shares = &breakdown->profile->costs[BY_SHARE];
    double *in_events = memory_zeroed(breakdown->count, sizeof *in_events);
    for (size_t i = 0; i < shares->count; i++) {
        const struct entry *share = table_at(shares, i);
        in_events[share->key.group] += weigh(&breakdown->work, share->self);
    }
    breakdown->has_events = shares->count > 0;
    breakdown->whole.stage = breakdown->has_events ? WHEN_STEADY : WHEN_THROUGHOUT;
    for (uint32_t i = 0; i < breakdown->count; i++) {
        struct focus *focus = &breakdown->focuses[i];
        if (in_events[i] > focus->cpu / 2)
            focus->stage = WHEN_STEADY;
        else if (i != COMPONENT_NONE)
            focus->stage = stage_by_name(breakdown->profile->components[i].hook);
        else if (breakdown->has_events)
            focus->stage = WHEN_OUTSIDE_EVENTS;
    }
    assign_by_order(breakdown);
    free(in_events);
}
