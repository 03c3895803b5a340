/* SPDX-License-Identifier: MIT */
/* The readers of TAU's profiles, PerfDBF XML and cachegrind's files, and what recognises them. */
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/unit/sample.h"

#define TITLES "# Name Calls Subrs Excl Incl ProfileCalls #\n"
#define TAU(count, rows) #count " templated_functions_MULTI_TIME\n" TITLES rows "0 aggregates\n"
#define TRIAL(content) \
    "<Trials><Onetrial Metric='time'><Pprof>" content "</Pprof></Onetrial></Trials>"
#define NODE(id) "<nodeID>" #id "</nodeID><contextID>0</contextID><threadID>0</threadID>"
#define OBJECT(name, self, inclusive)                                               \
    "<instrumentedobj><funname>" name "</funname><call>1.0</call><exclutime>" #self \
    "</exclutime><inclutime>" #inclusive "</inclutime></instrumentedobj>"
#define CACHES "desc: I1 cache: 32768 B, 64 B, 8-way associative\n"
#define CACHEGRIND CACHES "cmd: ./a\nevents: Ir Dr\nfl=a.c\nfn=f\n1 5 2\n2 4\n"

static const char *read_text(const char *text, const char *view)
{
    sample_clear();
    sample_write("p", text);
    const char *error = sample_load(sample_path("p"), view, NULL);
    return error[0] != '\0' ? error : sample_rows();
}

static void tau_names_may_hold_quotes_and_end_in_spaces(void)
{
    ASSERT_TEXT(read_text("3 templated_functions\r\n" TITLES
                          "\"say \"hi\" 1 2  \" 2 0 1.5E+03 2e3 0 GROUP=\"A|B\" \r\n"
                          "\"operator<=>\" 1 0 7 7 0\n"
                          "\"f GROUP=\"x\" 1 0 3 3 0 GROUP=\"A\"\n0 aggregates",
                          "function"),
                "say \"hi\" 1 2=2/1500/1510 operator<=>=1/7/7 f GROUP=\"x=1/3/3");
    ASSERT_TEXT(sample_profile.metrics.texts[0], "TIME");
}

static void only_timers_have_self_cost(void)
{
    const char *text = TAU(6, "\"main [{a.c} {3,1}-{9,1}]\" 1 1 60 100 0\n\"f\" 1 0 40 40 0\n"
                              "\"main [{a.c} {3,1}-{9,1}]  => f\" 1 0 40 40 0\n"
                              "\"[SAMPLE] g\" 5 0 50 50 0\n\"[CALLSITE] f\" 1 0 39 39 0\n"
                              "\"f [ <n> = <4> ]\" 1 0 38 38 0\n");
    ASSERT_TEXT(read_text(text, "function"),
                "main [{a.c} {3,1}-{9,1}]=1/60/100 f=1/40/40 [SAMPLE] g=5/0/50 [CALLSITE] f=1/0/39 "
                "f [ <n> = <4> ]=1/0/38");
    ASSERT_TEXT(read_text(text, "line"), "a.c:3=0/60/60 ???:0=0/40/40");
}

static void call_paths_become_calls(void)
{
    read_text(TAU(4, "\"a\" 1 1 100 100 0\n\"a => b => c\" 2 0 30 30 0\n\"d => b => c\" 3 0 5 5 0\n"
                     "\"c => b => c\" 4 0 9 9 0\n"),
              "function");
    const struct table *calls = &sample_profile.costs[BY_CALL];
    REQUIRE(calls->count == 1);
    const struct entry *call = table_at(calls, 0);
    ASSERT_TEXT(profile_function(&sample_profile, call->key.subject).name, "b");
    ASSERT_TEXT(profile_function(&sample_profile, (uint32_t)call->key.detail).name, "c");
    ASSERT_NUMBER(call->count, 9);
    ASSERT_NUMBER(call->self[0], 35);
}

static void fractions_are_not_lost_and_large_costs_are_exact(void)
{
    ASSERT_TEXT(read_text(TAU(5, "\"a\" 1 0 0.4 2 0\n\"b\" 1 0 0.4 0.4 0\n\"c\" 1 0 0.4 0.4 0\n"
                                 "\"d\" 1 0 0.4 0.4 0\n\"e\" 1 0 0.4 0.4 0\n"),
                          "function"),
                "b=1/1/1 d=1/1/1 a=1/0/2 c=1/0/0 e=1/0/0");
    read_text(TAU(1, "\"a\" 1 0 9007199254740993 9007199254740993 0\n"), "function");
    ASSERT_NUMBER(sample_view.totals[0], 9007199254740993);
}

