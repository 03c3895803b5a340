# SPDX-License-Identifier: MIT
"""Calls, jumps and exceptions."""

import re

from harness import product, wellformed
from harness.case import EVERYTHING, Case, ScenarioCase

PAYLOAD = 2_000_000


class Calls(ScenarioCase):
    source = "vgtool/control_flow.c"

    def test_recursion(self):
        run = self.scenario("recursion")
        self.assertEqual(run.callers("descend"), {"recursion": 1, "descend": 20})
        self.assertEqual(run.inclusive("descend"), PAYLOAD + run.self_cost("descend"))
        row = self.rows(run, "function")["descend"]
        self.assertEqual((row["calls"], row["inclusive"]["Ir"]), (21, run.inclusive("descend")))
        annotated = wellformed.annotate(run.dumps[0], "--inclusive=yes", "--auto=no").stdout
        self.assertLessEqual(max(map(float, re.findall(r"\( *([\d.]+)%\)", annotated))), 100)

    def test_deep_recursion(self):
        run = self.scenario("deep_recursion")
        self.assertEqual(run.callers("descend"), {"deep_recursion": 1, "descend": 200_000})
        self.assertEqual(run.inclusive("descend"), PAYLOAD + run.self_cost("descend"))
        self.assertEqual(run.callers("payload"), {"descend": 1, "deep_recursion": 1})

    def test_sequences_nested_through_one_dispatcher(self):
        rows = self.rows(self.scenario("dispatcher_cycle"), "function")
        for name, cost in [("dispatcher_cycle", 8_000_000), ("dispatch", 8_000_000),
                           ("sequence_middle", 6_000_000), ("sequence_low", 6_000_000)]:
            self.assertAbout(rows[name]["inclusive"]["Ir"], cost)

    def test_a_loop_at_the_entry_is_not_a_call(self):
        run = self.scenario("loop_at_entry")
        self.assertEqual(run.callers("count_down"), {"loop_at_entry": 1})
        self.assertEqual((run.self_cost("count_down"), run.inclusive("count_down")),
                         (2_400_001, 2_400_001))

    def test_tail_calls_take_no_memory(self):
        run = self.scenario("tail_calls")
        self.assertEqual((run.self_cost("even"), run.self_cost("odd")), (2_000_003, 3_000_000))
        self.assertEqual(run.callers("odd"), {"even": 1_000_000})
        self.assertEqual(run.callers("even"), {"odd": 1_000_000, "tail_calls": 1})
        self.assertEqual(run.inclusive("even"), 5_000_003)
        self.assertEqual(run.callers("payload"), {"tail_calls": 1})
        self.assertLess(int(run.stdout), 4000, "kilobytes of growth")

    def test_a_tail_call_is_a_call(self):
        run = self.scenario("tail_chain")
        self.assertEqual(run.arc("tail_chain", "first_link"), (1, PAYLOAD + 5))
        self.assertEqual(run.arc("first_link", "second_link"), (1, PAYLOAD + 3))
        self.assertEqual(run.arc("second_link", "payload"), (1, PAYLOAD))
        self.assertEqual(run.callers("small"), {"tail_chain": 1})

    def returns_oddly(self, host, helper, cost):
        run = self.scenario(host)
        self.assertEqual(run.callees(host), {helper: 1, "payload": 1})
        self.assertEqual((run.inclusive(helper), run.callees(helper)), (cost, {}))
        self.assertEqual(run.arc(host, "payload"), (1, PAYLOAD))

    def test_a_return_with_a_lower_stack_pointer(self):
        self.returns_oddly("return_lower_sp", "grow", 4)

    def test_a_return_with_a_higher_stack_pointer(self):
        self.returns_oddly("return_higher_sp", "shrink", 1)

    def test_a_return_by_a_jump(self):
        self.returns_oddly("return_by_jump", "jumps_back", 2)

    def test_a_call_that_never_returns(self):
        run = self.scenario("call_and_pop")
        self.assertEqual(run.callers("payload"), {"call_and_pop": 1})
        self.assertEqual(run.arc("main", "call_and_pop"), (1, PAYLOAD + 6))

    def test_a_retpoline(self):
        run = self.scenario("retpoline")
        self.assertEqual((sum(run.callers("payload").values()), run.inclusive("payload")),
                         (1, PAYLOAD))
        self.assertEqual(run.callers("small"), {"retpoline": 1})
        self.assertEqual(run.arc("main", "retpoline"), (1, PAYLOAD + 1000 + 9))

    def test_a_jump_into_the_middle_of_another_function(self):
        run = self.scenario("shared_tail")
        self.assertEqual((run.self_cost("borrower"), run.self_cost("lender")), (2, 4 + 6))
        self.assertEqual(run.arc("shared_tail", "borrower"), (1, 6))
        self.assertEqual(run.callers("payload"), {"shared_tail": 1})

    def test_costs_outlive_their_translations(self):
        run = self.tool(product.build(self.source), "translations_evicted",
                        options=[EVERYTHING, "--num-transtab-sectors=2", "--stats=yes"])
        self.assertRegex(run.stderr, "transtab: dumped +[1-9]")
        self.assertEqual((run.self_cost("many_blocks"), run.self_cost("small")), (100_001, 2000))

    def test_toggle_collect_follows_recursion_tail_calls_and_longjmp(self):
        for name, function, callee, cost in [("deep_recursion", "descend", "payload", PAYLOAD),
                                             ("tail_chain", "second_link", "payload", PAYLOAD),
                                             ("long_jump", "jumper", "small", 500 * 1000)]:
            with self.subTest(name):
                run = self.scenario(name, f"--toggle-collect={function}")
                self.assertEqual(run.self_cost(callee), cost)
                self.assertEqual(run.inclusive(function), run.total())

    def test_longjmp(self):
        run = self.scenario("long_jump")
        self.assertEqual(run.callers("catcher"), {"long_jump": 500})
        self.assertEqual(run.callers("roomy"), {"catcher": 500})
        self.assertEqual(run.callers("payload"), {"long_jump": 1})
        self.assertAbout(run.inclusive("jumper"), 500 * 1000, glue=500 * 200)

    def test_longjmp_into_a_frame_that_goes_on_working(self):
        run = self.scenario("long_jump_in_a_loop")
        self.assertEqual(run.callers("jumper"), {"long_jump_in_a_loop": 500, "jumper": 1500})
        self.assertAbout(run.inclusive("jumper"), 500 * 1000, glue=500 * 200)
        self.assertAbout(run.self_cost("long_jump_in_a_loop"), 501 * 10_000, glue=501 * 20)

    def test_calls_open_at_exit_have_their_cost(self):
        run = self.scenario("exit_from_deep")
        self.assertAbout(run.arc("main", "exit_from_deep")[1], PAYLOAD, glue=10_000)

    def test_rep_counts_once_for_each_byte_as_in_callgrind(self):
        cost = self.scenario("rep_string").self_cost("clear")
        self.assertAbout(cost, 1_000_000, glue=3)
        reference = self.callgrind(product.build(self.source), "rep_string")
        self.assertEqual(cost, reference.self_cost("clear"))


