# SPDX-License-Identifier: MIT
"""`algprof predict`, mostly on constructed timelines. Times are milliseconds, worked out or from
running the changed program in simulate()."""

import json
import random

from harness import made_up, mpi, product, timelines
from harness.case import Case
from harness.timelines import MS

PAIR = ["F=4 Other=3 send:1=0", "Prepare=1 recv:0=6 Finish=2"]


class PredictCase(Case):
    def ranks(self, *ranks):
        return timelines.write_ranks(self.new_path("run"), ranks)

    def threads(self, *threads):
        return timelines.write_process(self.new_path("run"), 7, threads).parent

    def predict(self, run, *options):
        return json.loads(self.algprof("predict", "--json", *options, run).stdout)

    def assertTakes(self, run, options, milliseconds):
        """Without options, that is the measured time and that of the unchanged replay."""
        result = self.predict(run, *options.split())
        times = ([result["prediction"]["time_ns"]] if options else
                 [result["measured_ns"], result["replayed_ns"]])
        for time in times:
            self.assertAlmostEqual(time / MS, milliseconds, delta=1e-4, msg=options)

    def assertSays(self, run, text, *options):
        self.assertIn(text, "\n".join(self.predict(run, *options)["warnings"]))


class Moving(PredictCase):
    def test_the_example_takes_9_and_7_with_f_moved(self):
        run = self.ranks(*PAIR)
        self.assertTakes(run, "", 9)
        self.assertTakes(run, "--move F", 7)
        self.assertTakes(run, "--move F.Execute", 7)
        self.assertTakes(run, "--move Other", 6)
        self.assertTakes(run, "--move F --move Other", 10)
        self.assertTakes(run, "--move Finish", 9)

    def test_text(self):
        done = self.algprof("predict", "--move", "F", self.ranks(*PAIR))
        self.assertEqual(done.stdout, """\
2 ranks, 1 message, 0 collectives
Measured   9.000 ms
Replayed   9.000 ms  unchanged, so the model's own error is +0.0%
Predicted  7.000 ms  saves 2.000 ms (22.2%), with --move F
""")
        self.assertEqual(done.stderr, "")

    def test_components_are_ranked_by_the_better_saving(self):
        result = self.predict(self.ranks(*PAIR))
        self.assertEqual(result["format"], 1)
        self.assertEqual([(row["name"], row["work_ns"] / MS, row["moved"]["saved_ns"] / MS,
                           row["spread"]["saved_ns"] / MS) for row in result["rows"]],
                         [("Other.execute", 3, 3, 1.5), ("F.execute", 4, 2, 2),
                          ("Finish.execute", 2, 0, 1), ("Prepare.execute", 1, 0, -0.5)])
        text = self.algprof("predict", "--top", "1", self.ranks(*PAIR)).stdout
        self.assertRegex(text, r"3.000 ms +3.000 ms +33.3 +1.500 ms +16.7 +Other.execute\n3 more")

    def test_work_moves_past_calls_that_did_not_wait(self):
        run = self.ranks("F=4 G=3 recv:1=0 call=0 send:1=0", "H=1 send:0=0 recv:0=6 K=2")
        self.assertTakes(run, "--move F", 7)

    def test_work_before_a_wait_of_its_own_stays(self):
        run = self.ranks("F=2 recv:1=1 G=4 send:1=0", "H=3 send:0=0 recv:0=4")
        self.assertTakes(run, "--move F", 7)

    def test_at_a_barrier_the_late_pair_off_with_the_early(self):
        run = self.ranks("F=2 G=5 barrier=0", "F=2 G=4 barrier=1", "G=2 barrier=5", "G=1 barrier=6")
        self.assertTakes(run, "--move F", 5)

    def test_a_rank_that_is_only_a_little_later_keeps_its_work(self):
        run = self.ranks("F=3 G=6 barrier=0", "F=3 G=1.1 barrier=4.9", "F=3 G=1 barrier=5",
                         "F=3 barrier=6")
        self.assertTakes(run, "--move F", 6)

    def test_rooted_collectives_wait_one_way(self):
        run = self.ranks("F=4 bcast:0=0 G=1 reduce:0=2", "bcast:0=4 H=3 reduce:0=0 K=1",
                         "L=6 bcast:0=0 reduce:0=0 M=1")
        self.assertTakes(run, "", 8)
        self.assertTakes(run, "--spread H", 8)
        self.assertTakes(run, "--latency 1ms", 11)

    def test_a_send_that_waited_for_its_receiver(self):
        for sending in ("send:1/99999=6", "send:1/99999=0 call=6"):
            run = self.ranks(f"G=1 {sending} K=2", "F=4 H=2.999 recv:0/99999=0.001")
            self.assertTakes(run, "", 9)
            self.assertTakes(run, "--move F", 7.001)

    def test_a_send_that_seems_to_end_just_before_its_receiver_comes(self):
        run = self.ranks("G=1 send:1/99999=5.9 K=2", "F=4 H=3 recv:0/99999=0")
        self.assertTakes(run, "--move F", 7)

    def test_a_probe_that_waited_for_the_message(self):
        run = self.ranks("F=4 G=3 send:1=0", "H=1 call=6.001 recv:0=0 K=2")
        self.assertTakes(run, "--move F", 7)

    def test_tags_keep_messages_apart(self):
        run = self.ranks("send:1#1=0 F=4 G=3 send:1#2=0", "H=1 recv:0#2=6 recv:0#1=0 K=2")
        self.assertTakes(run, "--move F", 7)


