/* SPDX-License-Identifier: MIT */
/* Run directories and their journals. */
#include "dumps/format.h"
#include "dumps/model/paths.h"
#include "dumps/run/journal.h"
#include "tests/unit/sample.h"

#define DUMP(batch, cost)                                      \
    "part: " #batch "\n" OWN_HEADER "#algprof\tbatch\t" #batch \
    "\n#algprof\tcomponent\tA\texecute\t1\t" #cost "\nfn=f\n1 " #cost "\ntotals: " #cost "\n"
#define TWO_EVENTS                                                   \
    JOURNAL_HEADER "component\t5\tA\texecute\n"                      \
                   "share\t1\t1\t5\t1\t10\t10\ndump\t1\t" DUMP_FILE( \
                       1) "\tevent 1\n"                              \
                          "share\t2\t2\t5\t1\t20\t20\ndump\t2\t" DUMP_FILE(2) "\tevent 2\n"

enum {
    UNIT = 100000 /* the cost of one letter in tests/data/README.md */
};

static void write_run(const char *journal)
{
    sample_clear();
    sample_write(FORMAT_RUN_FILE, "algprof-run\t1\nid\trun\n");
    sample_write(DUMP_FILE(1), DUMP(1, 10));
    sample_write(DUMP_FILE(2), DUMP(2, 20));
    sample_write(JOURNAL_FILE, journal);
}

static void a_whole_run_has_no_warning(void)
{
    write_run(TWO_EVENTS "a-later-record\t1\nend\texit\tmore\n");
    sample_write(FORMAT_PARTIAL_PREFIX "h.7", "events:");
    sample_show("event", NULL);
    ASSERT_TEXT(sample_rows(), "1=1/10/10 2=1/20/20");
    ASSERT_TEXT(sample_warnings(), "");
}

static void a_share_counts_only_if_a_dump_holds_its_batch(void)
{
    write_run(TWO_EVENTS "share\t3\t3\t5\t1\t40\t40\nend\texit\n");
    sample_show("event", NULL);
    ASSERT_TEXT(sample_rows(), "1=1/10/10 2=1/20/20");
}

static void one_dump_takes_its_events_from_the_journal_beside_it(void)
{
    write_run(TWO_EVENTS "end\texit\n");
    ASSERT_TEXT(sample_load(sample_path(DUMP_FILE(2)), "event", NULL), "");
    ASSERT_TEXT(sample_rows(), "2=1/20/20");
    ASSERT_TEXT(sample_warnings(), "");
}

