/* SPDX-License-Identifier: MIT */
/* Replays of small timelines, by the rules of docs/predicting.md. Times are in milliseconds. */
#include "analysis/replay/replay.h"

#include "analysis/replay/savings.h"
#include "tests/unit/sample.h"

#define MS 1e6

/* The components, as each timeline defines them and the profile numbers them. */
#define COMPONENTS "component\t1\tF\texecute\ncomponent\t2\tG\texecute\n"
enum {
    F = 1,
    G,
    COMPONENT_COUNT
};

#define STRETCH(kind, id, wall, cpu) kind "\t" #id "\t" #wall "000000\t" #cpu "000000\n"
#define DO_F(ms) STRETCH("work", 1, ms, ms)
#define DO_G(ms) STRETCH("work", 2, ms, ms)
#define OUTSIDE_HOOKS(ms) STRETCH("work", 0, ms, 0)
#define CALL(ms) STRETCH("wait", 0, ms, ms)
#define SEND(to, tag, bytes) "send\t" #to "\t" #tag "\t1\t" #bytes "\n" CALL(0)
#define RECEIVE(from, tag, bytes, ms) "receive\t" #from "\t" #tag "\t1\t" #bytes "\n" CALL(ms)
#define BARRIER(ranks, ms) "all-to-all\t0\t" #ranks "\t1\t0\n" CALL(ms)
#define BROADCAST(root, ms) "one-to-all\t" #root "\t3\t1\t0\n" CALL(ms)
#define THREAD(number) "thread\t" #number "\nat\t0\n"

static struct recording recording;
static struct replay_processes processes;
static struct schedule schedule;

static void write_timeline(size_t pid, const char *records)
{
    sample_write(sample_text("timeline.h.%zu.1", pid),
                 sample_text("algprof-timeline\t1\nprocess\trun\th\t%zu\t1\n" COMPONENTS "%send\n",
                             pid, records));
}

static void load(void)
{
    struct read_error error;
    replay_processes_release(&processes);
    recording_release(&recording);
    profile_release(&sample_profile);
    profile_init(&sample_profile, (struct profile_scope){0});
    REQUIRE(recording_load(&recording, &sample_profile, sample_path(""), &error));
    replay_processes_choose(&processes, &recording, 0);
    sample_clear();
}

static void build(const bool waits[COMPONENT_COUNT])
{
    schedule_release(&schedule);
    schedule_build(&schedule, &processes, waits, COMPONENT_COUNT);
}

static const bool no_waits[COMPONENT_COUNT];

/* Each rank's clock is an hour ahead of the one before. */
static void record_ranks(const char *const *ranks)
{
    for (size_t rank = 0; ranks[rank] != NULL; rank++)
        write_timeline(100 + rank, sample_text("rank\t%zu\nthread\t1\nat\t%.0f\n%s", rank,
                                               (double)rank * 3600e3 * MS, ranks[rank]));
    load();
    build(no_waits);
}

#define RECORD_RANKS(...) record_ranks((const char *const[]){__VA_ARGS__, NULL})

static void record_threads(const char *threads)
{
    write_timeline(100, threads);
    load();
    build(no_waits);
}

static double time_if(struct what_if what_if)
{
    return replay(&schedule, &what_if) / MS;
}

static double unchanged(void)
{
    return time_if((struct what_if){0});
}

static double moving(uint32_t component)
{
    return time_if((struct what_if){.moved = {&component, 1}});
}

static double spreading(uint32_t component)
{
    return time_if((struct what_if){.spread = {&component, 1}});
}

/* Rank 1 waits from 1 until 7 for the message. */
static void record_one_message(void)
{
    RECORD_RANKS(DO_F(4) DO_G(3) SEND(1, 0, 8),
                 OUTSIDE_HOOKS(1) RECEIVE(0, 0, 8, 6) OUTSIDE_HOOKS(2));
}

static void an_unchanged_replay_takes_the_measured_time(void)
{
    record_one_message();
    ASSERT_CLOSE(schedule.measured / MS, 4 + 3 + 2);
    ASSERT_CLOSE(unchanged(), 4 + 3 + 2);
    ASSERT_NUMBER(schedule.messages, 1);
    ASSERT_NUMBER(schedule.workers, 2);
}