class Spreading(PredictCase):
    def test_work_stays_between_its_barriers(self):
        run = self.ranks("F=6 barrier=0 G=1 barrier=4", "F=2 barrier=4 G=5 barrier=0")
        self.assertTakes(run, "--spread F", 9)
        self.assertTakes(run, "--spread F --spread G", 7)

    def test_an_imbalance_that_changes_sides(self):
        run = self.ranks("F=6 send:1=0 recv:1=0 F=2 send:1=0 recv:1=4",
                         "F=2 send:0=0 recv:0=4 F=6 send:0=0 recv:0=0")
        self.assertTakes(run, "", 12)
        self.assertTakes(run, "--spread F", 8)

    def test_a_job_without_hooks(self):
        run = self.ranks("-=10 barrier=1 -=6 barrier=0 -=20", "barrier=11 -=2 barrier=4")
        self.assertTakes(run, "--spread (none)", 11 + 4 + 20)
        self.assertSays(run, "called no hooks")

    def test_ranks_that_start_at_different_times(self):
        run = self.ranks("barrier=300 F=6 barrier=0", "barrier=200 F=2 barrier=4")
        self.assertTakes(run, "", 306)
        self.assertTakes(run, "--spread F", 304)

    def test_threads_in_ranks(self):
        run = self.ranks(["F=8 -=1 barrier=0", "F=4 -=5"], ["F=2 -=1 barrier=6", "F=2 -=7"])
        self.assertTakes(run, "", 9)
        self.assertEqual(self.predict(run)["workers"], 4)
        # Two cores serve four threads, then three, and then no more than two.
        self.assertTakes(run, "--processors 1", 2 * 2 + 1 * 1.5 + 5 + 1)
        self.assertTakes(run, "--spread F", 4 + 1)


