# SPDX-License-Identifier: MIT
"""--own, and the user's lines in a diagnosis and in the summary after a run."""

import json
import os
import shutil
from collections import Counter

from harness import product
from harness.case import EVERYTHING, Case

SOURCE = product.PROGRAMS_DIR / "own_lines.cpp"
LINES = {text.split("// ")[1]: number
         for number, text in enumerate(SOURCE.read_text().splitlines(), 1) if "// " in text}
COSTS = {"callback": 1_000_000, "inlined": 100_000, "dear": 2_000_000, "recursion": 5000,
         "apply": 10_000, "lambda": 300_000, "opener": 2_000_000}


class OwnCase(Case):
    in_both_modes = False

    def scenario(self, name, *options):
        return self.profile(product.build(SOURCE), name,
                            options=options or ["-s", "ProfiledAlgs=.*"])

    def lines(self, run, option="--own", metric="Ir"):
        return Counter({row["line"]: row["self"][metric]
                        for row in self.report(run, "line", option)["rows"]
                        if row["file"].endswith(SOURCE.name)})

    def findings(self, run, *options):
        return json.loads(
            self.algprof("diagnose", "--json", *options, run.directory).stdout)["findings"]

    def assertAddsUp(self, run):
        totals = self.report(run, "component")["totals"]
        for view in ("function", "line", "object", "inlined", "path"):
            rows = self.report(run, view, "--own")["rows"]
            for metric, total in totals.items():
                self.assertEqual(sum(row["self"][metric] for row in rows), total, (view, metric))


class Exact(OwnCase):
    def test_each_line_has_what_it_caused(self):
        run = self.scenario("component")
        lines = self.lines(run)
        for name, cost in COSTS.items():
            self.assertAbout(lines[LINES[name]], cost)
        self.assertEqual(sum(lines.values()), run.total())
        listing = self.algprof("annotate", "--own", run.directory).stdout
        self.assertRegex(listing,
                         r"2,000,0\d\d .*// dear\n.*\(2,000,0\d\d\).* 1 call: library::dis")
        self.assertNotIn("library.h", listing)

    def test_functions_and_their_calls_agree(self):
        run = self.scenario("component")
        rows, before = self.rows(run, "function", "--own"), self.rows(run, "function")
        self.assertAbout(rows["dear()"]["self"]["Ir"], 2_105_000, 200)
        self.assertAbout(rows["cheap()"]["self"]["Ir"], 10_000)
        self.assertAbout(next(row["self"]["Ir"] for name, row in rows.items()
                              if "lambda" in name and "library" not in name), 300_000)
        for name in ("dear()", "cheap()", "callback()"):
            for key in ("inclusive", "calls"):
                self.assertEqual(rows[name][key], before[name][key], name)
        self.assertFalse({"library::leaf()", "library::pong(int)"} & set(rows))
        dispatch = rows["library::dispatch(void (*)())"]
        self.assertEqual((dispatch["calls"], dispatch["self"]["Ir"], dispatch["inclusive"]),
                         (1, 0, rows["callback()"]["self"]))
        for name in ("dear()", "cheap()"):
            callees = json.loads(self.algprof("report", "--own", "--json", "--callees", name,
                                              run.directory).stdout)["rows"]
            self.assertEqual(sum(row["self"]["Ir"] for row in callees) + rows[name]["self"]["Ir"],
                             rows[name]["inclusive"]["Ir"])

    def test_every_view_keeps_the_totals_in_every_metric(self):
        self.assertAddsUp(self.scenario("component", EVERYTHING, "--cache-sim=yes"))

    def test_exports_and_diffs(self):
        run = self.scenario("component")
        stacks = self.algprof("export", "--own", "--format", "folded", "-o", "-", run.directory)
        self.assertRegex(stacks.stdout, r";dear\(\) 2105\d\d\d\n")
        self.assertNotIn("leaf", stacks.stdout)
        (self.directory / "export").mkdir()
        done = self.algprof("export", "--own", "--format", "callgrind", "-o",
                            "export/callgrind.out.1", run.directory)
        export = self.load(done, self.directory / "export")
        self.assertEqual(export.total(), run.total())
        self.assertAbout(export.self_cost("dear()"), 2_105_000, 200)
        changes = self.algprof("diff", "--own", "--by", "function", run.directory,
                               self.scenario("foreign").directory).stdout
        self.assertRegex(changes, r"\+2,000,\d\d\d .* foreign\(\)")

    def test_each_process_has_its_own_costs(self):
        run = self.scenario("forked", "-f", "either", "-f", "dear")
        row = json.loads(self.algprof("report", "--own", "--by", "function", "--over", "process",
                                      "--json", run.directory).stdout)["rows"]
        either = next(each for each in row if each["name"] == "either(bool)")
        self.assertAbout(either["per_worker"]["self"]["max"]["Ir"], 2_000_000)
        self.assertAbout(either["per_worker"]["self"]["min"]["Ir"], 0)

    def test_a_stored_trial(self):
        run = self.scenario("component")
        self.algprof("db", "add", "--db", "h.db", "--project", "p", "--experiment", "e",
                     run.directory)
        options = ["--own", "--over", "process"]
        stored = self.algprof("report", "--by", "function", "--json", *options, "--db", "h.db",
                              "trial:1")
        self.assertEqual(json.loads(stored.stdout)["rows"],
                         self.report(run, "function", *options)["rows"])

    def test_a_function_whose_start_was_inlined_keeps_the_rest(self):
        other = product.build("clones.c", "-O3", "-c", "-DOTHER_UNIT")
        run = self.profile(product.build("clones.c", "-O3", other), options=[EVERYTHING])
        self.assertAbout(self.rows(run, "function", "--own")["with_part"]["self"]["Ir"], 120_000,
                         300)

    def test_a_signal_is_not_caused_by_the_line_that_it_interrupts(self):
        rows = self.rows(self.scenario("interrupted", EVERYTHING), "function", "--own")
        self.assertAbout(rows["library::on_signal(int)"]["self"]["Ir"], 700_000)

    def test_a_directory_in_any_spelling(self):
        run = self.scenario("component")
        (self.directory / "link").symlink_to(SOURCE.parent)
        for directory in (SOURCE.parent, f"{SOURCE.parent}/mpi/../", "link", "./link/"):
            self.assertEqual(self.lines(run, f"--own={directory}"), self.lines(run), directory)
        rows = self.rows(run, "function", "--own=/usr/include/example")
        self.assertAbout(rows["library::dispatch(void (*)())"]["self"]["Ir"], 1_000_000)

    def test_nothing_is_own(self):
        run = self.scenario("component")
        done = self.algprof("report", "--by", "line", f"--own={SOURCE.parent}x", run.directory)
        self.assertIn("no code that ran has its source under", done.stderr)
        self.assertEqual(done.stdout, self.algprof("report", "--by", "line", run.directory).stdout)
        self.assertIn("cannot be empty",
                      self.algprof("report", "--own=", run.directory, status=2).stderr)
        system = self.profile("/bin/true", options=[EVERYTHING])
        self.assertIn("--own=DIR", self.algprof("report", "--own", system.directory).stderr)


