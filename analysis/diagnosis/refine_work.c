/* SPDX-License-Identifier: MIT */
/* Which functions a suspect's time on the CPU goes to, and what for. */
#include <math.h>
#include <stdlib.h>

#include "analysis/diagnosis/examination.h"
#include "analysis/diagnosis/phrase.h"
#include "analysis/diagnosis/standing.h"
#include "dumps/text.h"

#define NOTABLE_WAITING 0.03 /* of a component's time */

enum {
    FUNCTIONS_SHOWN = 6,
    INEXPLICABLE_FACTOR = 10, /* of the native time over the modelled one */
    OVERLAPPING_MISSES = 3,   /* at best, they take this many times less than CEst has it */
    WORST_MISS_FACTOR = 5,    /* a miss that nothing overlaps takes this many times CEst's */
    COLD_CYCLES = 500000,     /* of misses, which may be those of starting with empty caches */
};

enum stall {
    STALL_CACHE,
    STALL_BRANCH,
    STALL_COUNT
};

static const enum hypothesis stall_hypotheses[STALL_COUNT] = {CACHE_MISSES, BRANCH_MISPREDICTIONS};

struct work {
    const struct examination *examination;
    struct weights weights;
    struct ownership ownership;
    struct weights stall_weights[STALL_COUNT]; /* parts of those */
    struct ownership stalls[STALL_COUNT];
    double *left; /* by owner: what no finding has yet */
    double total;
    bool is_inexplicable;
    size_t first_finding;
};

/*
 * The simulators have crude models, and know nothing of what ran outside the windows. So their
 * penalties are fitted to the native time that the instructions leave over.
 */
static double choose_weights(struct work *work)
{
    const struct examination *examination = work->examination;
    const struct profile *profile = examination->selection.profile;
    struct weights penalties[STALL_COUNT] = {weights_of_cache_misses(profile),
                                             weights_of_mispredictions(profile)};
    /* A few windows meet all their code for the first time. */
    uint32_t first_fetches = names_find(&profile->metrics, "ILmr");
    if (first_fetches != NOT_FOUND && examination->diagnosis->census->is_timed)
        penalties[STALL_CACHE].of[first_fetches] = 0;
    work->weights = examination_base_weights(examination);
    uint32_t instructions = names_find(&profile->metrics, "Ir");
    if (instructions == NOT_FOUND || work->weights.of[instructions] == 0)
        return 0;
    double cycles = selection_weigh(examination->selection, &work->weights);
    double missing = selection_weigh(examination->selection, &penalties[STALL_CACHE]);
    double simulated = missing + selection_weigh(examination->selection, &penalties[STALL_BRANCH]);
    double spare = fmax(0, examination->seconds / CYCLE_SECONDS - cycles);
    work->is_inexplicable = spare > INEXPLICABLE_FACTOR * (cycles + WORST_MISS_FACTOR * simulated);
    double credit = examination->seconds > 0 && simulated > spare ? spare / simulated : 1;
    double credits[STALL_COUNT] = {credit, credit};
    if (work->is_inexplicable)
        credits[STALL_CACHE] = credits[STALL_BRANCH] = 0;
    else if (missing > COLD_CYCLES && spare > simulated)
        credits[STALL_CACHE] = fmin(WORST_MISS_FACTOR, 1 + (spare - simulated) / missing);
    else if (missing > COLD_CYCLES)
        credits[STALL_CACHE] = fmax(credit, 1.0 / OVERLAPPING_MISSES);
    for (size_t i = 0; i < STALL_COUNT; i++) {
        weights_add(&work->stall_weights[i], &penalties[i], credits[i]);
        weights_add(&work->weights, &penalties[i], credits[i]);
    }
    return fmax(0, spare - simulated);
}