class Placing(PredictCase):
    def test_ranks_on_one_processor_share_it(self):
        run = self.ranks("F=6 barrier=0", "F=6 barrier=0", "F=2 barrier=4", "F=2 barrier=4")
        self.assertTakes(run, "--place 0,0,1,1", 12)
        self.assertTakes(run, "--processors 2", 12)
        self.assertTakes(run, "--place 5,9", 8)
        self.assertTakes(run, "--processors 1", 16)
        self.assertTakes(run, "--processors 99", 6)
        self.assertTakes(run, "--processors 2 --spread F", 8)

    def test_sleeping_needs_no_processor(self):
        self.assertTakes(self.ranks("F=6~1 barrier=0", "F=6 barrier=0"), "--processors 1", 7)

    def test_messages_within_a_processor_are_free(self):
        run = self.ranks("F=1 send:1=0 recv:1=5", "recv:0=3 G=1 send:0=0")
        self.assertTakes(run, "", 6)
        self.assertTakes(run, "--place 0,1", 6)
        self.assertTakes(run, "--place 0,0 --latency 1s", 2)


def simulate(program, ranks, latency, per_byte):
    """Runs (rank, work, peer or None for a barrier, bytes). Gives the timelines and the time."""
    now, words = [0] * ranks, [[] for _ in range(ranks)]

    def spend(rank, what, until):
        words[rank].append(f"{what}={max(0, until - now[rank])}")
        now[rank] = max(now[rank], until)

    for rank, work, peer, size in program:
        spend(rank, "F", now[rank] + work)
        if peer is None:
            end = max(now) + latency * (ranks - 1).bit_length()
            for member in range(ranks):
                spend(member, "barrier", end)
        else:
            spend(rank, f"send:{peer}/{size}", now[rank])
            spend(peer, f"recv:{rank}/{size}", now[rank] + latency + size * per_byte)
    return [" ".join(thread) for thread in words], max(now)


class Network(PredictCase):
    def test_random_programs_against_running_them_on_the_other_network(self):
        for seed in range(8):
            pick = random.Random(seed)
            ranks = pick.randint(2, 6)
            program = [(0, 1, None, 0)]
            for _ in range(150):
                rank, peer = pick.sample(range(ranks), 2)
                program.append((rank, pick.randint(1, 9), peer if pick.random() < 0.9 else None, 0))
            recorded, time = simulate(program, ranks, 0.5, 0)
            run = self.ranks(*recorded)
            self.assertTakes(run, "", time)
            self.assertEqual(self.predict(run)["network"]["latency_ns"], 0.5 * MS)
            for latency in (0, 7):
                self.assertTakes(run, f"--latency {latency}ms",
                                 simulate(program, ranks, latency, 0)[1])

    def test_what_is_not_given_stays_as_it_was_fitted(self):
        program = [(0, 1, 1, 0), (1, 1, 0, 0), (0, 1, 1, 4_000_000), (1, 1, 0, 2_000_000)]
        run = self.ranks(*simulate(program, 2, 0.5, 1e-6)[0])
        self.assertEqual(self.predict(run)["network"],
                         {"latency_ns": 500_000, "bytes_per_second": 10**9})
        self.assertTakes(run, "--latency 2000us", 4 + 8 + 6)
        for rate in ("2G", "2GB/s", "2000MB", "16Gbit/s", "2e9"):
            self.assertTakes(run, f"--bandwidth {rate}", 4 + 2 + 3)
        self.assertTakes(run, "--latency 0 --bandwidth 500MB/s", 4 + 12)

    def test_a_bandwidth_that_is_not_known(self):
        self.assertSays(self.ranks(*PAIR), "can only add time", "--bandwidth", "1T")

    def test_a_late_receiver_copies_faster_too(self):
        run = self.ranks("F=1 send:1/4000000=0 send:1/4000000=0",
                         "recv:0/4000000=5 G=9 recv:0/4000000=4")
        self.assertTakes(run, "--bandwidth 2G", 1 + 2 + 9 + 2)


