/* SPDX-License-Identifier: MIT */
/* What the survey suspects and a profile refines, by the rules of docs/diagnosing.md. */
#include "analysis/diagnosis/diagnosis.h"

#include "analysis/diagnosis/dominant.h"
#include "analysis/diagnosis/refine.h"
#include "analysis/diagnosis/survey.h"
#include "analysis/diagnosis/times/make_breakdown.h"
#include "tests/unit/sample.h"

#define NATIVE_METRICS "wall_ns\tcpu_ns\tsync_wait_ns\tio_wait_ns\tsleep_ns"

/* Seconds that do not overlap. */
struct times {
    double cpu, sync, io, sleep, stalled;
};

/* The native run that a test is making up. */
static struct {
    const char *sections;
    const char *records;
    struct times total;
} run = {.sections = "", .records = ""};

static struct time_breakdown breakdown;
static struct directives directives;
static struct diagnosis diagnosis;

static const char *costs_of(struct times times)
{
    double wall = times.cpu + times.sync + times.io + times.sleep + times.stalled;
    return sample_text("%.0f\t%.0f\t%.0f\t%.0f\t%.0f", wall * 1e9, times.cpu * 1e9,
                       times.sync * 1e9, times.io * 1e9, times.sleep * 1e9);
}

static void spend(const char *name, const char *hook, int thread, struct times times)
{
    const char *costs = costs_of(times);
    run.sections = sample_text("%s#algprof\tcomponent\t%s\t%s\t0\t%s\n#algprof\tthread\t%d\t%s\n"
                               "fn=f\n0\t%s\n",
                               run.sections, name, hook, costs, thread, costs, costs);
    run.total = (struct times){run.total.cpu + times.cpu, run.total.sync + times.sync,
                               run.total.io + times.io, run.total.sleep + times.sleep,
                               run.total.stalled + times.stalled};
}

static void compute(const char *name, double seconds)
{
    spend(name, "execute", 1, (struct times){.cpu = seconds});
}

/* A computes for these seconds in its events. The list ends with 0. */
static void compute_in_events(const double *seconds)
{
    double sum = 0;
    run.records = "component\t1\tA\texecute\n";
    for (size_t i = 0; seconds[i] > 0; i++) {
        const char *costs = costs_of((struct times){.cpu = seconds[i]});
        run.records =
            sample_text("%sshare\t1\t%zu\t1\t1\t%s\t%s\n", run.records, i + 1, costs, costs);
        sum += seconds[i];
    }
    compute("A", sum);
}

static void survey_the_sample(void)
{
    diagnosis_release(&diagnosis);
    diagnosis = (struct diagnosis){&breakdown, &directives, .thresholds = thresholds_default()};
    sample_read(&sample_profile, evidence_scope());
    sample_clear();
    breakdown_release(&breakdown);
    breakdown_make(&breakdown, &sample_profile, (struct breakdown_request){0});
    diagnosis_survey(&diagnosis);
}

/* Surveys the run, and starts another. Returns "hypothesis focus when percent" for each suspect. */
static const char *suspects(void)
{
    sample_write(JOURNAL_FILE,
                 sample_text("algprof-journal\t1\nprocess\trun\th\t7\t1\t0\tstart\n"
                             "setup\tmode\tnative\nmetrics\t" NATIVE_METRICS "\n%send\texit\n",
                             run.records));
    sample_write(DUMP_FILE(1), sample_text("creator: algprof-0.1.0\nevents: " NATIVE_METRICS "\n"
                                           "#algprof\tformat\t1\n#algprof\tprocess\trun\th\t7\t1\n"
                                           "#algprof\tbatch\t1\n%stotals: %s\n",
                                           run.sections, costs_of(run.total)));
    run.sections = run.records = "";
    run.total = (struct times){0};
    survey_the_sample();
    const char *text = "";
    for (size_t i = 0; i < diagnosis.suspect_count; i++) {
        const struct suspect *suspect = &diagnosis.suspects[i];
        if (!suspect->is_speculative)
            text = sample_text("%s%s%s %s %s %.4g%%", text, *text != '\0' ? "; " : "",
                               hypothesis_terms[suspect->why].key,
                               diagnosis_focus_name(&diagnosis, suspect->component),
                               when_terms[suspect->when].key, 100 * suspect->share);
    }
    return text;
}

