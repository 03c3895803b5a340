# SPDX-License-Identifier: MIT
"""Generated code, and its names in /tmp/perf-PID.map."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import product
from harness.case import EVERYTHING, Case

GENERATED = "(generated)"


def loops(calls, turns):
    return calls * (2 * turns + 1)


class MapCase(Case):
    def mapped(self, *command, options=(), **how):
        """Profiles a job that prints its PIDs, and later removes their maps."""
        run = self.profile(*command, options=options, **how)
        self.maps = [Path(f"/tmp/perf-{int(pid)}.map") for pid in run.stdout.split()]
        for path in self.maps:
            self.addCleanup(path.unlink, missing_ok=True)
        return run

    def components(self, run):
        return {name: (row["calls"], row["self"]["Ir"])
                for name, row in self.rows(run, "component").items()}


class PerfMap(MapCase):
    def scenario(self, words, *options, **how):
        return self.mapped(product.build("vgtool/generated/perf_map.c"), *words.split(),
                           options=options or [EVERYTHING], **how)

    def named(self, run):
        return {name: (row["calls"], row["self"]["Ir"])
                for name, row in self.rows(run, "function").items() if row["object"] == GENERATED}

    def test_a_growing_map_names_code_in_any_kind_of_memory(self):
        for memory in "growing", "writable", "shared":
            with self.subTest(memory):
                self.assertEqual(self.named(self.scenario(memory)),
                                 {"jit_filter": (4, loops(4, 1000)),
                                  "jit_sum": (5, loops(5, 3000))})
                self.assertEqual(self.components(self.scenario(memory, "-f", "jit_sum")),
                                 {"jit_sum.execute": (5, loops(5, 3000))})

    def test_the_map_is_left_as_it_is(self):
        self.scenario("growing")
        self.assertEqual(self.maps[0].read_text(), "200000000 6 jit_filter\n200000040 6 jit_sum\n")

    def test_callgrinds_options_select_generated_code(self):
        self.assertEqual(self.scenario("growing", "--toggle-collect=jit_f*").total(),
                         loops(4, 1000))

    def test_names_that_come_after_the_code_has_run(self):
        self.assertEqual(self.named(self.scenario("late")),
                         {"jit_filter": (4, loops(4, 1000)), "adapter": (5, 5),
                          "jit_sum": (5, loops(5, 3000))})
        self.assertRegex(self.scenario("late", "-f", "jit_sum").stderr,
                         "'jit_sum' matched no function.*flushed before its code runs")

    def test_every_form_of_line(self):
        self.assertEqual(self.named(self.scenario("forms")),
                         {"long Job.work(int, long)": (4, loops(4, 1000)),
                          "JS:*sum /my src/a.js:1:14": (5, loops(5, 3000)),
                          "no end": (1, loops(1, 10))})
        self.assertEqual(self.components(self.scenario("forms", "-f", "Job.work", "-f", "sum")),
                         {"Job.work.execute": (4, loops(4, 1000)),
                          "JS:sum.execute": (5, loops(5, 3000))})

    def test_an_address_that_is_used_again(self):
        self.assertEqual(self.named(self.scenario("reused")),
                         {"first": (30007, loops(30007, 1)), "second": (24, loops(24, 1)),
                          "third": (17, loops(17, 1)), "direct": (20, 40)})
        self.assertEqual(self.components(self.scenario("reused", "-f", "second")),
                         {"second.execute": (24, loops(24, 1))})

    def test_a_selected_function_that_is_overwritten_and_compiled_again(self):
        self.assertEqual(self.components(self.scenario("rewritten", "-f", "jit_sum")),
                         {"jit_sum.execute": (5, loops(5, 3000))})

    def test_unmapped_code_loses_its_name(self):
        run = self.scenario("unmapped")
        self.assertEqual(self.named(run), {"first": (3, loops(3, 1000))})
        self.assertEqual(run.self_cost("0x0000000200000000"), loops(5, 1000))

    def test_a_child_inherits_names_and_has_its_own_map(self):
        self.assertEqual(self.named(self.scenario("forked")),
                         {"inherited": (3, loops(3, 1000)), "child": (5, loops(5, 1000)),
                          "parent": (7, loops(7, 1000))})

    def test_a_map_that_was_there_before_the_program(self):
        self.assertEqual(self.named(self.scenario("appending after_exec")),
                         {"fresh": (5, loops(5, 1000))})
        self.assertEqual(set(self.named(self.scenario("growing after_exec"))),
                         {"jit_filter", "jit_sum"})

    def refuses(self, scenario, cause):
        run = self.scenario(scenario)
        self.assertEqual(run.self_cost("0x0000000200000000"), loops(3, 1000))
        self.assertIn(f"{self.maps[0]} was not read: {cause}", run.stderr)

    def test_only_a_regular_file_is_read(self):
        self.refuses("fifo", "it is not a regular file")
        self.refuses("linked", "it is not a regular file")

    def test_another_users_file_is_not_read(self):
        if os.geteuid() != 0:
            self.skipTest("only root can give a file away")
        self.refuses("foreign", "another user owns it")

    def test_a_large_map(self):
        self.assertEqual(self.components(self.scenario("large", "-f", "jit_sum")),
                         {"jit_sum.execute": (5, loops(5, 3000))})

    def test_runs_with_other_addresses_and_pids_are_the_same(self):
        old, new = (self.scenario(memory, "-f", "jit_.*") for memory in ("growing", "shared"))
        done = self.algprof("diff", "--by", "function", "--json", old.directory, new.directory)
        self.assertEqual({row["name"]: row["status"] for row in json.loads(done.stdout)["rows"]},
                         {"jit_sum": "unchanged", "jit_filter": "unchanged"})

    def test_diff_pairs_the_functions_of_two_trees(self):
        old, new = (self.scenario(tree, "-f", "work", "-f", "sum")
                    for tree in ("old_tree", "new_tree"))
        done = self.algprof("diff", "--by", "function", "--json", old.directory, new.directory)
        self.assertEqual({row["name"]: row["delta"]["Ir"]
                          for row in json.loads(done.stdout)["rows"]},
                         {"py::work:/new/cuts.py": 0, "JS:o*sum /new/a.js:3:14": 1000})

    def test_advice_for_a_python_function(self):
        self.assertRegex(self.scenario("growing", "-f", "py::work").stderr,
                         "'py::work' matched no function.*-X perf")


SCRIPT = """
def work(n):
    return sum(range(n))

