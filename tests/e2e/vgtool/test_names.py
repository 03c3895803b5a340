# SPDX-License-Identifier: MIT
"""Any name that a report prints selects its function."""

import os
import shutil

from harness import product
from harness.case import EVERYTHING, Case


class Names(Case):
    def build(self, compiler, *words):
        """Finds the compiler on the developer's PATH, since rustup installs it at home."""
        path = shutil.which(compiler)
        if not path:
            self.skipTest(f"{compiler} is not installed")
        homes = {name: os.environ[name] for name in ("HOME", "RUSTUP_HOME") if name in os.environ}
        self.execute(path, *words[:-1], "-o", "job", product.PROGRAMS_DIR / words[-1],
                     env={**homes, "GOCACHE": str(product.BUILD_DIR / "tests/programs/go")})

    def printed(self):
        """The names of the job's own functions, as in the JSON, the table and --raw."""
        run = self.profile("./job", options=[EVERYTHING])
        rows = self.report(run, "function")["rows"]
        lines = self.algprof("report", "--by", "function", "--top", "0", run.directory).stdout
        heading, *table = lines[lines.index("Self Ir"):].splitlines()[:1 + len(rows)]
        column = next(line for line in lines.splitlines() if heading in line).index("Function")
        names = [(row, line[column:]) for row, line in zip(rows, table)]
        names += [(row, row["name"])
                  for row in rows + self.report(run, "function", "--raw")["rows"]]
        return {name for row, name in names if row["object"].endswith("/job") and row["calls"] > 0}

    def assertAllMatch(self, names, least):
        self.assertGreaterEqual(len(names), least)
        for option in ("--function", "--toggle-collect"):
            run = self.profile("./job", options=[f"{option}={name}" for name in sorted(names)])
            self.assertNotIn("matched", run.stderr)
            self.assertEqual([record[1] for record in run.journal("selector")
                              if record[0] == "function"], ["1"] * len(names))

    def components(self, *patterns):
        run = self.profile("./job", options=[f"--function={pattern}" for pattern in patterns])
        return {name.removesuffix(".execute"): (row["calls"], row["self"]["Ir"])
                for name, row in self.rows(run, "component").items()}

    def test_cxx(self):
        self.build("g++", "-O0", "-g", "vgtool/names.cpp")
        self.assertAllMatch(self.printed(), 200)

    def test_a_template_without_its_arguments_and_one_overload(self):
        self.build("g++", "-O2", "vgtool/names.cpp")
        self.assertEqual(self.components("smooth", "Fitter::fit", "overloaded(int)", "hidden"), {
            "smooth<float>": (1, 2000), "smooth<double>": (1, 2000), "Fitter<int>::fit": (1, 3000),
            "overloaded": (1, 4000), "hidden": (1, 1000)})

    def test_fortran(self):
        self.build("gfortran", "-O0", "-g", "modules.f90")
        self.assertAllMatch(self.printed(), 4)
        found = self.components("physics::advance", "outside")
        calls = {name: row[0] for name, row in found.items()}
        self.assertEqual(calls, {"physics::advance": 3, "outside": 1})
        run = self.profile("./job", settings="ProfiledAlgs = physics::advance\n"
                                             "[hooks]\nComponent = physics::advance; inner\n")
        self.assertEqual(self.rows(run, "component")["inner.execute"]["calls"], 6)

    def test_rust(self):
        self.build("rustc", "-O", "vgtool/names.rs")
        self.assertAllMatch(self.printed(), 10)
        of_pair, of_array = sorted(cost for _, cost in self.components(".*Stage>::fit").values())
        self.assertAbout(of_pair, 2000, glue=10)
        self.assertAbout(of_array, 10_000, glue=10)

    def test_go(self):
        self.build("go", "build", "vgtool/names.go")
        # Which of the run-time library's functions run differs from run to run.
        self.assertAllMatch({name for name in self.printed() if name.startswith("main.")}, 7)
        found = self.components(r"main\..*Run")
        self.assertAbout(found.pop("main.(*Fitter).Run")[1], 3000)
        self.assertAbout(found.pop("main.(*Finder).Run")[1], 6000)
        self.assertEqual(found, {})

    def test_addresses_in_stripped_code(self):
        for flags in ([], ["-fno-asynchronous-unwind-tables"]):
            self.build("gcc", "-O2", *flags, "inlined.c")
            symbols = [line.split() for line in self.execute("nm", "job").stdout.splitlines()]
            helper = "0x" + next(words[0] for words in symbols if words[-1] == "helper")
            self.execute("strip", "job")
            names = self.printed()
            self.assertIn(helper, names)
            self.assertAllMatch(names, 3)
            self.assertEqual(self.components(helper), {helper: (1, 1000)})
