# SPDX-License-Identifier: MIT
"""The algprof command: its usage, its output, and how it starts and follows a job."""

import csv
import json
import os
import re
import shlex
import shutil
import signal
import time

from harness import product
from harness.case import EVERYTHING, TIMEOUT_SECONDS, Case
from harness.script import UNIT, ScriptCase

SAMPLE_RUN = product.SOURCE_DIR / "tests/data/run-v1"
ONE_EVENT = "!BeginEvent +Fit A -Fit +Other B -Other !EndEvent"


def await_truth(question):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not question():
        if time.monotonic() > deadline:
            raise AssertionError("it never became true")
        time.sleep(0.1)


class Usage(Case):
    def test_bad_usage_is_explained_on_standard_error(self):
        for status, *words in (
                [2], [2, "rnu"], [2, "report"], [2, "report", "--by", "colour", "x"],
                [2, "report", "--json", "--csv", "x"], [2, "report", "--by"], [2, "check"],
                [2, "control", "x", "on"], [2, "control", "1", "jump"], [2, "env", "x"],
                [2, "completion"], [2, "completion", "fish"], [2, "check", "--set"],
                [125, "run"], [125, "run", "-o", "--", "true"], [125, "run", "--tool=x", "true"]):
            done = self.algprof(*words, status=status)
            self.assertEqual(done.stdout, "")
            self.assertIn("--help", done.stderr)

    def test_a_near_miss_is_answered_with_what_would_do(self):
        for status, words, advice in (
                (2, "report --by functions x", "one of: component function "),
                (2, "export --format svg -o x x", "one of: callgrind tau "),
                (1, "list /bin/true", "put -- before it"), (1, "scale true", "put -- before it")):
            self.assertIn(advice, self.algprof(*words.split(), status=status).stderr)
        self.assertNotIn("put --", self.algprof("list", "absent", status=1).stderr)

    def test_help_reaches_the_commands_of_db(self):
        self.assertRegex(self.algprof("help", "db", "add").stdout, "^usage: algprof db add ")

    def test_check_says_what_is_selected(self):
        self.write("s.ini", "ProfiledAlgs = Fit.*\nProfiledIntervals = A.start:xxx.yyy\n"
                            "IgnoreFirstNEvents = 11\nProfiledEvents = 5, 10-20, 100-\n")
        said = self.algprof("check", "s.ini").stdout
        for words in ("matching Fit.*", "the end of the process", "Events: 12 to 20, 100 onwards"):
            self.assertIn(words, said)

    def test_check_takes_settings_as_run_does(self):
        said = self.algprof("check", "--set", "ProfiledAlgs=One", "-sProfiledAlgs=Two").stdout
        self.assertRegex(said, "(?s)matching One.*matching Two")

    def test_check_names_the_line_that_is_wrong(self):
        self.write("s.ini", "\nProfiledAlg = A\n")
        self.assertRegex(self.algprof("check", "s.ini", status=2).stderr, "s.ini:2: .*ProfiledAlgs")

    def test_a_moved_installation_runs_and_sets_up_a_shell(self):
        prefix = self.directory / "it's a $prefix"
        shutil.copytree(product.ALGPROF.parent.parent, prefix, symlinks=True)
        algprof = prefix / "bin/algprof"
        lines = self.execute(algprof, "env").stdout
        done = self.execute("sh", "-uc", lines + 'command -v algprof; echo "$VALGRIND_LIB"')
        self.assertEqual(done.stdout, f"{algprof}\n{prefix}/libexec/algprof\n")
        # A plain path needs no link.
        algprof = prefix.rename(self.directory / "moved") / "bin/algprof"
        done = self.execute(algprof, "run", "--", "sh", "-c", 'echo "$VALGRIND_LIB"')
        self.assertEqual(done.stdout, f"{self.directory}/moved/libexec/algprof\n")


