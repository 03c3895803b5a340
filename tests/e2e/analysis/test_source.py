# SPDX-License-Identifier: MIT
"""Reports in the programmer's terms: clones, inlined code, callers, and annotated source."""

import csv
import json
import os
import re
import shutil
from pathlib import Path
from typing import Any, Dict, List, Tuple

from harness import product
from harness.case import EVERYTHING, Case, Run
from harness.product import Word

NO_INLINE_INFO = "--read-inline-info=no"


class Compilers(Case):
    def check(self, row: Any, calls: int, own: int, below: int = 0, glue: int = 300) -> None:
        self.assertEqual(row["calls"], calls)
        self.assertAbout(row["self"]["Ir"], own, glue)
        self.assertEqual(row["inclusive"]["Ir"], row["self"]["Ir"] + below)

    def clones(self, *flags: str) -> Run:
        other = product.build("clones.c", "-O3", "-c", "-DOTHER_UNIT", *flags)
        return self.profile(product.build("clones.c", "-O3", other, *flags), options=[EVERYTHING])

    def check_clones(self, run: Run, *suffixes: str) -> None:
        symbols = " ".join(self.rows(run, "function", "--raw"))
        for suffix in suffixes:
            self.assertIn(suffix, symbols, "the compiler did not make what is to be tested")
        rows = self.rows(run, "function")
        self.assertEqual([name for name in rows if re.match(r"(with_|twin).*\.", name)], [])
        self.check(rows["with_cold"], 2, 40_000, 400_000)
        self.check(rows["with_part"], 3, 120_000, 3_000_000)
        self.check(rows["with_constant"], 3, 150_000, 300_000)
        self.check(rows["with_scalar"], 1, 60_000)
        self.assertEqual([row["self"]["Ir"] for row in self.report(run, "function")["rows"]
                          if row["name"] == "twin"], [70_001, 30_001])

    def test_gccs_clones_and_fragments(self) -> None:
        self.check_clones(self.clones(), "with_cold.cold", "with_part.part", "with_scalar.isra",
                          "with_constant.constprop")

    def test_link_time_optimisation(self) -> None:
        self.check_clones(self.clones("-flto", "-flto-partition=max"), "twin.lto_priv")

    def compile(self, compiler: str, source: str, *flags: str) -> Path:
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        done = self.execute(compiler, "-gdwarf-4", *flags, product.PROGRAMS_DIR / source, "-o",
                            "job", status=None)
        if compiler == "clang" and "-lomp" in done.stderr:
            self.skipTest("clang's OpenMP library is not installed")
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.directory / "job"

    def openmp(self, compiler: str) -> Dict[str, Any]:
        return self.rows(self.profile(
            self.compile(compiler, "parallel.c", "-O2", "-fopenmp"), options=[EVERYTHING],
            env={"OMP_WAIT_POLICY": "passive"}), "function")

    def test_gccs_openmp_region_is_part_of_its_function(self) -> None:
        rows = self.openmp("gcc")
        library = rows["GOMP_parallel"]["inclusive"]["Ir"]
        self.assertEqual(rows["solve"]["calls"], 2)
        self.assertAbout(rows["solve"]["self"]["Ir"], 3_000_000)
        self.assertAbout(rows["solve"]["inclusive"]["Ir"], 9_000_000 + library, 5000)
        self.assertLess(library, 500_000)

    def test_clangs_openmp_region_is_named_as_one(self) -> None:
        regions = [row for name, row in self.openmp("clang").items() if "(OpenMP region)" in name]
        self.assertEqual(len(regions), 1)
        self.check(regions[0], 6, 3_000_000, 6_000_000)

    def test_fortran_procedures(self) -> None:
        run = self.profile(self.compile("gfortran", "modules.f90"), options=[EVERYTHING])
        rows = self.rows(run, "function")
        self.assertEqual([rows[name]["calls"] for name in ("physics::advance", "inner", "outside")],
                         [3, 6, 1])
        self.assertEqual(rows["physics::advance"]["self"]["Ir"],
                         run.self_cost("__physics_MOD_advance"))


