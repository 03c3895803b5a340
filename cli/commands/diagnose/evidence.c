/* SPDX-License-Identifier: MIT */
#include "cli/commands/diagnose/evidence.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/diagnosis/refine.h"
#include "analysis/diagnosis/thread_choice.h"
#include "base/text.h"
#include "cli/common/trial_path.h"
#include "dumps/run/dump_filter.h"

#define SIMILAR_FACTOR 1.5 /* shares within this factor are much the same */

struct loaded {
    struct profile profile;
    struct dump_filter filter;
    struct read_error error;
    const struct key_events *events;
    struct table threads; /* empty for all */
};

static bool is_key(const void *loaded, uint64_t event)
{
    return key_events_have(((const struct loaded *)loaded)->events, event);
}

static bool is_chosen(const void *loaded, uint32_t process, uint64_t thread)
{
    const struct table *threads = &((const struct loaded *)loaded)->threads;
    for (size_t i = 0; thread == THREAD_UNKNOWN && i < threads->count; i++) {
        if (table_at(threads, i)->key.subject == process)
            return true;
    }
    return table_find(threads, (struct key){0, process, thread}) != NOT_FOUND;
}

static bool read_profile(struct loaded *loaded, const struct query *query, const char *path)
{
    struct profile_scope scope = evidence_scope();
    loaded->filter =
        (struct dump_filter){.wants_event = loaded->events->count > 0 ? is_key : NULL,
                             .wants_thread = loaded->threads.count > 0 ? is_chosen : NULL,
                             .context = loaded};
    scope.filter = loaded->events->count > 0 || loaded->threads.count > 0 ? &loaded->filter : NULL;
    profile_init(&loaded->profile, scope);
    if (!paths_load(&loaded->profile, query->database, &path, 1, &loaded->error))
        return false;
    query_prepare(query, &loaded->profile);
    return true;
}

static void release(struct loaded *loaded)
{
    profile_release(&loaded->profile);
    dump_filter_release(&loaded->filter);
    table_release(&loaded->threads);
}

/* With the suspect's events, and for a wait its threads. Release it either way. */
static bool load(struct loaded *loaded, const struct diagnose_state *state,
                 const struct suspect *suspect, struct evidence *evidence)
{
    const struct query *query = &state->request->query;
    *loaded = (struct loaded){.events = &suspect->events};
    if (!read_profile(loaded, query, evidence->path))
        return false;
    if (suspect->why == CPU_BOUND || !state->breakdown.is_timed || path_is_trial(evidence->path))
        return true;
    struct table threads = threads_of_suspect(&state->diagnosis, suspect, &loaded->profile);
    if (threads.count == 0)
        return true;
    release(loaded);
    loaded->threads = threads;
    evidence->is_of_some_threads = true;
    return read_profile(loaded, query, evidence->path);
}

static uint64_t calls_seen(const struct profile *profile, const char *name, const char *hook)
{
    uint32_t index = table_find(&profile->seen, (struct key){names_find(&profile->names, name),
                                                             names_find(&profile->names, hook), 0});
    return index != NOT_FOUND ? table_at(&profile->seen, index)->count : 0;
}

/* The first name that `from` reported and `other` did not report as often, or NULL. */
static const struct entry *first_difference(const struct profile *from, const struct profile *other)
{
    for (size_t i = 0; i < from->seen.count; i++) {
        const struct entry *seen = table_at(&from->seen, i);
        if (seen->count != calls_seen(other, profile_name(from, seen->key.group),
                                      profile_name(from, seen->key.subject)))
            return seen;
    }
    return NULL;
}

static void compare_with_survey(struct diagnose_state *state, const struct profile *rerun,
                                struct past_run *run)
{
    const struct profile *survey = &state->profile;
    if (run->outcome != OUTCOME_FINISHED || survey->incomplete ||
        state->runs[0].outcome != OUTCOME_FINISHED)
        return;
    const struct entry *difference = first_difference(survey, rerun);
    const struct profile *from = difference != NULL ? survey : rerun;
    difference = difference != NULL ? difference : first_difference(rerun, survey);
    if (difference == NULL)
        return;
    const char *name = profile_name(from, difference->key.group);
    const char *hook = profile_name(from, difference->key.subject);
    run->outcome = OUTCOME_DIFFERED;
    run->cause = diagnosis_text(
        &state->diagnosis,
        "behaved differently from the first run: %s.%s came %" PRIu64 " times, not %" PRIu64, name,
        hook, calls_seen(rerun, name, hook), calls_seen(survey, name, hook));
}

void evidence_use_rerun(struct diagnose_state *state, struct suspect *suspect, struct past_run *run)
{
    struct loaded loaded;
    struct evidence evidence = {&loaded.profile, run->path, run->began,
                                .is_partial = run->outcome == OUTCOME_STOPPED ||
                                              state->runs[0].outcome == OUTCOME_STOPPED};
    if (!load(&loaded, state, suspect, &evidence)) {
        if (run->outcome != OUTCOME_STOPPED) {
            run->outcome = OUTCOME_FAILED;
            run->cause = diagnosis_text(&state->diagnosis, "left no run that can be read: %s",
                                        loaded.error.message);
            state->has_failed = true;
        }
    } else {
        compare_with_survey(state, &loaded.profile, run);
        evidence.is_partial |= run->outcome == OUTCOME_DIFFERED;
        if (evidence_has(&state->diagnosis, suspect, evidence)) {
            diagnosis_refine(&state->diagnosis, suspect, evidence);
        } else if (run->outcome == OUTCOME_FINISHED) {
            run->outcome = OUTCOME_DIFFERED;
            run->cause = diagnosis_text(
                &state->diagnosis, "behaved differently from the first run: %s did nothing %s",
                diagnosis_focus_name(&state->diagnosis, suspect->component),
                suspect->events.count > 0 ? "in the same events" : "at all");
        }
    }
    release(&loaded);
}

