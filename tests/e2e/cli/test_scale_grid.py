# SPDX-License-Identifier: MIT
"""`algprof scale -- COMMAND`: what it runs, and how it goes on after a failure or a kill."""

import json
import os
import signal
import time

from harness import mpi, product
from harness.case import TIMEOUT_SECONDS, Case

EXAMPLES = product.BUILD_DIR / "examples/parallel"
# Notes each run. It fails or hangs while there is a file named for that and its cores.
JOB = """echo "$1 $OMP_NUM_THREADS $2" >>calls
echo "noise $1"
test -e "hang$1" && echo $$ >pid.new && mv pid.new pid && exec sleep 600
test ! -e "fail$1"
"""


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.01)


def has_gone(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


class Grid(Case):
    def setUp(self):
        super().setUp()
        self.write("job", JOB)

    def words(self, *options, last="x"):
        return [product.ALGPROF, "scale", "-o", "study", "--json", *options, "--", "sh", "job",
                "{cores}", last]

    def sweep(self, *options, last="x", **how):
        return self.execute(*self.words(*options, last=last), **how)

    def calls(self):
        """Since the last time."""
        path = self.directory / "calls"
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    def cells(self, done):
        return [(cell["input"], cell["cores"], cell["repetitions"])
                for cell in json.loads(done.stdout)["cells"]]

    def test_the_grid_is_interleaved_and_its_words_stay_words(self):
        odd = "$(touch oops); '{cores}\t/.."
        done = self.sweep("--cores", "1,2", "--inputs", f"a,{odd}", "--repeat", "2",
                          last="<{input}>")
        self.assertEqual(self.calls(), [f"{cores} {cores} <{text}>" for order in ((1, 2), (2, 1))
                                        for text in ("a", odd) for cores in order])
        self.assertEqual(self.cells(done), [(text, cores, 2) for text in ("a", odd)
                                            for cores in (1, 2)])
        self.assertIn("[3/8] 1 core, input $(touch", done.stderr)
        self.assertIn("noise 2", (self.directory / "study/input2-cores2-run1.log").read_text())
        self.assertFalse((self.directory / "oops").exists())
        self.assertEqual(self.algprof("scale", "--json", "study").stdout, done.stdout)

    def test_a_launcher_gets_its_words_and_the_settings_are_passed_on(self):
        self.write("launcher", 'printf "%s\\n" "$@" >words; shift 5; exec "$@"')
        settings = self.write("a.ini", "IgnoreFirstNEvents = 1")
        self.sweep("--cores", "3", "-c", "a.ini", "-s", "DumpAfterEachEvent=no", "--launcher",
                   r"""sh launcher -n {cores} 'a  $b' "c\"\d"\ * '' """)
        self.assertEqual((self.directory / "words").read_text().splitlines(), [
            "-n", "3", "a  $b", 'c"\\d *', "", str(product.ALGPROF.resolve()), "run",
            "--no-summary", "--native", "-c", str(settings), "-s", "DumpAfterEachEvent=no",
            "-o", str(self.directory / "study/input1-cores3-run1"), "--", "sh", "job", "3", "x"])
        self.assertEqual(self.calls(), ["3 1 x"])

    def test_a_launcher_that_gives_no_ranks_leaves_the_cores_to_threads(self):
        self.sweep("--cores", "3", "--launcher", "env CPUS={cores}")
        self.assertEqual(self.calls(), ["3 3 x"])

    def test_a_failed_cell_spares_the_others_and_is_tried_again(self):
        fault = self.write("fail2", "")
        done = self.sweep("--cores", "1,2,3", status=1)
        self.assertEqual(self.cells(done), [("default", 1, 1), ("default", 3, 1)])
        self.assertEqual([run["cores"] for run in json.loads(done.stdout)["failed"]], [2])
        self.assertRegex(done.stderr, "(?s)noise 2.*2 cores, repetition 1: the job exited with")
        self.assertNotIn("Self wall", done.stderr)
        self.calls()
        fault.unlink()
        done = self.sweep("--cores", "1,2,3")
        self.assertEqual((self.calls(), len(self.cells(done))), (["2 2 x"], 3))
        for dump in self.directory.glob("study/input1-cores3-run1/callgrind.out.*"):
            dump.write_text("events")
        self.sweep("--cores", "1,2,3")
        self.assertEqual(self.calls(), ["3 3 x"])

    def test_it_resumes_after_a_signal_and_deletes_nothing(self):
        for cores, number in ((2, signal.SIGTERM), (3, signal.SIGKILL)):
            fault = self.write(f"hang{cores}", "")
            process = self.start(self.words("--cores", f"1,{cores}"))
            wait_until((self.directory / "pid").exists)
            self.assertIn("is running in", self.sweep(status=1).stderr)
            job = int((self.directory / "pid").read_text())
            process.send_signal(number)
            self.finish(process, -number)
            wait_until(lambda pid=job: has_gone(pid))
            self.assertIn("lacks 1 of its", self.algprof("scale", "study").stderr)

            notes = self.write(f"study/input1-cores{cores}-run1/notes", "mine")
            fault.unlink()
            (self.directory / "pid").unlink()
            self.calls()
            done = self.sweep("--cores", f"1,{cores}")
            self.assertEqual(self.calls(), [f"{cores} {cores} x"])
            self.assertEqual(self.cells(done), [("default", p + 1, 1) for p in range(cores)])
            self.assertEqual(notes.read_text(), "mine")

    def test_a_study_grows_but_keeps_its_job(self):
        self.assertIn("cannot start nowhere", self.sweep("--launcher", "nowhere", status=1).stderr)
        self.sweep("--cores", "1")
        done = self.sweep("--cores", "1,2", "--repeat", "2")
        self.assertEqual(self.calls(), ["1 1 x", "2 2 x", "2 2 x", "1 1 x"])
        self.assertEqual(self.cells(done), [("default", 1, 2), ("default", 2, 2)])
        self.assertIn("another command", self.sweep(last="y", status=2).stderr)
        self.assertIn("another launcher", self.sweep("--launcher", "env", status=2).stderr)
        self.assertIn("other settings", self.sweep("-s", "ProfiledAlgs=A", status=2).stderr)
        self.assertIn("scaling study", self.algprof("report", "study", status=1).stderr)
        self.assertEqual(self.calls(), [])

    def test_oversubscription_is_said_now_and_later(self):
        one = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        self.assertIn("oversubscribed", self.execute(*one, *self.words("--cores", "2")).stderr)
        self.assertIn("oversubscribed", self.algprof("scale", "study").stderr)
        self.assertNotIn("oversubscribed", self.execute(*one, *self.words()).stderr)
        self.assertEqual(self.calls(), ["2 2 x", "1 1 x"])

    def test_bad_usage_runs_nothing(self):
        faults = {"needs --inputs": [], "inside a quote": ["--launcher", "a 'b"],
                  "twice": ["--inputs", "a,a"], "not both": ["path"],
                  "NoSuchKey": ["--inputs", "a", "-s", "NoSuchKey=1"]}
        for words, options in faults.items():
            self.assertIn(words, self.sweep(*options, last="{input}", status=2).stderr)
        self.assertFalse((self.directory / "study").exists())

    def check_example(self, *arguments):
        done = self.algprof("scale", "--cores", "1,2", "-o", "study", "--json", *arguments,
                            "--steps", "3")
        report = json.loads(done.stdout)
        self.assertEqual({row["name"] for row in report["components"]},
                         {"Serial.execute", "Imbalanced.execute", "Even.execute"})
        runs = [cell["runs"][0]["path"] for cell in report["cells"]]
        self.assertEqual(json.loads(self.algprof("scale", "--json", *runs).stdout)["cores"], [1, 2])

    def test_real_threads(self):
        self.check_example("--", EXAMPLES / "threads")

    @mpi.needed
    def test_real_ranks(self):
        self.check_example("--launcher", " ".join(map(str, mpi.mpirun("{cores}"))), "--",
                           EXAMPLES / "ranks")
