# SPDX-License-Identifier: MIT
"""The cost of the calls on each line, and the options of `report` that choose and order rows."""

import csv
import json
import re
from typing import Any, Dict, List, Tuple

from harness import product, wellformed
from harness.case import EVERYTHING, Case, Run
from harness.product import Word
from harness.profile import Dump
from harness.script import UNIT, ScriptCase

SOURCE = product.PROGRAMS_DIR / "lines.cpp"
LINES = {mark: number for number, text in enumerate(SOURCE.read_text().splitlines(), 1)
         for mark in re.findall(r"// ([a-z-]+)$", text)}


class ReportCase(Case):
    def json(self, *arguments: Word) -> Any:
        return json.loads(self.algprof("report", "--json", *arguments).stdout)

    def table(self, *arguments: Word) -> List[Tuple[str, int, int]]:
        return [(row["name"], row["calls"], row["inclusive"]["Ir"])
                for row in self.json(*arguments)["rows"]]


class CallingLines(ReportCase):
    in_both_modes = False

    def job(self, *options: str) -> Run:
        return self.profile(product.build("lines.cpp"), options=options or [EVERYTHING])

    def lines(self, *arguments: Word) -> Dict[str, Any]:
        report = self.json("--by", "line", *arguments)
        self.assertEqual(sum(row["self"]["Ir"] for row in report["rows"]), report["totals"]["Ir"])
        rows = {row["name"]: row for row in report["rows"]}
        return {mark: rows[f"{SOURCE}:{line}"] for mark, line in LINES.items()
                if f"{SOURCE}:{line}" in rows}

    def callees(self, row: Any) -> List[Tuple[str, bool, int, int]]:
        return [(callee["name"], callee["inlined"], callee["calls"], callee["inclusive"]["Ir"])
                for callee in row["callees"]]

    def check_real_calls(self, lines: Dict[str, Any]) -> None:
        for mark, cost in (("cheap", 2001), ("dear", 2_000_001)):
            row = lines[mark]
            self.assertEqual(self.callees(row), [("spin", False, 1, cost)])
            self.assertEqual((row["calls"], row["callee"], row["inclusive"]["Ir"]),
                             (1, "spin", row["self"]["Ir"] + cost))
        self.assertAbout(lines["recursion"]["inclusive"]["Ir"], 4 * 5000 + 3 * 7000)
        self.assertAbout(lines["ping"]["inclusive"]["Ir"], 4 * 5000 + 3 * 7000)

    def test_a_line_has_its_calls_once_in_every_form_of_the_run(self) -> None:
        run = self.job()
        lines = self.lines(run.directory)
        self.check_real_calls(lines)
        for mark, cost in (("inlining", 13_000), ("inlined-twice", 13_000), ("inlined-work", 3000),
                           ("inlined-call", 10_000), ("inlined-lambda", 30_000),
                           ("called-lambda", 30_000), ("template", 70_000)):
            with self.subTest(mark):
                self.assertAbout(lines[mark]["inclusive"]["Ir"], cost, 20)
        self.assertEqual(lines["inlined-twice"]["self"]["Ir"], 0)
        self.assertEqual(self.callees(lines["inlining"]), [("outer", True, 0, 13_001)])

        self.algprof("export", "--format", "callgrind", "-o", "export", run.directory)
        self.algprof("db", "add", "--db", "db", "--project", "p", "--experiment", "e",
                     run.directory)
        for view in ("line", "inlined"):
            rows = sorted(self.table("--by", view, run.directory))
            self.assertEqual(sorted(self.table("--by", view, "export")), rows)
            self.assertEqual(sorted(self.table("--by", view, "--db", "db", "trial:1")), rows)
        listing = wellformed.annotate(Dump(self.directory / "export"), "--auto=yes").stdout
        self.assertRegex(listing, r"// cheap\n *2,001 .*:spin \(1x\)\n"
                                  r".*// dear\n *2,000,001 .*:spin \(1x\)\n")

        text = self.algprof("annotate", "--top", "1", run.directory).stdout
        self.assertRegex(text, r"\n +2 +0.0 +2,000,003 .* // dear\n"
                               r" +\(2,000,001\) .* \^ 1 call: spin\n")
        self.assertRegex(text, r" 13,001 .* // inlining\n +\(13,001\) .* \^ inlined: outer\n")

        callers = self.json("--callers", "operator new", run.directory)
        self.assertEqual(callers["function"], "operator new")
        self.assertEqual(len(callers["functions"]), 3)
        self.assertEqual([(row["name"], row["calls"]) for row in callers["rows"]],
                         [("allocate()", 3)])

    def test_callgrinds_own_files(self) -> None:
        self.check_real_calls(self.lines(self.callgrind(product.build("lines.cpp")).directory))

    def test_calls_inside_a_hook_are_on_the_lines_of_its_function(self) -> None:
        run = self.job("-s", "ProfiledAlgs=.*")
        lines = self.lines(run.directory)
        self.assertAbout(lines["framework"]["inclusive"]["Ir"], 60_000, 300)
        self.assertLess(lines.get("before", {"inclusive": {"Ir": 0}})["inclusive"]["Ir"], 300)
        inner = self.lines("--component", "Inner", run.directory)["framework"]
        self.assertAbout(inner["inclusive"]["Ir"], 10_000)
        self.assertRegex(self.algprof("annotate", "--function", "execute", run.directory).stdout,
                         r"// framework\n.*\^ 1 call: sequence\(\)\n.*\^ 1 call: leaf\n")