static void a_timeline_without_stretches_is_not_replayed(void)
{
    write_timeline(100, THREAD(1));
    load();
    ASSERT_NUMBER(recording.count, 1);
    ASSERT_NUMBER(processes.count, 0);
}

static void moved_work_is_done_by_the_rank_that_waited(void)
{
    record_one_message();
    /* The message is sent at 3, and rank 1 asks for it at 1 + 4. */
    ASSERT_CLOSE(moving(F), 1 + 4 + 2);
    /* It is sent at 4, and asked for at 1 + 3. */
    ASSERT_CLOSE(moving(G), 4 + 2);
    RECORD_RANKS(DO_F(4) SEND(1, 0, 8), DO_G(3) RECEIVE(0, 0, 8, 1));
    ASSERT_CLOSE(moving(F), 3 + 4); /* although that is slower */
    ASSERT_CLOSE(moving(G), 4);     /* since nobody waited for it */
}

static void savings_are_ranked_by_the_better_change(void)
{
    struct savings savings;
    record_one_message();
    savings_rank(&savings, &schedule, &(struct what_if){0}, false);
    REQUIRE(savings.count == 2);
    ASSERT_NUMBER(savings.rows[0].component, G);
    ASSERT_CLOSE(savings.rows[0].work / MS, 3);
    ASSERT_CLOSE(savings.rows[0].moved / MS, 4 + 2);
    ASSERT_CLOSE(savings.rows[0].spread / MS, 4 + 3.0 / 2 + 2);
    ASSERT_CLOSE(savings.rows[1].spread / MS, 4.0 / 2 + 3 + 2);
    free(savings.rows);
}

static void spread_work_stays_between_its_barriers(void)
{
    RECORD_RANKS(DO_F(6) BARRIER(2, 0) DO_G(5) BARRIER(2, 0),
                 DO_F(2) BARRIER(2, 4) DO_F(4) BARRIER(2, 1));
    ASSERT_NUMBER(schedule.collectives, 2);
    ASSERT_CLOSE(unchanged(), 6 + 5);
    ASSERT_CLOSE(spreading(F), (6 + 2) / 2.0 + (5 + 4.0 / 2));
    ASSERT_CLOSE(spreading(G), 6 + (4 + 5.0 / 2));
}

/* The last rank gives 8 to the first. The second last has 12, of which `f` is in F. */
static double moving_at_a_barrier(const char *second_last)
{
    RECORD_RANKS(DO_F(8) DO_G(6) BARRIER(4, 0), second_last, DO_G(7) BARRIER(4, 7),
                 DO_G(1) BARRIER(4, 13));
    return moving(F);
}

static void the_second_last_gives_its_work_only_if_it_fits(void)
{
    /* It came 12 - 7 after the second rank. */
    ASSERT_CLOSE(moving_at_a_barrier(DO_F(4) DO_G(8) BARRIER(4, 2)), 7 + 4);
    ASSERT_CLOSE(moving_at_a_barrier(DO_F(6) DO_G(6) BARRIER(4, 2)), 12);
}

static void a_broadcast_waits_only_for_its_root(void)
{
    RECORD_RANKS(DO_F(2) BROADCAST(0, 0), DO_G(1) BROADCAST(0, 1) DO_G(9), DO_F(6) BROADCAST(0, 0));
    ASSERT_CLOSE(unchanged(), 2 + 9);
    /* Three ranks take two hops. */
    ASSERT_CLOSE(time_if((struct what_if){.has_network = true, .network.latency = 3 * MS}),
                 2 + 2 * 3 + 9);
}

static void the_network_is_fitted_to_the_messages_that_were_awaited(void)
{
    /* 1 ms of latency, and 4 ms more for a million bytes. */
    RECORD_RANKS(DO_F(2) SEND(1, 0, 0) DO_F(2) SEND(1, 0, 1000000),
                 RECEIVE(0, 0, 0, 3) RECEIVE(0, 0, 1000000, 6));
    ASSERT_CLOSE(schedule.network.latency / MS, 1);
    ASSERT_CLOSE(schedule.network.per_byte, 4);
    ASSERT_CLOSE(unchanged(), 2 + 2 + 1 + 4);
    ASSERT_CLOSE(time_if((struct what_if){.has_network = true, .network = {10 * MS, 1}}),
                 2 + 2 + 10 + 1);
}