/* Functions are kept by dump, so only a dump for each event can tell an outlier's from the rest. */
static bool use_own_events(struct diagnose_state *state, struct suspect *suspect)
{
    const struct diagnose_request *request = state->request;
    if (event_trend_excess(&suspect->trend, suspect->when) == NULL || request->path_count != 1 ||
        request->query.metric != NULL || path_is_trial(request->paths[0]))
        return false;
    struct loaded loaded;
    struct evidence evidence = {&loaded.profile, request->paths[0], .made = 0};
    bool is_usable = load(&loaded, state, suspect, &evidence) && loaded.filter.mixed_dump == NULL &&
                     evidence_has(&state->diagnosis, suspect, evidence);
    if (is_usable)
        diagnosis_refine(&state->diagnosis, suspect, evidence);
    release(&loaded);
    return is_usable;
}

void evidence_use_own(struct diagnose_state *state, struct suspect *suspect)
{
    struct diagnosis *diagnosis = &state->diagnosis;
    struct evidence evidence = {&state->profile, state->request->paths[0], .made = 0};
    size_t first = diagnosis->finding_count;
    if (use_own_events(state, suspect) || !evidence_has(diagnosis, suspect, evidence))
        return;
    diagnosis_refine(diagnosis, suspect, evidence);
    bool is_of_few = suspect->when == WHEN_FIRST_EVENTS || suspect->when == WHEN_OUTLYING_EVENTS;
    for (size_t i = first; is_of_few && i < diagnosis->finding_count; i++)
        finding_note(&diagnosis->findings[i],
                     "the function is that of all the events, which the dumps do not keep apart");
}

/* Going by the time of the last change to the inode, which a copy cannot set back. */
static bool code_has_changed(const struct profile *profile, double since)
{
    struct names objects = {0};
    for (uint32_t i = 0; i < profile->function_ids.count; i++)
        names_add(&objects, profile_function(profile, i).object);
    size_t checked = 0;
    bool has_changed = false;
    for (size_t i = 0; i < objects.count && !has_changed; i++) {
        struct stat status;
        /* Code that the job generates is in a file that it deletes at once. */
        if (objects.texts[i][0] != '/' || strstr(objects.texts[i], " (deleted)") != NULL)
            continue;
        has_changed =
            stat(objects.texts[i], &status) != 0 ||
            (double)status.st_ctim.tv_sec + (double)status.st_ctim.tv_nsec * NANOSECOND > since;
        checked++;
    }
    names_release(&objects);
    return has_changed || checked == 0;
}

static bool is_much_the_same(const struct diagnose_state *state, const struct suspect *suspect)
{
    const struct earlier_suspect *earlier = suspect->earlier;
    const char *command = profile_setup(&state->profile, SETUP_COMMAND);
    return earlier->command != NULL && command != NULL && text_equal(earlier->command, command) &&
           suspect->share < SIMILAR_FACTOR * earlier->share &&
           earlier->share < SIMILAR_FACTOR * suspect->share &&
           /* Other outliers may have other causes. */
           (suspect->when != WHEN_OUTLYING_EVENTS ||
            key_events_have(&earlier->events, suspect->trend.outlying.costliest_event));
}

void evidence_use_history(struct diagnose_state *state, struct suspect *suspect, bool is_trusted)
{
    struct diagnosis *diagnosis = &state->diagnosis;
    const struct earlier_suspect *earlier = suspect->earlier;
    if (earlier == NULL || earlier->evidence_path == NULL ||
        (!is_trusted && !is_much_the_same(state, suspect)))
        return;
    struct loaded loaded;
    struct suspect as_before = *suspect;
    struct evidence evidence = {&loaded.profile, earlier->evidence_path, .made = earlier->made};
    as_before.events = earlier->events;
    if (!load(&loaded, state, &as_before, &evidence)) {
        diagnosis_warn(diagnosis, "note: an earlier profile cannot be used: %s",
                       loaded.error.message);
    } else if (is_trusted ? evidence_has(diagnosis, &as_before, evidence)
                          : evidence_suffices(diagnosis, &as_before, evidence) &&
                                !code_has_changed(&loaded.profile, earlier->made)) {
        size_t first = diagnosis->finding_count;
        evidence.is_partial = loaded.profile.incomplete;
        suspect->events = earlier->events;
        diagnosis_refine(diagnosis, suspect, evidence);
        for (size_t i = first; !is_trusted && i < diagnosis->finding_count; i++)
            finding_note(&diagnosis->findings[i],
                         "the function is from %s, since the command, the code and the share are "
                         "the same",
                         evidence.path);
    }
    release(&loaded);
}
