/* SPDX-License-Identifier: MIT */
/* The controller's windows, dumps and warnings. job.h explains the scripts. */
#include <stdio.h>
#include <string.h>

#include "intervals/unmatched.h"
#include "tests/unit/intervals/job.h"
#include "tests/unit/suite.h"

static void collects_each_event_by_default(void)
{
    job_start("");
    ASSERT_TEXT(job_play("+A.initialize -A.initialize !BeginEvent +A.execute -A.execute !EndEvent"),
                ". . 123 123 123 .");
    ASSERT_TEXT(job.dumps, "");
}

static void collects_the_execute_of_whole_names_on_their_thread(void)
{
    job_start("ProfiledAlgs = My_.*, A|AB");
    ASSERT_TEXT(job_play("+My_1.start -My_1.start 2+My_1.EXECUTE 2+Tool.run 2-Tool.run"),
                ". . 2 2 2");
    ASSERT_TEXT(job_play("2-My_1.Execute +NotMy_1.execute +ABC.execute +ab.execute +AB.execute"),
                ". . . . 1");
    ASSERT_TEXT(job.dumps, "");
}

static void matches_names_in_any_encoding(void)
{
    job_start("ProfiledAlgs = Caf., B.*");
    ASSERT_TEXT(job_play("+Caf\u00e9.execute 2+Caf\xe9.execute 3+B\n\xff.execute"), "1 12 123");
}

static void warns_once_of_a_pattern_that_is_too_costly(void)
{
    job_start("ProfiledAlgs = '(*LIMIT_MATCH=100)(a|aa)+[bc]'");
    ASSERT_TEXT(job_play("+aaaaaaaaaaaaaaaaaaaaaa.execute +aaaaaaaaaaaaaaaaaaaaaaa.execute"),
                ". .");
    ASSERT_CONTAINS(job.warnings, "too costly");
    ASSERT_NUMBER(job.warning_count, 1);
}

static void a_member_does_not_close_its_sequencer(void)
{
    job_start("ProfiledAlgs = Seq, A");
    ASSERT_TEXT(job_play("+Seq.execute +A.execute"), "1 1");
    ASSERT_TEXT(job_place(1), "A.execute in 0");
    ASSERT_TEXT(job_play("-A.execute"), "1");
    ASSERT_TEXT(job_place(1), "Seq.execute in 0");
    ASSERT_TEXT(job_play("-Seq.execute"), ".");
}

static void the_outermost_match_closes_a_one_point_interval(void)
{
    job_start("ProfiledIntervals = A.*.start:A.*.Start");
    ASSERT_TEXT(job_play("+A1.start +A2.start 2+A1.start -A2.start"), "1 1 12 12");
    ASSERT_TEXT(job.dumps, "");
    ASSERT_TEXT(job_play("-A1.start"), "2");
    CU_ASSERT(!algprof_thread_in_interval(job.controller, job.threads[1], 0));
    CU_ASSERT(algprof_thread_in_interval(job.controller, job.threads[2], 0));
    ASSERT_TEXT(job.dumps, "interval A.*.start:A.*.Start;");
}

static void a_two_point_interval_counts_every_thread_and_reopens(void)
{
    job_start("ProfiledIntervals = A.start:B.stop");
    ASSERT_TEXT(job_play("+B.stop -B.stop +A.start -A.start +A.start -A.start 2+B.stop 2-B.stop"),
                ". . 123 123 123 123 123 .");
    ASSERT_TEXT(job_play("+B.stop -B.stop +A.start"), ". . 123");
    ASSERT_TEXT(job.dumps, "interval A.start:B.stop;");
}

static void incident_names_are_literal(void)
{
    job_start("ProfiledIntervals = Go+.incident:E.d.incident\nDumpAfterEachInterval = no");
    ASSERT_TEXT(job_play("!Goo !go+ !Go+ !End !E.d"), ". . 123 123 .");
    ASSERT_TEXT(job.dumps, "");
}

static void a_bracketed_incident_opens_before_and_closes_after(void)
{
    job_start("ProfiledIntervals = Go.incident:End.incident\nDumpAfterIncident = End");
    ASSERT_TEXT(job_play("+Go.Incident -Go.incident +End.incident"), "123 123 123");
    ASSERT_TEXT(job_place(1), "End.incident in 0");
    ASSERT_TEXT(job.dumps, "");
    ASSERT_TEXT(job_play("-End.incident"), ".");
    ASSERT_TEXT(job.dumps, "interval Go.incident:End.incident, incident End;");

    job_start("");
    ASSERT_TEXT(job_play("+BeginEvent.incident -BeginEvent.incident +EndEvent.incident "
                         "-EndEvent.incident"),
                "123 123 123 .");
}