static void a_wait_for_an_unmatched_message_is_kept(void)
{
    RECORD_RANKS(DO_F(4) SEND(1, 7, 8), DO_G(1) RECEIVE(0, 9, 8, 3) DO_G(2));
    ASSERT_NUMBER(schedule.messages, 0);
    ASSERT_NUMBER(schedule.doubts.unmatched_sends, 1);
    ASSERT_NUMBER(schedule.doubts.unmatched_receives, 1);
    ASSERT_CLOSE(moving(F), 1 + 3 + 2);
}

static void ranks_on_one_processor_share_it_while_they_compute(void)
{
    RECORD_RANKS(DO_F(6) BARRIER(3, 0), DO_F(2) BARRIER(3, 4), DO_F(3) BARRIER(3, 3));
    ASSERT_CLOSE(time_if((struct what_if){.processors = (uint32_t[]){0, 0, 0}}), 6 + 2 + 3);
    ASSERT_CLOSE(time_if((struct what_if){.processors = (uint32_t[]){0, 0, 1}}), 6 + 2);
    ASSERT_CLOSE(time_if((struct what_if){.processors = (uint32_t[]){0, 1, 1}}), 6);
}

static void time_off_the_cpu_needs_no_processor(void)
{
    RECORD_RANKS(STRETCH("work", 1, 10, 4) BARRIER(2, 0), DO_G(5) BARRIER(2, 5));
    ASSERT_CLOSE(time_if((struct what_if){.processors = (uint32_t[]){0, 0}}), 10);
    ASSERT_CLOSE(time_if((struct what_if){.is_cpu_only = true}), 5);
}

static void threads_meet_where_none_is_in_a_hook(void)
{
    record_threads(THREAD(1) DO_F(6) OUTSIDE_HOOKS(1) DO_G(1) OUTSIDE_HOOKS(2) /* */
                   THREAD(2) DO_F(2) OUTSIDE_HOOKS(5) DO_G(3));
    ASSERT_NUMBER(schedule.phases, 2);
    ASSERT_CLOSE(unchanged(), 6 + 1 + 3);
    ASSERT_CLOSE(spreading(F), (6 + 2) / 2.0 + 1 + 3);
    ASSERT_CLOSE(spreading(G), 6 + 1 + (1 + 3) / 2.0);
    ASSERT_CLOSE(time_if((struct what_if){.processors = (uint32_t[]){0}, .cores = 1}),
                 (6 + 2) + 1 + (1 + 3));
}

static void a_hook_around_a_barrier_is_work_unless_it_is_named(void)
{
    record_threads(THREAD(1) DO_F(6) THREAD(2) DO_F(2) DO_G(4));
    ASSERT_CLOSE(spreading(F), (6 + 2) / 2.0 + 4);
    build((bool[COMPONENT_COUNT]){[G] = true});
    ASSERT_CLOSE(spreading(F), (6 + 2) / 2.0);
}

static void all_ranks_stop_where_the_first_timeline_was_cut(void)
{
    RECORD_RANKS("cut\tlimit\t5000000\n" DO_F(5), DO_G(9));
    ASSERT_NUMBER(processes.cut, CUT_BY_LIMIT);
    ASSERT_CLOSE(unchanged(), 5);
    ASSERT_CLOSE(effort_time(schedule_work_of(&schedule, G)) / MS, 5);
}

SUITE(TEST(an_unchanged_replay_takes_the_measured_time),
      TEST(a_timeline_without_stretches_is_not_replayed),
      TEST(moved_work_is_done_by_the_rank_that_waited),
      TEST(savings_are_ranked_by_the_better_change), TEST(spread_work_stays_between_its_barriers),
      TEST(the_second_last_gives_its_work_only_if_it_fits),
      TEST(a_broadcast_waits_only_for_its_root),
      TEST(the_network_is_fitted_to_the_messages_that_were_awaited),
      TEST(a_wait_for_an_unmatched_message_is_kept),
      TEST(ranks_on_one_processor_share_it_while_they_compute),
      TEST(time_off_the_cpu_needs_no_processor), TEST(threads_meet_where_none_is_in_a_hook),
      TEST(a_hook_around_a_barrier_is_work_unless_it_is_named),
      TEST(all_ranks_stop_where_the_first_timeline_was_cut));