class Inlining(Case):
    def test_inlined_cost_is_in_one_row_and_has_its_own_lines(self):
        run = self.profile(product.build("inlined.c"), options=[EVERYTHING])
        rows = [row for row in self.report(run, "function")["rows"] if row["name"] == "algorithm"]
        self.assertEqual(len(rows), 1)
        self.assertAbout(rows[0]["inclusive"]["Ir"], 8_001_000, glue=5)
        self.assertEqual(run.arc("algorithm", "helper"), (1, 1000))
        lines = {name.rpartition("/")[2]: row["self"]["Ir"]
                 for name, row in self.rows(run, "line").items()}
        self.assertEqual((lines["vec.h:12"], lines["inlined.c:22"]), (6_000_000, 2_000_000))

    def test_selecting_an_inlined_function_collects_nothing_and_says_why(self):
        run = self.profile(product.build("inlined.c"), options=["--toggle-collect=kernel"])
        self.assertEqual(run.total(), 0)
        self.assertRegex(run.stderr, "toggle-collect=kernel' matched no function.*probably inlined")


class Exceptions(ScenarioCase):
    source = "vgtool/exceptions.cpp"
    # Handlers stay in their functions, and are not moved into `.cold` parts with other names.
    WHOLE = ["-fno-reorder-blocks-and-partition"]

    def test_caught(self):
        run = self.scenario("caught", flags=self.WHOLE)
        self.assertEqual(run.callers("guard"), {"caught": 5})
        self.assertEqual(run.arc("guard", "recover"), (5, 1_000_000))
        self.assertEqual(run.arc("middle", "clean_up"), (5, 150_000))
        self.assertEqual(run.callers("framework"), {"caught": 1})
        for function in ("guard", "middle", "thrower"):
            callees = sum(run.arc(function, callee)[1] for callee in run.callees(function))
            self.assertEqual(run.inclusive(function), run.self_cost(function) + callees)
        self.assertAbout(run.inclusive("thrower"), 1_000_000, glue=500_000)

    def test_caught_in_a_cold_part(self):
        run = self.scenario("caught")
        self.assertEqual(run.callers("guard"), {"caught": 5})
        self.assertEqual({name.split(".")[0] for name in run.callers("recover")}, {"guard"})
        self.assertEqual(run.callers("framework"), {"caught": 1})
        self.assertAbout(run.inclusive("thrower"), 1_000_000, glue=500_000)

    def test_rethrown_through_recursion(self):
        run = self.scenario("rethrown", flags=self.WHOLE)
        self.assertEqual(run.callers("pass_on"), {"rethrown": 1, "pass_on": 9})
        self.assertEqual(run.arc("pass_on", "clean_up"), (10, 300_000))
        self.assertEqual(run.callers("framework"), {"rethrown": 1})
        self.assertAbout(run.inclusive("pass_on"), 500_000, glue=1_000_000)

    def test_a_throw_past_after_is_reported(self):
        run = self.scenario("throw_skips_after", settings="ProfiledAlgs = Alg")
        self.assertAbout(run.self_cost("thrower"), 400_000)
        self.assertEqual(run.self_cost("framework"), 0)
        self.assertRegex(run.stderr, "(?i)warning.*Alg")

    def test_a_throw_ends_toggle_collect(self):
        run = self.scenario("throw_skips_after", "--toggle-collect=thrower",
                            settings="ProfiledAlgs = None")
        self.assertAbout(run.self_cost("thrower"), 400_000)
        self.assertEqual(run.self_cost("framework"), 0)