class Threads(PredictCase):
    STEP = ["Serial=6 -=1 Heavy=9 -=0.5 Even=3 -=1", "-=7~0 Heavy=3 -=0.5 Even=3 -=7~0"]

    def test_barriers_are_inferred(self):
        run = self.threads(*(f"{thread} " * 2 for thread in self.STEP))
        self.assertTakes(run, "", 41)
        for change in ("--spread Serial", "--spread Heavy", "--move Even"):
            self.assertTakes(run, change, 35)
        self.assertTakes(run, "--spread Serial --move Even", 29)
        self.assertTakes(run, "--spread Even", 41)
        self.assertTakes(run, "--move Heavy", 47)
        self.assertSays(run, "is inferred")

    def test_a_producer_does_not_meet_its_consumer_between_its_own_hooks(self):
        run = self.threads("F=4 -=0.001 G=2.998", "H=1 -=6~0 K=2")
        self.assertTakes(run, "--move F", 7.001)

    def test_threads_share_processors(self):
        run = self.threads("F=6", "F=6", "F=6", "F=2 -=4~0")
        self.assertTakes(run, "--processors 1", 20)
        self.assertTakes(run, "--processors 2", 4 + 6)

    def test_idle_threads_take_serial_work(self):
        run = self.threads("S=8 -=1 T=3 -=1 F=1", *["-=13~0 F=1"] * 3)
        self.assertTakes(run, "--spread S", 8)
        self.assertTakes(run, "--move T", 11)
        self.assertTakes(run, "--spread S --processors 1", 17)

    def test_new_threads_for_each_step_are_not_all_peers(self):
        run = self.threads("-=7~0 S=6 -=7~0", "F=6", "F=2", "-=14 F=6", "-=14 F=2")
        self.assertTakes(run, "--spread S", 17)
        self.assertTakes(run, "--spread F", 16)

    def test_a_hook_around_a_join(self):
        run = self.threads("Join=9~0", "F=6 -=1 G=2", "F=2 -=5~0 G=2")
        self.assertTakes(run, "--spread F", 9 + 8 / 3)
        self.assertSays(run, "off the CPU, most of all in Join.execute")
        self.assertTakes(run, "--spread F --waits Join", 7)

    def test_one_thread_has_no_peer(self):
        run = self.threads("-=9~0", "-=1 F=6")
        self.assertTakes(run, "--spread F", 9)
        self.assertSays(run, "no peer")


class Doubts(PredictCase):
    def test_a_cut_ends_the_replay_for_all(self):
        for reason, advice in (("limit", "MaxTimeline"), ("dropped", "dropped calls")):
            run = self.ranks("F=6 barrier=0 " * 3, "")
            cut = f"cut\t{reason}\t{timelines.clock_at_start(101) + 13 * MS}"
            timelines.write_process(run, 101, ["F=2 barrier=4 " * 2 + "F=1"], 1, 2, [cut])
            self.assertTakes(run, "", 13)
            self.assertTakes(run, "--spread F", 9)
            self.assertSays(run, "only the first 13.00 ms")
            self.assertSays(run, advice)
            self.assertTrue(self.predict(run)["incomplete"])

    def test_a_missing_rank(self):
        run = self.ranks("call=0 F=4 barrier=5 recv:2=1 call=0", "F=2 barrier=7",
                         "F=9 barrier=0 G=1 send:0=0")
        next(run.glob("timeline.*.102.*")).unlink()
        self.assertTakes(run, "", 10)
        self.assertSays(run, "only 2 of the job's 3 ranks")
        self.assertSays(run, "0 sends, 1 receive and 1 collective lack a partner")
        self.assertSays(run, "not explained by a late peer")

    def test_messages_that_wait_for_each_other_do_not_hang(self):
        run = self.ranks("F=1 recv:1=1 send:1=0", "F=1 recv:0=2 send:0=0")
        self.assertTakes(run, "", 3)
        self.assertTakes(run, "--latency 5ms", 7)
        self.assertSays(run, "1 call could never have returned")

    def test_a_model_that_does_not_fit_shows_its_error(self):
        run = self.ranks("F=5 send:1=0", "recv:0=0 G=5")
        result = self.predict(run)
        self.assertEqual((result["measured_ns"], result["replayed_ns"], result["model_error"]),
                         (5 * MS, 10 * MS, 1))
        self.assertSays(run, "100% off")

    def test_too_few_cores(self):
        run = self.ranks("F=8~6 barrier=0", "F=4~2 barrier=4")
        self.assertSays(run, "33% of the work was time off the CPU")
        result = self.predict(run, "--cpu-time", "--spread", "F")
        self.assertEqual((result["replayed_ns"], result["baseline_ns"],
                          result["prediction"]["saved_ns"]), (8 * MS, 6 * MS, 2 * MS))

    def test_threads_that_took_turns(self):
        self.assertSays(self.threads("F=3 -=5~0 F=3", "-=4~0 F=3"), "hardly ever worked at once")
        self.assertNotIn("hardly", "".join(self.predict(self.threads("F=3", "F=1"))["warnings"]))

    def test_no_cpu_time(self):
        run = self.ranks("F=6~0 barrier=0", "F=2~0 barrier=4~0")
        self.assertTakes(run, "--processors 1", 8)
        self.assertSays(run, "no CPU time was recorded")

    def test_other_processes_are_left_out(self):
        run = self.threads("F=6", "F=2")
        timelines.write_process(run, 8, ["-=99"])
        timelines.write_process(run, 9, ["G=3"])
        self.assertTakes(run, "", 6)
        self.assertSays(run, "1 other process is left out")
        self.assertEqual(self.predict(run, "--process", "9")["measured_ns"], 3 * MS)

    def test_a_thousand_ranks(self):
        run = self.ranks("F=1000 barrier=0", *["barrier=1000"] * 999)
        self.assertTakes(run, "--spread F", 1)