static void one_dump_names_all_its_causes_in_the_promised_order(void)
{
    job_start("ProfiledIntervals = A.execute, EndEvent.incident\n"
              "DumpAfterIncident = EndEvent, EndEvent\nDumpAfterEachEvent = on");
    job_play("2+A.execute@9 3+A.execute@9 !EndEvent@9");
    ASSERT_TEXT(job.dumps,
                "interval A.execute, interval EndEvent.incident, incident EndEvent, event 1;");
    ASSERT_TEXT(job.actions, "begin 1;enter A.execute on 2;open 0;enter A.execute on 3;open 0;"
                             "leave A.execute on 3;leave A.execute on 2;open 1;dump 1;end 1;");
}

static void threads_all_widens_every_window(void)
{
    job_start("ProfiledAlgs = A\nProfiledIntervals = B.start\nThreads = all");
    ASSERT_TEXT(job_play("+A.execute -A.execute +B.start"), "123 . 123");
    CU_ASSERT(algprof_thread_in_interval(job.controller, job.threads[3], 0));
}

static void an_after_closes_inner_hooks_and_warns_once(void)
{
    job_start("ProfiledAlgs = B");
    for (int i = 0; i < 3; i++)
        ASSERT_TEXT(job_play("+A.execute +B.execute +C.run -A.execute -B.execute"), ". 1 1 . .");
    ASSERT_CONTAINS(job.warnings, "the end of A.execute closed");
    ASSERT_CONTAINS(job.warnings, "B.execute, C.run");
    ASSERT_NUMBER(job.warning_count, 1);
}

static void warnings_about_different_hooks_are_capped(void)
{
    char script[64];

    job_start("");
    for (int i = 0; i < 500; i++) {
        snprintf(script, sizeof script, "+Seq.execute +A%d.execute -Seq.execute", i);
        job_play(script);
    }
    CU_ASSERT(job.warning_count > 1 && job.warning_count < 100);
    ASSERT_CONTAINS(job.warnings, "no more of this kind");
}

static void an_after_with_no_before_is_harmless(void)
{
    job_start("ProfiledAlgs = A");
    ASSERT_TEXT(job_play("-A.execute@4 +A.execute 2-A.execute -B.execute"), ". 1 1 1");
    ASSERT_TEXT(job.actions, "enter A.execute on 1;");
    ASSERT_TEXT(job.warnings, "");
}

static void a_thread_that_ends_takes_its_windows_along(void)
{
    job_start("ProfiledIntervals = A.run");
    job_play("2+A.run");
    algprof_thread_free(job.controller, job.threads[2]);
    job.threads[2] = NULL;
    CU_ASSERT(!algprof_controller_collecting(job.controller));
    job_play("!Other");
    ASSERT_TEXT(job.dumps, "");
}

static void a_forked_child_keeps_its_windows_and_counts_on(void)
{
    job_start("ProfiledAlgs = A");
    job_play("!BeginEvent@5 +A.execute@5 2+A.execute@6");
    algprof_controller_forked(job.controller, job.threads[1]);
    job.threads[2] = job.threads[3] = NULL;
    ASSERT_NUMBER(algprof_controller_point(job.controller, 1)->calls, 0);
    ASSERT_TEXT(job_play("!Other -A.execute@5 +A.execute@7"), "1 . 1");
    ASSERT_TEXT(job_place(1), "A.execute in 3");
    ASSERT_TEXT(job.warnings, "");
}

static void rules_change_only_while_no_window_is_open(void)
{
    job_start("ProfiledAlgs = A");
    job_play("+B.execute +A.execute");
    CU_ASSERT(!job_configure("ProfiledIntervals = B.execute"));
    job_play("-A.execute");
    CU_ASSERT(job_configure("ProfiledIntervals = B.execute"));
    ASSERT_TEXT(job_play("+A.execute -A.execute -B.execute +B.execute -B.execute"), ". . . 1 .");
    ASSERT_TEXT(job.dumps, "interval B.execute;");
}