class Estimated(OwnCase):
    def test_a_profile_by_callgrind(self):
        run = self.callgrind(product.build(SOURCE), "component", options=["--cache-sim=yes"])
        self.assertIn("estimated", " ".join(self.report(run, "line", "--own")["warnings"]))
        lines = self.lines(run)
        self.assertAbout(lines[LINES["callback"]], 1_000_000)
        # Three lines share the two calls of the leaf by the costs of their calls: 2, 1 and 2.
        self.assertAlmostEqual(lines[LINES["dear"]], 1_600_000, delta=100)
        self.assertAlmostEqual(lines[LINES["opener"]], 1_600_000, delta=100)
        self.assertAbout(lines[LINES["recursion"]], 5000)
        self.assertAddsUp(run)
        for row in self.report(run, "function", "--own", "--over", "process")["rows"]:
            self.assertEqual(row["per_worker"]["self"]["max"], row["self"], row["name"])

    def test_a_run_without_inlined_calls_keeps_the_function(self):
        run = self.scenario("component", "-s", "ProfiledAlgs=Own", "--read-inline-info=no")
        self.assertAbout(self.rows(run, "function", "--own")["dear()"]["self"]["Ir"], 2_105_000,
                         200)


class Findings(OwnCase):
    def test_the_summary_and_the_diagnosis_name_the_line_and_its_call(self):
        run = self.scenario("forked", "-f", "dear")
        place = f"own_lines.cpp:{LINES['dear']} in dear"
        self.assertIn(f"{place}, in library::dispatch\n", run.stderr)
        self.assertIn(f"{place}(), in library::dispatch\n",
                      self.algprof("diagnose", run.directory).stdout)
        finding = self.findings(run)[0]
        self.assertEqual((finding["source"], finding["line"], finding["callee"]),
                         (str(SOURCE), LINES["dear"], "library::dispatch(void (*)())"))
        self.assertIn("mostly inside library::leaf()", " ".join(finding["evidence"]))

    def test_a_line_is_named_with_the_inlined_function_that_it_is_in(self):
        run = self.scenario("helped", "-f", "helped")
        for line, callee in (("helper's call", ", in library::leaf"), ("helper's loop", "")):
            self.assertIn(f"own_lines.cpp:{LINES[line]} in helper (inlined into helped){callee}\n",
                          run.stderr)
        self.assertIn(f"own_lines.cpp:{LINES['helped']} in helped\n", run.stderr)
        finding = self.findings(run)[0]
        self.assertEqual((finding["function"], finding["line"]),
                         ("helped()", LINES["helper's call"]))
        self.assertIn("that line is in helper, which was inlined", " ".join(finding["evidence"]))

    def test_a_diagnosis_names_a_path_that_ran(self):
        findings = self.findings(self.scenario("component"), "--threshold", "cause=0.1")
        paths = {finding["function"]: finding["path"] for finding in findings}
        self.assertEqual(paths["callback()"],
                         ["cheap()", "library::dispatch(void (*)())", "callback()"])

    def test_a_librarys_component_is_not_put_down_to_the_event_loop(self):
        run = self.scenario("foreign")
        self.assertEqual(self.findings(run)[0]["function"], "library::leaf()")
        self.assertNotIn("own_lines.cpp", run.stderr)
        self.assertEqual(self.lines(run)[LINES["foreign"]], run.total())