class WrittenProfiles(ReportCase):
    def test_a_calling_file_is_listed_before_the_libraries_that_it_calls(self) -> None:
        source = self.write("mine.c", "first\nsecond\n")
        headers = range(12)
        calls = "".join(f"cfi=/usr/include/{i}.h\ncfn=f{i}\ncalls=1 1\n2 50\n" for i in headers)
        callees = "".join(f"fl=/usr/include/{i}.h\nfn=f{i}\n1 50\n" for i in headers)
        self.write("costs", f"events: Ir\nfl={source}\nfn=main\n1 1\n{calls}{callees}")
        text = self.algprof("annotate", "--top", "1", "costs").stdout
        self.assertRegex(text, r" 600 +99.8 +2 +second\n(.* 1 call: f\d+\n){10}.* and 2 more")

    def test_an_older_dump_names_an_inlined_calls_file_without_its_directory(self) -> None:
        self.write("old", "events: Ir\n#algprof\tformat\t1\n#algprof\tinline\t1\t0\tg\ta.c\t7\n"
                          "fl=/x/a.c\nfn=f\n1 1\n#algprof\tin\t1\nfi=/x/g.h\n2 9\ntotals: 10\n")
        self.assertEqual(self.table("--by", "line", "old"),
                         [("/x/g.h:2", 0, 9), ("/x/a.c:1", 0, 1), ("/x/a.c:7", 0, 9)])

    def test_an_export_counts_an_openmp_region_once(self) -> None:
        self.write("costs", "events: Ir\n#algprof\tformat\t1\nfl=a.c\n"
                            "fn=main\ncfn=f\ncalls=1 1\n1 111\n2 500\n"
                            "fn=f\n3 1\ncfn=GOMP_parallel\ncalls=1 1\n4 110\n"
                            "fn=GOMP_parallel\n9 10\ncfn=f._omp_fn.0\ncalls=1 1\n9 100\n"
                            "fn=f._omp_fn.0\n5 100\ntotals: 611\n")
        self.assertIn(("a.c:4", 1, 110), self.table("--by", "line", "costs"))
        self.algprof("export", "--format", "callgrind", "-o", "export", "costs")
        self.assertIn(("f", 1, 111), self.table("--by", "function", "export"))
        self.assertEqual(self.table("--callees", "f", "export"), [("GOMP_parallel", 1, 10)])

    def test_diff_compares_the_inclusive_costs_of_lines(self) -> None:
        for name, cost in (("old", 10), ("new", 30)):
            self.write(name, f"events: Ir\nfl=/{name}/a.c\nfn=f\ncfi=b.c\ncfn=g\ncalls=1 1\n"
                             f"5 {cost}\nfl=b.c\nfn=g\n1 {cost}\n")
        self.assertRegex(self.algprof("diff", "--by", "line", "--inclusive", "old", "new").stdout,
                         r"\+20 .*/a.c:5\n")

    def test_sorting(self) -> None:
        self.write("costs", "events: Ir\nfl=a.c\nfn=main\n1 1\ncfn=big\ncalls=1 1\n2 50\n"
                            "cfn=often\ncalls=9 1\n3 9\nfn=big\n4 50\nfn=often\n5 9\n")
        for order, names in (("self", ["big", "often", "main"]),
                             ("calls", ["often", "big", "main"]),
                             ("inclusive", ["main", "big", "often"])):
            options = ["--by", "function", "--sort", order, "costs"]
            self.assertEqual([row[0] for row in self.table(*options)], names)
            rows = list(csv.reader(self.algprof("report", "--csv", *options).stdout.splitlines()))
            self.assertEqual([row[0] for row in rows[1:]], names)
            self.assertRegex(self.algprof("report", "--top", "1", *options).stdout,
                             rf"Function\n.* {names[0]}\nThe \w+ 1 of 3 rows")
        self.assertEqual(self.table("--callees", "main", "--sort", "calls", "costs"),
                         [("often", 9, 9), ("big", 1, 50)])
        self.assertEqual(self.table("--by", "line", "--sort", "calls", "costs")[0], ("a.c:3", 9, 9))
        self.assertIn("inclusive", self.algprof("report", "--sort", "x", "costs", status=2).stderr)

    def test_overloads_and_instances_are_taken_together(self) -> None:
        fits = ["Fit<int>::run(int)", "void Fit<char>::run<long>(long) const", "Fit<int>::run()"]
        self.write("costs", f"events: Ir\nfl=a.h\nfn=main\ncfn={fits[0]}\ncalls=2 1\n1 70\n"
                            f"cfn={fits[1]}\ncalls=1 1\n1 20\ncfn=Seed::run()\ncalls=1 1\n1 1\n"
                            f"fn={fits[0]}\n2 60\ncfn={fits[2]}\ncalls=2 1\n2 10\n"
                            f"fn={fits[1]}\n3 20\nfn={fits[2]}\n4 6\ncfn=leaf\ncalls=2 1\n4 4\n"
                            "fn=leaf\n5 4\nfn=Seed::run()\n6 1\n")
        report = self.json("--callers", "Fit::run", "costs")
        self.assertEqual((report["function"], report["functions"]), ("Fit::run", fits))
        self.assertEqual(self.table("--callers", "Fit::run", "costs"), [("main", 3, 90)])
        self.assertEqual(self.table("--callers", "Fit<int>::run", "costs"), [("main", 2, 70)])
        self.assertEqual(self.table("--callers", fits[2], "costs"), [(fits[0], 2, 10)])
        self.assertEqual(self.table("--callees", "Fit::run", "costs"), [("leaf", 2, 4)])
        text = self.algprof("annotate", "--function", "Fit::run", "costs").stdout
        self.assertIn("Fit::run: 86 self and 90 inclusive, in 3 calls\n", text)
        self.assertIn("".join(f"  {name}\n" for name in fits), text)
        self.assertIn("Seed::run()",
                      self.algprof("report", "--callers", "run", "costs", status=1).stderr)