/* A contended lock costs far more than its instructions: in the kernel, and in moving its line. */
static void blame_contention(struct work *work, double unexplained)
{
    const struct examination *examination = work->examination;
    const struct focus *focus =
        census_focus(examination->diagnosis->census, examination->suspect->component);
    double locking = 0;
    for (size_t i = 0; i < work->ownership.count; i++) {
        const struct owner *owner = &work->ownership.items[i];
        locking += owner->is_owner ? owner->services[SERVICE_LOCKING] : 0;
    }
    if (locking == 0 || focus->peers < 2 ||
        focus->time[SYNC_WAIT] < NOTABLE_WAITING * focus_time(focus))
        return;
    for (size_t i = 0; i < work->ownership.count; i++) {
        struct owner *owner = &work->ownership.items[i];
        double blame =
            owner->is_owner ? unexplained * owner->services[SERVICE_LOCKING] / locking : 0;
        owner->services[SERVICE_LOCKING] += blame;
        owner->own += blame;
        work->total += blame;
    }
}

static void work_start(struct work *work, const struct examination *examination)
{
    *work = (struct work){examination, .first_finding = examination->diagnosis->finding_count};
    double unexplained = choose_weights(work);
    ownership_build(&work->ownership, examination->selection, &work->weights);
    work->total = work->ownership.total;
    blame_contention(work, unexplained);
    for (size_t i = 0; i < STALL_COUNT; i++) {
        if (work->stall_weights[i].width > 0)
            ownership_build(&work->stalls[i], examination->selection, &work->stall_weights[i]);
    }
    work->left = memory_zeroed(work->ownership.count, sizeof *work->left);
    for (size_t i = 0; i < work->ownership.count; i++) {
        const struct owner *owner = &work->ownership.items[i];
        work->left[i] = owner->is_owner ? owner->own : 0;
        /* A native run's time on the CPU leaves MPI out. */
        if (owner->is_owner && examination->diagnosis->census->is_timed) {
            work->left[i] -= owner->services[SERVICE_MESSAGES];
            work->total -= owner->services[SERVICE_MESSAGES];
        }
    }
}

static void work_release(struct work *work)
{
    free(work->left);
    ownership_release(&work->ownership);
    for (size_t i = 0; i < STALL_COUNT; i++)
        ownership_release(&work->stalls[i]);
}

static double part_of(const struct work *work, double cost)
{
    return work->total > 0 ? fmin(1, cost / work->total) : 0;
}

static double share_of(const struct work *work, double cost)
{
    return work->examination->suspect->share * part_of(work, cost);
}

static uint32_t add_node(const struct work *work, struct search_node node, double cost)
{
    node.share = node.state != NODE_UNTESTED ? share_of(work, cost) : NAN;
    return diagnosis_add_node(work->examination->diagnosis, node);
}

/* `cost` is what the finding is about, and `avoidable` the part of it that a cure could save. */
static struct finding *add_finding(const struct work *work, uint32_t place, double cost,
                                   double avoidable, const struct weights *weights)
{
    const struct examination *examination = work->examination;
    struct finding *finding = diagnosis_add_finding(examination->diagnosis, examination->suspect);
    finding->share = share_of(work, cost);
    finding->saving *= part_of(work, avoidable);
    examination_locate(examination, finding, &work->ownership, place, weights);
    if (work->is_inexplicable)
        finding_note(finding, "the rerun did far too little there to explain the time: that is "
                              "spent in the kernel, or the job behaved differently");
    return finding;
}

