# SPDX-License-Identifier: MIT
"""Signal handlers and coroutines, which run on stacks of their own."""

from harness import product
from harness.case import ScenarioCase

HANDLED, PAYLOAD = 200_000, 2_000_000
STACKS = 3  # most scenarios of signals.c run once on each kind of stack


class Signals(ScenarioCase):
    source = "vgtool/signals.c"

    def test_alternate_stacks(self):
        run = self.scenario("alternate_stacks")
        self.assertEqual(run.arc("handler", "handled"), (STACKS, STACKS * HANDLED))
        self.assertEqual(run.callers("handler"), {"(signal)": STACKS})
        self.assertEqual(run.callers("interrupted"), {"on_each_stack": STACKS})
        self.assertAbout(run.self_cost("interrupted"), STACKS * PAYLOAD)
        self.assertAbout(run.inclusive("interrupted"), STACKS * (PAYLOAD + HANDLED), glue=1000)

    def test_nested_handlers(self):
        run = self.scenario("nested")
        self.assertEqual(run.callers("payload"), {"outer_handler": STACKS})
        self.assertAbout(run.inclusive("handler"), STACKS * HANDLED)
        self.assertAbout(run.inclusive("outer_handler"), STACKS * (PAYLOAD + HANDLED), glue=1000)
        self.assertAbout(run.self_cost("interrupted"), STACKS * PAYLOAD)

    def test_siglongjmp_out_of_one_handler_and_of_two(self):
        for name in ("jump_out", "jump_out_of_nested"):
            with self.subTest(name):
                run = self.scenario(name)
                self.assertEqual(run.callers("catcher"), {"on_each_stack": STACKS})
                self.assertEqual(run.callers("payload"), {"catcher": STACKS})
                self.assertAbout(run.inclusive("jumping_handler"), STACKS * HANDLED, glue=1000)
                self.assertAbout(run.inclusive("interrupted"), STACKS * (1_000_000 + HANDLED),
                                 glue=2000)

    def test_a_fault_that_is_mended_and_resumed(self):
        run = self.scenario("resumed_fault", "--instr-atstart=yes")
        self.assertEqual(run.callers("touch"), {"resumed_fault": 10})
        self.assertEqual(run.arc("unprotect", "handled"), (10, 10 * HANDLED))
        # The store that faulted may count once or twice.
        self.assertAbout(run.self_cost("touch"), 10 * 20, glue=10)

    def test_it_resumes_with_the_registers_that_it_had(self):
        for options in ["--instr-atstart=yes"], ["--function=add_and_store"]:
            self.assertEqual(self.scenario("resumed_registers", *options).stdout, "8\n")

    def test_it_resumes_a_division_by_zero(self):
        run = self.scenario("resumed_division", "--function=add_and_divide")
        self.assertEqual(run.stdout, "7\n")

    def test_it_resumes_in_any_round_of_a_short_loop(self):
        run = self.scenario("resumed_loop")
        self.assertEqual(run.stdout, "1" * 81)
        self.assertEqual(run.self_cost("fill_pages"), 9 * (2 + 9 * 5))

    def test_signals_at_any_moment(self):
        run = self.scenario("timer")
        rounds, ticks = map(int, run.stdout.split())
        self.assertEqual(run.callers("payload"), {"timer": rounds})
        self.assertEqual(run.self_cost("payload"), rounds * PAYLOAD)
        self.assertEqual(run.arc("tick", "handled"), (ticks, ticks * HANDLED))

    def test_a_window_opened_and_closed_in_handlers(self):
        for name, option in [("instrument_in_handler", "--instr-atstart=no"),
                             ("toggle_in_handler", "--collect-atstart=no"),
                             ("hooks_in_handler", "-sProfiledAlgs=Alg")]:
            with self.subTest(name):
                run = self.scenario(name, option)
                self.assertEqual(run.inclusive("payload"), STACKS * PAYLOAD)
                self.assertAbout(run.total(), STACKS * PAYLOAD, glue=2000)
                self.assertEqual(run.inclusive("switched"), run.total())

    def test_a_dump_in_a_handler(self):
        run = self.scenario("dump_in_handler")
        self.assertEqual([dump.self_cost("interrupted") // 1_000_000 for dump in run.dumps],
                         [1, 2, 2, 1])
        self.assertEqual([dump.self_cost("handled") for dump in run.dumps],
                         STACKS * [HANDLED] + [0])


class Swapcontext(ScenarioCase):
    source = "vgtool/coroutines.c"
    flags = ()

    def fibers(self, name, *options):
        return self.scenario(name, *options, flags=self.flags)

    def assertRounds(self, run, rounds, entered=1):
        self.assertEqual(run.callers("between"), {"schedule": rounds})
        self.assertEqual(run.callers("suspend"), {"fiber_a": rounds, "fiber_b": rounds})
        for fiber, work, cost in [("fiber_a", "work_a", 20_000), ("fiber_b", "work_b", 60_000)]:
            self.assertEqual(run.arc(fiber, work), (rounds, rounds * cost))
            self.assertEqual(sum(run.callers(fiber).values()), entered)
            self.assertAbout(run.inclusive(fiber), rounds * cost, glue=rounds * 100)

    def test_registered_stacks(self):
        self.assertRounds(self.fibers("registered"), 10)

    def test_unregistered_stacks_side_by_side(self):
        self.assertRounds(self.fibers("adjacent"), 10)

    def test_stacks_on_the_heap(self):
        self.assertRounds(self.fibers("on_the_heap"), 10)

    def test_stacks_inside_the_main_stack(self):
        self.assertRounds(self.fibers("on_the_main_stack"), 10)

    def test_resumed_by_another_thread(self):
        self.assertRounds(self.fibers("across_threads"), 20)

    def test_suspended_when_the_window_opens(self):
        self.assertRounds(self.fibers("inside_a_window", "--instr-atstart=no"), 10, entered=0)

    def test_a_thousand(self):
        run = self.fibers("many")
        self.assertEqual(run.arc("fiber_a", "work_a"), (3000, 3000 * 20_000))
        self.assertEqual(sum(run.callers("fiber_a").values()), 1000)
        self.assertAbout(run.inclusive("fiber_a"), 3000 * 20_000, glue=3000 * 100)

    def test_a_stack_that_is_used_again(self):
        run = self.fibers("reused_stack")
        for fiber, work, cost in [("fiber_a", "work_a", 200_000), ("fiber_b", "work_b", 600_000)]:
            self.assertEqual(run.callers(work), {fiber: 10})
            self.assertAbout(run.inclusive(fiber), cost, glue=1000)


class MendedFaults(ScenarioCase):
    source = "vgtool/mended.c"

    def assert_prints(self, name, expected):
        self.assertEqual(self.execute(product.build(self.source), name).stdout, expected)
        for option in f"--function={name}", "--instr-atstart=no":
            self.assertEqual(self.scenario(name, option).stdout, expected, option)

    def test_each_kind_of_instruction_does_what_it_would_with_no_fault(self):
        self.assert_prints("instructions", "25\n")

    def test_a_handler_reads_and_changes_flags_and_floating_point_registers(self):
        self.assert_prints("emulated", f"{700 + 16 + 1}\n")

    def test_a_hot_loop_goes_on_and_is_counted_exactly(self):
        words = 100 * 512
        self.assert_prints("in_a_hot_loop", f"{20 * words + 100 * 1000} 100\n")
        run = self.scenario("in_a_hot_loop")
        self.assertEqual(run.self_cost("walk"), 2 + 8 * words)
        self.assertEqual(run.self_cost("add_word"), 6 * words)
        self.assertEqual(run.arc("walk", "add_word")[0], words)
        self.assertEqual(run.inclusive("walk") - run.inclusive("add_word"), 2 + 8 * words)

    def test_the_stack_grows_for_a_handler_that_has_no_other(self):
        self.assert_prints("at_the_end_of_the_stack", "200\n")


class OtherSwitches(ScenarioCase):
    source = "vgtool/coroutines.c"

    def test_fibers_that_finish(self):
        run = self.scenario("finishing")
        self.assertEqual(run.callees("finite_fiber"), {"work_a": 10, "suspend": 10, "work_b": 10})
        self.assertAbout(run.inclusive("finite_fiber"), 800_000, glue=1000)
        self.assertEqual(run.callers("between"), {"finishing": 10})

    def test_switched_by_longjmp(self):
        run = self.scenario("by_longjmp")
        self.assertEqual(run.callers("work_a"), {"jumping_fiber": 10})
        self.assertEqual(run.callers("between"), {"by_longjmp": 10})
        self.assertEqual(sum(run.callers("jumping_fiber").values()), 1)
        self.assertAbout(run.inclusive("jumping_fiber"), 200_000, glue=2000)
        self.assertEqual(run.callers("by_longjmp"), {"main": 1})


class SwitchedByReturn(Swapcontext):
    flags = ('-DBY_HAND="ret"',)


class SwitchedByJump(Swapcontext):
    flags = ('-DBY_HAND="pop %rax; jmp *%rax"',)