static void says_why_a_run_is_incomplete(void)
{
    static const struct {
        const char *journal;
        const char *reason;
        bool costs_lost;
    } cases[] = {
        {TWO_EVENTS, "process 7 (./job) was killed", false},
        {TWO_EVENTS "end\texi", "was killed", false},
        {TWO_EVENTS "end\texec\nrunning\n", "was killed", false},
        {TWO_EVENTS "end\tcut-short\n", "cut short", false},
        {TWO_EVENTS "dump\t3\tgone\texit\nend\texit\n", "the dump gone is missing", true},
        {TWO_EVENTS "lost\texit\tdisk full\nend\texit\n", "(exit: disk full)", true},
        {JOURNAL_HEADER "lost\tx\ty\ndump\t2\t" DUMP_FILE(2) "\tz\nend\texit\n", "later dump",
         false},
        {"", "has no journal", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_run(cases[i].journal);
        sample_show("component", NULL);
        ASSERT_TEXT(sample_rows(), "A.execute=2/30/30");
        ASSERT_CONTAINS(sample_warnings(), "the run is incomplete: ");
        ASSERT_CONTAINS(sample_warnings(), cases[i].reason);
        ASSERT_NUMBER(sample_profile.costs_lost, cases[i].costs_lost);
    }
}

static void names_the_file_and_line_of_each_fault(void)
{
    static const char *const cases[][3] = {
        {FORMAT_RUN_FILE, "algprof-run\t2\nid\trun\n", "algprof.run:1: run format version 2"},
        {FORMAT_RUN_FILE, "algprof-run\t1\n", "algprof.run:1: the file is truncated"},
        {JOURNAL_FILE, "algprof-journal\t9\n", ".001:1: journal format version 9"},
        {JOURNAL_FILE, "costly diary\n", ".001:1: this is not one of algprof's journals"},
        {JOURNAL_FILE, JOURNAL_HEADER "share\t1\t1\t8\t1\t1\t1\n", ".001:6: component 8 was never"},
        {JOURNAL_FILE, JOURNAL_HEADER "share\t1\t1\t0\t1\tx\t1\n", ".001:6: the share record has"},
        {DUMP_FILE(2), "", "00000002:1: the file is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_run(TWO_EVENTS "end\texit\n");
        sample_write(cases[i][0], cases[i][1]);
        ASSERT_CONTAINS(sample_load(sample_path(""), "event", NULL), cases[i][2]);
    }
    sample_clear();
    ASSERT_CONTAINS(sample_load(sample_path(""), "event", NULL), "is not a run directory");
}

static void fields_are_unescaped(void)
{
    write_run(TWO_EVENTS "warning\ta\\x09b\\\\x41\xff\nend\texit\n");
    sample_show("component", NULL);
    ASSERT_TEXT(sample_warnings(), "a\tb\\x41\xff\n");
}

static void a_growing_journal_is_followed_by_whole_lines(void)
{
    struct journal_tail tail = {0};
    write_run(TWO_EVENTS "progress\t2\nprogress\t3");
    journal_follow(&tail, sample_path(JOURNAL_FILE));
    ASSERT_NUMBER(tail.events, 2);
    write_run(TWO_EVENTS "progress\t2\nprogress\t31\nend\texit\n");
    journal_follow(&tail, sample_path(JOURNAL_FILE));
    ASSERT_NUMBER(tail.events, 31);
    ASSERT_NUMBER(tail.dumps, 2);
    CU_ASSERT(tail.exited);
}

static void show_version_1(const char *view)
{
    REQUIRE(ASSERT_TEXT(sample_load(suite_source_path("tests/data/run-v1"), view, NULL), ""));
    bool is_by_path = sample_view.kind->dimension == BY_PATH;
    ASSERT_TEXT(sample_warnings(), is_by_path ? "note: " PATHS_ESTIMATED "\n" : "");
    ASSERT_NUMBER(sample_view.totals[0] / UNIT, 8);
}

static void a_run_of_version_1_opens_whole(void)
{
    static const struct {
        const char *view;
        const char *row;
        uint64_t calls;
        cost_t units;
    } cases[] = {
        {"component", "Fit.execute", 3, 5},
        {"component", "Seq.execute", 2, 2},
        {"function", "work_c", 4, 4},
        {"event", "2", 2, 4},
        {"event", "3", 1, 1},
        {"event", "(none)", 0, 1},
        {"interval", "Svc.initialize", 1, 1},
        {"dump", "callgrind.out.node1.0009225.001.00000002", 2, 2},
        {"thread", "1", 0, 7},
        {"process", "9229", 1, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        show_version_1(cases[i].view);
        ASSERT_NUMBER(sample_row(cases[i].row).calls, cases[i].calls);
        ASSERT_NUMBER(sample_row(cases[i].row).self[0] / UNIT, cases[i].units);
    }
    for (size_t i = 0; i < view_kind_count; i++) {
        show_version_1(view_kinds[i].name);
        cost_t sum = 0;
        for (size_t row = 0; row < sample_view.count; row++)
            sum += view_row(&sample_view, row).self[0];
        if (view_kinds[i].dimension != BY_INTERVAL && view_kinds[i].dimension != BY_FILE)
            ASSERT_NUMBER(sum, sample_view.totals[0]);
    }
}

SUITE(TEST(a_whole_run_has_no_warning), TEST(a_share_counts_only_if_a_dump_holds_its_batch),
      TEST(one_dump_takes_its_events_from_the_journal_beside_it),
      TEST(says_why_a_run_is_incomplete), TEST(names_the_file_and_line_of_each_fault),
      TEST(fields_are_unescaped), TEST(a_growing_journal_is_followed_by_whole_lines),
      TEST(a_run_of_version_1_opens_whole));
