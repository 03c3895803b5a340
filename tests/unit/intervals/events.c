/* SPDX-License-Identifier: MIT */
/* How the controller tells events apart, and filters them. job.h explains the scripts. */
#include <stdio.h>

#include "tests/unit/intervals/job.h"
#include "tests/unit/suite.h"

static void an_event_without_an_id_adopts_the_first_new_one(void)
{
    job_start("");
    ASSERT_TEXT(job_play("!BeginEvent +A.execute@70 -A.execute@70 !EndEvent"), "123 123 123 .");
    ASSERT_TEXT(job.actions, "begin 1;enter A.execute on 1;leave A.execute on 1;end 1;");
}

static void an_id_may_come_before_begin_event(void)
{
    job_start("DumpAfterEachEvent = 1");
    job_play("+A.execute@70 !BeginEvent@70 -A.execute@70");
    ASSERT_TEXT(job_play("!EndEvent !EndEvent@70 !EndEvent@70"), "123 . .");
    ASSERT_TEXT(job_play("+A.execute@3 !BeginEvent -A.execute@3 !EndEvent"), "123 123 123 .");
    ASSERT_TEXT(job.dumps, "event 1;event 2;");
}

static void filters_go_by_number_and_not_by_id(void)
{
    char script[64];

    job_start("IgnoreFirstNEvents = 2\nProfiledEvents = 1, 4-5, 8-\nDumpAfterEachEvent = yes");
    for (int id = 100; id > 91; id--) {
        snprintf(script, sizeof script, "!BeginEvent@%d !EndEvent@%d", id, id);
        job_play(script);
    }
    ASSERT_TEXT(job.dumps, "event 4;event 5;event 8;event 9;");
}

static void filters_apply_to_algorithms_and_not_to_intervals(void)
{
    job_start("ProfiledAlgs = A\nProfiledIntervals = B.execute\nIgnoreFirstNEvents = 1");
    ASSERT_TEXT(job_play("+A.execute -A.execute"), ". .");
    ASSERT_TEXT(job_play("!BeginEvent +A.execute -A.execute +B.execute -B.execute !EndEvent"),
                ". . . 1 . .");
    ASSERT_TEXT(job_play("!BeginEvent +A.execute -A.execute !EndEvent"), ". 1 . .");
}

static void a_thread_counts_only_for_an_admitted_event(void)
{
    job_start("ProfiledEvents = 2");
    ASSERT_TEXT(job_play("2+A.execute@10 3+A.execute@20 2+Tool.run"), ". 13 13");
    ASSERT_TEXT(job_place(1), "none in 0");
    ASSERT_TEXT(job_place(2), "Tool.run in 1");
    ASSERT_TEXT(job_place(3), "A.execute in 2");
    ASSERT_TEXT(job_play("2-Tool.run 2-A.execute@10 !EndEvent@10"), "13 123 123");
    ASSERT_TEXT(job_place(1), "none in 2");

    /* A thread that waits inside one event may take up work for another. */
    job_start("ProfiledAlgs = A\nProfiledEvents = 1");
    ASSERT_TEXT(job_play("+A.execute@1 +B.execute@2 -B.execute@2"), "1 . 1");
}

static void an_end_closes_its_own_execute_hooks_only(void)
{
    job_start("ProfiledAlgs = A");
    job_play("+Loop.run@1 +A.execute@1 +Tool.run 2+A.execute@2");
    ASSERT_TEXT(job_play("3!EndEvent@1"), "2");
    ASSERT_TEXT(job_place(1), "Loop.run in 0");
    ASSERT_CONTAINS(job.warnings, "the end of event 1 closed");
    ASSERT_CONTAINS(job.warnings, ": A.execute, Tool.run");
    ASSERT_TEXT(job_play("+A.execute@2 -A.execute@1"), "12 12");
}

