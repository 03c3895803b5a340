/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/survey.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/diagnosis/dominant.h"
#include "analysis/diagnosis/phrase.h"
#include "analysis/diagnosis/timing.h"
#include "base/text.h"
#include "dumps/format.h"

#define SHORT_SECONDS 0.05

enum {
    FOCI_SHOWN = 8,
    FEW_TO_NAME = 3, /* of the foci that wait, whether or not they are alike */
    FEWEST_SMALL_OPERATIONS = 100,
    /* Waiting that is a third of the work is the better account of both. */
    WORK_FOR_A_WAIT = 3,
};

/* The test of one why. */
struct inquiry {
    struct diagnosis *diagnosis;
    enum hypothesis why;
    bool holds; /* for the whole job */
    uint32_t node;
    size_t first_suspect;
    size_t significant; /* how many foci are */
};

static double time_of(const struct focus *focus, enum hypothesis why)
{
    return why < WHY_COUNT ? focus->time[why] : focus_time(focus);
}

/* `why` is WHY_COUNT for time of any kind. Only those with the given hook, unless that is NULL. */
static size_t rank_foci(const struct census *census, enum hypothesis why, const char *hook,
                        struct ranked *ranked)
{
    size_t count = 0;
    for (uint32_t i = 0; i < census->count; i++) {
        bool is_wanted = hook == NULL || text_equal(census->profile->components[i].hook, hook);
        if (is_wanted && focus_time(&census->foci[i]) > 0)
            ranked[count++] = (struct ranked){i, time_of(&census->foci[i], why)};
    }
    ranked_sort(ranked, count);
    return count;
}

static bool is_among(const struct ranked *ranked, size_t count, uint32_t id)
{
    while (count > 0 && ranked[count - 1].id != id)
        count--;
    return count > 0;
}

static bool stands_out(const struct diagnosis *diagnosis, enum hypothesis why, uint32_t component)
{
    const struct census *census = diagnosis->census;
    struct thresholds thresholds = diagnosis_thresholds_for(diagnosis, component);
    double factor = thresholds.of[THRESHOLD_STAND_OUT];
    /* Outside the hooks are also the program's loading, the framework, and our own recording. */
    if (component == COMPONENT_NONE && census->has_hooks &&
        census_share(census, time_of(&census->foci[component], why)) <
            thresholds.of[THRESHOLD_PHASE])
        return false;
    struct ranked *ranked = memory_zeroed(census->count, sizeof *ranked);
    size_t count = rank_foci(census, why, NULL, ranked);
    bool stands = is_among(ranked, standing_alone(ranked, count, factor), component);
    if (!stands && census->foci[component].stage == WHEN_STEADY) {
        count = rank_foci(census, why, census->profile->components[component].hook, ranked);
        stands = is_among(ranked, standing_among_peers(ranked, count, factor), component);
    }
    free(ranked);
    return stands;
}

static void add_suspect(struct diagnosis *diagnosis, struct suspect suspect)
{
    const char *focus = diagnosis_focus_name(diagnosis, suspect.component);
    suspect.former =
        directives_match(diagnosis->directives,
                         (struct former){focus, suspect.why, suspect.when, .share = suspect.share});
    diagnosis->suspects =
        memory_extend(diagnosis->suspects, diagnosis->suspect_count, sizeof suspect);
    diagnosis->suspects[diagnosis->suspect_count++] = suspect;
}

static uint32_t add_focus_node(const struct inquiry *inquiry, const struct suspect *suspect,
                               bool holds, const char *note)
{
    const char *focus = diagnosis_focus_name(inquiry->diagnosis, suspect->component);
    if (holds && directives_prune(inquiry->diagnosis->directives, focus))
        note = "pruned by the history, but the survey shows that it has grown";
    return diagnosis_add_node(inquiry->diagnosis,
                              (struct search_node){inquiry->node, inquiry->why, focus,
                                                   node_state_of(holds), suspect->share, note});
}

