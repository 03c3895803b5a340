# SPDX-License-Identifier: MIT
"""Each importer on our own samples. They are all of one job, which tests/data/README.md gives."""

from dumps.test_importing import ROOT, Reading, figures
from harness.samples import OWN

SELF = {"main": 100, "fit": 600, "solve": 300}
INCLUSIVE = {"main": 1000, "fit": 900, "solve": 300}
CACHES = {"Ir": 1000, "Dr": 400, "Dw": 200, "I1mr": 6, "D1mr": 50, "D1mw": 40, "ILmr": 3,
          "DLmr": 20, "DLmw": 10}
MESSAGES = {"name": "Message size", "count": 2 + 6, "mean": (2 * 20 + 6 * 60) / 8, "min": 10,
            "max": 60}


def costs(report, kind, metric=None):
    """By function, without the marks that PHP and Perl add to a name."""
    found = {}
    for row in report["rows"]:
        name = row["name"].strip("{}").rpartition("::")[2]
        found[name] = found.get(name, 0) + row[kind][metric or report["metrics"][0]]
    return {name: cost for name, cost in found.items() if name not in (ROOT, "RUNTIME")}


def times(factor, table):
    return {name: factor * cost for name, cost in table.items()}


class Callgrind(Reading):
    def test_each_writers_layout_gives_the_same_job(self):
        # Sampling profilers do not count calls: pprof writes 0, and gperftools the samples.
        for name, totals, calls in (
                ("callgrind", CACHES, 2), ("xdebug-2", {"Time": 1000, "Memory": 64}, 2),
                ("xdebug-3", {"Time_(10ns)": 1000, "Memory_(bytes)": 64}, 2),
                ("pprof-cpu", {"cpu(ms)": 1000}, 0), ("pprof-heap", {"inuse_space(kB)": 1000}, 0),
                ("gperftools", {"Hits": 1000}, 300), ("pyprof2calltree", {"ns": 1000}, 2),
                ("nytprof", {"Ticks": 1000}, 2)):
            with self.subTest(name):
                report = self.read(OWN / f"callgrind/{name}.out")
                self.assertEqual((report["totals"], report["warnings"]), (totals, []))
                self.assertEqual(costs(report, "self"), SELF)
                self.assertEqual(costs(report, "inclusive"), INCLUSIVE)
                self.assertEqual([row["calls"] for row in report["rows"] if "solve" in row["name"]],
                                 [calls])

    def test_appended_profiles_add_up_and_one_that_did_not_end_is_a_warning(self):
        report = self.read(OWN / "callgrind/xdebug-appended.out")
        self.assertEqual(list(report["totals"].values()), [1000, 64, 0, 0])
        self.assertEqual(costs(report, "self"), SELF)
        self.assertRegex("".join(report["warnings"]), "out:21: .*before this line has no summary:$")

    def test_old_and_new_cachegrind(self):
        for name, totals in (("old", CACHES), ("new", {"Ir": 1000})):
            with self.subTest(name):
                report = self.read(OWN / f"cachegrind/{name}.out")
                self.assertEqual((report["totals"], report["warnings"]), (totals, []))
                self.assertEqual(costs(report, "self"), SELF)

    def test_inlined_code_keeps_its_line(self):
        for name in ("callgrind/callgrind.out", "cachegrind/old.out"):
            lines = costs(self.read(OWN / name, view="line"), "self")
            self.assertEqual({line: cost for line, cost in lines.items() if cost},
                             {"/src/job.c:10": 300, "/src/job.c:20": 500, "/src/vector.h:5": 100,
                              "/src/job.c:30": 60, "/src/job.c:32": 40}, name)


class Tau(Reading):
    def test_a_header_without_a_metric_means_time(self):
        report = self.read(OWN / "tau/old")
        self.assertEqual((report["totals"], report["warnings"]), ({"TIME": 1000}, []))
        self.assertEqual((costs(report, "self"), costs(report, "inclusive")), (SELF, INCLUSIVE))

    def test_two_workers_add_up_and_have_a_mean(self):
        for name, metric in (("call-paths", "TIME"), ("threads", "TIME"), ("metrics", "TIME"),
                             ("perfdbf.xml", "time")):
            with self.subTest(name):
                report = self.read(OWN / "tau" / name, "--over", "thread")
                self.assertEqual((report["workers"]["count"], report["warnings"]), (2, []))
                self.assertEqual(report["totals"][metric], 1000 + 2000)
                self.assertEqual(costs(report, "self", metric), times(1 + 2, SELF))
                self.assertEqual(costs(report, "inclusive", metric), times(1 + 2, INCLUSIVE))
                fit = report["named"]["fit"]
                self.assertEqual(fit["calls"], 2 + 2)
                self.assertEqual(figures(fit["per_worker"]["inclusive"], metric), [1350, 900, 1800])

    def test_each_directory_is_a_metric(self):
        self.assertEqual(costs(self.read(OWN / "tau/metrics"), "self", "PAPI_FP_OPS"),
                         times(10 + 20, SELF))

    def test_call_paths_are_calls(self):
        folded = self.new_path("folded")
        self.algprof("export", "--format", "folded", "-o", folded, OWN / "tau/call-paths")
        self.assertCountEqual(folded.read_text().splitlines(), [
            f"{ROOT};main 300", f"{ROOT};main;fit 1800", f"{ROOT};main;fit;solve 900"])

    def test_samples_add_nothing_to_the_total(self):
        report = self.read(OWN / "tau/sampled")
        self.assertEqual((report["totals"], report["warnings"]), ({"TIME": 1000}, []))
        self.assertEqual(costs(report, "inclusive"),
                         {f"[CONTEXT] {ROOT}": 900, "[SAMPLE] fit [{/src/job.c} {20}]": 600,
                          "[SAMPLE] solve [{/src/job.c} {10}]": 300})

    def test_metadata_names_the_process(self):
        row = self.read(OWN / "tau/call-paths", view="process")["named"]["1"]
        self.assertEqual((row["host"], row["pid"], row["command"]), ("node1", 71, "./job <input"))

    def test_user_events_of_one_name_are_merged(self):
        self.assertCountEqual(
            self.read(OWN / "tau/call-paths")["user_events"],
            [MESSAGES, {"name": "Heap (KB)", "count": 2, "mean": 200, "min": 150, "max": 250}])
        self.assertEqual(self.read(OWN / "tau/perfdbf.xml")["user_events"], [MESSAGES])
