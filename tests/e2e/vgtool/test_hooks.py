# SPDX-License-Identifier: MIT
"""Unmodified programs, profiled by the names of their functions; and `algprof list`."""

import json

from intervals import test_rules
import workloads
from harness import product
from harness.case import EVERYTHING, Case, ScenarioCase
from harness.script import UNIT, ScriptCase

HOOKS = r"""
[hooks]
Component = (?<component>\w+)::(?<hook>initialize|start|execute|run|go|finalize)
Event     = process_event
Incident  = BeginRun, EndRun, Mark
"""


class TableThroughHooks(test_rules.Table):
    def script(self, script, name=None):
        return [product.build("vgtool/unmodified.cpp"), super().script(script, name)[1]]

    def launch(self, command, settings):
        return self.profile(*command, settings=settings + HOOKS)


class Functions(ScenarioCase):
    source = "vgtool/hooked.cpp"

    def assertSelected(self, run, **components):
        """Each component has (calls, times that `selected` ran as its own cost)."""
        rows = self.rows(run, "component")
        self.assertEqual(
            {name: (row["calls"], run.component(name).self_cost("selected") / UNIT)
             for name, row in rows.items() if name != "(none)"},
            {name if "." in name else name + ".execute": value
             for name, value in components.items()})
        self.assertEqual(run.self_cost("bystander"), 0)

    def test_exits_by_exception_longjmp_and_tail_call(self):
        for flags in [], ["-static"]:
            with self.subTest(flags=flags):
                run = self.scenario("exits", "--function=leave_by_.*", flags=flags)
                self.assertSelected(run, leave_by_exception=(1, 1), leave_by_longjmp=(1, 1),
                                    leave_by_tail_call=(1, 1))
                self.assertEqual(run.callers("leave_by_tail_call.execute"), {"exits()": 1})
                self.assertEqual(run.journal("warning"), [])

    def test_recursion(self):
        run = self.scenario("recursion", "--function=recurse")
        self.assertSelected(run, recurse=(50_000, 1))
        self.assertEqual(self.rows(run, "component")["recurse.execute"]["inclusive"]["Ir"],
                         run.total())

    def test_callgrinds_options_act_at_the_outermost_call(self):
        for name, function, units in ("recursion", "recurse", 1), ("state_machine", "ping", 300):
            with self.subTest(name):
                run = self.scenario(name, EVERYTHING, f"--dump-before={function}",
                                    f"--dump-after={function}")
                self.assertEqual([dump.self_cost("selected") / UNIT for dump in run.dumps],
                                 [0, units, 0])

    def test_a_long_chain_of_tail_calls(self):
        self.assertSelected(self.scenario("state_machine", "--function=p[io]ng"),
                            ping=(100, 100), pong=(100, 200))

    def test_clones_are_the_function_and_its_parts_are_not_further_calls(self):
        self.assertSelected(self.scenario("clones", "--function=split"), split=(2, 3))

    def test_names_have_no_return_type_parameters_or_tags(self):
        run = self.scenario("cxx_names", r"--function=physics::Fitter<int, 3>::fit<\w+>",
                            r"--function=physics::.*::operator\(\)", "--function=hidden")
        self.assertSelected(run, **{"physics::Fitter<int, 3>::fit<long>": (1, 1), "hidden": (1, 1),
                                    "physics::Fitter<int, 3>::operator()": (1, 1)})

    def test_a_return_type_may_hold_comparisons(self):
        self.assertSelected(self.scenario("return_types", r"--function=physics::\w+<2>"),
                            **{"physics::seed<2>": (1, 1), "physics::count<2>": (1, 1)})

    def test_a_thunk_is_the_function(self):
        run = self.scenario("thunks", settings="ProfiledAlgs = .*\n[hooks]\n"
                                               "Component = (?<component>.+)::execute")
        self.assertSelected(run, Large=(1, 1), Small=(1, 1))

    def test_a_dispatcher_gives_the_names(self):
        run = self.scenario("dispatcher", settings="ProfiledAlgs = Seq\n[hooks]\n"
                                                   "Dispatcher = dispatch(_, component, hook)")
        self.assertSelected(run, Seq=(1, 1), First=(1, 1), Last=(1, 1))
        self.assertIn(["1", "dispatch", "execute"], run.journal("seen"))

    def test_events_on_two_threads_keep_their_own_costs(self):
        run = self.scenario("threads", settings="DumpAfterEachEvent = yes\n[hooks]\n"
                                                "Event = process_event\nComponent = fit")
        self.assertSelected(run, fit=(4, 4))
        self.assertEqual(sorted(dump.self_cost("selected") for dump in run.dumps[:2]),
                         [2 * UNIT, 4 * UNIT])

    def test_hooks_and_calls_act_on_one_state(self):
        run = self.scenario("with_the_api", settings="ProfiledAlgs = Outer\n[hooks]\n"
                                                     "Component = reporting")
        self.assertSelected(run, Outer=(1, 1), reporting=(1, 0), Inner=(1, 1))
        self.assertEqual(run.callers("reporting.execute"), {"Outer.execute": 1})

    def test_hooks_that_come_too_late_are_reported(self):
        self.assertIn("[hooks] is ignored", self.scenario("own_settings", "--no-progress").stderr)

    def test_plain_valgrind_and_a_child_take_hooks_from_the_file(self):
        settings = self.write("hooks.ini", "ProfiledAlgs = recurse\n[hooks]\nComponent = recurse")
        run = self.tool("sh", "-c", f"cd / && {product.build(self.source)} recursion",
                        options=[f"--config={settings.name}", "--trace-children=yes"])
        self.assertSelected(run, recurse=(50_000, 1))

    def test_a_pattern_that_matches_nothing_gives_the_likely_cause(self):
        for name, pattern, flags, cause in [
                ("recursion", "recurze", [], "misspelt.*'recurse'"),
                ("cxx_names", "fit<long>", [], "whole name.*'physics::Fitter<int, 3>::fit<long>'"),
                ("recursion", "inlined_away", [], "probably inlined"),
                ("recursion", "recurse", ["-s"], "stripped")]:
            with self.subTest(pattern):
                run = self.scenario(name, f"--function={pattern}", flags=flags)
                self.assertRegex(run.stderr, f"warning: '{pattern}' matched no function.*{cause}")
                self.assertEqual(run.stderr.count("warning:"), 1, run.stderr)