static bool takes_over_work(const struct suspect *suspect, const struct focus *focus)
{
    return (suspect->why == SYNC_WAIT || suspect->why == LOAD_IMBALANCE) &&
           suspect->component == focus->component &&
           WORK_FOR_A_WAIT * focus->time[suspect->why] >= focus->time[CPU_BOUND];
}

static void accuse_of_waiting(const struct inquiry *inquiry, struct suspect suspect)
{
    struct diagnosis *diagnosis = inquiry->diagnosis;
    const struct focus *focus = census_focus(diagnosis->census, suspect.component);
    enum when excess = suspect_greatest_excess(&suspect);
    if (suspect_excess_part(&suspect, excess) > 0.5)
        suspect_move_to(&suspect, diagnosis->census, excess);
    suspect.node = add_focus_node(inquiry, &suspect, true, when_terms[suspect.when].title);
    if (suspect.why == IO_WAIT) {
        /* Time blocked, as in fsync or on a slow peer, is not shown to come from their number. */
        bool is_small =
            focus->blocked_in_io < focus->time[IO_WAIT] / 2 &&
            focus->operations >= FEWEST_SMALL_OPERATIONS &&
            focus->bytes < focus->operations * diagnosis->thresholds.of[THRESHOLD_SMALL_IO];
        uint32_t node = diagnosis_add_node(
            diagnosis, (struct search_node){suspect.node, SMALL_IO,
                                            diagnosis_focus_name(diagnosis, suspect.component),
                                            node_state_of(is_small), suspect.share, NULL});
        suspect.why = is_small ? SMALL_IO : IO_WAIT;
        suspect.node = is_small ? node : suspect.node;
    }
    add_suspect(diagnosis, suspect);
}

static void test_waiting(const struct inquiry *inquiry, struct suspect suspect)
{
    const struct diagnosis *diagnosis = inquiry->diagnosis;
    const struct focus *focus = &diagnosis->census->foci[suspect.component];
    /* Below the job's threshold, it may still be what makes one component dear. */
    bool holds = inquiry->holds ? inquiry->significant <= FEW_TO_NAME ||
                                      stands_out(diagnosis, inquiry->why, suspect.component)
                                : diagnosis->census->has_hooks &&
                                      focus->time[inquiry->why] > focus_time(focus) / 2 &&
                                      stands_out(diagnosis, WHY_COUNT, suspect.component);
    if (holds)
        accuse_of_waiting(inquiry, suspect);
    else
        add_focus_node(inquiry, &suspect, false, "it does not stand out");
}

static bool is_explained(const struct diagnosis *diagnosis, const struct focus *focus)
{
    for (size_t i = 0; i < diagnosis->suspect_count; i++) {
        if (takes_over_work(&diagnosis->suspects[i], focus))
            return true;
    }
    return false;
}

static bool is_at_an_end(enum when stage)
{
    return stage == WHEN_INITIALISATION || stage == WHEN_FINALISATION;
}

static void test_work(const struct inquiry *inquiry, struct suspect suspect)
{
    struct diagnosis *diagnosis = inquiry->diagnosis;
    if (is_explained(diagnosis, &diagnosis->census->foci[suspect.component])) {
        add_focus_node(inquiry, &suspect, true, "this is the work that others wait for");
        return;
    }
    double phase = diagnosis_thresholds_for(diagnosis, suspect.component).of[THRESHOLD_PHASE];
    bool stands = stands_out(diagnosis, CPU_BOUND, suspect.component) ||
                  (is_at_an_end(suspect.when) && suspect.share >= phase);
    enum when excess = suspect_greatest_excess(&suspect);
    double part = suspect_excess_part(&suspect, excess);
    /* One component's excess need be only half of what the whole job's must. */
    bool has_excess = (stands && part > 0.5) || part * suspect.share >= phase / 2;
    suspect.node = add_focus_node(inquiry, &suspect, stands || has_excess,
                                  stands || has_excess ? NULL : "it does not stand out");
    timing_add_nodes(diagnosis, &suspect, suspect.node, has_excess ? excess : WHEN_STEADY);
    if (has_excess) {
        struct suspect narrowed = suspect;
        suspect_narrow(&narrowed, diagnosis->census, excess);
        add_suspect(diagnosis, narrowed);
        stands = stands && part <= 0.5 && excess != WHEN_GROWING;
        suspect.saving = suspect.share *= 1 - part;
    }
    suspect.is_mere_search = !diagnosis->census->has_hooks;
    if (stands)
        add_suspect(diagnosis, suspect);
}