static void test_service(struct work *work, enum service service)
{
    const struct examination *examination = work->examination;
    const double *thresholds = examination->thresholds.of;
    const struct owner *owners = work->ownership.items;
    uint32_t dearest = NOT_FOUND;
    size_t callers = 0;
    double cost = 0;
    for (uint32_t i = 0; i < work->ownership.count; i++) {
        if (!owners[i].is_owner || owners[i].services[service] == 0)
            continue;
        callers++;
        cost += owners[i].services[service];
        if (dearest == NOT_FOUND || owners[i].services[service] > owners[dearest].services[service])
            dearest = i;
    }
    bool holds = cost > 0 && (part_of(work, cost) >= thresholds[THRESHOLD_CAUSE] ||
                              share_of(work, cost) >= 2 * thresholds[THRESHOLD_SIGNIFICANT]);
    add_node(work,
             (struct search_node){examination->suspect->node, hypothesis_of_service(service),
                                  "all its callers", .state = node_state_of(holds)},
             cost);
    if (!holds)
        return;

    /* A function that does little else goes with it. */
    double taken = 0;
    for (size_t i = 0; i < work->ownership.count; i++) {
        double part = owners[i].services[service];
        double take = part >= thresholds[THRESHOLD_CAUSE] * owners[i].own
                          ? work->left[i]
                          : fmin(part, work->left[i]);
        work->left[i] -= take;
        taken += take;
    }
    const struct owner *owner = &owners[dearest];
    struct finding *finding = add_finding(work, dearest, fmax(taken, cost), cost, &work->weights);
    finding->hypothesis = hypothesis_of_service(service);
    finding_note(finding, "%s of the cost there is in such calls, from %zu function%s",
                 phrase_share(part_of(work, cost)).text, callers, text_plural(callers));
    const struct library_call *call = &owner->dearest_of[service];
    finding_note(finding, "%s makes %s of that%s%s", examination_name(examination, owner->function),
                 phrase_share(owner->services[service] / cost).text,
                 call->cost > 0 ? ", most of all through " : "",
                 call->cost > 0 ? examination_name(examination, call->function) : "");
}

/* STALL_COUNT if neither kind is a cause. */
static enum stall test_stalls(const struct work *work, const struct owner *owner, uint32_t node)
{
    const struct examination *examination = work->examination;
    enum stall cause = STALL_COUNT;
    double most = examination->thresholds.of[THRESHOLD_CAUSE] * owner->own;
    for (enum stall i = 0; i < STALL_COUNT; i++) {
        double cost = ownership_own(&work->stalls[i], owner->function);
        bool is_simulated = work->stall_weights[i].width > 0;
        bool holds = cost >= examination->thresholds.of[THRESHOLD_CAUSE] * owner->own;
        add_node(work,
                 (struct search_node){node, stall_hypotheses[i],
                                      examination_name(examination, owner->function),
                                      is_simulated ? node_state_of(holds) : NODE_UNTESTED,
                                      .note = is_simulated ? NULL : "they were not simulated"},
                 cost);
        if (cost >= most) {
            most = cost;
            cause = i;
        }
    }
    return cause;
}

static void note_calls(const struct work *work, struct finding *finding, const struct owner *owner)
{
    const struct examination *examination = work->examination;
    const char *name = examination_name(examination, owner->function);
    uint64_t calls = selection_calls(examination->selection, owner->function);
    finding_note(finding, "%s has %s of the cost there%s%s%s", name,
                 phrase_share(part_of(work, owner->own)).text, calls > 0 ? ", in " : "",
                 calls > 0 ? phrase_count((double)calls).text : "",
                 calls > 1   ? " profiled calls"
                 : calls > 0 ? " profiled call"
                             : "");
    if (owner->library_callee != NOT_FOUND && owner->library_cost > owner->own / 4)
        finding_note(
            finding, "%s of that is in its calls to %s",
            phrase_share(owner->library_cost / owner->own).text,
            examination_name(examination, work->ownership.items[owner->library_callee].function));
}

static void accuse_function(const struct work *work, uint32_t place, uint32_t node)
{
    const struct owner *owner = &work->ownership.items[place];
    enum stall stall = test_stalls(work, owner, node);
    double stalled = stall < STALL_COUNT ? ownership_own(&work->stalls[stall], owner->function) : 0;
    bool is_cause =
        stall < STALL_COUNT && hypothesis_of_when(work->examination->suspect->when) == CPU_BOUND;
    struct finding *finding =
        add_finding(work, place, work->left[place],
                    is_cause ? fmin(stalled, work->left[place]) : work->left[place],
                    is_cause ? &work->stall_weights[stall] : &work->weights);
    if (is_cause)
        finding->hypothesis = stall_hypotheses[stall];
    note_calls(work, finding, owner);
    if (stall < STALL_COUNT)
        finding_note(finding, "simulated %s account for about %s of its time",
                     stall == STALL_CACHE ? "cache misses" : "mispredicted branches",
                     phrase_share(stalled / owner->own).text);
}

