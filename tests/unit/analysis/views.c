/* SPDX-License-Identifier: MIT */
/* The views, the spread over events and the estimate of cycles. */
#include "analysis/views/cycles.h"
#include "tests/unit/sample.h"

#define SECTION(name, hook, self, inclusive) \
    "#algprof\tcomponent\t" name "\t" hook "\t1\t" #inclusive "\nfn=f\n1 " #self "\n"

/* The component "A.start" is not the hook `start` of A. */
#define SECTIONS                   \
    SECTION("", "", 1, 1)          \
    SECTION("A", "execute", 2, 18) \
    SECTION("A", "start", 4, 4)    \
    SECTION("A.start", "execute", 8, 8) SECTION("B", "execute", 16, 16) "totals: 31\n"

static void write_dump(const char *text)
{
    sample_clear();
    sample_write("callgrind.out.1", text);
}

static void components_are_ordered_by_self_cost(void)
{
    write_dump(OWN_HEADER SECTIONS);
    sample_show("component", NULL);
    ASSERT_TEXT(sample_rows(), "B.execute=1/16/16 A.start.execute=1/8/8 A.start=1/4/4 "
                               "A.execute=1/2/18 (none)=1/1/1");
}

static void a_text_is_a_component_first_and_then_a_hook(void)
{
    static const char *const cases[][2] = {
        {"A", "f=0/6/0"},
        {"A.start", "f=0/8/0"},
        {"A.START", "f=0/4/0"},
        {"A.execute", "f=0/2/0"},
        {"(none)", "f=0/1/0"},
        {"a", ""},
        {"A.", ""},
    };
    write_dump(OWN_HEADER SECTIONS);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample_show("function", cases[i][0]);
        ASSERT_TEXT(sample_rows(), cases[i][1]);
        ASSERT_NUMBER(view_finds_component(&sample_profile), cases[i][1][0] != '\0');
    }
}

static void a_narrowed_view_holds_only_self_cost(void)
{
    write_dump(OWN_HEADER SECTIONS);
    sample_show("component", "A");
    ASSERT_TEXT(sample_rows(), "A.start=1/4/4 A.execute=1/2/2");
    ASSERT_NUMBER(sample_view.totals[0], 6);
}

static void threads_and_intervals_narrow_to_a_component(void)
{
    write_dump(OWN_HEADER "#algprof\tcomponent\tA\texecute\t1\t6\n"
                          "#algprof\tthread\t1\t2\n#algprof\tthread\t2\t4\n"
                          "#algprof\tinterval\tI\t2\t5\nfn=f\n1 6\n"
                          "#algprof\tcomponent\tB\texecute\t1\t16\n#algprof\tthread\t2\t16\n"
                          "#algprof\tinterval\tI\t1\t16\nfn=f\n1 16\ntotals: 22\n");
    sample_show("thread", NULL);
    ASSERT_TEXT(sample_rows(), "1=0/2/2 2=0/20/20");
    sample_show("thread", "A");
    ASSERT_TEXT(sample_rows(), "1=0/2/2 2=0/4/4");
    sample_show("interval", NULL);
    ASSERT_TEXT(sample_rows(), "I=3/21/21");
    sample_show("interval", "A");
    ASSERT_TEXT(sample_rows(), "I=2/5/5");
    ASSERT_TEXT(sample_warnings(), "");
}

static void a_hook_that_was_only_open_around_others_has_no_row(void)
{
    write_dump(OWN_HEADER "#algprof\tcomponent\tSeq\texecute\t0\t6\n"
                          "#algprof\tcomponent\tA\texecute\t1\t6\nfn=f\n1 6\ntotals: 6\n");
    sample_show("component", NULL);
    ASSERT_TEXT(sample_rows(), "A.execute=1/6/6");
}

/* Event n of `count` costs 10 n, but the second and the last change places. */
static void write_events(int count, int total)
{
    char *journal = text_copy(JOURNAL_HEADER "component\t1\tA\texecute\nend\texit\n");
    for (int event = 1; event <= count; event++) {
        int rank = event == count ? 2 : event;
        int cost = 10 * (event == 2 ? count : rank);
        char *longer = text_format("%sshare\t1\t%d\t1\t1\t1\t%d\n", journal, event, cost);
        free(journal);
        journal = longer;
    }
    char *dump =
        text_format(OWN_HEADER "#algprof\tbatch\t1\n#algprof\tcomponent\tA\texecute\t1\t0\n"
                               "fn=f\n1 %d\ntotals: %d\n",
                    total, total);
    sample_clear();
    sample_write(JOURNAL_FILE, journal);
    sample_write(DUMP_FILE(1), dump);
    free(journal);
    free(dump);
}

static void the_spread_ranks_inclusive_costs(void)
{
    static const int cases[][3] = {{2, 15, 20}, {3, 20, 30}, {20, 105, 190}, {101, 510, 960}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_events(cases[i][0], 1000);
        sample_show("component", NULL);
        const struct spread *spread = sample_row("A.execute").spread;
        REQUIRE(spread != NULL);
        ASSERT_NUMBER(spread->events, cases[i][0]);
        ASSERT_NUMBER(spread->median[0], cases[i][1]);
        ASSERT_NUMBER(spread->p95[0], cases[i][2]);
        ASSERT_NUMBER(spread->max[0] / 10, cases[i][0]);
        ASSERT_NUMBER(spread->costliest_event, 2);
    }
}

static void cost_outside_events_has_a_row(void)
{
    write_events(2, 9);
    sample_show("event", NULL);
    ASSERT_TEXT(sample_rows(), "1=1/1/1 2=1/1/1 (none)=0/7/7");
}

static void events_that_exceed_the_dumps_are_left_out(void)
{
    write_events(3, 2);
    sample_show("event", NULL);
    ASSERT_TEXT(sample_rows(), "(none)=0/2/2");
    CU_ASSERT(sample_view.events_exceed_dumps);
}

static void cycles_weigh_misses_and_mispredictions(void)
{
    write_dump("events: Ir Dr I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim\n"
               "fn=f\n1 7 999 1 2 3 10 20 30 999 400 999 500\n");
    sample_show("function", NULL);
    struct cycle_model model = cycle_model_for(&sample_profile);
    CU_ASSERT(model.applies);
    ASSERT_NUMBER(cycle_estimate(&model, sample_view.totals), 7 + 10 * 6 + 100 * 60 + 10 * 900);

    write_dump("events: Ir sysCount\nfn=f\n1 7 1\n");
    sample_show("function", NULL);
    CU_ASSERT_FALSE(cycle_model_for(&sample_profile).applies);
}

SUITE(TEST(components_are_ordered_by_self_cost), TEST(a_text_is_a_component_first_and_then_a_hook),
      TEST(a_narrowed_view_holds_only_self_cost), TEST(threads_and_intervals_narrow_to_a_component),
      TEST(a_hook_that_was_only_open_around_others_has_no_row),
      TEST(the_spread_ranks_inclusive_costs), TEST(cost_outside_events_has_a_row),
      TEST(events_that_exceed_the_dumps_are_left_out),
      TEST(cycles_weigh_misses_and_mispredictions));
