/* SPDX-License-Identifier: MIT */
/* The reader of callgrind files. */
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/unit/sample.h"

static const char *read_text(const char *text, const char *view)
{
    sample_write("p", text);
    const char *error = sample_load(sample_path("p"), view, NULL);
    return error[0] != '\0' ? error : sample_rows();
}

static void reads_compressed_names(void)
{
    ASSERT_TEXT(read_text("events: Ir\nfl=(1) a.c\nfn=(9000000000) (below main)\n1 5\n"
                          "cfn=(1) f(int)\ncalls=2 7\n1 30\n"
                          "fn=(1)\n7 30\nfn=(below main)\n2 1\n",
                          "function"),
                "f(int)=2/30/30 (below main)=0/6/36");
}

static void follows_relative_positions_past_calls_and_jumps(void)
{
    ASSERT_TEXT(read_text("positions: instr line\nevents: Ir\nfl=a.c\nfn=f\n0x10 10 64\n"
                          "+4 +2 32\ncfn=g\ncalls=1 +99 +99\n* +1 1000\n+1 * 16\n"
                          "jfi=(4) b.c\njcnd=1/2 +7 +7\n* -5\n-2 * 0x8\n",
                          "line"),
                "a.c:10=0/64/64 a.c:12=0/32/32 a.c:13=1/16/120 a.c:8=0/8/8");
}

static void inlined_lines_keep_their_file_and_their_function(void)
{
    const char *text = "events: Ir\nfl=(1) a.c\nfn=f\n1 8\nfi=(2) a.h\n1 4\ncfn=g\ncalls=1 9\n1 2\n"
                       "fe=(1)\n2 1\nfl=(2)\nfn=g\n9 2\n";
    ASSERT_TEXT(read_text(text, "line"), "a.c:1=0/8/8 a.h:1=1/4/6 a.h:9=0/2/2 a.c:2=0/1/1");
    ASSERT_TEXT(read_text(text, "function"), "f=0/13/15 g=1/2/2");
}

static void a_callees_object_lasts_for_one_call(void)
{
    const char *text = "events: Ir\nob=x\nfn=main\n1 1\ncob=y\ncfn=f\ncalls=1 1\n1 4\n"
                       "cfn=f\ncalls=3 1\n1 2\nfn=f\n1 2\nob=y\nfn=f\n1 4\n";
    ASSERT_TEXT(read_text(text, "function"), "f=1/4/4 f=3/2/2 main=0/1/7");
    ASSERT_TEXT(read_text(text, "object"), "y=1/4/4 x=3/3/3");
}

static void parts_may_differ_in_their_metrics(void)
{
    ASSERT_TEXT(read_text("part: 1\nevents: Ir\nfn=(1) f\n1 5\ntotals: 5\n"
                          "part: 2\nevents: Dr Ir\nfn=(1)\n1 3 2\n2 4\ntotals: 7 2\n",
                          "dump"),
                "p=0/5/5 p=0/2/2");
    ASSERT_NUMBER(sample_view.totals[0], 7);
    ASSERT_NUMBER(sample_view.totals[1], 7);
}

static void takes_crlf_dots_and_negative_costs(void)
{
    ASSERT_TEXT(read_text("events: Memory Time\r\nfn=f\r\n1 9 .\r\n2 -4 1\r\n", "function"),
                "f=0/5/5");
}

static void a_foreign_cycle_does_not_exceed_the_total(void)
{
    ASSERT_TEXT(read_text("events: Ir\nfn=a\n1 60\ncfn=b\ncalls=5 1\n1 400\n"
                          "fn=b\n1 30\ncfn=a\ncalls=4 1\n1 300\n"
                          "fn=self\n1 10\ncfn=self\ncalls=9 1\n1 45\n",
                          "function"),
                "a=4/60/100 b=5/30/100 self=9/10/10");
}

static void own_inclusive_cost_is_the_calls_to_a_function(void)
{
    ASSERT_TEXT(read_text(OWN_HEADER "ob=(algprof)\nfn=(thread)\ncob=x\ncfn=main\n"
                                     "#algprof\topen\ncalls=1 1\n0 50\n"
                                     "ob=x\nfn=main\n1 10\ncfn=f\ncalls=2 1\n1 40\n"
                                     "fn=f\n1 40\ncfn=main\ncalls=1 1\n1 0\n"
                                     "#algprof\tsomething-new\t1\ntotals: 50\n",
                          "function"),
                "f=2/40/40 main=1/10/50");
}