static void add_remainder(const struct inquiry *inquiry, const struct ranked *rest, size_t count)
{
    struct diagnosis *diagnosis = inquiry->diagnosis;
    double times[2] = {0};
    size_t counts[2] = {0};
    for (size_t i = 0; i < count && rest[i].cost > 0; i++) {
        bool is_pruned =
            directives_prune(diagnosis->directives, diagnosis_focus_name(diagnosis, rest[i].id));
        times[is_pruned] += rest[i].cost;
        counts[is_pruned]++;
    }
    for (size_t pruned = 0; pruned < 2; pruned++) {
        if (counts[pruned] == 0)
            continue;
        diagnosis_add_node(
            diagnosis,
            (struct search_node){inquiry->node, inquiry->why,
                                 diagnosis_text(diagnosis, "%zu smaller component%s",
                                                counts[pruned], text_plural(counts[pruned])),
                                 pruned ? NODE_PRUNED : NODE_FALSE,
                                 census_share(diagnosis->census, times[pruned]),
                                 pruned ? "insignificant in the history, and still so"
                                        : "none is significant, or stands out"});
    }
}

static void test_foci(const struct inquiry *inquiry)
{
    const struct diagnosis *diagnosis = inquiry->diagnosis;
    const struct census *census = diagnosis->census;
    struct ranked *ranked = memory_zeroed(census->count, sizeof *ranked);
    size_t count = rank_foci(census, inquiry->why, NULL, ranked);
    size_t tested = 0;
    for (; tested < count && tested < FOCI_SHOWN; tested++) {
        uint32_t id = ranked[tested].id;
        if (census_share(census, ranked[tested].cost) <
            diagnosis_thresholds_for(diagnosis, id).of[THRESHOLD_SIGNIFICANT])
            break;
        struct suspect suspect =
            suspect_for(diagnosis, inquiry->why, id, census_stage(census, id, inquiry->why));
        if (inquiry->why == CPU_BOUND)
            test_work(inquiry, suspect);
        else
            test_waiting(inquiry, suspect);
    }
    if (inquiry->holds)
        add_remainder(inquiry, ranked + tested, count - tested);
    free(ranked);
}

/* `when` is WHEN_COUNT for any. */
static double saving_from(const struct diagnosis *diagnosis, size_t first, enum when when)
{
    double saving = 0;
    for (size_t i = first; i < diagnosis->suspect_count; i++) {
        if (when == WHEN_COUNT || diagnosis->suspects[i].when == when)
            saving += diagnosis->suspects[i].saving;
    }
    return saving;
}

static enum when dearest_stage(const struct census *census, enum hypothesis why)
{
    enum when dearest = 0;
    for (enum when stage = 0; stage < WHEN_COUNT; stage++) {
        if (stage_time(census, why, stage) > stage_time(census, why, dearest))
            dearest = stage;
    }
    return dearest;
}

/* A phase can be slow with no one component to blame. */
static void test_phases(const struct inquiry *inquiry)
{
    static const enum when phases[] = {WHEN_INITIALISATION, WHEN_FIRST_EVENTS, WHEN_OUTLYING_EVENTS,
                                       WHEN_GROWING, WHEN_FINALISATION};
    struct diagnosis *diagnosis = inquiry->diagnosis;
    double threshold = diagnosis_thresholds_for(diagnosis, FOCUS_ALL).of[THRESHOLD_PHASE];
    struct suspect loop = suspect_for(diagnosis, CPU_BOUND, FOCUS_ALL, WHEN_STEADY);
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        struct suspect suspect = loop;
        if (is_at_an_end(phases[i]))
            suspect = suspect_for(diagnosis, CPU_BOUND, FOCUS_ALL, phases[i]);
        else
            suspect_narrow(&suspect, diagnosis->census, phases[i]);
        bool is_testable = is_at_an_end(phases[i]) || loop.course.events > 0;
        bool holds = suspect.saving >= threshold;
        suspect.node = diagnosis_add_node(
            diagnosis,
            (struct search_node){inquiry->node, hypothesis_of_when(phases[i]), FOCUS_ALL_NAME,
                                 is_testable ? node_state_of(holds) : NODE_UNTESTED,
                                 is_testable ? suspect.saving : NAN,
                                 is_testable ? NULL : "the job reports no events"});
        if (holds && saving_from(diagnosis, 0, phases[i]) < suspect.saving / 2)
            add_suspect(diagnosis, suspect);
    }
}

