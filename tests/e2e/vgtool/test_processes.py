# SPDX-License-Identifier: MIT
"""Threads, fork and exec. In a script, capital letters are the work that must be collected."""

import errno
import shutil
import subprocess

from harness import product
from harness.case import EVERYTHING, ScenarioCase
from harness.script import ScriptCase, work_in

SERIAL, PARALLEL, SMALL = 2_000_000, 6_000_000, 10_000


class Threads(ScenarioCase):
    source = "threads.c"

    def test_a_dump_holds_the_threads_that_have_ended(self):
        for options in ([], ["--separate-threads=yes"]):
            run = self.scenario("event_dumps", EVERYTHING, *options)
            for label, cost in [("event1", SERIAL + PARALLEL), ("event2", SERIAL)]:
                self.assertAbout(sum(dump.total() for dump in run.dumps if label in dump.trigger),
                                 cost, glue=10_000)
            self.assertAbout(run.total(), 2 * SERIAL + PARALLEL, glue=20_000)

    def test_a_thread_that_ran_uncounted_is_warned_of(self):
        for name, option in [("helper_in_a_hook", "-sProfiledAlgs=Alg"),
                             ("event_dumps", "--toggle-collect=algorithm")]:
            run = self.scenario(name, option)
            self.assertEqual((run.self_cost("serial"), run.self_cost("parallel")), (SERIAL, 0))
            self.assertRegex(str(run.journal("warning")), "(?i)thread")

    def test_threads_all_counts_it(self):
        run = self.scenario("helper_in_a_hook", settings="ProfiledAlgs = Alg\nThreads = all")
        self.assertEqual((run.self_cost("serial"), run.self_cost("parallel")), (SERIAL, PARALLEL))
        self.assertEqual(run.journal("warning"), [])

    def test_a_new_thread_inherits_no_frames_and_no_hook(self):
        run = self.scenario("helper_in_a_hook", EVERYTHING)
        self.assertAbout(run.inclusive("algorithm"), SERIAL, glue=10_000)
        self.assertEqual(run.component("(none)").self_cost("parallel"), PARALLEL)

    def test_a_new_thread_inherits_nothing_from_one_that_has_ended(self):
        run = self.scenario("short_lived", settings="ProfiledAlgs = Alg")
        self.assertEqual(run.self_cost("small"), 50 * SMALL)
        self.assertEqual(len(self.rows(run, "thread")), 50)

    def test_a_cancelled_thread(self):
        run = self.scenario("cancelled")
        self.assertEqual(run.arc("sleep_for_ever", "serial"), (1, SERIAL))
        self.assertEqual(run.callers("clean_up"), {"sleep_for_ever": 1})

    def test_events_on_threads_that_run_freely(self):
        run = self.scenario("free_running", "--fair-sched=yes", settings="ProfiledAlgs = Alg_.")
        sizes = range(1, 6)
        for size in sizes:
            self.assertEqual(run.arc(f"Alg_{size}.execute", "small"),
                             (40 * size, 40 * size * SMALL))
        events = sorted(row["self"]["Ir"] // SMALL for row in self.rows(run, "event").values())
        self.assertEqual(events, sorted(40 * list(sizes)))

    def test_fork_while_another_thread_is_in_the_library(self):
        run = self.scenario("fork_from_threads", "--fair-sched=yes", settings="ProfiledAlgs = Alg")
        self.assertEqual([dump.self_cost("serial") for dump in run.dumps], 8 * [SERIAL])

    def test_fork_while_another_thread_steers_callgrind(self):
        run = self.callgrind(product.build(self.source), "fork_from_threads",
                             options=["--instr-atstart=no", "--fair-sched=yes"],
                             env={"ALGPROF_CONFIG": str(self.write("a.ini", "ProfiledAlgs = Alg"))})
        self.assertEqual(run.self_cost("serial"), 8 * SERIAL)


class Scripts(ScriptCase):
    def test_overlapping_windows_and_a_bystander(self):
        self.play("ProfiledAlgs = P, Q", "+P A 2: +Q 3: c 1: -P d 2: B B B -Q")

    def test_a_child_starts_from_zero_and_records_its_parent(self):
        run = self.play("", "A A A fork B exit fork C fork D exit exit E", options=[EVERYTHING])
        pids = {work_in(dump): int(dump.field("pid")) for dump in run.dumps}
        self.assertEqual(sorted(pids), ["AAAE", "B", "C", "D"])
        parents = {int(pid): int(parent) for _, _, pid, _, parent, *_ in run.journal("process")}
        self.assertEqual([parents[pids[work]] for work in ("B", "C", "D")],
                         [pids["AAAE"], pids["AAAE"], pids["C"]])
        self.assertEqual(sorted(row["self"]["Ir"] for row in self.rows(run, "process").values()),
                         sorted(dump.total() for dump in run.dumps))

    def test_a_child_keeps_open_windows_hooks_and_settings(self):
        run = self.play("ProfiledAlgs = Alg",
                        "!BeginEvent +Alg A fork B -Alg c +Alg D -Alg +Other e -Other exit "
                        "F -Alg !EndEvent")
        self.assertEqual(work_in(run.component("Alg.execute")), "ABDF")
        self.assertEqual(self.rows(run, "component")["Alg.execute"]["calls"], 2)
        self.assertEqual(self.units(run, "event"), {"1": 4})
        self.assertEqual(run.inclusive("main"), run.total())

    def test_a_child_loses_the_windows_of_other_threads(self):
        self.play("ProfiledAlgs = Alg\nThreads = all",
                  "2: +Alg A 3: B fork c +Alg D -Alg e exit 2: -Alg")

    def test_a_failed_exec_loses_nothing_and_leaves_the_window_open(self):
        run = self.play("ProfiledAlgs = Alg", "+Alg A exec(x,absent) B exec(x,absent) C -Alg d")
        self.assertEqual(self.rows(run, "component")["Alg.execute"]["calls"], 1)
        self.assertEqual(self.report(run, "component")["warnings"], [])

    def test_the_new_program_has_the_settings_but_no_open_window(self):
        self.script("b +Alg C -Alg", name="second")
        run = self.launch(self.script("+Alg A exec(second)"), "ProfiledAlgs = Alg")
        self.assertDumps(run, "A", "C")


class Exec(ScenarioCase):
    source = "vgtool/endings.c"

    def setUp(self):
        super().setUp()
        shutil.copy(product.build(self.source), self.directory)

    def test_costs_before_and_after_are_kept_once(self):
        for name in ("exec_by_path", "exec_by_descriptor", "exec_from_a_thread", "spawn"):
            with self.subTest(name):
                run = self.scenario(name)
                self.assertEqual(run.self_cost("before_end"), 2_000_000)
                self.assertEqual(run.self_cost("after_exec"), 600_000)
                self.assertEqual(self.report(run, "process")["warnings"], [])

    def test_costs_before_are_kept_when_children_are_not_traced(self):
        run = self.tool("./endings", "exec_by_path", options=[EVERYTHING])
        self.assertEqual((run.self_cost("before_end"), run.self_cost("after_exec")), (2_000_000, 0))

    def test_descendants_join_the_run_through_an_emptied_environment(self):
        run = self.tool("sh", "-c", "./endings after_exec; env -i ./endings after_exec",
                        options=[EVERYTHING, "--trace-children=yes"])
        self.assertEqual(run.self_cost("after_exec"), 1_200_000)

    def test_the_job_goes_on_after_an_exec_that_the_kernel_refuses(self):
        self.write("script", "#! /bin/sh\r\n").chmod(0o755)
        run = self.profile("perl", "-e", r"""
            sub try { exec { $_[0] } @_; print $! + 0, " " }
            try "./script"; try "/bin/true", "x" x 131072; try "/bin/true", ("x" x 1000) x 7000;
            try "/bin/sh", "-c", 'echo ${#0}', "x" x 131071""")
        self.assertEqual(run.stdout, f"{errno.ENOENT} {errno.E2BIG} {errno.E2BIG} 131071\n")

    def test_a_program_that_has_no_standard_error(self):
        run = self.profile("sh", "-c", "./endings after_exec 2>&-", options=[EVERYTHING])
        self.assertEqual(run.self_cost("after_exec"), 600_000)

    def test_a_program_of_another_user(self):
        as_nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        if subprocess.run([*as_nobody, "test", "-x", product.ALGPROF],
                          stderr=subprocess.DEVNULL).returncode != 0:
            self.skipTest("it takes root, and an algprof that every user may run")
        done = self.algprof("run", "-o", "out", "--", *as_nobody, "id", "-u")
        self.assertEqual(done.stdout, "65534\n")

    def assert_runs_without_a_profile(self, program, status, words):
        done = self.algprof("run", "-o", "out", EVERYTHING, "--", "sh", "-c",
                            f"{program}; echo $?; ./endings after_exec")
        self.assertEqual(done.stdout, f"{status}\n")
        self.assertIn(f"{program} is {words}", done.stderr)
        self.assertNotIn("incomplete", self.algprof("report", "out").stderr + done.stderr)

    def test_a_setuid_program(self):
        shutil.copy("/bin/false", self.directory)
        (self.directory / "false").chmod(0o4755)
        self.assert_runs_without_a_profile("./false", 1, "setuid")

    def test_a_32_bit_program(self):
        self.write("p.s", ".globl _start\n_start: mov $1, %eax; mov $7, %ebx; int $0x80\n")
        self.execute("gcc", "-m32", "-nostdlib", "-static", "p.s", "-o", "p")
        if subprocess.run("./p", shell=True, cwd=self.directory,
                          stderr=subprocess.DEVNULL).returncode != 7:
            self.skipTest("this kernel runs no 32-bit programs")
        self.assert_runs_without_a_profile("./p", 7, "a 32-bit program")
