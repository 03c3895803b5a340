# SPDX-License-Identifier: MIT
"""How run, scale, diagnose and experiment each treat their job: signals, groups and deadlines."""

import os
import signal
import time
from pathlib import Path

from harness import product
from harness.case import TIMEOUT_SECONDS, Case

# Python ignores SIGPIPE and SIGXFSZ for itself, and the job is not to inherit that.
WITH_ODD_SIGNALS = """import os, signal, sys
for number in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(number, signal.SIG_DFL)
for number in signal.SIGHUP, signal.SIGCHLD:
    signal.signal(number, signal.SIG_IGN)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
os.execv(sys.argv[1], sys.argv[1:])
"""
SHOW_SIGNALS = """from signal import *
ignored = [number for number in (SIGHUP, SIGTERM, SIGCHLD) if getsignal(number) == SIG_IGN]
with open("seen", "w") as seen:
    print(*(n.name for n in ignored), "/", *(n.name for n in pthread_sigmask(SIG_BLOCK, [])),
          file=seen)
"""
# A group whose parent is in another session is orphaned, and SIGTSTP does not stop it.
IN_ITS_OWN_GROUP = """import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], preexec_fn=os.setpgrp)
print(child.pid, flush=True)
sys.exit(child.wait())
"""
# Notes each signal, and goes on.
STUBBORN = """for name in HUP TERM USR1; do trap "echo $name >>got" $name; done
echo $$ >new; mv new pid; while test -e job -a ! -e stop; do sleep 0.05; done
"""


def stat_of(pid):
    """The state, the parent and the group. One that has gone is like a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:3]
    except OSError:
        return ["Z"]


class Supervising(Case):
    in_both_modes = False

    def wait_for(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def wait_for_state(self, pid, state):
        self.wait_for(lambda: stat_of(pid)[0] == state)

    def words_of(self, name):
        path = self.directory / name
        return path.read_text().split() if path.exists() else []

    def command(self, kind, *job):
        """The words that have one command of algprof start the job."""
        out = self.new_path("out")
        if kind == "experiment":
            plan = f"[experiment]\nProject = p\n[job j]\nBuild = exec {' '.join(job)}\n"
            return [product.ALGPROF, kind, "--db", self.new_path("db"), "-o", out,
                    self.write("e.ini", plan + "Command = ./absent\n")]
        return [product.ALGPROF, *kind.split(), "-o", out, "--", *job]

    def started(self, kind, before=()):
        """algprof and the pid of its job, once that is ready for signals."""
        for name in "pid", "got", "stop":
            (self.directory / name).unlink(missing_ok=True)
        self.write("job", STUBBORN)
        process = self.start([*before, *self.command(kind, "sh", "job")])
        self.wait_for(lambda: self.words_of("pid"))
        return process, int(self.words_of("pid")[0])

    def test_a_job_inherits_our_signals_but_a_repeated_one_can_wait_for_children(self):
        self.write("job.py", SHOW_SIGNALS)
        for kind, ignored in (("run", "SIGHUP SIGCHLD"), ("run --native", "SIGHUP SIGCHLD"),
                              ("scale --cores 1", "SIGHUP")):
            with self.subTest(kind):
                self.execute(product.PYTHON, "-c", WITH_ODD_SIGNALS,
                             *self.command(kind, product.PYTHON, "-S", "job.py"))
                self.assertEqual(" ".join(self.words_of("seen")), f"{ignored} / SIGUSR2")

    def test_a_repeated_job_inherits_no_spare_descriptor(self):
        self.write("job", "ls /proc/$$/fd >seen\n")
        self.execute("sh", "job")
        alone = self.words_of("seen")
        self.execute(*self.command("scale --cores 1", "sh", "job"))
        # The recorder keeps its own descriptors far above those that programs use.
        self.assertEqual([fd for fd in self.words_of("seen") if int(fd) < 256], alone)
        self.assertIn("0", alone)

    def test_run_passes_on_every_signal_however_often(self):
        for kind in "run", "run --native":
            process, job = self.started(kind)
            self.assertEqual(int(stat_of(job)[2]), process.pid)
            for count, name in enumerate(["USR1", "TERM", "TERM", "HUP"], 1):
                process.send_signal(signal.Signals["SIG" + name])
                self.wait_for(lambda wanted=count: len(self.words_of("got")) == wanted)
            self.write("stop", "")
            self.finish(process)
            self.assertEqual(self.words_of("got"), ["USR1", "TERM", "TERM", "HUP"])

    def test_run_stops_and_continues_with_its_job(self):
        for kind in "run", "run --native":
            process, job = self.started(kind, [product.PYTHON, "-c", IN_ITS_OWN_GROUP])
            run = int(process.stdout.readline())
            os.kill(run, signal.SIGTSTP)
            self.wait_for_state(run, "T")
            self.wait_for_state(job, "T")
            self.write("stop", "")
            os.kill(run, signal.SIGCONT)
            self.finish(process)

    def test_killing_algprof_kills_the_job_unless_that_is_native(self):
        for kind in "run", "experiment":
            process, job = self.started(kind)
            process.kill()
            self.wait_for_state(job, "Z")
            self.assertEqual(self.words_of("got"), [])
        process, job = self.started("run --native")
        process.kill()
        process.wait(TIMEOUT_SECONDS)
        os.kill(job, signal.SIGUSR1)
        self.wait_for(lambda: self.words_of("got") == ["USR1"])

    def test_a_second_interruption_kills_but_one_that_is_ignored_does_not_count(self):
        for kind, leads_a_group in ("scale --cores 1", False), ("experiment", True):
            process, job = self.started(kind, ["nohup"])
            self.assertEqual(int(stat_of(job)[2]), job if leads_a_group else process.pid)
            child = job if leads_a_group else int(stat_of(job)[1])
            process.send_signal(signal.SIGHUP)
            process.send_signal(signal.SIGTERM)
            self.wait_for(lambda: self.words_of("got") == ["TERM"])
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(TIMEOUT_SECONDS), -signal.SIGINT)
            self.assertEqual(stat_of(child)[0], "Z")

    def test_a_step_that_outlasts_its_grace_is_killed(self):
        process, job = self.started("experiment")
        process.terminate()
        self.assertIn("its build was interrupted", self.finish(process, -signal.SIGTERM).stdout)
        self.assertEqual((self.words_of("got"), stat_of(job)[0]), (["TERM"], "Z"))

    def test_the_budget_kills_a_descendant_that_does_not_stop(self):
        self.write("job", STUBBORN)
        command = self.command("diagnose --budget 2s", "sh", "-c", "sh job & wait")
        self.execute(*command, status=None)
        self.assertEqual(self.words_of("got"), ["TERM"])
        self.assertFalse(Path("/proc", self.words_of("pid")[0]).exists())
