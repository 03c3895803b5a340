/* SPDX-License-Identifier: MIT */
/* Speed-up, the causes of overhead and the counting of cores, by the rules of docs/scaling.md. */
#include "analysis/scaling/scaling.h"

#include <math.h>

#include "analysis/scaling/short_lived_threads.h"
#include "analysis/scaling/workers.h"
#include "tests/unit/sample.h"

enum {
    A = REGION_FIRST_NAMED,
    B,
};

static struct study study;
static struct scaling scaling;

static void start_study(void)
{
    scaling_release(&scaling);
    scaling = (struct scaling){0};
    study_release(&study);
    study_init(&study);
    study_region(&study, "A");
    study_region(&study, "B");
}

static struct measurement *add_run(const char *input, uint32_t cores, double seconds)
{
    struct measurement *run = study_add(&study, "run", input);
    run->cores = cores;
    measurement_add_timing(run, REGION_JOB, seconds);
    return run;
}

/* Adds to the latest run. */
static void spend(struct self_time time)
{
    struct measurement *run = &study.runs[study.run_count - 1];
    measurement_add_self_time(run, time);
    if (time.worker >= run->worker_count)
        run->worker_count = time.worker + 1;
}

static void work(uint32_t region, uint32_t worker, double seconds)
{
    spend((struct self_time){region, worker, .work = seconds});
}

/* The whole job's, by input and then by cores. */
static const struct cell *build(void)
{
    REQUIRE(scaling_build(&scaling, &study));
    return scaling_cells(&scaling, REGION_JOB);
}

/* Starts a study with a one-core run, in which A and B do this work. */
static void start_on_one_core(double a, double b)
{
    start_study();
    add_run(NULL, 1, a + b);
    work(A, 0, a);
    work(B, 0, b);
}

/* Those of the second run, as "cause=seconds(its largest region)" words. */
static const char *causes(void)
{
    build();
    const struct overhead *overhead = &scaling.points[1].overhead;
    const char *text = sample_text("gap=%g", overhead->gap);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (overhead->causes[cause] != 0)
            text = sample_text("%s %s=%g", text, cause_names[cause].key, overhead->causes[cause]);
        if (overhead->region_counts[cause] > 0)
            text = sample_text("%s(%s)", text,
                               study.regions.texts[overhead->regions[cause][0].region]);
    }
    return text;
}

static void a_grid_has_speed_ups_and_steps_of_efficiency(void)
{
    start_study();
    add_run("small", 4, 4);
    add_run("small", 1, 8);
    add_run("large", 1, 60);
    add_run("large", 4, 20);
    const struct cell *cells = build();
    REQUIRE(scaling.point_count == 4);
    ASSERT_CLOSE(cells[1].speedup.median, 8.0 / 4);
    ASSERT_CLOSE(cells[1].efficiency.median, 0.5);
    ASSERT_CLOSE(cells[3].efficiency.median, 60.0 / 20 / 4);
    ASSERT_CLOSE(cells[0].steps[STEP_STRONG], 0.5 - 1);
    ASSERT_CLOSE(cells[0].steps[STEP_WEAK], 0.75 - 1);
    ASSERT_CLOSE(cells[1].steps[STEP_SCALABILITY], 0.75 - 0.5);
    CU_ASSERT(isnan(cells[1].steps[STEP_STRONG]) && isnan(cells[2].steps[STEP_SCALABILITY]));
}

static void repetitions_pair_off_unless_their_numbers_differ(void)
{
    start_study();
    add_run(NULL, 1, 12);
    add_run(NULL, 1, 24);
    add_run(NULL, 2, 12);
    add_run(NULL, 2, 8);
    add_run(NULL, 4, 6);
    const struct cell *cells = build();
    ASSERT_CLOSE(cells[1].speedup.min, 12.0 / 12);
    ASSERT_CLOSE(cells[1].speedup.max, 24.0 / 8);
    ASSERT_CLOSE(cells[1].speedup.median, (1 + 3) / 2.0);
    ASSERT_CLOSE(cells[2].speedup.median, (12 + 24) / 2.0 / 6);
}