static void a_directory_is_read_by_content(void)
{
    sample_clear();
    sample_write("first", TAU(1, "\"f\" 1 0 1 1 0\n"));
    sample_write("second.txt", TRIAL(OBJECT("f", 2, 2)));
    sample_write("third", "\xef\xbb\xbf"
                          "desc: x\n\nevents: TIME\nfn=f\n1 4\n");
    sample_write("README", "Some words\nevents: x\n");
    sample_write(".partial.1", "events: TIME\nfn=f\n1 8\n");
    sample_show("component", NULL);
    ASSERT_NUMBER(sample_view.totals[0], 5);
    ASSERT_NUMBER(sample_view.totals[1], 2);
    ASSERT_CONTAINS(sample_warnings(), "1 other file, left out as no profile: README");

    sample_write("profile.3.0.0", "rubbish\n");
    ASSERT_CONTAINS(sample_load(sample_path(""), "component", NULL), "profile.3.0.0:1: ");
    sample_write("profile.3.0.0", "");
    ASSERT_CONTAINS(sample_load(sample_path(""), "component", NULL), "profile.3.0.0:1: ");
}

static void threads_keep_taus_numbers_and_count_once(void)
{
    sample_clear();
    sample_write("profile.10.0.0", TAU(1, "\"f\" 1 0 1 1 0\n"));
    sample_write("profile.2.1.0", TAU(1, "\"f\" 1 0 2 2 0\n"));
    sample_write("profile.2.1.5", TAU(1, "\"f\" 1 0 4 4 0\n"));
    sample_write("dump.2.1.5", TAU(1, "\"f\" 1 0 3 3 0\n"));
    sample_show("process", NULL);
    ASSERT_TEXT(sample_rows(), "2.1=0/6/6 10=0/1/1");
    ASSERT_CONTAINS(sample_warnings(), "dump.2.1.5 repeats");
    sample_show("thread", NULL);
    ASSERT_TEXT(sample_rows(), "0=0/2/2 5=0/4/4 0=0/1/1");
    sample_write("profile.2147483648.0.0", TAU(0, ""));
    ASSERT_CONTAINS(sample_load(sample_path(""), "thread", NULL), "is not a node");
}

static void xml_trials_are_metrics_of_one_run(void)
{
    ASSERT_TEXT(
        read_text(
            "<!DOCTYPE Trials SYSTEM 'absent.dtd'><Trials><Onetrial Metric='a&amp;b'>" NODE(0)
                OBJECT("f&lt;<![CDATA[&>]]>", 3, 3) NODE(
                    1) "</Onetrial>"
                       "<Onetrial Metric='c'>" NODE(
                           0) "<instrumentedobj><funcname>f&lt;&amp;></funcname>"
                              "<call>1</call><exclutime> 5 </exclutime><inclutime>5</inclutime>"
                              "</instrumentedobj></Onetrial></Trials>",
            "function"),
        "f<&>=1/3/3");
    ASSERT_TEXT(sample_profile.metrics.texts[0], "a&b");
    ASSERT_NUMBER(sample_view.totals[1], 5);
    ASSERT_NUMBER(sample_profile.process_ids.count, 2);
}