static void names_the_selectors_that_never_matched(void)
{
    job_start("ProfiledAlgs = Fiter_.*, Fitter_1, Svc\nDumpAfterIncident = Endrun\n"
              "ProfiledIntervals = Svc.initialise:Svc.finalize, Svc.initialize:xxx.yyy");
    job_play("+Svc.initialize +Clusters.execute +Fitter_1.execute !BeginRun !EndRun");
    algprof_controller_warn_unmatched(job.controller);
    ASSERT_CONTAINS(job.warnings,
                    "'Fiter_.*' never matched an execute hook; the nearest names seen: Fitter_1");
    ASSERT_CONTAINS(job.warnings, "other hooks, such as Svc.initialize");
    ASSERT_CONTAINS(job.warnings,
                    "'Svc.initialise' never matched; the nearest names seen: Svc.initialize");
    ASSERT_CONTAINS(job.warnings, "note: the end point 'xxx.yyy'");
    ASSERT_CONTAINS(job.warnings, "the nearest names seen: EndRun, BeginRun;");
    ASSERT_NUMBER(job.warning_count, 5);
}

static void cuts_a_message_to_fit(void)
{
    char message[16];

    algprof_unmatched_message(message, sizeof message,
                              (struct algprof_selector){ALGPROF_SELECTOR_ALGORITHM, "A"}, NULL, 0);
    ASSERT_TEXT(message, "ProfiledAlgs: '");
}

static void a_call_without_memory_changes_nothing(void)
{
    static const char ini[] = "ProfiledAlgs = A\nProfiledIntervals = B.run";
    static const char script[] = "+A.execute@1 2+B.run@2 -A.execute@1 !EndEvent@1 2-B.run@2";
    bool failed = true;

    for (size_t n = 1; failed; n++) {
        job_start(ini);
        job_memory.fail_at = job_memory.allocations + n;
        ASSERT_TEXT(job_play(script), "1 12 2 2 .");
        ASSERT_TEXT(job.actions, "begin 1;enter A.execute on 1;begin 2;enter B.run on 2;open 0;"
                                 "leave A.execute on 1;end 1 overlapped;leave B.run on 2;dump 0;");
        failed = job_memory.allocations >= job_memory.fail_at;
    }
}

static void refuses_packed_rules_that_are_cut_or_damaged(void)
{
    job_start("ProfiledAlgs = A\nProfiledIntervals = A.b:C.d\nProfiledEvents = 2-4");
    char *packed = job.selection->rules->packed;
    size_t size = job.selection->rules->packed_size;
    size_t refused = 0;

    for (size_t i = 0; i < size; i++) {
        CU_ASSERT_PTR_NULL(algprof_rules_unpack(&job_allocator, packed, i));
        packed[i] = (char)~packed[i];
        struct algprof_rules *rules = algprof_rules_unpack(&job_allocator, packed, size);
        refused += !rules;
        algprof_rules_free(&job_allocator, rules);
        packed[i] = (char)~packed[i];
    }
    /* The version, the flags, two counts and three kinds have 8 bytes each. */
    CU_ASSERT(refused >= (size_t)7 * 8);
    job_end();
}

SUITE(TEST(collects_each_event_by_default),
      TEST(collects_the_execute_of_whole_names_on_their_thread),
      TEST(matches_names_in_any_encoding), TEST(warns_once_of_a_pattern_that_is_too_costly),
      TEST(a_member_does_not_close_its_sequencer),
      TEST(the_outermost_match_closes_a_one_point_interval),
      TEST(a_two_point_interval_counts_every_thread_and_reopens), TEST(incident_names_are_literal),
      TEST(a_bracketed_incident_opens_before_and_closes_after),
      TEST(one_dump_names_all_its_causes_in_the_promised_order),
      TEST(threads_all_widens_every_window), TEST(an_after_closes_inner_hooks_and_warns_once),
      TEST(warnings_about_different_hooks_are_capped), TEST(an_after_with_no_before_is_harmless),
      TEST(a_thread_that_ends_takes_its_windows_along),
      TEST(a_forked_child_keeps_its_windows_and_counts_on),
      TEST(rules_change_only_while_no_window_is_open), TEST(names_the_selectors_that_never_matched),
      TEST(cuts_a_message_to_fit), TEST(a_call_without_memory_changes_nothing),
      TEST(refuses_packed_rules_that_are_cut_or_damaged));