static void without_one_core_the_fewest_scale_perfectly(void)
{
    start_study();
    add_run(NULL, 2, 12);
    add_run(NULL, 8, 4);
    /* 4 - 12 * 2 / 8 */
    ASSERT_TEXT(causes(), "gap=1 unexplained=1");
    ASSERT_CLOSE(scaling_cells(&scaling, REGION_JOB)[1].speedup.median, 2 * 12.0 / 4);
    CU_ASSERT_FALSE(scaling.points[0].has_overhead);
    REQUIRE(study.warnings.count > 0);
    ASSERT_CONTAINS(study.warnings.texts[0], "has no run on one core, so the run on 2");
}

static void what_was_not_measured_has_no_figures(void)
{
    start_study();
    build();
    ASSERT_NUMBER(scaling.point_count + scaling.region_count, 0);
    start_study();
    add_run("small", 1, 8);
    measurement_add_timing(add_run("small", 2, 5), B, 1);
    add_run("large", 1, 60);
    const struct cell *cells = build();
    ASSERT_NUMBER(cells[3].repetitions, 0);
    CU_ASSERT(isnan(cells[3].efficiency.median) && isnan(cells[2].steps[STEP_STRONG]));
    CU_ASSERT(isnan(scaling_cells(&scaling, B)[1].speedup.median));
    ASSERT_NUMBER(scaling.region_count, 2);
}

static void work_that_one_thread_does_is_unparallelised(void)
{
    start_on_one_core(4, 8);
    add_run(NULL, 4, 4 + 8.0 / 4);
    work(A, 0, 4);
    for (uint32_t worker = 0; worker < 4; worker++)
        spend((struct self_time){B, worker, .work = 2, .waiting = worker > 0 ? 4 : 0});
    /* 4 * (1 - 1/4). The others' wait is explained by that. */
    ASSERT_TEXT(causes(), "gap=3 unparallelised=3(A)");
}

/* A has 100 seconds of work on one core, and these on two. */
static const char *causes_of_split(double most, double least)
{
    start_on_one_core(100, 0);
    add_run(NULL, 2, most);
    work(A, 0, most);
    work(A, 1, least);
    return causes();
}

static void a_thread_takes_part_from_a_twentieth_of_the_busiest(void)
{
    /* 95 - 100 / 2 */
    ASSERT_TEXT(causes_of_split(95, 5), "gap=45 imbalance=45(A)");
    /* 96 * (1 - 1/2), but no more than the idle time, 96 - 100 / 2. */
    ASSERT_TEXT(causes_of_split(96, 4), "gap=46 unparallelised=46(A)");
    ASSERT_TEXT(causes_of_split(50, 50), "gap=0");
}

static void work_is_repeated_from_four_fifths_and_extra_below(void)
{
    /* 80 * (1 - 1/2), and (160 - 100) / 2 less that. */
    ASSERT_TEXT(causes_of_split(80, 80), "gap=30 unparallelised=40(A) extra_work=-10(A)");
    /* (158 - 100) / 2 */
    ASSERT_TEXT(causes_of_split(79, 79), "gap=29 extra_work=29(A)");
    /* (80 - 100) / 2 */
    ASSERT_TEXT(causes_of_split(40, 40), "gap=-10 extra_work=-10(A)");
}

static void new_waiting_is_synchronisation_and_a_stall_is_unexplained(void)
{
    start_on_one_core(8, 4);
    add_run(NULL, 2, (4 + 3) + (2 + 0.5));
    for (uint32_t worker = 0; worker < 2; worker++) {
        spend((struct self_time){A, worker, .work = 4, .waiting = 3});
        spend((struct self_time){B, worker, .work = 2, .stalled = 0.5});
    }
    ASSERT_TEXT(causes(), "gap=3.5 synchronisation=3(A) unexplained=0.5(B)");
}

static void a_pipeline_loses_no_more_than_its_idle_time(void)
{
    start_on_one_core(10, 6);
    add_run(NULL, 2, 10);
    work(A, 0, 10);
    spend((struct self_time){B, 1, .work = 6, .waiting = 4});
    /* In turn they would lose 10 / 2 + 6 / 2, but the cores are idle only for 10 - 16 / 2. */
    ASSERT_TEXT(causes(), "gap=2 unparallelised=2(A)");
}

