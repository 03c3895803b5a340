# SPDX-License-Identifier: MIT
"""Stubs, plug-ins, stripped and generated code."""

import re
import shutil

from harness import product
from harness.case import EVERYTHING, ScenarioCase

PLUGIN = ("vgtool/plugin.c", "-shared", "-fPIC")


class LoadedCode(ScenarioCase):
    source = "vgtool/loaded_code.c"

    def calls_directly(self, caller, callee, section, *flags):
        sections = self.execute("readelf", "-SW", product.build(self.source, *flags)).stdout
        self.assertIn(f" {section} ", sections)
        run = self.scenario(caller, flags=flags)
        self.assertEqual(run.callers(callee), {caller: 1000})
        self.assertEqual([name for name in run.callees(caller) if re.match(r"0x|\?", name)], [])
        return run

    def test_the_plt_belongs_to_the_caller(self):
        run = self.calls_directly("stubs", "getppid", ".plt")
        reference = self.callgrind(product.build(self.source), "stubs")
        self.assertEqual(run.self_cost("stubs"), reference.self_cost("stubs"))

    def test_plt_sec(self):
        self.calls_directly("stubs", "getppid", ".plt.sec", "-fcf-protection=full", "-Wl,-z,ibtplt")

    def test_plt_got(self):
        self.calls_directly("address_taken", "getpgrp", ".plt.got")

    def test_no_plt(self):
        self.calls_directly("stubs", "getppid", ".got", "-fno-plt")

    def test_a_static_executable(self):
        self.calls_directly("stubs", "getppid", ".text", "-static", "-Wl,--no-warnings")

    def test_lazy_binding(self):
        run = self.scenario("stubs", flags=["-Wl,-z,lazy"])
        callers = run.callers("getppid")
        # The first call comes by way of the dynamic linker.
        self.assertEqual(sum(callers.values()), 1000)
        self.assertGreaterEqual(callers["stubs"], 999)
        self.assertEqual(run.inclusive("getppid"), run.self_cost("getppid"))

    def test_generated_code_replaced_at_one_address(self):
        run = self.scenario("generated")
        self.assertEqual(sum(run.callees("run").values()), 3000)
        self.assertEqual(run.inclusive("run") - run.self_cost("run"), 1000 * (3 + 5 + 7))

    def with_plugins(self, name):
        shutil.copy(product.build(*PLUGIN), self.directory / "first.so")
        shutil.copy(product.build(*PLUGIN, "-DNAME=second_work", "-DCOST=300000"),
                    self.directory / "second.so")
        run = self.scenario(name)
        self.assertEqual(len(set(run.stdout.split())), 1, "the plug-ins had different addresses")
        return run

    def test_unloaded_libraries_keep_their_names(self):
        run = self.with_plugins("unloaded")
        self.assertEqual(run.arc("plugin_run", "first_work"), (7, 700_000))
        self.assertEqual(run.arc("plugin_run", "second_work"), (3, 900_000))
        objects = {name.rpartition("/")[2]: row["self"]["Ir"]
                   for name, row in self.rows(run, "object").items()}
        self.assertAbout(objects["first.so"], 700_000, glue=500)
        self.assertAbout(objects["second.so"], 900_000, glue=500)

    def test_a_library_replaced_under_its_name(self):
        run = self.with_plugins("replaced")
        self.assertEqual(run.arc("plugin_run", "first_work"), (2, 200_000))
        self.assertEqual(run.arc("plugin_run", "second_work"), (3, 900_000))

    def test_stripped_functions_are_named_by_their_offsets(self):
        program = product.build("vgtool/control_flow.c")
        self.execute("strip", "-o", "stripped", program)
        offsets = {name: f"0x{offset}" for offset, name in
                   re.findall(r"^(\w+) [tT] (\w+)$", self.execute("nm", program).stdout, re.M)}
        run = self.profile("./stripped", "dispatcher_cycle", options=[EVERYTHING])
        self.assertEqual(run.arc(offsets["dispatch"], offsets["fit"]), (1, 6_000_000))
