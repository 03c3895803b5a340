/* SPDX-License-Identifier: MIT */
/* The differences between two profiles, by the rules of docs/comparing.md. */
#include "analysis/diff/diff.h"
#include "tests/unit/sample.h"

#define IR "events: Ir\n"
#define COST(function, cost) "fn=" function "\n1 " #cost "\n"

static struct profile profiles[SIDE_COUNT];
static struct diff diff;

/* One side of a comparison. Another tool's profile has no journal. */
struct files {
    const char *dump;
    const char *journal;
};

static bool build(const char *view, struct files old, struct files new, struct diff_request request)
{
    const struct files sides[SIDE_COUNT] = {old, new};
    diff_release(&diff);
    diff = (struct diff){0};
    request.kind = view_kind_named(view);
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        sample_clear();
        sample_write(DUMP_FILE(1), sides[side].dump);
        if (sides[side].journal != NULL)
            sample_write(JOURNAL_FILE, sides[side].journal);
        sample_read(&profiles[side], diff_scope(request.kind, NULL));
        request.profiles[side] = &profiles[side];
    }
    return diff_build(&diff, request);
}

static void compare_runs(const char *view, struct files old, struct files new)
{
    REQUIRE(build(view, old, new, (struct diff_request){0}));
}

static bool build_from_dumps(const char *view, const char *old, const char *new,
                             struct diff_request request)
{
    return build(view, (struct files){old, NULL}, (struct files){new, NULL}, request);
}

static void compare(const char *view, const char *old, const char *new)
{
    REQUIRE(build_from_dumps(view, old, new, (struct diff_request){0}));
}

/* As "name[place]=old>new" words, in the diff's metric. */
static const char *rows_of(const struct changes *changes)
{
    const char *text = "";
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *row = &changes->items[i];
        text = sample_text("%s%s%s%s=%Lg>%Lg", text, i > 0 ? " " : "", row->name,
                           row->place != NULL ? sample_text("[%s]", row->place) : "",
                           row->costs[OLD][diff.metric], row->costs[NEW][diff.metric]);
    }
    return text;
}

/* As "key: old > new" lines. */
static const char *setup_differences(void)
{
    const char *text = "";
    for (size_t i = 0; i < diff.setup.count; i++) {
        const struct setup_difference *item = &diff.setup.items[i];
        text =
            sample_text("%s%s: %s > %s\n", text, item->key, item->values[OLD], item->values[NEW]);
    }
    return text;
}

static void the_largest_change_comes_first_whatever_its_sign(void)
{
    compare("function", IR COST("same", 900) COST("up", 100) COST("down", 500),
            IR COST("same", 900) COST("up", 150) COST("down", 300));
    ASSERT_TEXT(rows_of(&diff.rows), "down=500>300 up=100>150 same=900>900");
    double percent = 0;
    CU_ASSERT(change_percent(&diff.total, 0, &percent));
    ASSERT_CLOSE(change_delta(&diff.total, 0), 50 - 200);
    ASSERT_CLOSE(percent, 100.0 * (50 - 200) / (900 + 100 + 500));
}

static void equal_changes_go_by_new_cost_and_then_by_name(void)
{
    compare("function", IR COST("b", 10) COST("a", 10) COST("c", 90),
            IR COST("b", 15) COST("a", 15) COST("c", 85));
    ASSERT_TEXT(rows_of(&diff.rows), "c=90>85 a=10>15 b=10>15");
}

static void a_row_appears_vanishes_changes_or_stays(void)
{
    compare("function", IR COST("gone", 30) COST("moved", 1000000000000) COST("same", 5),
            IR COST("come", 40) COST("moved", 1000000000001) COST("same", 5));
    REQUIRE(diff.rows.count == 4);
    ASSERT_NUMBER(diff_kind_of(&diff, &diff.rows.items[0]), CHANGE_APPEARED);
    ASSERT_NUMBER(diff_kind_of(&diff, &diff.rows.items[1]), CHANGE_VANISHED);
    ASSERT_NUMBER(diff_kind_of(&diff, &diff.rows.items[2]), CHANGE_MOVED);
    ASSERT_NUMBER(diff_kind_of(&diff, &diff.rows.items[3]), CHANGE_NONE);
    double percent = 0;
    CU_ASSERT_FALSE(change_percent(&diff.rows.items[0], 0, &percent));
}

static void empty_profiles_have_no_rows(void)
{
    compare("function", IR "totals: 0\n", IR "totals: 0\n");
    ASSERT_TEXT(rows_of(&diff.rows), "");
    ASSERT_NUMBER(diff_kind_of(&diff, &diff.total), CHANGE_NONE);
    compare("function", IR "totals: 0\n", IR COST("f", 7));
    ASSERT_TEXT(rows_of(&diff.rows), "f=0>7");
}