/* The deepest function that most of the cost goes through. */
static void accuse_call_tree(const struct work *work)
{
    const struct examination *examination = work->examination;
    const struct owner *owners = work->ownership.items;
    uint32_t place = 0;
    while (place < work->ownership.count &&
           (!owners[place].is_owner || owners[place].inclusive < work->ownership.total / 2))
        place++;
    struct finding *finding = diagnosis_add_finding(examination->diagnosis, examination->suspect);
    if (place == work->ownership.count) {
        finding_note(finding, "the cost is spread over many functions, none of which stands out");
        return;
    }
    const char *name = examination_name(examination, owners[place].function);
    examination_locate(examination, finding, &work->ownership, place, &work->weights);
    finding_note(finding, "%s of the cost there is below %s, in functions of which none stands out",
                 phrase_share(owners[place].inclusive / work->ownership.total).text, name);
    add_node(work,
             (struct search_node){examination->suspect->node, CPU_BOUND, name, NODE_TRUE,
                                  .note = "with all that it calls"},
             owners[place].inclusive);
}

static bool has_findings(const struct work *work)
{
    return work->examination->diagnosis->finding_count > work->first_finding;
}

static void test_functions(const struct work *work)
{
    const struct examination *examination = work->examination;
    const double *thresholds = examination->thresholds.of;
    bool needs_finding = !examination->suspect->is_mere_search;
    struct ranked *ranked = memory_zeroed(work->ownership.count, sizeof *ranked);
    size_t count = 0;
    for (uint32_t i = 0; i < work->ownership.count; i++) {
        if (work->left[i] > 0)
            ranked[count++] = (struct ranked){i, work->left[i]};
    }
    ranked_sort(ranked, count);
    size_t standing = standing_alone(ranked, count, thresholds[THRESHOLD_STAND_OUT]);
    for (size_t i = 0; i < count && i < FUNCTIONS_SHOWN; i++) {
        bool is_significant = share_of(work, ranked[i].cost) >= thresholds[THRESHOLD_SIGNIFICANT];
        bool is_most = part_of(work, ranked[i].cost) >= thresholds[THRESHOLD_CAUSE];
        bool holds = (i < standing && is_significant) ||
                     (needs_finding && is_most && (is_significant || !has_findings(work)));
        uint32_t function = work->ownership.items[ranked[i].id].function;
        uint32_t node = add_node(work,
                                 (struct search_node){examination->suspect->node, CPU_BOUND,
                                                      examination_name(examination, function),
                                                      .state = node_state_of(holds)},
                                 ranked[i].cost);
        if (holds)
            accuse_function(work, ranked[i].id, node);
    }
    free(ranked);
    if (needs_finding && !has_findings(work))
        accuse_call_tree(work);
}

void examine_work(const struct examination *examination)
{
    const struct suspect *suspect = examination->suspect;
    bool is_timed = examination->diagnosis->census->is_timed;
    struct work work;
    work_start(&work, examination);
    for (enum service service = 0; service < SERVICE_COUNT; service++) {
        /* The survey knows these two better, where it can. */
        if (service != SERVICE_IO && (service != SERVICE_MESSAGES || !is_timed))
            test_service(&work, service);
    }
    /* Components that are alike may well be instances of one class, with one hot function. */
    if (!suspect->is_mere_search || suspect->component != FOCUS_ALL)
        test_functions(&work);
    if (work.is_inexplicable)
        diagnosis_warn(examination->diagnosis,
                       "%s took %s natively, but hardly did anything on the rerun: its time is "
                       "spent in the kernel, or the job behaves differently from run to run",
                       diagnosis_focus_name(examination->diagnosis, suspect->component),
                       phrase_seconds(examination->seconds).text);
    work_release(&work);
}