static void an_empty_run_has_nothing_to_diagnose(void)
{
    ASSERT_TEXT(suspects(), "");
    REQUIRE(diagnosis.warnings.count == 1);
    ASSERT_CONTAINS(diagnosis.warnings.texts[0], "no cost was recorded");
}

/* B, C and D take 20 seconds each. */
static const char *suspects_if_a_takes(double seconds)
{
    compute("A", seconds);
    compute("B", 20);
    compute("C", 20);
    compute("D", 20);
    return suspects();
}

static void a_component_stands_out_from_one_and_a_half_times_the_others(void)
{
    /* 31 / 91 */
    ASSERT_TEXT(suspects_if_a_takes(31), "cpu_bound A.execute throughout 34.07%");
    ASSERT_TEXT(suspects_if_a_takes(29), "");
    /* Then all of them are searched for a common cause. */
    REQUIRE(diagnosis.suspect_count == 1);
    CU_ASSERT(diagnosis.suspects[0].is_speculative && diagnosis.suspects[0].component == FOCUS_ALL);
}

static void a_few_that_are_alike_stand_out_only_together(void)
{
    static const struct ranked two[] = {{0, 30}, {1, 30}, {2, 10}, {3, 10}, {4, 10}};
    static const struct ranked six[] = {{0, 9}, {1, 9}, {2, 9}, {3, 9}, {4, 9}, {5, 9}, {6, 1}};
    ASSERT_NUMBER(dominant_among_peers(two, COUNT_OF(two), 1.5), 2);
    ASSERT_NUMBER(dominant_among_peers(two, COUNT_OF(two), 3), 0);
    ASSERT_NUMBER(dominant_among_peers(two, 1, 1.5), 0);
    ASSERT_NUMBER(dominant_alone(two, COUNT_OF(two), 1.5), 0);
    ASSERT_NUMBER(dominant_alone(six, COUNT_OF(six), 1.5), 0);
    ASSERT_NUMBER(dominant_alone(six, 0, 1.5), 0);
}

/* A and B compute equally, and A also waits. Together that is 100 seconds. */
static const char *suspects_if_a_waits(struct times waits)
{
    waits.cpu = (100 - waits.sync - waits.io - waits.sleep) / 2;
    spend("A", "execute", 1, waits);
    compute("B", waits.cpu);
    return suspects();
}

static void waiting_is_a_problem_from_a_fifth_of_the_time(void)
{
    ASSERT_TEXT(suspects_if_a_waits((struct times){.sync = 21}),
                "sync_wait A.execute throughout 21%");
    ASSERT_TEXT(suspects_if_a_waits((struct times){.io = 21}), "io_wait A.execute throughout 21%");
    ASSERT_TEXT(suspects_if_a_waits((struct times){.sleep = 21}),
                "sleeping A.execute throughout 21%");
    ASSERT_TEXT(suspects_if_a_waits((struct times){.sync = 19, .io = 19, .sleep = 19}), "");
}

static void the_wait_for_a_core_is_left_out(void)
{
    ASSERT_TEXT(suspects_if_a_waits((struct times){.io = 30, .stalled = 400}),
                "io_wait A.execute throughout 30%");
    ASSERT_CLOSE(breakdown.stalled, 400);
    REQUIRE(diagnosis.warnings.count == 1);
    ASSERT_CONTAINS(diagnosis.warnings.texts[0], "waited for a core for 400 s");
}

static void thresholds_are_a_fifth_lower_for_an_earlier_bottleneck(void)
{
    directives_add(&directives, (struct earlier_suspect){"A.execute", SLEEPING, .share = 0.3});
    ASSERT_TEXT(suspects_if_a_waits((struct times){.sleep = 17}),
                "sleeping A.execute throughout 17%");
    CU_ASSERT(diagnosis.suspect_count > 0 && diagnosis.suspects[0].earlier != NULL);
    ASSERT_TEXT(suspects_if_a_waits((struct times){.sleep = 15}), "");
    ASSERT_TEXT(suspects_if_a_waits((struct times){.io = 17}), "");
    directives_release(&directives);
    directives = (struct directives){0};
}