static void an_execute_around_an_event_outlives_it(void)
{
    job_start("ProfiledAlgs = Loop");
    ASSERT_TEXT(job_play("+Loop.execute !BeginEvent !EndEvent -Loop.execute"), "1 1 1 .");
    ASSERT_TEXT(job.warnings, "");
}

static void a_late_call_begins_no_event(void)
{
    job_start("");
    ASSERT_TEXT(job_play("!BeginEvent@5 !EndEvent@5 +A.execute@5 -A.execute@5 !Flush@5"),
                "123 . . . .");
}

static void ids_may_be_used_again(void)
{
    job_start("DumpAfterEachEvent = true");
    for (int i = 0; i < 2; i++)
        job_play("!BeginEvent@0 !EndEvent@0 +A.execute@1 -A.execute@1 !EndEvent@1");
    ASSERT_TEXT(job.dumps, "event 1;event 2;event 3;event 4;");
    job_play("!BeginEvent +A.execute@0");
    ASSERT_TEXT(job_place(1), "A.execute in 5");
}

static void begin_event_ends_the_previous_one_of_its_thread(void)
{
    job_start("");
    job_play("!BeginEvent !BeginEvent !BeginEvent");
    ASSERT_TEXT(job.actions, "begin 1;begin 2;end 1;begin 3;end 2;");
    ASSERT_CONTAINS(job.warnings, "event 1 had no EndEvent");
    ASSERT_NUMBER(job.warning_count, 1);

    job_start("");
    job_play("!BeginEvent 2!BeginEvent 2!EndEvent 3!EndEvent");
    ASSERT_TEXT(job.actions, "begin 1;begin 2;end 2 overlapped;end 1 overlapped;");
}

static void run_events(uint64_t first, uint64_t count, bool with_end)
{
    for (uint64_t n = first; n < first + count; n++) {
        /* Ids that differ only in their high bits, as when they are made of a run and an event. */
        uint64_t id = n << 40;
        job_call(1, &(struct algprof_call){ALGPROF_CALL_BEFORE, "A", "execute", true, id});
        job_call(1, &(struct algprof_call){ALGPROF_CALL_AFTER, "A", "execute", true, id});
        if (with_end)
            job_call(2, &(struct algprof_call){ALGPROF_CALL_INCIDENT, "EndEvent", NULL, true, id});
        job.actions[0] = '\0';
    }
}

static void memory_stays_flat_with_or_without_end_event(void)
{
    for (int with_end = 0; with_end <= 1; with_end++) {
        job_start("ProfiledAlgs = A");
        run_events(1, 5000, with_end);
        size_t allocations = job_memory.allocations;
        run_events(5001, 200000, with_end);
        ASSERT_NUMBER(job_memory.allocations, allocations);
        ASSERT_NUMBER(job.warning_count, !with_end);
        job_play("+A.execute@1");
        ASSERT_TEXT(job_place(1), "A.execute in 205001");
    }
}

static void a_slow_event_survives_the_limit_on_open_events(void)
{
    job_start("ProfiledAlgs = A");
    job_play("3+A.execute@7");
    run_events(1, 5000, false);
    ASSERT_TEXT(job_place(3), "A.execute in 1");
    job_end();
}

SUITE(TEST(an_event_without_an_id_adopts_the_first_new_one),
      TEST(an_id_may_come_before_begin_event), TEST(filters_go_by_number_and_not_by_id),
      TEST(filters_apply_to_algorithms_and_not_to_intervals),
      TEST(a_thread_counts_only_for_an_admitted_event),
      TEST(an_end_closes_its_own_execute_hooks_only), TEST(an_execute_around_an_event_outlives_it),
      TEST(a_late_call_begins_no_event), TEST(ids_may_be_used_again),
      TEST(begin_event_ends_the_previous_one_of_its_thread),
      TEST(memory_stays_flat_with_or_without_end_event),
      TEST(a_slow_event_survives_the_limit_on_open_events));