/* Where no component explains much, something that they all call may. */
static void search_the_rest(const struct inquiry *inquiry)
{
    struct diagnosis *diagnosis = inquiry->diagnosis;
    const struct census *census = diagnosis->census;
    double explained = 0;
    for (size_t i = 0; i < diagnosis->suspect_count; i++)
        explained += diagnosis->suspects[i].share;
    if (explained >= diagnosis->thresholds.of[THRESHOLD_CAUSE])
        return;
    struct suspect suspect =
        suspect_for(diagnosis, CPU_BOUND, FOCUS_ALL, dearest_stage(census, CPU_BOUND));
    suspect.is_mere_search = true;
    double time = 0;
    for (size_t i = 0; i < census->count; i++)
        time += suspect_covers(diagnosis, &suspect, &census->foci[i])
                    ? census->foci[i].time[CPU_BOUND]
                    : 0;
    suspect.saving = suspect.share = census_share(census, time);
    if (suspect.share < diagnosis->thresholds.of[THRESHOLD_SIGNIFICANT])
        return;
    suspect.node = add_focus_node(inquiry, &suspect, true, "the components that do not stand out");
    add_suspect(diagnosis, suspect);
}

static void test_whole(const struct inquiry *inquiry, double share)
{
    const struct diagnosis *diagnosis = inquiry->diagnosis;
    if (inquiry->why == CPU_BOUND) {
        test_phases(inquiry);
        search_the_rest(inquiry);
    } else if (saving_from(diagnosis, inquiry->first_suspect, WHEN_COUNT) < share / 2) {
        accuse_of_waiting(inquiry, suspect_for(diagnosis, inquiry->why, FOCUS_ALL,
                                               dearest_stage(diagnosis->census, inquiry->why)));
    }
}

static const char *why_not_testable(const struct census *census, enum hypothesis why)
{
    const struct names *metrics = &census->profile->metrics;
    if (why == CPU_BOUND || why == LOAD_IMBALANCE)
        return NULL;
    if (why == IO_WAIT && names_find(metrics, io_metric_names[IO_READS]) != NOT_FOUND)
        return NULL;
    if (!census->is_timed)
        return why == IO_WAIT ? "the profile has no record of I/O" : "that takes a native run";
    const char *metric = why == SLEEPING ? FORMAT_SLEEP : FORMAT_SYNC_WAIT;
    return why == MESSAGE_WAIT || names_find(metrics, metric) != NOT_FOUND
               ? NULL
               : "the run has no record of it";
}