class Inlining(Case):
    def test_a_cost_names_its_function_and_the_one_it_went_into(self) -> None:
        run = self.profile(product.build("inlined.c"),
                           options=[EVERYTHING, "--read-inline-info=yes"])
        report = self.report(run, "inlined")
        kernel, algorithm = report["rows"][:2]
        self.assertEqual([kernel[key] for key in ("name", "into", "function", "self")],
                         ["kernel", "algorithm", "algorithm", {"Ir": 6_000_001}])
        self.assertRegex(kernel["site"], r"^/.*inlined\.c:23$")
        self.assertIn(kernel["site"].replace(":23", ":"),
                      [name.rstrip("0123456789") for name in self.rows(run, "line")])
        self.assertEqual(algorithm["inclusive"]["Ir"], run.self_cost("algorithm"))
        self.assertEqual(sum(row["self"]["Ir"] for row in report["rows"]), run.total())
        text = self.algprof("annotate", "--function", "algorithm", run.directory).stdout
        self.assertRegex(text, r" 23\n *\(6,001,001\) .* \^ inlined: kernel\n")

    def test_nested_calls_in_a_library_that_is_unloaded(self) -> None:
        library = product.build(self.write("a (copy).cpp", f"""\
            #include "{product.PROGRAMS_DIR}/work.h"
            #define INLINE inline __attribute__((always_inline))
            struct Step {{ INLINE void operator()() {{ BURN(300000); }} }};
            static INLINE void walk() {{ BURN(200000); Step()(); }}
            extern "C" void entry() {{ BURN(1000); walk(); }}
            """), "-shared", "-fPIC")
        host = product.build(self.write("host.c", """\
            #include <dlfcn.h>
            int main(int count, char **words) {
                void *library = dlopen(words[count - 1], RTLD_NOW);
                ((void (*)(void))dlsym(library, "entry"))();
                return dlclose(library);
            }"""), "-ldl")
        run = self.profile(host, library, options=[EVERYTHING])
        step, walk = self.report(run, "inlined")["rows"][:2]
        self.assertEqual(step["name"], "Step::operator()()")
        self.assertEqual((step["into"], step["site"], step["function"], step["self"]),
                         ("walk", f"{self.directory}/a (copy).cpp:4", "entry", {"Ir": 300_000}))
        self.assertEqual((walk["self"], walk["inclusive"]), ({"Ir": 200_000}, {"Ir": 500_000}))

    def test_if_it_is_turned_off_a_warning_names_the_option(self) -> None:
        run = self.profile(product.build("inlined.c"), options=[EVERYTHING, NO_INLINE_INFO])
        self.assertIn(NO_INLINE_INFO, self.report(run, "inlined")["warnings"][0])


LONG = "void Fitter<" + "std::vector<Track, std::allocator<Track> >, " * 3 + "int>::run(Event&)"
GRAPH = f"""events: Ir
ob=/x/job
fl=/x/a.c
fn=main\n1 1\ncfn={LONG}\ncalls=2 1\n1 30\ncfn=Track::fit(int)\ncalls=1 1\n1 4
fn={LONG}\n1 10\ncfn=Track::fit(int)\ncalls=5 1\n1 20
fn=Track::fit(int)\n1 24
fn=Track::fit_all()\n1 3
fn=helper\n1 2
fl=/x/b.c
fn=helper\n1 1
"""


class Calls(Case):
    def neighbours(self, *arguments: Word) -> List[Tuple[str, int, int]]:
        rows = json.loads(self.algprof("report", "--json", *arguments).stdout)["rows"]
        return [(row["name"], row["calls"], row["inclusive"]["Ir"]) for row in rows]

    def test_components_are_callers_and_have_callees(self) -> None:
        run = self.profile(product.build("versions.c"), "3", settings="ProfiledAlgs = .*")
        self.assertEqual(self.neighbours("--callers", "fit", run.directory),
                         [("Fitter.execute", 3, 600_000)])
        self.assertEqual(self.neighbours("--callees", "Seeder.execute", run.directory)[0],
                         ("seed", 3, 150_000))
        done = self.algprof("report", "--callers", "seed", "--component", "Fitter", run.directory,
                            status=1)
        self.assertIn("no function 'seed' has a cost in Fitter", done.stderr)

    def test_part_of_a_name_will_do(self) -> None:
        graph = self.write("graph", GRAPH)
        for name in ("Track::fit(int)", "Track::fit", "fit", "a.c:fit", "job:fit", "FIT(INT"):
            self.assertEqual(self.neighbours("--callers", name, graph),
                             [(LONG, 5, 20), ("main", 1, 4)], name)
        self.assertEqual(self.neighbours("--callees", "void Fitter<...>::run(Event&)", graph),
                         [("Track::fit(int)", 5, 20)])

    def test_a_doubtful_name_gets_offers_that_work(self) -> None:
        graph = self.write("graph", GRAPH)
        offers = self.algprof("report", "--callers", "helper", graph, status=1).stderr
        self.assertRegex(offers, r"may mean 2 functions.*\n +2 +a.c:helper\n +1 +b.c:helper\n")
        self.assertIn("helper: 1 self",
                      self.algprof("report", "--callers", "b.c:helper", graph).stdout)
        self.assertIn("the nearest name: main",
                      self.algprof("report", "--callees", "maim", graph, status=1).stderr)
        self.algprof("report", "--callers", "main", "--callees", "main", graph, status=2)
        self.algprof("report", "--callers", "main", "--by", "line", graph, status=2)

    def test_only_tables_shorten_names(self) -> None:
        graph = self.write("graph", GRAPH)
        for view in (["--by", "function"], ["--callees", "main"]):
            self.assertIn(" void Fitter<...>::run(Event&)\n",
                          self.algprof("report", *view, graph).stdout)
            self.assertIn(LONG, self.algprof("report", *view, "--raw", graph).stdout)
            self.assertIn(LONG, [row[0] for row in self.neighbours(*view, graph)])
            table = csv.reader(self.algprof("report", *view, "--csv", graph).stdout.splitlines())
            self.assertIn(LONG, [row[0] for row in table])
        self.assertIn(LONG, self.algprof("diff", "--json", graph, graph).stdout)