class OtherPrograms(Case):
    def test_sqlite3_step_agrees_with_callgrind(self):
        command = workloads.sqlite3(0.02)
        ours = self.profile(*command, options=["--function", "sqlite3_step"])
        theirs = self.callgrind(*command, options=["--toggle-collect=sqlite3_step"])
        self.assertAlmostEqual(ours.total() / theirs.total(), 1, delta=0.001)

    def test_a_library_that_is_loaded_later(self):
        script = "import ctypes; print(ctypes.CDLL('liblzma.so.5').lzma_version_number() > 0)"
        run = self.profile(product.PYTHON, "-S", "-c", script,
                           options=["--function", "lzma_version_number"])
        self.assertEqual(run.stdout, "True\n")
        self.assertEqual(self.rows(run, "component")["lzma_version_number.execute"]["calls"], 1)

    def test_bad_hooks_stop_the_run(self):
        for option, cause in [("--function=a(", "bad pattern"),
                              ("--function=(?<component>a)", r"\[hooks\] section"),
                              ("-shooks.Dispatcher=run", "function and its arguments"),
                              ("-shooks.Dispatcher=run(name)", "'component' or 'hook'"),
                              ("-shooks.Dispatcher=run(_,_,_,_,_,_,component)", "first six")]:
            self.assertRegex(self.algprof("run", option, "--", "true", status=125).stderr, cause)


class List(ScriptCase):
    STEPS = "+Alg.Initialize -Alg.Initialize say(hello) !BeginEvent +Alg -Alg +Alg -Alg !EndEvent"
    COMPONENTS = [{"name": "Alg", "hook": "initialize", "calls": 1},
                  {"name": "Alg", "hook": "execute", "calls": 2}]
    INCIDENTS = [{"name": "BeginEvent", "calls": 1}, {"name": "EndEvent", "calls": 1}]

    def assertListed(self, done):
        listed = json.loads(done.stdout)
        self.assertEqual((listed["components"], listed["incidents"]),
                         (self.COMPONENTS, self.INCIDENTS))

    def test_a_job_leaves_nothing_behind(self):
        command = self.script(self.STEPS)
        before = set(self.directory.iterdir())
        done = self.algprof("list", "--json", "--", *command, env={"TMPDIR": str(self.directory)})
        self.assertListed(done)
        self.assertEqual(done.stderr, "hello\n")
        self.assertEqual(set(self.directory.iterdir()), before)

    def test_a_finished_run_lists_what_it_did_not_collect(self):
        run = self.play("ProfiledAlgs = Other", self.STEPS)
        self.assertListed(self.algprof("list", "--json", run.directory))
        self.assertRegex(self.algprof("list", run.directory).stdout,
                         r"(?s)Alg +execute +2\n.*EndEvent +1\n")

    def test_processes_add_up_and_a_failed_exec_counts_once(self):
        done = self.algprof("list", "--", *self.script(
            "+Alg -Alg fork +Alg -Alg exit exec(none,/dev/null) +Alg -Alg"))
        self.assertRegex(done.stdout, r"Alg +execute +3\n")

    def test_hooked_functions(self):
        done = self.algprof("list", "--function=leave_by_.*", "--",
                            product.build("vgtool/hooked.cpp"), "exits")
        self.assertRegex(done.stdout, r"leave_by_longjmp +execute +1\n")

    def test_a_silent_or_failing_job(self):
        self.assertIn("no component", self.algprof("list", "--", "true").stderr)
        self.assertIn("status 1", self.algprof("list", "--", "false", status=1).stderr)
        self.algprof("list", "--", "no-such-program", status=1)
        self.algprof("list", "no-such-directory", status=1)
        self.algprof("list", status=2)