static void metrics_are_matched_by_name(void)
{
    static const char old[] = "events: Ir Dr Dw\nfn=f\n1 1 2 3\n";
    static const char new[] = "events: Dw Bc Ir\nfn=f\n1 30 20 10\n";
    compare("function", old, new);
    ASSERT_NUMBER(diff.metrics.count, 2);
    ASSERT_TEXT(rows_of(&diff.rows), "f=1>10");
    REQUIRE(build_from_dumps("function", old, new, (struct diff_request){.metric = "Dw"}));
    ASSERT_TEXT(rows_of(&diff.rows), "f=3>30");
    CU_ASSERT_FALSE(build_from_dumps("function", old, new, (struct diff_request){.metric = "Dr"}));
    CU_ASSERT_FALSE(
        build_from_dumps("function", old, "events: Bc\nfn=f\n1 1\n", (struct diff_request){0}));
}

#define MAIN_CALLS_FIT(cost) \
    IR COST("main", 10) "cfn=fit\ncalls=1 1\n1 " #cost "\n" COST("fit", cost)

static void inclusive_costs_change_with_the_callees(void)
{
    compare("function", MAIN_CALLS_FIT(100), MAIN_CALLS_FIT(300));
    ASSERT_TEXT(rows_of(&diff.rows), "fit=100>300 main=10>10");
    REQUIRE(build_from_dumps("function", MAIN_CALLS_FIT(100), MAIN_CALLS_FIT(300),
                             (struct diff_request){.of_inclusive = true}));
    ASSERT_TEXT(rows_of(&diff.rows), "main=110>310 fit=100>300");
    ASSERT_CLOSE(change_delta(&diff.total, 0), 200);
}

static void a_function_may_change_its_version_or_its_file(void)
{
    compare("function", IR "fl=a.c\n" COST("copy@V1", 10) COST("fit", 20),
            IR "fl=b.c\n" COST("copy@@V2", 15) COST("fit", 21));
    ASSERT_TEXT(rows_of(&diff.rows), "copy@@V2=10>15 fit=20>21");
}

static void static_namesakes_are_told_apart_by_their_files(void)
{
    compare("function", IR "fl=/old/fit.c\n" COST("init", 10) "fl=/old/io.c\n" COST("init", 20),
            IR "fl=/new/io.c\n" COST("init", 21) "fl=/new/fit.c\n" COST("init", 15));
    ASSERT_TEXT(rows_of(&diff.rows), "init[fit.c]=10>15 init[io.c]=20>21");
}

static void unnamed_code_is_one_row_once_it_may_have_moved(void)
{
    static const char old[] = IR "ob=/lib/libz.so\n" COST("0x10", 1) COST("0x20", 2);
    compare("function", old, IR "ob=/lib/libz.so\n" COST("0x10", 8));
    ASSERT_TEXT(rows_of(&diff.rows), "0x10[libz.so]=1>8 0x20[libz.so]=2>0");
    compare("function", old, IR "ob=/lib/libz.so\n" COST("0x10", 8) COST("0x30", 16));
    ASSERT_TEXT(rows_of(&diff.rows), "(unnamed code in libz.so)=3>24");
}

static void lines_are_matched_by_the_end_of_their_path_and_their_number(void)
{
    compare("line", IR "fl=/old/a/x.c\nfn=f\n3 10\n4 1\nfl=/old/b/x.c\nfn=g\n3 20\n",
            IR "fl=/new/b/x.c\nfn=g\n3 25\nfl=/new/a/x.c\nfn=f\n3 40\n");
    ASSERT_TEXT(rows_of(&diff.rows), "/new/a/x.c:3=10>40 /new/b/x.c:3=20>25 /old/a/x.c:4=1>0");
}

/* One component, which costs `in_event` in each collected event, and perhaps more outside them. */
struct job {
    int collected;
    int ended;
    int in_event;
    const char *functions; /* its part of the dump, and any further components */
    int total;
    const char *setup; /* records of the journal, or NULL */
};

static struct files run_of(struct job job)
{
    const char *journal = sample_text(JOURNAL_HEADER "%scomponent\t1\tA\texecute\nprogress\t%d\n",
                                      job.setup != NULL ? job.setup : "", job.ended);
    for (int event = 1; event <= job.collected; event++)
        journal = sample_text("%sshare\t1\t%d\t1\t1\t%d\t%d\n", journal, event, job.in_event,
                              job.in_event);
    return (struct files){sample_text(OWN_HEADER
                                      "#algprof\tbatch\t1\n#algprof\tcomponent\tA\texecute\t%d\t0\n"
                                      "%stotals: %d\n",
                                      job.collected, job.functions, job.total),
                          sample_text("%send\texit\n", journal)};
}

