/* SPDX-License-Identifier: MIT */
/*
 * Replays what a Gaudi auditor recorded. Each expected window is read off the recording: the lines
 * between which some thread must be counted. Gaudi numbers its events from 0.
 */
#include <stdio.h>
#include <string.h>

#include "tests/unit/intervals/job.h"
#include "tests/unit/suite.h"

enum {
    MAX_LINES = 300,
    FIELD_SIZE = 64
};

static const char *const recordings[] = {"serial", "serial-with-exception", "hive",
                                         "hive-without-begin-event"};

static struct line {
    int thread;
    char text[4 * FIELD_SIZE];      /* the other fields, with spaces between them */
    bool counting[JOB_THREADS + 1]; /* after this call */
    uint64_t event;                 /* of its thread, after this call */
} lines[MAX_LINES];
static int line_count;

static void replay(const char *recording, const char *ini)
{
    char field[5][FIELD_SIZE];
    char path[128];

    snprintf(path, sizeof path, "tests/data/gaudi/%s.tsv", recording);
    FILE *file = fopen(suite_source_path(path), "r");
    REQUIRE(file);
    job_start(ini);
    for (line_count = 0;
         line_count < MAX_LINES && fscanf(file, "%63s %63s %63s %63s %63s", field[0], field[1],
                                          field[2], field[3], field[4]) == 5;) {
        struct line *line = &lines[line_count++];
        struct algprof_call call = {ALGPROF_CALL_INCIDENT, field[2], field[3], *field[4] != '-',
                                    strtoull(field[4], NULL, 10)};
        if (*field[1] != 'i')
            call.kind = *field[1] == 'b' ? ALGPROF_CALL_BEFORE : ALGPROF_CALL_AFTER;
        line->thread = *field[0] - '0';
        snprintf(line->text, sizeof line->text, "%s %s %s %s", field[1], field[2], field[3],
                 field[4]);

        ASSERT_NUMBER(job_call(line->thread, &call), ALGPROF_DONE);
        for (int thread = 1; thread <= JOB_THREADS; thread++) {
            struct algprof_attribution now =
                algprof_thread_attribution(job.controller, job.threads[thread]);
            line->counting[thread] = now.counting;
            if (thread == line->thread)
                line->event = now.event ? now.event->number : 0;
        }
    }
    CU_ASSERT(feof(file));
    fclose(file);
    ASSERT_TEXT(job.warnings, "");
}

static bool line_starts(const struct line *line, const char *text)
{
    return !strncmp(line->text, text, strlen(text));
}

/*
 * Asserts that threads are counted from each line that starts with `opening` to the next that
 * starts with `closing`, and nowhere else. Returns the number of such windows.
 */
static uint64_t windows_between(const char *opening, const char *closing, bool on_all_threads)
{
    bool open[JOB_THREADS + 1] = {false};
    uint64_t count = 0;

    for (const struct line *line = lines; line < lines + line_count; line++) {
        count += line_starts(line, opening);
        for (int thread = 1; thread <= JOB_THREADS; thread++) {
            if (on_all_threads || thread == line->thread)
                open[thread] =
                    line_starts(line, opening) || (open[thread] && !line_starts(line, closing));
            if (!ASSERT_NUMBER(line->counting[thread], open[thread])) {
                fprintf(stderr, "thread %d after line %td\n", thread, line - lines + 1);
                return 0;
            }
        }
    }
    return count;
}

static void one_algorithm_counts_on_its_own_thread(void)
{
    static const uint64_t event_counts[] = {3, 2, 3, 3};

    for (int i = 0; i < 4; i++) {
        replay(recordings[i], "ProfiledAlgs = MyAlg_1");
        ASSERT_NUMBER(windows_between("before MyAlg_1 Execute", "after MyAlg_1 Execute", false),
                      event_counts[i]);
        replay(recordings[i], "ProfiledAlgs = Ns::.*\nProfiledEvents = 2");
        ASSERT_NUMBER(windows_between("before Ns::Alg Execute 1", "after Ns::Alg Execute", false),
                      1);
    }
}

