# SPDX-License-Identifier: MIT
"""Crashes, kills, disks that fail and requests that are wrong."""

import os
import signal

from harness import product
from harness.case import EVERYTHING, Case, ScenarioCase
from harness.script import ScriptCase

BEFORE_END = 2_000_000


class Endings(Case):
    def assertCutShort(self, run):
        self.assertEqual([dump.self_cost("before_end") for dump in run.dumps], 2 * [BEFORE_END])
        self.assertEqual([len(dump.records_of("cut-short")) for dump in run.dumps], [0, 1])
        self.assertRegex(str(self.report(run, "function")["warnings"]), "cut short")

    def dies(self, scenario, number):
        run = self.tool(product.build("vgtool/endings.c"), scenario, options=[EVERYTHING],
                        status=-number)
        self.assertCutShort(run)

    def test_a_bad_store(self):
        self.dies("bad_store", signal.SIGSEGV)

    def test_a_bad_store_in_a_job_with_threads(self):
        self.dies("bad_store_beside_a_thread", signal.SIGSEGV)
        self.dies("bad_store_on_a_thread", signal.SIGSEGV)

    def test_a_call_to_nowhere(self):
        self.dies("bad_call", signal.SIGSEGV)

    def test_a_stack_overflow(self):
        self.dies("stack_overflow", signal.SIGSEGV)

    def test_abort(self):
        self.dies("aborts", signal.SIGABRT)

    def test_an_instruction_that_valgrind_cannot_decode(self):
        run = self.profile(product.build("vgtool/endings.c"), "avx512", options=[EVERYTHING],
                           status=None)
        self.assertIn(run.status, (-signal.SIGILL, 128 + signal.SIGILL))
        self.assertIn("AVX-512", run.stderr)
        self.assertCutShort(run)

    def signalled(self, number):
        job = self.start(product.valgrind("algprof", "--out-dir=out", "--vgdb=no", EVERYTHING,
                                          product.build("vgtool/endings.c"), "await_signal"))
        self.assertEqual(int(job.stdout.readline()), job.pid)
        job.send_signal(number)
        return self.load(self.finish(job, status=-number), self.directory / "out")

    def test_sigterm(self):
        self.assertCutShort(self.signalled(signal.SIGTERM))

    def test_sigkill_leaves_earlier_dumps_whole(self):
        run = self.signalled(signal.SIGKILL)
        self.assertEqual([dump.self_cost("before_end") for dump in run.dumps], [BEFORE_END])
        report = self.report(run, "function")
        self.assertEqual(report["totals"], {"Ir": run.total()})
        self.assertRegex(str(report["warnings"]), "incomplete")

    def test_the_job_keeps_its_descriptors_and_may_close_them_all(self):
        program = product.build("vgtool/endings.c")
        run = self.profile(program, "closes_everything", options=[EVERYTHING], status=7)
        self.assertEqual(run.stdout, self.execute(program, "closes_everything", status=7).stdout)
        self.assertEqual([dump.self_cost("before_end") for dump in run.dumps], 2 * [BEFORE_END])
        self.assertEqual(run.records_of("cut-short"), [])


class Disks(ScriptCase):
    """The second of three dumps cannot be written."""

    def job(self, out, break_disk, mend_disk):
        script = (f"!BeginEvent A !EndEvent {break_disk} !BeginEvent B !EndEvent {mend_disk} "
                  "!BeginEvent C !EndEvent say(finished)")
        return [product.ALGPROF, "run", "-o", out, "-s", "DumpAfterEachEvent=yes", "--",
                *self.script(script)]

    def assertRecovered(self, done, reason):
        run = self.load(done, self.directory / "out")
        self.assertEqual(run.stdout, "finished\n")
        self.assertRegex(run.stderr, reason)
        self.assertDumps(run, "A", "BC")
        self.assertEqual(self.units(run, "event"), {"1": 1, "2": 1, "3": 1})
        self.assertEqual(list(run.directory.glob(".partial*")), [])

    def test_a_directory_that_vanishes(self):
        done = self.execute(*self.job("out", "rename(out,moved)", "rename(moved,out)"))
        self.assertRecovered(done, "(?i)no such file")

    def test_a_limit_on_file_size(self):
        done = self.execute(*self.job("out", "limit(200)", "limit"))
        self.assertRecovered(done, "(?i)too large")

    def test_a_full_disk(self):
        os.mkdir(self.directory / "disk")
        mount = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                 'mount -t tmpfs -o size=1m tmpfs disk || exit; "$@"; cp -r disk/out .', "sh"]
        probe = self.execute(*mount, "mkdir", "disk/out", status=None)
        if probe.returncode != 0:
            self.skipTest(f"a small file system cannot be mounted: {probe.stderr.strip()}")
        done = self.execute(*mount, *self.job("disk/out", "fill(disk/junk)", "remove(disk/junk)"))
        self.assertRecovered(done, "(?i)no space")

    def test_a_dump_that_is_never_written_makes_run_fail(self):
        done = self.execute(*self.job("out", "limit(200)", ""), status=125)
        self.assertEqual(done.stdout, "finished\n")
        self.assertDumps(self.load(done, self.directory / "out"), "A")


class BadRequests(ScenarioCase):
    source = "vgtool/bad_requests.c"

    def survives(self, name, payloads=1):
        run = self.scenario(name, settings="ProfiledAlgs = (?s).*")
        self.assertEqual(run.stdout, "finished\n")
        self.assertEqual(run.self_cost("payload"), payloads * 200_000)
        self.assertNotIn("\033", run.stderr)
        return run

    def test_bad_pointers(self):
        self.assertNotEqual(self.survives("bad_pointers").journal("warning"), [])

    def test_a_name_that_ends_with_its_page_is_good(self):
        self.assertEqual(self.survives("name_at_the_end_of_a_page", 2).journal("warning"), [])

    def test_names_of_megabytes(self):
        self.survives("long_names")

    def test_names_that_look_like_the_format(self):
        run = self.survives("odd_names", 8)
        self.assertEqual(len(run.dumps), 2 * 7 + 1)
        self.assertIn("tab\tand\\.execute", self.rows(run, "component"))