class Annotate(Case):
    def setUp(self) -> None:
        super().setUp()
        self.source = self.write("a.c", "".join(f"text{line}\r\n" for line in range(1, 21)))
        self.costs(self.source)

    def costs(self, source: Word) -> None:
        self.write("costs", f"events: Ir Dr\nfl={source}\nfn=f\n2 60 1\n4 0 7\nfn=g\n15 30\n0 10\n")

    def annotate(self, *options: Word) -> str:
        return self.algprof("annotate", *options, "costs").stdout

    def lines(self, *options: str) -> List[int]:
        return [int(line) for line in re.findall(r"(\d+)  text\1$", self.annotate(*options), re.M)]

    def test_a_real_job_by_component(self) -> None:
        run = self.profile(product.build("versions.c"), "3", settings="ProfiledAlgs = .*")
        text = self.algprof("annotate", "--component", "Fitter", run.directory).stdout
        self.assertRegex(text, r"\n *600,000 +[\d.]+ +\d+ +LEAF\(fit, FIT\)\n")
        self.assertNotIn("150,000", text)

    def test_context_and_selection(self) -> None:
        self.assertEqual(self.lines(), [1, 2, 3, 4, 5, *range(12, 19)])
        self.assertEqual(self.lines("--context", "0"), [2, 15])
        self.assertEqual(self.lines("--context", "all"), list(range(1, 21)))
        self.assertEqual(self.lines("--context", "1", "--function", "g"), [14, 15, 16])
        self.assertEqual(self.lines("--context", "0", "--file", "./a.c"), [2, 15])
        self.assertRegex(self.annotate(), r"\n10 +10.0 +\(on no known line\)\n")
        self.assertNotIn("Warning", self.annotate())
        self.algprof("annotate", "--file", ".c", "costs", status=1)
        self.algprof("annotate", "--context", "some", "costs", status=2)

    def test_any_metrics(self) -> None:
        self.assertEqual(self.lines("--context", "0", "--metric", "Dr"), [2, 4])
        self.assertRegex(self.annotate("--metric", "Dr", "--metric", "all"),
                         r"Dr +Ir +% +Line\n(.*\n)+ *1 +60 +12.5 +2 +text2\n")
        self.assertIn("Ir Dr", self.algprof("annotate", "--metric", "X", "costs", status=1).stderr)

    def test_a_moved_tree_is_matched_by_the_longest_end(self) -> None:
        (self.directory / "src").mkdir()
        self.source.rename(self.directory / "src/a.c")
        self.write("a.c", "wrong\n" * 20)
        self.costs("/gone/build/../src/a.c")
        self.assertIn("No source: it was not found; --source-dir", self.annotate())
        self.assertRegex(self.annotate("--function", "f"), r"\n60 +60.0 +2\n")
        self.assertEqual(self.lines("--context", "0", "--source-dir", "."), [2, 15])
        self.algprof("annotate", "--source-dir", "a.c", "costs", status=2)

    def test_stale_sources_are_pointed_out(self) -> None:
        later = (self.directory / "costs").stat().st_mtime + 5
        os.utime(self.source, (later, later))
        self.assertIn("newer than the profile", self.annotate())
        self.write("a.c", "text1\ntext2")
        self.assertRegex(self.annotate(), r"(?s)is shorter.* text2\n.* 15 +\(beyond the end")

    def test_only_text_files_of_bounded_size_are_read(self) -> None:
        os.mkfifo(self.directory / "pipe")
        os.truncate(self.write("large", ""), 17 << 20)
        self.write("binary", "a\0b")
        for name, problem in (("pipe", "not a regular file"), (".", "not a regular file"),
                              ("large", "larger than 16 MiB"), ("binary", "not text")):
            self.costs(name)
            self.assertIn(f"No source: it is {problem}", self.annotate())

    def test_control_characters_are_escaped(self) -> None:
        self.costs(self.write("\x1b[1m.c", "\n\tx\t\x1b[2J\udcff\n"))
        self.assertIn("2          x       \\x1b[2J\\xff\n", self.annotate())
        self.assertNotIn("\x1b", self.annotate())