static void names_the_line_of_each_fault(void)
{
    static const char *const cases[][2] = {
        {"1 templated_functions_NEW\n", "p:1: 'templated_functions_NEW' is a kind"},
        {"1 templated_functions\n# Name Calls Incl Excl\n", "p:2: the columns are not"},
        {TAU(2, "\"f\" 1 0 1 1 0\n"), "p:4: the file is corrupt"},
        {TAU(1, "\"f\" 1 0 1 1 0\n\"g\" 1 0 1 1 0\n"), "p:4: the file is corrupt"},
        {TAU(1, "\"f\" 1 0 1\n"), "p:3: the row has 3 numbers"},
        {TAU(1, "\"f\" 1 0 1x 1 0\n"), "p:3: '1x' is not a number"},
        {TAU(1, "\"f\" 1 0 nan 1 0\n"), "p:3: a cost is not a number that fits"},
        {TAU(1, "\"f\" -1 0 1 1 0\n"), "p:3: -1 is not a number of calls"},
        {TAU(2, "\"f\" 1 0 9e18 1 0\n\"g\" 1 0 9e18 1 0\n"), "p:4: the sum of the costs"},
        {TAU(0, "") "2 userevents\n#\n\"e\" 1 1 1 1 1\n", "p:6: the file is truncated"},
        {"\n<html/>", "p:2: this XML is not PerfDBF"},
        {"<Trials/>", "p:1: the file has no <Onetrial>"},
        {"<Trials>\n<a></b>", "p:2: the XML is truncated or corrupt"},
        {TRIAL("\n" OBJECT("f", x, 1)), "p:2: 'x' is not a number"},
        {TRIAL("<instrumentedobj><funname>f</funname></instrumentedobj>"), "has no <exclutime>"},
        {TRIAL(NODE(0) OBJECT("f", 1, 1) NODE(0) OBJECT("f", 1, 1)), "comes twice"},
        {TRIAL(NODE(-1)), "p:1: '-1' is not a node"},
        {"<!DOCTYPE Trials [\n<!ENTITY a 'aa'>]>" TRIAL(""), "p:2: the entity 'a' is refused"},
        {"<!DOCTYPE Trials [<!ENTITY % a 'aa'>]>" TRIAL(""), "the entity 'a' is refused"},
        {"<!DOCTYPE Trials [<!ATTLIST a b CDATA 'c'>]>" TRIAL(""), "attribute 'b' is refused"},
        {"<!DOCTYPE Trials SYSTEM 'absent.dtd'>" TRIAL(OBJECT("&a;", 1, 1)), "p:1: the "},
        {CACHEGRIND, "p:7: the file is truncated: it has no summary:"},
        {CACHEGRIND "summary: 9 3\n", "p:8: the file is corrupt: summary: says 3 Dr"},
        {"events: Ir\nfn=f\n1 2\nfn=g\n", "p:4: the file is truncated"},
        {"events: Ir\nfn=(18446744073709551616) f\n", "p:2: the id of a name does not fit"},
        {"thread: 4294967297\n", "p:1: the thread's number is above"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_CONTAINS(read_text(cases[i][0], "function"), cases[i][1]);
}

static void every_truncation_is_an_error(void)
{
    static const char *const wholes[] = {
        "2 templated_functions\n" TITLES "\"f\" 1 0 10 10 0\n\"g\" 1 0 25 25 0\n0 aggregates",
        TRIAL(NODE(0) OBJECT("f", 10, 10) OBJECT("g", 25, 25)),
        CACHES "cmd: ./a\nevents: Ir\nfl=a.c\nfn=f\n1 10\n2 25\nsummary: 35",
    };
    for (size_t i = 0; i < COUNT_OF(wholes); i++) {
        for (size_t size = 0; size < strlen(wholes[i]); size++) {
            char *start = text_format("%.*s", (int)size, wholes[i]);
            ASSERT_CONTAINS(read_text(start, "function"), "/p:");
            free(start);
        }
        ASSERT_CONTAINS(read_text(wholes[i], "component"), "(none)=0/35/35");
    }
}

static bool has_published_files(void)
{
    bool has = access(suite_source_path("../shared/data/tau"), F_OK) == 0;
    if (!has)
        suite_skip("the profiles by TAU are not beside the sources");
    return has;
}

/* The values are those that the files' list of sources gives. */
static void reads_published_tau_profiles(void)
{
    static const struct {
        const char *set;
        size_t rows, call_paths, user_events;
        cost_t root;
    } sets[] = {
        {"cpi-mpi-callpath", 12, 11, 2, 51781},
        {"xmain-userevents", 27, 0, 24, 62483749}, /* of its 25 user events, two have one name */
        {"matmult-threads", 12, 0, 0, 7948941},
        {"matmult-sampled", 9, 8, 6, 1860725},
        {"matmult-scaling/ranks1", 11, 10, 0, 4453569},
        {"matmult-scaling/ranks2", 11, 10, 0, 4434760},
        {"matmult-scaling/ranks4", 11, 10, 0, 5224985},
        {"matmult-scaling/ranks8", 11, 10, 0, 9529354},
    };
    for (size_t i = 0; i < COUNT_OF(sets) && has_published_files(); i++) {
        char *path = text_format("../shared/data/tau/%s/profile.0.0.0", sets[i].set);
        ASSERT_TEXT(sample_load(suite_source_path(path), "function", NULL), "");
        ASSERT_TEXT(sample_warnings(), "");
        ASSERT_NUMBER(sample_view.count, sets[i].rows);
        ASSERT_NUMBER(sample_profile.costs[BY_CALL].count, sets[i].call_paths);
        ASSERT_NUMBER(sample_profile.user_event_names.count, sets[i].user_events);
        ASSERT_NUMBER(sample_row(".TAU application").inclusive[0], sets[i].root);
        ASSERT_NUMBER(sample_view.totals[0], sets[i].root);
        free(path);
    }
}

SUITE(TEST(tau_names_may_hold_quotes_and_end_in_spaces), TEST(only_timers_have_self_cost),
      TEST(call_paths_become_calls), TEST(fractions_are_not_lost_and_large_costs_are_exact),
      TEST(a_directory_is_read_by_content), TEST(threads_keep_taus_numbers_and_count_once),
      TEST(xml_trials_are_metrics_of_one_run), TEST(names_the_line_of_each_fault),
      TEST(every_truncation_is_an_error), TEST(reads_published_tau_profiles));