class Report(Case):
    def test_text_gives_the_spread_over_events(self):
        done = self.algprof("report", SAMPLE_RUN)
        self.assertRegex(done.stdout, r" 3 +100,\d+ +300,\d+ +300,\d+ +#2 +Fit.execute\n")
        self.assertRegex(done.stderr, "'Absent' never matched.*Seq")

    def test_a_component_is_shown_with_its_functions(self):
        text = self.algprof("report", "--component", "Seq", SAMPLE_RUN).stdout
        self.assertRegex(text, r"200,000 .* work_b")
        self.assertNotIn("work_c", text)

    def test_an_unknown_component_gets_the_nearest_names(self):
        done = self.algprof("report", "--component", "fitt", SAMPLE_RUN, status=1)
        self.assertIn("nearest names: Fit", done.stderr)

    def test_a_file_given_twice_counts_once(self):
        done = self.algprof("report", "--json", *SAMPLE_RUN.glob("callgrind.out*"), SAMPLE_RUN)
        self.assertEqual(json.loads(done.stdout)["totals"]["Ir"] // UNIT, 8)

    def test_names_stay_text(self):
        self.write("p", 'events: Ir\nfn==SUM(A1,"x")\n1 3\nfn=\033[2J\x9b\n1 2\nfn=\udcffé\n1 1\n')
        report = ["report", "--by", "function", "p"]
        rows = json.loads(self.algprof(*report, "--json").stdout)["rows"]
        self.assertEqual([row["name"] for row in rows], ['=SUM(A1,"x")', "\033[2J\x9b", r"\xffé"])
        rows = csv.DictReader(self.algprof(*report, "--csv").stdout.splitlines())
        self.assertEqual([(row["name"], row["self_Ir"]) for row in rows],
                         [("'=SUM(A1,\"x\")", "3"), (r"\x1b[2J\xc2\x9b", "2"), (r"\xffé", "1")])
        self.assertNotRegex(self.algprof(*report).stdout, "[\033\x9b\udcff]")

    def test_estimated_cycles_are_not_a_metric(self):
        self.write("p", "events: Ir D1mr DLmr\nfn=f\n1 1000 20 3\n")
        report = json.loads(self.algprof("report", "--json", "p").stdout)
        self.assertEqual(report["metrics"], ["Ir", "D1mr", "DLmr"])
        self.assertEqual(report["rows"][0]["estimated_cycles"]["self"], 1500)
        self.assertIn("1,500 estimated cycles", self.algprof("report", "p").stdout)

    def test_a_failed_write_is_a_failure(self):
        for form in ("", "--json", "--csv"):
            done = self.execute("sh", "-c", f'algprof report {form} "$0" >/dev/full', SAMPLE_RUN,
                                status=1)
            self.assertIn("No space left", done.stderr)

    def test_it_reads_what_callgrind_writes(self):
        options = ["--dump-instr=yes", "--collect-jumps=yes", "--dump-every-bb=20000"]
        run = self.callgrind("ls", "/", options=options)
        self.assertGreater(len(run.dumps), 1)
        report = self.report(run, "function", "--raw")
        self.assertEqual(report["totals"], {"Ir": run.total()})
        costs = run.self_costs()
        for row in report["rows"]:
            costs[row["name"]] -= row["self"]["Ir"]
            self.assertLessEqual(row["inclusive"]["Ir"], run.total())
            # A callee that was taken for another function would have calls and no cost.
            self.assertGreater(row["inclusive"]["Ir"], 0, row)
        self.assertEqual(set(costs.values()), {0})


class Starting(Case):
    def refused(self, status, *words, **how):
        """Returns what is said of a job that must not start, and must leave no directory."""
        done = self.algprof("run", "-o", "new/out", *words, status=status, **how)
        self.assertEqual(done.stdout, "")
        self.assertFalse((self.directory / "new").exists())
        return done.stderr

    def test_bad_settings(self):
        self.write("s.ini", "ProfiledAlgs = A(\n")
        self.assertIn("s.ini:1:", self.refused(125, "-c", "s.ini", "echo"))
        self.assertIn("s.ini:1:", self.refused(125, "echo", env={"ALGPROF_CONFIG": "s.ini"}))
        self.assertIn("Colour", self.refused(125, "-s", "Colour=red", "echo"))

    def test_commands_that_cannot_run(self):
        self.write("data", "")
        self.write("script", "#!/no/such/shell\n").chmod(0o755)
        self.assertIn("not found", self.refused(127, "no-such-command"))
        self.assertIn("Permission denied", self.refused(126, "./data"))
        self.assertIn("/no/such/shell", self.refused(126, "./script"))

    def test_an_option_that_valgrind_refuses(self):
        self.assertIn("--colour", self.refused(125, "--colour=red", "echo"))

    def test_a_missing_or_different_valgrind(self):
        self.write("old", "#!/bin/sh\necho valgrind-3.1.0\n").chmod(0o755)
        for launcher, words in (("./none", "install Valgrind"), ("./old", "is Valgrind 3.1.0")):
            self.assertIn(words, self.refused(125, "echo", env={"ALGPROF_VALGRIND": launcher}))

    def test_a_32_bit_program(self):
        self.write("p.s", ".globl _start\n_start: mov $1, %eax; int $0x80\n")
        self.execute("gcc", "-m32", "-nostdlib", "-static", "p.s", "-o", "p")
        self.assertIn("32-bit", self.refused(125, "./p"))

    def test_a_used_or_unwritable_directory(self):
        (self.directory / "100%p").mkdir()
        self.algprof("run", "-o", "100%p", EVERYTHING, "true")
        files = {path: path.read_bytes() for path in self.directory.glob("100%p/*")}
        self.assertEqual(len(files), 3)
        for name, words in (("100%p", "already holds a run"), ("/dev/null/out", "cannot write")):
            done = self.algprof("run", "-o", name, "echo", status=125)
            self.assertRegex(done.stderr, f"{words}.* -o")
            self.assertEqual(done.stdout, "")
        self.assertEqual({path: path.read_bytes() for path in files}, files)

    def test_ranks_share_a_directory_and_another_job_does_not(self):
        def rank(job, number):
            return self.start([product.ALGPROF, "run", "-o", "out", "-s", "ProfiledAlgs=A",
                               EVERYTHING, "true"],
                              env={"PMIX_NAMESPACE": job, "PMIX_RANK": str(number)})
        for process in [rank("job@1", number) for number in range(3)]:
            done = self.finish(process)
        self.finish(rank("job@1", 2), status=125)
        self.finish(rank("job@2", 3), status=125)
        self.assertEqual(len(self.rows(self.load(done, self.directory / "out"), "process")), 3)

    def test_a_nested_run_joins_the_outer_one(self):
        for skip in ([], ["--trace-children-skip=*/algprof"]):
            run = self.profile("algprof", "run", EVERYTHING, "echo", options=[EVERYTHING, *skip])
            self.assertIn("echo", str(run.journal("command")[-1]))
            self.assertEqual(list(self.directory.glob("algprof.out*")), [])


class Running(ScriptCase):
    def test_the_job_keeps_its_streams_and_status(self):
        run = self.profile("sh", "-c", "cat; echo oops >&2; exit 1", stdin="text", status=1)
        self.assertEqual(run.stdout, "text")
        self.assertRegex(run.stderr, "^oops\n")

    def test_the_summary_gives_costs_and_a_command_that_works(self):
        done = self.algprof("run", "-o", "my run", *self.script(ONE_EVENT))
        self.assertRegex(done.stderr, r"100,\d+ .* Fit.execute\n")
        command = re.search("algprof report .*--component .*", done.stderr)[0]
        self.assertIn("work_", self.execute("sh", "-c", command).stdout)

    def test_collecting_nothing_is_explained(self):
        for command, settings, words in (
                (["true"], "ProfiledAlgs = A", "(?s)'A' never matched.*--instr-atstart=yes"),
                (self.script(ONE_EVENT), "ProfiledAlgs = Fat", "(?s)seen: Fit.*match nothing"),
                (self.script(ONE_EVENT), "ProfiledEvents = 2", "nothing was .*ProfiledEvents"),
                (self.script("+A a -A"), None, "no event.*ProfiledAlgs")):
            self.assertRegex(self.profile(*command, settings=settings).stderr, words)

    def test_a_match_in_any_process_is_enough(self):
        run = self.play("ProfiledAlgs = A, B", "fork +A A -A exit +B B -B")
        self.assertNotIn("never matched", run.stderr)

    def test_overrides_apply_to_the_file_in_the_environment(self):
        self.write("s.ini", "ProfiledAlgs = Fit\nIgnoreFirstNEvents = 1\n")
        run = self.profile(*self.script(ONE_EVENT), options=["-s", "IgnoreFirstNEvents=0"],
                           env={"ALGPROF_CONFIG": "s.ini"})
        self.assertCollected(run, "A")

    def paused(self):
        job = self.start([product.ALGPROF, "run", "-o", "out", *self.script(f"{ONE_EVENT} pause")])
        return job, int(job.stdout.readline())

    def test_a_signal_is_passed_on_and_reflected(self):
        job, _ = self.paused()
        job.send_signal(signal.SIGTERM)
        job.wait(TIMEOUT_SECONDS)
        run = self.load(self.finish(job, status=-signal.SIGTERM), self.directory / "out")
        self.assertCollected(run, ONE_EVENT)
        self.assertIn("cut short", run.stderr)

    def test_control_takes_the_pid_of_run_while_the_job_is_blocked(self):
        job, pid = self.paused()
        self.assertIn(f"process {pid}\n", self.algprof("control", str(job.pid), "status").stdout)
        self.algprof("control", str(job.pid), "dump", "by hand")
        run = self.load(self.finish(job, stdin="\n"), self.directory / "out")
        self.assertIn("by hand", run.dumps[0].trigger)

    def test_control_refuses_other_processes(self):
        other = self.start(["cat"])
        self.assertIn("not an algprof job",
                      self.algprof("control", str(other.pid), "on", status=1).stderr)
        self.assertIn("no process", self.algprof("control", "2147483647", "on", status=1).stderr)


class Terminal(ScriptCase):
    def tmux(self, *words):
        return self.execute("tmux", "-S", "tmux", "-f", "/dev/null", *words).stdout

    def open_terminal(self, *command):
        if not shutil.which("tmux"):
            self.skipTest("tmux is not installed")
        line = shlex.join(map(str, [product.ALGPROF, "run", *command]))
        self.tmux("new-session", "-d", "-x", "100", "-y", "10",
                  f"trap : INT; {line}; echo status $?; seq 101 130; cat")
        self.addCleanup(self.tmux, "kill-server")

    def screen_with(self, text):
        def screen():
            return self.tmux("capture-pane", "-p", "-J", "-S", "-")
        await_truth(lambda: text in screen())
        return [line.rstrip() for line in screen().splitlines()]

    def test_progress_leaves_the_jobs_output_whole(self):
        job = 'stty -echo; "$@"; seq 20; printf part; read line; echo ial; read line'
        self.open_terminal("-s", "DumpAfterEachEvent=yes", "sh", "-c", job, "sh",
                           *self.script(f"{ONE_EVENT} {ONE_EVENT}"))
        self.screen_with("part")
        self.assertRegex(self.screen_with("2 events")[-1], "events/s +2 dumps")
        self.tmux("resize-window", "-x", "120", "-y", "16")
        await_truth(lambda: "events/s" in self.screen_with("part")[-1])
        self.tmux("send-keys", "Enter", "Enter")
        lines = self.screen_with("130")
        self.assertEqual(lines[:21], [*map(str, range(1, 21)), "partial"])
        self.assertNotIn("events/s", "".join(lines))

    def test_ctrl_c_reaches_the_job_once(self):
        self.open_terminal("sh", "-c", "trap 'echo caught' INT; echo ready; "
                                       "until read line; do :; done; exit 3")
        self.screen_with("ready")
        self.tmux("send-keys", "C-c")
        self.screen_with("caught")
        self.tmux("send-keys", "Enter")
        self.assertEqual("".join(self.screen_with("status 3")).count("caught"), 1)


class PlainValgrind(Case):
    def refusal(self, directory):
        # Root may write anywhere until it gives that right up.
        limits = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        command = product.valgrind("algprof", f"--out-dir={directory}", "echo", "started")
        done = self.execute(*limits, *command, status=1)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_a_directory_that_cannot_be_made_names_the_cause(self):
        (self.directory / "locked").mkdir(0o555)
        self.assertIn("Permission denied; give a writable", self.refusal("locked/a/b"))

    def test_a_used_directory_is_refused(self):
        self.assertIn("already holds another run", self.refusal(self.tool("true").directory))
