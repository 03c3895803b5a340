/* SPDX-License-Identifier: MIT */
/* The controller against the model, on random settings and random calls from several threads. */
#include <stdio.h>
#include <string.h>

#include "tests/unit/intervals/model.h"
#include "tests/unit/suite.h"

#define PICK(array) (array)[below(sizeof(array) / sizeof *(array))]

enum {
    SEEDS = 1500
};

static const char *const patterns[] = {"A", "B", "A|B", "B|C"};
static const char *const components[] = {"A", "B", "C"};
static const char *const hooks[] = {"execute", "execute", "start"};
static const char *const incidents[] = {"BeginEvent", "EndEvent", "EndEvent", "Run"};

static uint64_t random_state;

/* Our own generator, so that a seed means the same everywhere. */
static int below(size_t limit)
{
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((random_state >> 33) % limit);
}

static struct model_point random_point(void)
{
    struct model_point point = {PICK(incidents), "incident"};

    if (below(3)) {
        point.names = PICK(patterns);
        point.hook = PICK(hooks);
    }
    return point;
}

static void interval_text(char *text, size_t size, const struct model_settings *settings, int i)
{
    /* The spaces keep two equal intervals apart. */
    snprintf(text, size, "%s.%s%*s:%s.%s", settings->starts[i].names, settings->starts[i].hook, i,
             "", settings->ends[i].names, settings->ends[i].hook);
}

static struct model_settings random_settings(void)
{
    struct model_settings settings = {0};

    settings.algorithms = below(2) ? PICK(patterns) : NULL;
    settings.interval_count = below(2) ? 1 + below(MODEL_INTERVALS) : 0;
    for (int i = 0; i < settings.interval_count; i++) {
        settings.starts[i] = random_point();
        settings.ends[i] = below(2) ? settings.starts[i] : random_point();
    }
    settings.dump_incident = PICK(incidents);
    settings.dump_each_event = below(2);
    settings.dump_each_interval = below(4);
    settings.all_threads = !below(4);
    settings.ignore_first = below(3) ? 0 : below(5);
    settings.only_from = below(3) ? 0 : 1 + below(8);
    settings.only_to = settings.only_from + below(8);
    return settings;
}

static void start_job(const struct model_settings *settings)
{
    char ini[1024];
    char interval[128];
    FILE *out = fmemopen(ini, sizeof ini, "w");

    REQUIRE(out);
    fprintf(out, "ProfiledAlgs=%s\nDumpAfterIncident=%s\nThreads=%s\n",
            settings->algorithms ? settings->algorithms : "", settings->dump_incident,
            settings->all_threads ? "all" : "own");
    fprintf(out, "DumpAfterEachEvent=%d\nDumpAfterEachInterval=%d\nIgnoreFirstNEvents=%d\n",
            settings->dump_each_event, settings->dump_each_interval, settings->ignore_first);
    if (settings->only_from)
        fprintf(out, "ProfiledEvents=%d-%d\n", settings->only_from, settings->only_to);
    for (int i = 0; i < settings->interval_count; i++) {
        interval_text(interval, sizeof interval, settings, i);
        fprintf(out, "ProfiledIntervals=%s\n", interval);
    }
    REQUIRE(fclose(out) == 0);
    job_start(ini);
}

/* Mostly well nested, with every kind of fault mixed in. `ids` is how many calls in 4 have one. */
static struct algprof_call random_call(int thread, int ids, int step)
{
    struct model_point innermost = model_state(thread).point;
    struct algprof_call call = {.kind = ALGPROF_CALL_AFTER};
    int choice = below(10);

    call.has_id = below(4) < ids;
    call.id = (uint64_t)step / 25 + (uint64_t)below(3);
    call.component = PICK(components);
    call.hook = PICK(hooks);
    if (choice < 3 || !below(6)) {
        call.component = PICK(incidents);
        call.hook = "incident";
    }
    if (choice < 6) {
        call.kind = choice < 3 ? ALGPROF_CALL_INCIDENT : ALGPROF_CALL_BEFORE;
    } else if (choice < 9 && innermost.names) {
        call.component = innermost.names;
        call.hook = innermost.hook;
        call.has_id = call.has_id && !below(4);
    }
    return call;
}

static bool same_dump(const struct model_settings *settings, struct model_causes causes)
{
    char cause[MODEL_INTERVALS + 2][160] = {""};
    char interval[128];
    size_t length = 0;
    bool same = true;

    for (int i = 0; i < settings->interval_count; i++) {
        interval_text(interval, sizeof interval, settings, i);
        if (causes.intervals[i])
            snprintf(cause[i], sizeof *cause, "interval %s", interval);
    }
    if (causes.incident)
        snprintf(cause[MODEL_INTERVALS], sizeof *cause, "incident %s", settings->dump_incident);
    if (causes.event)
        snprintf(cause[MODEL_INTERVALS + 1], sizeof *cause, "event %d;", causes.event);
    for (int i = 0; i < MODEL_INTERVALS + 2; i++) {
        if (!cause[i][0])
            continue;
        same &= ASSERT_CONTAINS(job.dumps, cause[i]);
        length += strcspn(cause[i], ";") + (length ? strlen(", ") : strlen(";"));
    }
    return same && ASSERT_NUMBER(strlen(job.dumps), length);
}

static bool same_state(const struct model_settings *settings, int thread)
{
    struct model_state state = model_state(thread);
    char place[128];

    snprintf(place, sizeof place, "%s%s%s in %d", state.point.names ? state.point.names : "none",
             state.point.names ? "." : "", state.point.names ? state.point.hook : "", state.event);
    bool same = ASSERT_TEXT(job_place(thread), place);
    same &= ASSERT_NUMBER(algprof_thread_attribution(job.controller, job.threads[thread]).counting,
                          state.counting);
    for (int i = 0; i < settings->interval_count; i++)
        same &= ASSERT_NUMBER(
            algprof_thread_in_interval(job.controller, job.threads[thread], (size_t)i),
            state.in_interval[i]);
    return same;
}

static bool agrees_on_seed(int seed)
{
    random_state = (uint64_t)seed;
    const struct model_settings settings = random_settings();
    int ids = below(5);

    start_job(&settings);
    model_start(&settings);
    for (int step = 0; step < MODEL_CALLS; step++) {
        int thread = 1 + below(JOB_THREADS);
        struct algprof_call call = random_call(thread, ids, step);
        job_clear_logs();
        bool same = ASSERT_NUMBER(job_call(thread, &call), ALGPROF_DONE) &&
                    same_dump(&settings, model_call(thread, &call));
        for (int i = 1; i <= JOB_THREADS; i++)
            same &= same_state(&settings, i);
        if (!same) {
            fprintf(stderr, "seed %d differs at call %d, with\n%s", seed, step,
                    job.selection->text);
            return false;
        }
    }
    return true;
}

static void the_controller_agrees_with_the_model(void)
{
    for (int seed = 1; seed <= SEEDS && agrees_on_seed(seed);)
        seed++;
    job_end();
}

SUITE(TEST(the_controller_agrees_with_the_model));
