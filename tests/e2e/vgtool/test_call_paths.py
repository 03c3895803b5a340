# SPDX-License-Identifier: MIT
"""The call paths in a dump are those that ran, with their exact costs."""

from harness import product
from harness.case import EVERYTHING, Run, ScenarioCase

SMALL, LARGE = 1000, 50_000
OTHER = "(other paths)"


class CallPaths(ScenarioCase):
    source = "vgtool/call_paths.c"

    def test_a_function_that_calls_what_its_caller_gives_it(self):
        run = self.scenario("by_pointer")
        self.assertEqual(run.paths_between("by_pointer", "small", "large"), {
            "by_pointer;to_small;dispatch;small": (1, SMALL),
            "by_pointer;to_large;dispatch;large": (2, 2 * LARGE)})

    def test_inlined_code_is_on_the_paths_that_ran_it(self):
        run = self.scenario("inlined")
        paths = run.paths_between("inlined", "burns", "small")
        # The compiler may count the return as a part of the inlined code.
        self.assertAbout(paths.pop("inlined;to_burns;either;burns")[1], 2 * 7000, glue=2)
        self.assertEqual(paths, {"inlined;to_calls;either;calls;small": (2, 2 * SMALL)})

    def test_recursion_is_folded(self):
        run = self.scenario("recursion")
        self.assertEqual(run.paths_between("recursion", "small", "large"), {
            "recursion;ping;pong;small": (10_000, 10_000 * SMALL),
            "recursion;ping;large": (1, LARGE)})
        self.assertEqual(run.paths_between("recursion", "ping")["recursion;ping"][0], 10_001)

    def test_nothing_is_folded_past_a_component(self):
        outer = "nested_components;execute;Sequence.execute;sequence"
        for each_event in "yes", "no":
            run = self.scenario("nested_components", settings="ProfiledAlgs = Sequence\n"
                                f"DumpAfterEachEvent = {each_event}")
            self.assertEqual(
                run.paths_between("nested_components", "small", "large", "Member.execute"), {
                    f"{outer};small": (3, 3 * SMALL),
                    f"{outer};execute;Member.execute": (3, 0),
                    f"{outer};execute;Member.execute;large": (3, 3 * LARGE)})

    def test_code_that_is_inlined_inside_a_hook_is_in_its_component(self):
        run = self.scenario("inlined_in_hook", settings="ProfiledAlgs = Inlined")
        self.assertEqual(run.paths_between("inlined_in_hook", "burns", "small"), {
            "inlined_in_hook;Inlined.execute;burns": (0, 7000),
            "inlined_in_hook;Inlined.execute;calls;small": (1, SMALL)})

    def test_a_callback_that_calls_its_library_again_stays_on_the_path(self):
        run = self.scenario("callbacks", "--function=callbacks")
        own = {"sorts_deeper", "sorts_again", "compares_slowly", "large"}
        for paths in run.paths_between("callbacks", "large"), self.rows(run, "path"):
            self.assertEqual(
                [[name for name in path.split(";") if name in own]
                 for path in paths if path.endswith(";large")],
                [["sorts_deeper", "sorts_again", "compares_slowly", "large"]])

    def test_misses_are_on_the_path_that_had_them(self):
        run = self.scenario("misses", EVERYTHING, "--cache-sim=yes")
        paths = run.paths_between("misses", "read_memory", metric="D1mr")
        self.assertAbout(paths["misses;cold;read_memory"][1], 4096, glue=1)  # and its return
        self.assertEqual(paths["misses;warm;read_memory"][1], 1)

    def test_threads_that_take_turns_inside_one_function(self):
        run = self.scenario("threads")
        self.assertEqual(run.paths_between("threads", "small", "large"),
                         {"threads;dispatch;small": (200_000, 200_000 * SMALL)})
        self.assertEqual(run.paths_between("other_thread", "small", "large"),
                         {"other_thread;dispatch;large": (2000, 2000 * LARGE)})

    def test_code_that_runs_on_into_the_next_function(self):
        for flags in [], ["-static"]:
            out = self.new_path("run")
            run = Run(self.algprof("run", "-o", out, EVERYTHING, "--",
                                   product.build(self.source, *flags), "falling_through"), out)
            self.assertEqual([run.self_cost(name)
                              for name in ("ends_in_call", "ends_in_system_call", "returns")],
                             [10, 20, 60])

    def test_beyond_the_limit_costs_are_whole_and_memory_is_bounded(self):
        run = self.scenario("too_many_paths", "--function=too_many_paths")
        paths = run.paths_between("too_many_paths.execute", "small")
        calls, cost = paths[f"too_many_paths.execute;{OTHER};small"]
        # With 4,000 branches each, about 750 of the 10,000 paths reach the limit of three million.
        self.assertTrue(9200 < calls < 9300, calls)
        self.assertEqual(cost, calls * SMALL)
        self.assertEqual(run.arc("many_blocks", "small"), (10_001, 10_001 * SMALL))
        self.assertLess(int(run.stdout), 64 * 1024)

    def test_paths_outside_windows_do_not_count_towards_the_limit(self):
        run = self.scenario("many_paths_outside", settings="ProfiledAlgs = Late")
        self.assertEqual([path for path in run.paths if OTHER in path.names], [])
        self.assertEqual(len(run.paths_between("Late.execute", "small", "large")), 2)
        self.assertLess(int(run.stdout), 16 * 1024)
