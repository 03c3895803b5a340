/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/refine.h"

#include <stdlib.h>

#include "analysis/diagnosis/refinement.h"
#include "analysis/diagnosis/survey.h"
#include "analysis/diagnosis/times/make_breakdown.h"
#include "analysis/own/own_lines.h"

struct profile_scope evidence_scope(void)
{
    struct profile_scope scope = breakdown_scope();
    scope.dimensions |= OWN_DIMENSIONS | DIMENSION_BIT(BY_FILE);
    return scope;
}

/* The caller frees the selection's components. */
static struct selection selection_of(const struct diagnosis *diagnosis,
                                     const struct suspect *suspect, const struct profile *profile)
{
    const struct time_breakdown *breakdown = diagnosis->breakdown;
    struct names covered = {0};
    for (size_t i = 0; i < breakdown->count; i++) {
        if (suspect_covers(diagnosis, suspect, &breakdown->focuses[i]))
            names_add(&covered, breakdown->profile->components[i].label);
    }
    bool *components = memory_zeroed(profile->component_ids.count, sizeof *components);
    for (size_t i = 0; i < profile->component_ids.count; i++)
        components[i] = names_find(&covered, profile->components[i].label) != NOT_FOUND;
    names_release(&covered);
    return (struct selection){profile, components, NULL};
}

static double calls_in(struct selection selection)
{
    const struct table *components = &selection.profile->costs[BY_COMPONENT];
    double calls = 0;
    for (size_t i = 0; i < components->count; i++) {
        const struct entry *entry = table_at(components, i);
        calls += selection.components[entry->key.group] ? (double)entry->count : 0;
    }
    return calls;
}

static double native_seconds(const struct refinement *refinement, struct evidence evidence)
{
    const struct suspect *suspect = refinement->suspect;
    const struct time_breakdown *breakdown = refinement->diagnosis->breakdown;
    if (!breakdown->is_timed)
        return 0;
    double seconds = 0;
    double calls = 0;
    for (size_t i = 0; i < breakdown->count; i++) {
        const struct focus *focus = &breakdown->focuses[i];
        if (!suspect_covers(refinement->diagnosis, suspect, focus))
            continue;
        calls += (double)focus->calls;
        seconds += focus->time[CPU_BOUND];
    }
    if (suspect->events.count > 0 && suspect->component != FOCUS_ALL && !evidence.is_partial) {
        const struct focus *focus = &breakdown->focuses[suspect->component];
        return key_events_work(&suspect->events, breakdown, suspect->component) *
               focus->time[CPU_BOUND] / focus->cpu;
    }
    if (event_trend_excess(&suspect->trend, suspect->when) != NULL)
        return 0;
    if (calls > 0 && (suspect->events.count > 0 || !evidence.is_partial))
        return seconds * calls_in(refinement->selection) / calls;
    return evidence.is_partial ? 0 : seconds;
}

static struct refinement refinement_of(const struct diagnosis *diagnosis,
                                       const struct suspect *suspect, struct evidence evidence)
{
    struct refinement refinement = {(struct diagnosis *)diagnosis,
                                    suspect,
                                    diagnosis_thresholds_for(diagnosis, suspect->component),
                                    selection_of(diagnosis, suspect, evidence.profile),
                                    0,
                                    evidence.is_of_some_threads};
    refinement.seconds = native_seconds(&refinement, evidence);
    return refinement;
}

static void refinement_release(struct refinement *refinement)
{
    free((void *)refinement->selection.components);
}

bool evidence_has(const struct diagnosis *diagnosis, const struct suspect *suspect,
                  struct evidence evidence)
{
    if (profile_is_native(evidence.profile))
        return false;
    struct refinement refinement = refinement_of(diagnosis, suspect, evidence);
    struct weights weights = refinement_base_weights(&refinement);
    bool has = selection_weigh(refinement.selection, &weights) > 0 ||
               (suspect->why != CPU_BOUND && evidence.profile->io.is_recorded &&
                evidence.profile == diagnosis->breakdown->profile);
    refinement_release(&refinement);
    return has;
}

bool evidence_suffices(const struct diagnosis *diagnosis, const struct suspect *suspect,
                       struct evidence evidence)
{
    const struct profile *profile = evidence.profile;
    if (!evidence_has(diagnosis, suspect, evidence))
        return false;
    if (suspect->why == IO_WAIT || suspect->why == SMALL_IO)
        return profile->io.is_recorded;
    if (suspect->why == SLEEPING)
        return weights_of_metric(profile, METRIC_SYSTEM_TIME).width > 0;
    bool has_causes = weights_of_cache_misses(profile).width > 0 &&
                      weights_of_metric(profile, METRIC_DIVISIONS).width > 0;
    if (suspect->why != CPU_BOUND || has_causes ||
        (suspect->is_speculative && suspect->component == FOCUS_ALL))
        return true;
    struct refinement refinement = refinement_of(diagnosis, suspect, evidence);
    struct weights weights = refinement_base_weights(&refinement);
    bool stalls = refinement.seconds >
                  STALLING_FACTOR * CYCLE_SECONDS * selection_weigh(refinement.selection, &weights);
    refinement_release(&refinement);
    return !stalls;
}

void diagnosis_refine(struct diagnosis *diagnosis, struct suspect *suspect,
                      struct evidence evidence)
{
    struct refinement refinement = refinement_of(diagnosis, suspect, evidence);
    struct owners owners;
    owners_build(&owners, evidence.profile);
    refinement.selection.owners = &owners;
    suspect->evidence_path = diagnosis_text(diagnosis, "%s", evidence.path);
    suspect->evidence_made = evidence.made;
    if (suspect->why == CPU_BOUND)
        refine_work(&refinement);
    else
        refine_waiting(&refinement);
    owners_release(&owners);
    refinement_release(&refinement);
}