class Events(ReportCase, ScriptCase):
    in_both_modes = False
    LARGE_ID = 2**64 - 1
    SCRIPT = (f"!BeginEvent@70 +X@70 A -X@70 !EndEvent@70 "
              f"!BeginEvent +X B B +Y C -Y -X !EndEvent "
              f"!BeginEvent@{LARGE_ID} +Y D D D D -Y !EndEvent@{LARGE_ID}")

    def work(self, *arguments: Word) -> Dict[str, int]:
        report = self.json(*arguments)
        self.assertEqual(sum(row["self"]["Ir"] for row in report["rows"]), report["totals"]["Ir"])
        return {row["name"]: row["self"]["Ir"] // UNIT for row in report["rows"]
                if row["self"]["Ir"] >= UNIT}

    def ids(self, *arguments: Word) -> List[Any]:
        return [row["id"] for row in self.json("--by", "event", *arguments)["rows"]
                if row["name"] != "(none)"]

    def test_components_need_no_dumps_of_their_events(self) -> None:
        run = self.play("ProfiledAlgs = .*", self.SCRIPT).directory
        self.algprof("db", "add", "--db", "db", "--project", "p", "--experiment", "e", run)
        paths: List[List[Word]] = [[run], ["--db", "db", "trial:1"]]
        for path in paths:
            self.assertEqual(self.work("--event", "2", *path), {"X.execute": 2, "Y.execute": 1})
            self.assertEqual(self.work("--event", "2-", "--component", "Y", *path),
                             {"Y.execute": 5})
            self.assertEqual(self.work("--by", "event", "--event", "1,3", *path), {"1": 1, "3": 4})
            self.assertEqual(self.ids(*path), [70, None, self.LARGE_ID])
        self.assertEqual(list(self.work("--by", "event", "--sort", "self", run)), ["3", "2", "1"])
        self.assertIn("event 9", self.json("--event", "1,9", run)["warnings"][0])
        self.assertIn("the last is 3",
                      self.algprof("report", "--event", "4-", run, status=1).stderr)
        self.assertIn("DumpAfterEachEvent", self.algprof(
            "report", "--by", "function", "--event", "2", run, status=1).stderr)
        self.algprof("report", "--event", "0", run, status=2)

    def test_functions_come_from_the_dumps_of_the_events(self) -> None:
        run = self.play("ProfiledAlgs = .*\nDumpAfterEachEvent = yes", self.SCRIPT).directory
        self.assertEqual(self.work("--by", "function", "--event", "2", run),
                         {"work_b": 2, "work_c": 1})
        self.assertEqual(self.work("--by", "function", "--event", "1,3", "--component", "Y", run),
                         {"work_d": 4})
        self.algprof("report", "--callers", "work_a", "--event", "2", run, status=1)

    def test_a_native_run_has_the_ids_too(self) -> None:
        self.algprof("run", "--native", "-o", "native", "--", *self.script(self.SCRIPT))
        self.assertEqual(self.ids("native"), [70, None, self.LARGE_ID])
        rows = self.json("--event", "3", "native")["rows"]
        self.assertEqual([(row["name"], row["calls"]) for row in rows if row["calls"]],
                         [("Y.execute", 1)])