class Errors(PredictCase):
    def assertFails(self, status, text, *arguments):
        done = self.algprof("predict", *arguments, status=status)
        self.assertIn(text, done.stderr)
        self.assertEqual(done.stdout, "")

    def test_a_run_without_a_timeline(self):
        run = made_up.write_run(self.new_path("run"), {"A.execute": {"f": 1}})
        self.assertFails(1, "-s native.Timeline=yes", run)
        self.assertFails(1, "No such file", "nowhere")
        timelines.write_process(run, 7, [])
        self.assertFails(1, "are empty", run)

    def test_other_commands_ignore_a_timeline_and_spare_it(self):
        run = made_up.write_run(self.new_path("run"), {"A.execute": {"f": 1}})
        before = self.algprof("report", "--json", run).stdout
        path = timelines.write_process(run, 7, ["A=1"])
        self.assertEqual(self.algprof("report", "--json", run).stdout, before)
        self.assertIn("the run's own files",
                      self.algprof("report", "--html", path, run, status=1).stderr)

    def test_damaged_files(self):
        for old, new, cause in (("timeline\t1", "timeline\t2", ":1: timeline format version 2"),
                                ("algprof-timeline", "other", "not one of algprof's timelines"),
                                ("end\n", "", "truncated"),
                                ("thread\t1\n", "", "before any thread"),
                                ("work\t1", "work\t5", "component 5 was never defined"),
                                ("work\t1\t", "work\t1\t-", "where a number belongs")):
            path = timelines.write_process(self.new_path("run"), 7, ["F=1"])
            path.write_text(path.read_text().replace(old, new))
            self.assertFails(1, cause, path.parent)

    def test_bad_usage(self):
        run = self.ranks(*PAIR)
        self.assertFails(1, "no component 'G'", "--move", "G", run)
        self.assertFails(1, "no timeline of a process 5", "--process", "5", run)
        self.assertFails(2, "give one run directory")
        self.assertFails(2, "a stored trial has no timeline", "trial:1")
        self.assertFails(2, "for several ranks", "--place", "0", self.threads("F=1", "F=1"))
        for options in ("--latency 5", "--latency -1us", "--latency nans", "--bandwidth 0",
                        "--bandwidth 1X", "--place 0,,1", "--place 0,1,2", "--processors 0",
                        "--place 0 --processors 1", "--move F --spread F.execute"):
            self.assertFails(2, options.split()[0], *options.split(), run)

    def test_names_cannot_act_on_the_terminal(self):
        run = self.threads("F\\x1b[2J=2~1", "G=1")
        done = self.algprof("predict", run)
        self.assertIn("F\\x1b[2J.execute", done.stdout)
        self.assertNotIn("\x1b", done.stdout + done.stderr)


