# SPDX-License-Identifier: MIT
"""Each dump counts once, and a run is incomplete exactly if it lacks something."""

import gzip
import json
import lzma
import os
import shutil
import signal

from harness import product
from harness.case import EVERYTHING, Case
from harness.script import ScriptCase

DATA = product.SOURCE_DIR / "tests/data"


class Reports(Case):
    in_both_modes = False

    def read(self, *words):
        return json.loads(self.algprof("report", "--json", *words).stdout)


class Copies(Reports):
    def copy(self, sample, name):
        return shutil.copytree(DATA / sample, self.directory / name)

    def add_copies(self, directory):
        for path in list(directory.iterdir()):
            data = path.read_bytes()
            for suffix, copy in ((".gz", gzip.compress(data)), (".xz", lzma.compress(data)),
                                 (".bak", data), (".1", data), ("~", data[:len(data) // 2])):
                path.with_name(path.name + suffix).write_bytes(copy)

    def test_copies_of_a_runs_files(self):
        for sample, view in (("run-v1", "event"), ("run-io-v1", "file"), ("run-v1", "function")):
            run = self.copy(sample, view)
            expected = self.read("--by", view, run)
            dumps = sorted(self.copy(sample, f"{view}.copy").glob("callgrind.out.*"))
            self.add_copies(run)
            self.assertEqual(self.read("--by", view, run), expected)
            self.assertEqual(self.read("--by", view, run, f"{run}.copy", run, *dumps), expected)

    def test_an_edited_copy(self):
        run = self.copy("run-v1", "run")
        dump = min(run.glob("callgrind.out.*"))
        edited = self.write("edited", dump.read_text().replace("\ncmd: ", "\ncmd: /moved/"))
        report = self.read(run, edited)
        self.assertEqual(report["totals"], self.read(run)["totals"])
        self.assertIn(f"note: {edited} is a copy of {dump}, and was left out", report["warnings"])

    def test_an_export_beside_its_run(self):
        run = self.copy("run-v1", "run")
        totals = self.read(run)["totals"]
        self.algprof("export", "--format=callgrind", "-o", "merged", run)
        shutil.copy(self.directory / "merged", run / "callgrind.out.merged")
        for paths in ([run], ["merged", run], ["merged", *run.glob("callgrind.out.node*")]):
            report = self.read(*paths)
            self.assertEqual((report["totals"], report["incomplete"]), (totals, False))
            self.assertRegex(str(report["warnings"]), "merged is an export.* left out")
        first, second = sorted(run.glob("callgrind.out.node*"))[:2]
        self.assertIn("count twice", self.algprof("report", "merged", first, status=1).stderr)
        self.algprof("export", "--format=callgrind", "-o", "first", first)
        self.assertEqual(self.read("first", second)["totals"], self.read(first, second)["totals"])
        self.assertIn("may count twice", str(self.read("first", "merged")["warnings"]))

    def test_a_packed_copy_in_another_tools_directory(self):
        text = "pid: 7\nevents: Ir\nfn=f\n1 5\ntotals: 5\n"
        self.write("callgrind.out.7", text)
        (self.directory / "callgrind.out.7.xz").write_bytes(lzma.compress(text.encode()))
        self.assertEqual(self.read(".")["totals"], {"Ir": 5})

    def test_copies_of_timelines(self):
        run = self.copy("timelines-v1/pair", "run")
        expected = self.algprof("predict", run).stdout
        self.add_copies(run)
        self.assertEqual(self.algprof("predict", run).stdout, expected)

    def test_a_run_and_its_trials(self):
        run = self.copy("run-v1", "run")
        for experiment in "ab":
            self.algprof("db", "add", "--project=p", "--experiment", experiment, run)
        for paths in ((run, "trial:1"), ("trial:1", "trial:2")):
            self.assertEqual(self.read(*paths)["totals"], self.read(run)["totals"])
        done = self.algprof("report", "trial:1", min(run.glob("callgrind.out.*")), status=1)
        self.assertIn("count twice", done.stderr)

    def test_a_copy_is_no_repetition(self):
        first, second = (self.copy("run-native-v1", name) for name in "ab")
        self.assertIn("b is a copy", self.algprof("scale", first, second).stderr)

    def test_other_tools_files(self):
        text = "events: Ir\nfn=f\n1 5\ntotals: 5\n"
        for head, names, processes in (
                ("version: 1\npid: 7\n", ["callgrind.out.7", "callgrind.out.7.1", "saved"], 1),
                ("", ["a.out.7", "a.out.7.bak", "a.out.8", "a.out.8.bak", "saved"], 2),
                ("", ["saved", "a.out.7"], 1)):
            report = self.read(*(self.write(name, head + text) for name in names))
            self.assertEqual(report["totals"], {"Ir": 5 * processes})
            self.assertEqual(str(report["warnings"]).count("is a copy"), len(names) - processes)

    def test_files_that_differ_only_late_both_count(self):
        start = "events: Ir\nfn=f\n" + "1 1\n" * 20_000
        report = self.read(self.write("a", start + "1 2\n"), self.write("b", start + "1 3\n"))
        self.assertEqual(report["totals"], {"Ir": 40_005})


class Losses(Reports, ScriptCase):
    def assertLost(self, *arguments):
        done = self.algprof("run", "-o", "out", *arguments, status=125)
        self.assertIn("part of its profile was lost", done.stderr)
        self.assertTrue(self.read("out")["incomplete"])
        shutil.rmtree(self.directory / "out")

    def test_a_directory_that_is_emptied_between_two_programs(self):
        for removal in ("rm -r out; mkdir out", "rm out/journal.* out/callgrind.*"):
            self.assertLost("-sProfiledAlgs=Alg", "--", "sh", "-c", f'"$@"; {removal}; "$@"', "sh",
                            *self.script("+Alg A -Alg"))

    def test_a_directory_that_is_replaced_between_two_dumps(self):
        (self.directory / "new").mkdir()
        self.assertLost("-sDumpAfterEachEvent=yes", "--", *self.script(
            "!BeginEvent A !EndEvent rename(out,old) rename(new,out) !BeginEvent B !EndEvent"))

    def three_dumps(self):
        self.algprof("run", "-o", "out", "-sDumpAfterEachEvent=yes", "--",
                     *self.script("!BeginEvent A !EndEvent " * 3))
        return sorted(self.directory.glob("out/callgrind.out.*"))

    def test_a_dump_that_another_has_replaced(self):
        first, _, last = self.three_dumps()
        for replace in (shutil.copy, os.link):
            first.unlink()
            replace(last, first)
            report = self.read("out")
            self.assertTrue(report["incomplete"])
            self.assertIn("dump 1 of process", report["warnings"][0])

    def test_a_gap_in_dumps_without_their_journal(self):
        dumps = self.three_dumps()
        for lost in (None, *dumps[:2]):
            loose = self.new_path("loose")
            loose.mkdir()
            kept = [shutil.copy(dump, loose) for dump in dumps if dump != lost]
            self.assertEqual(self.read(loose)["incomplete"], lost is not None)
            self.assertFalse(self.read(*kept)["incomplete"])

    def test_a_run_without_its_first_process(self):
        run = shutil.copytree(DATA / "run-v1", self.directory / "run")
        for path in run.glob("*.0009225.*"):
            path.unlink()
        self.assertTrue(self.read(run)["incomplete"])

    def test_a_run_without_one_of_its_children(self):
        for option in (EVERYTHING, "--native"):
            run = self.new_path("run")
            job = self.algprof("run", option, "-o", run, "--", "sh", "-c",
                               "sleep 0.2 & echo $!; wait")
            self.assertFalse(self.read(run)["incomplete"])
            for path in run.glob(f"*.{int(job.stdout):07}.*"):
                path.unlink()
            self.assertTrue(self.read(run)["incomplete"])


class Workers(Reports):
    in_both_modes = True

    def job(self, how):
        return ["algprof", "run", "-f", "task", "-o", how, "--", product.build("workers.c"), how]

    def test_a_job_that_ends_its_worker(self):
        for how, calls in (("terminate", 2), ("group", 2), ("user", 2), ("kill_idle", 1)):
            self.assertNotIn("warning", self.execute(*self.job(how)).stderr)
            report = self.read(how)
            self.assertEqual((report["incomplete"], report["rows"][0]["calls"]), (False, calls))

    def test_a_pipeline_that_ends_its_writer(self):
        self.algprof("run", "-o", "out", "--", "sh", "-c", "while echo; do :; done | :")
        self.assertFalse(self.read("out")["incomplete"])

    def test_a_worker_that_crashed_or_lost_costs(self):
        for how in ("crash", "kill_busy"):
            self.execute(*self.job(how))
            self.assertTrue(self.read(how)["incomplete"])

    def test_a_signal_from_outside(self):
        for victim in (0, 1):
            job = self.start(self.job("wait"))
            os.kill(int(job.stdout.readline().split()[victim]), signal.SIGTERM)
            self.finish(job)
            self.assertTrue(self.read("wait")["incomplete"])
            shutil.rmtree(self.directory / "wait")