static void work_that_grew_where_a_thread_should_idle_is_spinning(void)
{
    start_on_one_core(4, 8);
    add_run(NULL, 2, 4 + 8.0 / 2);
    work(A, 0, 4);
    work(B, 0, 4);
    work(B, 1, 4 + 4);
    /* 4 * (1 - 1/2), and none of B's 4 more seconds is extra work. */
    ASSERT_TEXT(causes(), "gap=2 unparallelised=2(A)");
}

static void threads_without_hooks_did_the_work_that_a_component_lost(void)
{
    start_on_one_core(12, 0);
    add_run(NULL, 2, 8);
    work(A, 0, 4);
    work(REGION_NONE, 1, 8);
    /* 8 - 12 / 2 */
    ASSERT_TEXT(causes(), "gap=2 imbalance=2(A)");
}

/* A main thread that works in A, and two others that work outside hooks. */
static uint32_t cores_of(double seconds, double main, double second, double third)
{
    static const struct worker workers[] = {
        {.rank = RANK_NONE, .is_main = true}, {.rank = RANK_NONE}, {.rank = RANK_NONE}};
    start_study();
    const struct measurement *run = add_run(NULL, 0, seconds);
    work(A, 0, main);
    work(REGION_NONE, 1, second);
    work(REGION_NONE, 2, third);
    return workers_count_cores(workers, run);
}

static void only_threads_that_work_side_by_side_count_as_cores(void)
{
    ASSERT_NUMBER(cores_of(100, 100, 100, 5.1), 3);
    ASSERT_NUMBER(cores_of(100, 100, 100, 4.9), 2);
    ASSERT_NUMBER(cores_of(100, 100, 1, 1), 1);
    /* The main thread's 40 seconds fit before the others' 60. */
    ASSERT_NUMBER(cores_of(100, 40, 60, 60), 2);
    ASSERT_NUMBER(cores_of(90, 40, 60, 60), 3);
}

static void a_rank_has_a_core_and_its_launcher_has_none(void)
{
    static const struct worker workers[] = {{.rank = 0}, {.rank = 1}, {.rank = RANK_NONE}};
    start_study();
    const struct measurement *run = add_run(NULL, 0, 100);
    work(A, 0, 100);
    work(A, 1, 1);
    work(REGION_NONE, 2, 50);
    ASSERT_NUMBER(workers_count_cores(workers, run), 2);
}

static void threads_that_start_anew_form_teams(void)
{
    static const double seconds[] = {1, 3, 4, 2}; /* two steps, on two cores */
    struct worker workers[COUNT_OF(seconds)];
    start_study();
    struct measurement *run = add_run(NULL, 2, 3 + 4);
    for (uint32_t i = 0; i < COUNT_OF(seconds); i++) {
        workers[i] = (struct worker){.rank = RANK_NONE, .thread = 2 + i, .seconds = seconds[i]};
        work(A, i, seconds[i]);
    }
    short_lived_threads_merge(run, workers);
    REQUIRE(run->self_time_count == 2);
    ASSERT_CLOSE(run->self_times[0].work, 3 + 4);
    ASSERT_CLOSE(run->self_times[1].work, 1 + 2);
}

SUITE(TEST(a_grid_has_speed_ups_and_steps_of_efficiency),
      TEST(repetitions_pair_off_unless_their_numbers_differ),
      TEST(without_one_core_the_fewest_scale_perfectly), TEST(what_was_not_measured_has_no_figures),
      TEST(work_that_one_thread_does_is_unparallelised),
      TEST(a_thread_takes_part_from_a_twentieth_of_the_busiest),
      TEST(work_is_repeated_from_four_fifths_and_extra_below),
      TEST(new_waiting_is_synchronisation_and_a_stall_is_unexplained),
      TEST(a_pipeline_loses_no_more_than_its_idle_time),
      TEST(work_that_grew_where_a_thread_should_idle_is_spinning),
      TEST(threads_without_hooks_did_the_work_that_a_component_lost),
      TEST(only_threads_that_work_side_by_side_count_as_cores),
      TEST(a_rank_has_a_core_and_its_launcher_has_none), TEST(threads_that_start_anew_form_teams));