class Recorded(PredictCase):
    """Ten steps of each example; tests/data/README.md has their sizes."""

    def assertSaves(self, name, options, milliseconds_per_step):
        result = self.predict(product.SOURCE_DIR / "tests/data/timelines-v1" / name,
                              *options.split())
        self.assertLess(abs(result["model_error"]), 0.01)
        self.assertAlmostEqual(result["prediction"]["saved_ns"] / MS / 10, milliseconds_per_step,
                               delta=abs(milliseconds_per_step) / 10, msg=f"{name} {options}")

    def test_the_planted_faults_are_found(self):
        for name in ("threads", "ranks", "messages"):
            self.assertSaves(name, "--spread Serial", 4)
            self.assertSaves(name, "--spread Imbalanced", 3)
            self.assertSaves(name, "--move Even", 2)
            self.assertSaves(name, "--move Imbalanced", -3)
            self.assertSaves(name, "--spread Serial --spread Imbalanced", 7)
        # Ranks would share the work of MPI_Init too, whose size was not planted.
        self.assertSaves("threads", "--processors 1", -5)

    def test_the_pair(self):
        self.assertSaves("pair", "--move F", 2 * (9 - 7))


class Live(PredictCase):
    """What is recorded, whatever the times."""

    def record(self, example, *arguments, ranks=0, settings=()):
        run = self.new_path("run")
        words = [product.ALGPROF, "run", "--native", "-s", "native.Timeline=yes", "-s",
                 "native.MaxOverhead=none", *settings, "-o", run, "--",
                 product.BUILD_DIR / "examples/parallel" / example,
                 "--serial", "200", "--imbalanced", "400", "--even", "200", *arguments]
        return run, self.execute(*(mpi.mpirun(ranks, *words) if ranks else words),
                                 env={"OMP_NUM_THREADS": "3"})

    def test_threads(self):
        run, done = self.record("threads", "--steps", "5")
        self.assertIn("5 steps on 3 workers", done.stdout)
        result = self.predict(run)
        self.assertEqual({row["name"] for row in result["rows"]},
                         {"Serial.execute", "Imbalanced.execute", "Even.execute"})
        self.assertGreaterEqual(result["phases"], 10)
        self.assertFalse(result["incomplete"])

    @mpi.needed
    def test_ranks(self):
        result = self.predict(self.record("ranks", "--steps", "5", "--messages", "8", ranks=3)[0])
        # Two meetings in each step, with two messages for each further rank.
        self.assertEqual((result["processes"], result["messages"], result["collectives"]),
                         (3, 5 * 2 * 2 * 2, len(["MPI_Init", "MPI_Barrier", "MPI_Finalize"])))
        self.assertNotIn("partner", "".join(result["warnings"]))

    def test_the_limit(self):
        run, done = self.record("threads", "--steps", "100",
                                settings=("-s", "native.MaxTimeline=2K"))
        self.assertIn("native.MaxTimeline", done.stderr)
        records = next(run.glob("timeline.*")).read_text().split("\ncut\tlimit\t")[1]
        # Each thread may add the hook that was open at the cut.
        self.assertIn(len(records), range(2048 - 100, 2048 + 4 * 100))
        self.assertSays(run, "a timeline reached its limit")

    @mpi.needed
    def test_mpis_idle_threads_do_not_move_the_cut(self):
        run = self.record("ranks", "--steps", "40", ranks=2,
                          settings=("-s", "native.MaxTimeline=4K"))[0]
        self.assertIn(self.predict(run)["collectives"], range(10, 40))