static void a_slow_start_or_end_is_known_by_the_name_of_its_hook(void)
{
    spend("A", "initialize", 1, (struct times){.cpu = 21});
    spend("A", "finalize", 1, (struct times){.cpu = 19});
    compute("A", 30);
    compute("B", 30);
    ASSERT_TEXT(suspects(), "cpu_bound A.initialize initialisation 21%");
}

/* Two threads run A and then B, for 50 seconds. The second waits for the first at the end of A. */
static const char *suspects_if_idle_for(double seconds)
{
    spend("A", "execute", 1, (struct times){.cpu = 25});
    spend("A", "execute", 2, (struct times){.cpu = 25 - seconds, .sync = seconds});
    spend("B", "execute", 1, (struct times){.cpu = 25});
    spend("B", "execute", 2, (struct times){.cpu = 25});
    return suspects();
}

static void uneven_work_is_a_problem_from_a_tenth_of_the_time(void)
{
    ASSERT_TEXT(suspects_if_idle_for(9), "");
    ASSERT_TEXT(suspects_if_idle_for(11), "load_imbalance A.execute throughout 11%");
    ASSERT_CLOSE(breakdown.whole.time[SYNC_WAIT], 0);
    ASSERT_NUMBER(breakdown.whole.busiest.worker.thread, 1);
}

static void the_main_threads_wait_for_the_others_is_left_out(void)
{
    spend("", "", 1, (struct times){.sync = 50});
    spend("Main", "start", 1, (struct times){.cpu = 2});
    spend("A", "execute", 2, (struct times){.cpu = 30, .io = 20});
    ASSERT_CONTAINS(suspects(), "io_wait A.execute");
    ASSERT_CLOSE(focus_time(&breakdown.whole), 2 + 30 + 20);
}

static struct event_trend trend_of(const double *seconds)
{
    compute_in_events(seconds);
    suspects();
    return event_trend_of(&breakdown, FOCUS_ALL, true, &diagnosis.thresholds);
}

#define TREND_OF(...) trend_of((const double[]){__VA_ARGS__, 0})

static void an_event_is_slow_from_three_times_the_upper_quartile(void)
{
    /* The median is 8, and the upper quartile 10. */
    struct event_trend trend = TREND_OF(8, 10, 8, 31, 8, 10, 8, 10, 8);
    ASSERT_NUMBER(trend.outlying.costliest_event, 4);
    ASSERT_CLOSE(trend.outlying.time, 31 - 8);
    ASSERT_NUMBER(TREND_OF(8, 10, 8, 29, 8, 10, 8, 10, 8).outlying.events, 0);
    trend = TREND_OF(50, 40, 10, 10, 10, 10, 10, 10, 10);
    ASSERT_CLOSE(trend.first.time, (50 - 10) + (40 - 10));
    ASSERT_NUMBER(trend.outlying.events, 0);
}

static void a_cost_grows_if_it_rises_in_each_quarter_and_doubles(void)
{
    ASSERT_CLOSE(TREND_OF(10, 10, 13, 13, 16, 16, 21, 21).growth.time, 2 * (3 + 6 + 11));
    ASSERT_CLOSE(TREND_OF(10, 10, 13, 13, 16, 16, 19, 19).growth.time, 0);
    ASSERT_CLOSE(TREND_OF(10, 10, 10, 10, 25, 25, 25, 25).growth.time, 0);
    /* Only the growth can be saved: 2 * (10 + 20 + 30) of 200. */
    compute_in_events((const double[]){10, 10, 20, 20, 30, 30, 40, 40, 0});
    REQUIRE(ASSERT_TEXT(suspects(), "cpu_bound A.execute growing 100%"));
    ASSERT_CLOSE(diagnosis.suspects[0].saving, 120.0 / 200);
}