static void names_the_line_of_each_fault(void)
{
    static const char *const cases[][2] = {
        {"", "p:1: the file is empty"},
        {"hello\n", "p:1: cannot read 'hello': this is not a callgrind"},
        {"fn=f\n1 2\n", "p:1: no events: line"},
        {"version: 2\n", "p:1: callgrind format version 2 is newer"},
        {"events: Ir\n#algprof\tformat\t2\n", "p:2: dump format version 2 is newer"},
        {"events: Ir\nob=(algprof)\nfn=A\n1 2\n", "p:4: the file is corrupt: (algprof) has"},
        {"events: Ir Ir\n", "p:1: the metric Ir is named twice"},
        {"events: Ir\nfn=(3)\n", "p:2: the name (3) was never defined"},
        {"events: Ir\nfn=f\n1 2x\n", "p:3: '2x' is not a cost"},
        {"events: Ir\nfn=f\n1 2 3\n", "p:3: more costs"},
        {"events: Ir\nfn=f\n+ 2\n", "p:3: '+ 2' is not a position"},
        {"events: Ir\nfn=f\n1 99999999999999999999\n", "p:3: '99999999999999999999' is not"},
        {"events: Ir\nfn=f\n1 9223372036854775807\n1 1\n", "p:4: the sum of the costs"},
        {"events: Ir\nfn=f\nxyz=1\n", "p:3: xyz= is not part"},
        {"events: Ir\nfn=f\ncalls=1 1\n1 1\n", "p:3: calls= comes before any cfn="},
        {"events: Ir\nfn=f\ncfn=g\ncalls=1 1\n", "p:4: the file is truncated"},
        {"events: Ir\nfn=f\ncfn=g\ncalls=1 1\nfn=g\n", "p:5: the file is corrupt"},
        {"events: Ir\nfn=f\n1 12", "p:3: the file is truncated"},
        {"events: Ir\nfn=f\n1 2\ntotals: 3\n", "p:4: the file is corrupt: totals: says 3 Ir"},
        {"creator: callgrind-3.19.0\nevents: Ir\nfn=f\n1 2\n", "p:4: the file is truncated"},
        {OWN_HEADER "#algprof\tcomponent\tA\n", "p:5: the component record has too few fields"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_CONTAINS(read_text(cases[i][0], "function"), cases[i][1]);
}

static void every_truncation_of_a_dump_is_an_error(void)
{
    const char *whole = OWN_HEADER "fn=f\n1 10\ncfn=g\ncalls=1 1\n1 15\nfn=g\n2 15\ntotals: 25";
    for (size_t size = 0; size < strlen(whole); size++) {
        char *start = text_format("%.*s", (int)size, whole);
        ASSERT_CONTAINS(read_text(start, "function"), "/p:");
        free(start);
    }
    ASSERT_TEXT(read_text(whole, "function"), "g=1/15/15 f=0/10/0");
}

static void a_sum_far_below_the_summary_is_an_error(void)
{
    ASSERT_CONTAINS(read_text("events: Ir\nsummary: 900\nfn=f\n1 2\n", "function"),
                    "p:4: the file is truncated");
}

static void reads_a_name_longer_than_its_buffer(void)
{
    char *text = text_format("events: Ir\nfn=%01000000d\n1 2\n", 0);
    ASSERT_NUMBER(strlen(read_text(text, "function")), 1000000 + strlen("=0/2/2"));
    free(text);
}

/* The sums are those that the files' list of sources gives. */
static void reads_the_files_of_other_writers(void)
{
    static const struct {
        const char *name;
        cost_t totals[9];
        bool lacks_a_summary;
    } files[] = {
        {"callgrind-3.21-cachesim.out",
         {325259, 78145, 35789, 1595, 2119, 850, 1558, 1485, 799},
         false},
        {"xdebug-2.6.out", {15000300, 32}, false},
        {"xdebug-old-appended.out", {1227, 624}, true},
        {"pprof-cpu.out", {1120}, false},
        {"pprof-heap.out", {97}, false},
    };
    const char *directory = suite_source_path("../shared/data/callgrind");
    if (access(directory, F_OK) != 0) {
        suite_skip("the profiles by other writers are not beside the sources");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *path = path_join(directory, files[i].name);
        ASSERT_TEXT(sample_load(path, "function", NULL), "");
        if (files[i].lacks_a_summary)
            ASSERT_CONTAINS(sample_warnings(), "has no summary:");
        else
            ASSERT_TEXT(sample_warnings(), "");
        for (size_t metric = 0; metric < COUNT_OF(files[i].totals); metric++)
            ASSERT_NUMBER(sample_view.totals[metric], files[i].totals[metric]);
        free(path);
    }
}

SUITE(TEST(reads_compressed_names), TEST(follows_relative_positions_past_calls_and_jumps),
      TEST(inlined_lines_keep_their_file_and_their_function),
      TEST(a_callees_object_lasts_for_one_call), TEST(parts_may_differ_in_their_metrics),
      TEST(takes_crlf_dots_and_negative_costs), TEST(a_foreign_cycle_does_not_exceed_the_total),
      TEST(own_inclusive_cost_is_the_calls_to_a_function), TEST(names_the_line_of_each_fault),
      TEST(every_truncation_of_a_dump_is_an_error), TEST(a_sum_far_below_the_summary_is_an_error),
      TEST(reads_a_name_longer_than_its_buffer), TEST(reads_the_files_of_other_writers));