static void a_sequencer_with_a_member_counts_in_full(void)
{
    replay("serial", "ProfiledAlgs = Seq, MyAlg_1");
    ASSERT_NUMBER(windows_between("before Seq Execute", "after Seq Execute", false), 3);
    replay("serial-with-exception", "ProfiledAlgs = Seq, MyAlg_1");
    ASSERT_NUMBER(windows_between("before Seq Execute", "after Seq Execute", false), 2);
}

static void each_execute_works_for_its_own_event(void)
{
    static const char *const dumps[] = {"event 1;event 2;event 3;", "event 1;event 2;",
                                        "event 1;event 3;event 2;", "event 1;event 2;event 3;"};

    for (int i = 0; i < 4; i++) {
        replay(recordings[i], "DumpAfterEachEvent = True");
        ASSERT_TEXT(job.dumps, dumps[i]);
        size_t executes = 0;
        for (const struct line *line = lines; line < lines + line_count; line++) {
            if (!line_starts(line, "before") || !strstr(line->text, " Execute "))
                continue;
            ASSERT_NUMBER(line->event, strtoull(strrchr(line->text, ' '), NULL, 10) + 1);
            executes++;
        }
        CU_ASSERT(executes > 0);
    }
}

static void event_windows_run_from_the_first_call_to_end_event(void)
{
    replay("serial", "");
    ASSERT_NUMBER(windows_between("incident BeginEvent", "incident EndEvent", true), 3);
    replay("serial-with-exception", "");
    ASSERT_NUMBER(windows_between("incident BeginEvent", "incident EndEvent", true), 2);
    replay("hive", "ProfiledEvents = 1");
    ASSERT_NUMBER(windows_between("before IncProc Execute 0", "incident EndEvent", true), 1);
    replay("hive-without-begin-event", "ProfiledEvents = 1");
    ASSERT_NUMBER(windows_between("before Ns::Alg Execute 0", "incident EndEvent", true), 1);
}

static void an_overlapping_event_that_is_filtered_is_left_out(void)
{
    replay("hive", "IgnoreFirstNEvents = 2");
    const struct line *line = lines;
    while (line < lines + line_count && !line_starts(line, "before IncProc Execute 2"))
        CU_ASSERT(!line++->counting[1]);
    for (; line < lines + line_count && !line_starts(line, "incident EndEvent"); line++) {
        bool for_second = line_starts(line, "before") && strstr(line->text, " Execute 1");
        ASSERT_NUMBER(line->counting[line->thread], !for_second);
    }
    CU_ASSERT(line < lines + line_count && !line->counting[1]);
}

static void intervals_hold_in_every_recording(void)
{
    for (int i = 0; i < 4; i++) {
        replay(recordings[i], "ProfiledIntervals = Ns::Alg.Tool.initialize:Ns::Alg.finalize");
        ASSERT_NUMBER(
            windows_between("before Ns::Alg.Tool Initialize", "after Ns::Alg Finalize", true), 1);
        replay(recordings[i], "ProfiledIntervals = (Seq|MyAlg_.|Seq/Alg).finalize");
        ASSERT_NUMBER(windows_between("before Seq Finalize", "after Seq Finalize", false), 1);
        ASSERT_TEXT(job.dumps, "interval (Seq|MyAlg_.|Seq/Alg).finalize;");
        replay(recordings[i], "ProfiledIntervals = Last.stop:xxx.yyy");
        ASSERT_NUMBER(windows_between("before Last Stop", "never", true), 1);
        /* The first call is this service's `after`, and the last its `before`. */
        replay(recordings[i], "ProfiledIntervals = AuditorSvc.initialize, AuditorSvc.finalize");
        ASSERT_NUMBER(windows_between("before AuditorSvc Finalize", "never", false), 1);
        ASSERT_TEXT(job.dumps, "");
    }
    job_end();
}

SUITE(TEST(one_algorithm_counts_on_its_own_thread), TEST(a_sequencer_with_a_member_counts_in_full),
      TEST(each_execute_works_for_its_own_event),
      TEST(event_windows_run_from_the_first_call_to_end_event),
      TEST(an_overlapping_event_that_is_filtered_is_left_out),
      TEST(intervals_hold_in_every_recording));