class Fitter:
    def fit(self):
        return work(2000) + work(1000)

def cut(event):
    return Fitter().fit()

if __import__("sys").argv[0]:
    print(__import__("os").getpid())
    for event in range(5):
        cut(event)
"""

ASK_PYTHON = """import sys, sysconfig
sys.activate_stack_trampoline, sys.is_stack_trampoline_active
print(sys.executable, *sysconfig.get_config_vars("INCLUDEPY", "LIBDIR", "LDVERSION"), sep="\\n")
"""


class Python(MapCase):
    def setUp(self):
        super().setUp()
        for name in filter(shutil.which, ["python3", "python3.12", "python3.13", "python3.14"]):
            done = subprocess.run([name, "-c", ASK_PYTHON], capture_output=True, text=True)
            if done.returncode == 0:
                self.python, self.headers, self.libraries, self.version = done.stdout.splitlines()
                break
        else:
            self.skipTest("there is no Python 3.12 or later on the PATH")
        self.script = self.write("cuts.py", SCRIPT)

    def run_script(self, *options, **how):
        return self.mapped(self.python, "-S", "-X", "perf", self.script, options=options, **how)

    def calls(self, run):
        return {name: row["calls"] for name, row in self.rows(run, "function").items()
                if row["file"] == str(self.script)}

    def test_a_function_is_selected_by_any_of_its_names(self):
        for pattern in "work", "py::work*", f"py::work:{self.script}":
            with self.subTest(pattern):
                run = self.run_script("-f", pattern)
                calls, cost = self.components(run)["py::work.execute"]
                self.assertEqual((calls, cost), (10, run.total()))
                self.assertGreater(cost, 5 * 3000 * 10)  # a turn takes at least ten instructions
                self.assertEqual(self.calls(run)[f"py::work:{self.script}"], 10)

    def test_functions_as_events_and_components(self):
        run = self.run_script(settings="ProfiledAlgs = Fitter\nIgnoreFirstNEvents = 2\n[hooks]\n"
                                       "Event = cut\nComponent = (?<component>\\w+)\\.fit\n")
        self.assertEqual(self.components(run)["Fitter.execute"][0], 3)
        self.assertEqual(self.calls(run)[f"py::work:{self.script}"], 6)
        self.assertGreater(run.inclusive(f"py::<module>:{self.script}"), 0)

    def test_advice(self):
        self.assertRegex(self.run_script("-f", "fit").stderr, "matched no .*try 'py::Fitter.fit'")
        run = self.profile(self.python, "-S", self.script, options=["-f", "work"])
        self.assertRegex(run.stderr, "'work' matched no function.*-X perf")

    def test_regress_follows_a_function_into_another_tree(self):
        old = self.run_script("-f", "cut")
        (self.directory / "new").mkdir()
        self.script = self.write("new/cuts.py", SCRIPT.replace("2000", "4000"))
        new = self.run_script("-f", "cut")
        text = self.algprof("regress", "--baseline", old.directory, new.directory, status=3).stdout
        self.assertRegex(text, r"py::work:\S*new/cuts.py \(from ")  # a long path is shortened
        self.assertNotIn("(from 0 ", text)

    def test_a_function_inside_a_cpp_job(self):
        if not Path(self.libraries, f"libpython{self.version}.so").exists():
            self.skipTest(f"{self.python} has no shared library")
        job = product.build("vgtool/generated/embeds_python.cpp", f"-I{self.headers}",
                            f"-L{self.libraries}", f"-lpython{self.version}",
                            f"-Wl,-rpath,{self.libraries}")
        run = self.mapped(job, self.script, options=["-f", "Selector::execute"],
                          env={"PYTHONPERFSUPPORT": "1"})
        self.assertEqual(self.calls(run), {f"py::cut:{self.script}": 5,
                                           f"py::Fitter.fit:{self.script}": 5,
                                           f"py::work:{self.script}": 10})
        paths = {tuple(re.findall(r"py::([\w.]+):", name))
                 for name in self.rows(run, "path", "--top", "0")}
        self.assertEqual({path for path in paths if "work" in path},
                         {("cut", "Fitter.fit", "work")})