#define START(cost) "#algprof\tcomponent\tA\tstart\t1\t" #cost "\n" COST("load", cost)

static void only_the_cost_in_events_is_divided(void)
{
    struct files old = run_of((struct job){2, 2, 100, COST("fit", 200) START(1000), .total = 1200});
    struct files new = run_of((struct job){5, 5, 120, COST("fit", 600) START(1000), .total = 1600});
    compare_runs("component", old, new);
    CU_ASSERT(diff.is_per_event && !diff.has_estimates);
    REQUIRE(ASSERT_TEXT(rows_of(&diff.rows), "A.execute=100>120 A.start=1000>1000"));
    ASSERT_TEXT(rows_of(&diff.rows.items[0].functions), "fit=100>120");
    ASSERT_CLOSE(diff.total.costs[NEW][0], 1000 + 600.0 / 5);
    ASSERT_TEXT(setup_differences(), "events: 2 > 5\n");
    compare_runs("dump", old, new);
    ASSERT_TEXT(rows_of(&diff.rows), "1=1200>1600");
}

static void more_events_are_a_real_change_unless_the_settings_differ(void)
{
    struct job old = {2, 9, 100, COST("fit", 200), 200, "setup\tsettings\tProfiledAlgs = A\n"};
    struct job new = {3, 9, 100, COST("fit", 300), 300, old.setup};
    compare_runs("component", run_of(old), run_of(new));
    ASSERT_TEXT(rows_of(&diff.rows), "A.execute=200>300");
    new.setup = "setup\tsettings\tProfiledAlgs = A, B\n";
    compare_runs("component", run_of(old), run_of(new));
    ASSERT_TEXT(rows_of(&diff.rows), "A.execute=100>100");
    ASSERT_TEXT(setup_differences(), "ProfiledAlgs: A > A, B\nevents: 2 of 9 > 3 of 9\n");
}

static void functions_that_ran_in_and_outside_events_are_sorted_out(void)
{
    /* In both runs, half of the component's cost is in events: 2 * 100, and 4 * 100. */
    struct job old = {2, 2, 100, COST("each", 120) COST("once", 80) COST("mixed", 200),
                      .total = 400};
    struct job new = {4, 4, 100, COST("each", 240) COST("once", 80) COST("mixed", 480),
                      .total = 800};
    compare_runs("function", run_of(old), run_of(new));
    /* mixed: 100 + 100 / 2, and 240 + 240 / 4. */
    ASSERT_TEXT(rows_of(&diff.rows), "mixed=150>300 once=80>80 each=60>60");
    CU_ASSERT(diff.has_estimates);
}

#define BARE_RUN(records) run_of((struct job){1, 1, 1, COST("f", 1), 1, records})

static void the_setup_lists_only_what_is_known_to_differ(void)
{
    struct files old = BARE_RUN("setup\tcpu-features\tsse2 avx fma\nsetup\tlibc\t2.36\n"
                                "setup\tvalgrind\t3.19\n");
    compare_runs("function", old, old);
    ASSERT_TEXT(setup_differences(), "");
    compare_runs("function", old,
                 BARE_RUN("setup\tcpu-features\tsse2 avx2 fma\nsetup\tcache-warm\tyes\n"
                          "setup\tvalgrind\t3.22\n"));
    ASSERT_TEXT(setup_differences(),
                "cpu-features: with avx, without avx2 > with avx2, without avx\n"
                "valgrind: 3.19 > 3.22\ncache-warm: (none) > yes\n");
}

SUITE(TEST(the_largest_change_comes_first_whatever_its_sign),
      TEST(equal_changes_go_by_new_cost_and_then_by_name),
      TEST(a_row_appears_vanishes_changes_or_stays), TEST(empty_profiles_have_no_rows),
      TEST(metrics_are_matched_by_name), TEST(inclusive_costs_change_with_the_callees),
      TEST(a_function_may_change_its_version_or_its_file),
      TEST(static_namesakes_are_told_apart_by_their_files),
      TEST(unnamed_code_is_one_row_once_it_may_have_moved),
      TEST(lines_are_matched_by_the_end_of_their_path_and_their_number),
      TEST(only_the_cost_in_events_is_divided),
      TEST(more_events_are_a_real_change_unless_the_settings_differ),
      TEST(functions_that_ran_in_and_outside_events_are_sorted_out),
      TEST(the_setup_lists_only_what_is_known_to_differ));