/* Of another tool's profile: "hypothesis function line percent" for each finding. */
static const char *findings_in(const char *profile)
{
    sample_write("callgrind.out.1", profile);
    survey_the_sample();
    for (size_t i = 0; i < diagnosis.suspect_count; i++)
        diagnosis_refine(&diagnosis, &diagnosis.suspects[i],
                         (struct evidence){&sample_profile, .path = "profile"});
    diagnosis_rank(&diagnosis);
    const char *text = "";
    for (size_t i = 0; i < diagnosis.finding_count; i++) {
        const struct finding *finding = &diagnosis.findings[i];
        text = sample_text("%s%s%s %s:%u %.4g%%", text, i > 0 ? "; " : "",
                           hypothesis_terms[finding->hypothesis].key, finding->function,
                           finding->line, 100 * finding->share);
    }
    return text;
}

#define IN_JOB "ob=job\nfl=job.c\n"
#define IN_LIBC "ob=/lib/libc.so.6\nfl=libc.c\n"
#define CALL_LIBC(function, line, cost) \
    "cob=/lib/libc.so.6\ncfi=libc.c\ncfn=" function "\ncalls=1 1\n" #line " " cost "\n"

static void a_function_has_the_cost_of_its_library_calls_but_not_of_their_callbacks(void)
{
    /* order has 20 + 40, and the three others 10 to 15 each. */
    ASSERT_TEXT(
        findings_in("events: Ir\n" IN_JOB "fn=order\n3 20\n" CALL_LIBC(
            "qsort", 4, "55") "fn=compare\n7 15\nfn=read_all\n8 15\nfn=write_all\n9 10\n" IN_LIBC
                              "fn=qsort\n1 40\ncob=job\ncfi=job.c\ncfn=compare\ncalls=9 7\n1 15\n"),
        "cpu_bound order:4 60%");
}

/* Two functions allocate, and have the rest of the 1000 instructions in equal parts. */
static const char *findings_if_malloc_has(int first, int second)
{
    int rest = (1000 - first - second) / 2;
    return findings_in(sample_text(
        "events: Ir\n" IN_JOB "fn=a\n2 %d\n" CALL_LIBC("malloc", 2, "%d") "fn=b\n5 %d\n" CALL_LIBC(
            "malloc", 5, "%d") IN_LIBC "fn=malloc\n1 %d\n",
        rest, first, rest, second, first + second));
}

static void allocation_is_summed_over_its_callers(void)
{
    /* It is reported from twice `significant`. */
    ASSERT_TEXT(findings_if_malloc_has(42, 60), "allocation b:5 10.2%");
    ASSERT_TEXT(findings_if_malloc_has(38, 60), "");
}

static void misses_are_the_cause_from_a_quarter_of_a_functions_cost(void)
{
    static const char metrics[] = "events: Ir I1mr D1mr D1mw ILmr DLmr DLmw\n" IN_JOB;
    /* A miss of the last level weighs 100 instructions, so f has 8000 of 10000 in both. */
    static const char rest[] = "fn=g\n8 1000\nfn=h\n9 1000\n";
    ASSERT_TEXT(findings_in(sample_text("%sfn=f\n2 5900\n3 0 0 0 0 0 21\n%s", metrics, rest)),
                "cache_misses f:3 21%");
    ASSERT_TEXT(findings_in(sample_text("%sfn=f\n2 6100\n3 0 0 0 0 0 19\n%s", metrics, rest)),
                "cpu_bound f:2 80%");
}

SUITE(TEST(an_empty_run_has_nothing_to_diagnose),
      TEST(a_component_stands_out_from_one_and_a_half_times_the_others),
      TEST(a_few_that_are_alike_stand_out_only_together),
      TEST(waiting_is_a_problem_from_a_fifth_of_the_time), TEST(the_wait_for_a_core_is_left_out),
      TEST(thresholds_are_a_fifth_lower_for_an_earlier_bottleneck),
      TEST(a_slow_start_or_end_is_known_by_the_name_of_its_hook),
      TEST(uneven_work_is_a_problem_from_a_tenth_of_the_time),
      TEST(the_main_threads_wait_for_the_others_is_left_out),
      TEST(an_event_is_slow_from_three_times_the_upper_quartile),
      TEST(a_cost_grows_if_it_rises_in_each_quarter_and_doubles),
      TEST(a_function_has_the_cost_of_its_library_calls_but_not_of_their_callbacks),
      TEST(allocation_is_summed_over_its_callers),
      TEST(misses_are_the_cause_from_a_quarter_of_a_functions_cost));