static void test_why(struct diagnosis *diagnosis, enum hypothesis why)
{
    const struct census *census = diagnosis->census;
    struct thresholds thresholds = directives_suspect(diagnosis->directives, why)
                                       ? thresholds_eased(diagnosis->thresholds)
                                       : diagnosis->thresholds;
    double share = census_share(census, census->whole.time[why]);
    double threshold = threshold_of_why(&thresholds, why);
    const char *obstacle = why_not_testable(census, why);
    if (obstacle != NULL) {
        diagnosis_add_node(diagnosis, (struct search_node){NOT_FOUND, why, FOCUS_ALL_NAME,
                                                           NODE_UNTESTED, NAN, obstacle});
        names_add(&diagnosis->untested,
                  diagnosis_text(diagnosis, "%s (%s)", hypothesis_terms[why].title, obstacle));
        return;
    }
    struct inquiry inquiry = {diagnosis, why, share >= threshold, 0, diagnosis->suspect_count, 0};
    for (size_t i = 0; i < census->count; i++)
        inquiry.significant +=
            census_share(census, census->foci[i].time[why]) >= thresholds.of[THRESHOLD_SIGNIFICANT];
    inquiry.node = diagnosis_add_node(
        diagnosis,
        (struct search_node){
            NOT_FOUND, why, FOCUS_ALL_NAME, node_state_of(inquiry.holds), share,
            diagnosis_text(diagnosis, "the threshold is %s", phrase_share(threshold).text)});
    if (inquiry.holds || (why != CPU_BOUND && census->has_hooks))
        test_foci(&inquiry);
    if (inquiry.holds && census->has_hooks)
        test_whole(&inquiry, share);
    if (why == IO_WAIT && diagnosis->suspect_count == inquiry.first_suspect)
        diagnosis_add_node(diagnosis,
                           (struct search_node){inquiry.node, SMALL_IO, FOCUS_ALL_NAME,
                                                NODE_UNTESTED, NAN, "I/O is no bottleneck"});
}

bool suspect_covers(const struct diagnosis *diagnosis, const struct suspect *suspect,
                    const struct focus *focus)
{
    if (suspect->component != FOCUS_ALL)
        return focus->component == suspect->component;
    for (size_t i = 0; suspect->is_mere_search && i < diagnosis->suspect_count; i++) {
        if (diagnosis->suspects[i].component == focus->component)
            return false;
    }
    if (suspect->when == WHEN_THROUGHOUT)
        return true;
    return census_stage(diagnosis->census, focus->component, suspect->why) ==
           (suspect->course.events > 0 ? WHEN_STEADY : suspect->when);
}

static void warn_of_doubts(struct diagnosis *diagnosis)
{
    const struct census *census = diagnosis->census;
    double total = focus_time(&census->whole);
    if (total == 0)
        diagnosis_warn(diagnosis, "no cost was recorded, so there is nothing to diagnose");
    else if (census->is_timed && census->seconds < SHORT_SECONDS)
        diagnosis_warn(diagnosis,
                       "the job took only %s, so start-up and chance may decide the findings",
                       phrase_seconds(census->seconds).text);
    if (census->stalled > total / 2)
        diagnosis_warn(diagnosis,
                       "threads waited for a core for %s, which is left out: the machine was "
                       "busy, or short of cores",
                       phrase_seconds(census->stalled).text);
    if (census->pool_in_use > 0)
        diagnosis_warn(diagnosis,
                       "note: at most %zu of the %zu threads had work at one time; the others' "
                       "wait for a task, or for a lock outside hooks, is left out",
                       census->pool_in_use, census->pool_size);
    if (census->mpi_setup > total / 2)
        diagnosis_warn(diagnosis, "starting and ending MPI took the ranks %s, which is left out",
                       phrase_seconds(census->mpi_setup).text);
}

/* Former bottlenecks first, mere searches last, and otherwise the greatest. */
static int by_priority(const void *left, const void *right)
{
    const struct suspect *a = left;
    const struct suspect *b = right;
    if (a->is_mere_search != b->is_mere_search)
        return a->is_mere_search ? 1 : -1;
    if ((a->former != NULL) != (b->former != NULL))
        return a->former != NULL ? -1 : 1;
    return a->share != b->share ? (a->share < b->share ? 1 : -1) : (int)a->node - (int)b->node;
}

void diagnosis_survey(struct diagnosis *diagnosis)
{
    /* Work comes last, since waiting may explain it. */
    for (enum hypothesis why = CPU_BOUND + 1; why <= WHY_COUNT; why++)
        test_why(diagnosis, why % WHY_COUNT);
    if (diagnosis->suspect_count > 0)
        qsort(diagnosis->suspects, diagnosis->suspect_count, sizeof *diagnosis->suspects,
              by_priority);
    warn_of_doubts(diagnosis);
}