class Heap(OwnCase):
    def test_allocations_go_to_the_line_that_asked_for_them(self):
        run = self.scenario("allocating", "--heap", "-f", "allocating")
        self.assertEqual(+self.lines(run, metric="allocs"),
                         {LINES["nodes"]: 1000, LINES["text"]: 1})
        self.assertRegex(run.stderr, rf"1,000 +99.9  own_lines.cpp:{LINES['nodes']} in allocating")
        finding = self.findings(run, "--metric", "allocs")[0]
        self.assertEqual((finding["hypothesis"], finding["line"]), ("allocation", LINES["nodes"]))
        self.assertIn(" --heap ", finding["command"])
        self.assertIn("push_back", finding["callee"])

    def test_annotate_lists_only_the_functions_that_allocated(self):
        run = self.scenario("allocating", "--heap", EVERYTHING)
        text = self.algprof("annotate", "--own", "--metric", "allocs", "--file", SOURCE.name,
                            run.directory).stdout
        self.assertIn("  1,001 in allocating()\n\n", text)


class Languages(OwnCase):
    """Each program has its work done by its language's library, on its line 4."""

    CPP = ("#include <map>\n"
           "int main() {\n"
           "    std::map<int, int> counts;\n"
           "    for (int i = 0; i < 50000; i++) counts[i * 7919 % 50021]++;\n"
           "}\n")

    def check(self, name, text, compiler):
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        homes = {key: os.environ[key] for key in ("HOME", "RUSTUP_HOME") if key in os.environ}
        self.execute(shutil.which(compiler), "-O", "-g", self.write(name, text), "-o", "job",
                     env=homes)
        run = self.profile("./job", options=[EVERYTHING])
        first = self.report(run, "line", "--own")["rows"][0]
        self.assertEqual(first["name"], f"{self.directory / name}:4")
        self.assertGreater(first["self"]["Ir"], run.total() / 2)
        self.assertIn(f"{name}:4 in ", run.stderr)
        self.assertEqual(self.findings(run)[0]["line"], 4)
        return run

    def test_cpp(self):
        self.check("job.cpp", self.CPP, "g++")

    def test_inlined_code_that_clang_puts_on_no_line_is_still_the_librarys(self):
        run = self.check("job.cpp", self.CPP, "clang++")
        paths = [row["name"] for row in self.report(run, "path", "--own")["rows"]]
        self.assertEqual([path for path in paths if "operator[]" in path], [])

    def test_fortran(self):
        self.check("job.f90", "program job\n"
                   "  character(40) :: text\n"
                   "  do i = 1, 2000\n"
                   "    write (text, *) sqrt(real(i))\n"
                   "  end do\n"
                   "end\n", "gfortran")

    def test_rust(self):
        self.check("job.rs", "fn main() {\n"
                   "    let mut words = Vec::new();\n"
                   "    for i in 0..20000 {\n"
                   "        words.push(format!(\"{:?}\", i as f64 / 7.0));\n"
                   "    }\n"
                   "    println!(\"{}\", words.len());\n"
                   "}\n", "rustc")
