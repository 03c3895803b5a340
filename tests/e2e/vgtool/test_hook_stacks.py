# SPDX-License-Identifier: MIT
"""Open hooks follow their stack, however it is switched, moved or nested."""

import shutil

from harness import product
from harness.case import Case, ScenarioCase

SMALL, LARGE = 10 * 10_000, 10 * 100_000
DEPTH = 20_000


class Coroutines(ScenarioCase):
    source = "vgtool/hook_stacks.c"

    def test_each_has_its_own_hooks(self):
        for name in "yielding", "across_threads", "inside_the_main_stack":
            with self.subTest(name):
                run = self.scenario(name, settings="ProfiledAlgs = Small, Large")
                rows = self.rows(run, "component")
                for row, cost in ("Small.execute", SMALL), ("Large.execute", LARGE):
                    self.assertAbout(rows[row]["inclusive"]["Ir"], cost, glue=2000)
                    self.assertEqual(rows[row]["self"], rows[row]["inclusive"])
                    self.assertEqual(rows[row]["calls"], 1)
                self.assertEqual(run.journal("warning"), [])

    def test_a_hook_that_waits_selects_no_other(self):
        for name in "yielding", "across_threads", "inside_the_main_stack":
            for selected, cost in ("Small", SMALL), ("Large", LARGE):
                with self.subTest(name, selected=selected):
                    run = self.scenario(name, settings=f"ProfiledAlgs = {selected}")
                    self.assertAbout(run.total(), cost, glue=2000)
                    self.assertEqual(list(self.rows(run, "component")), [f"{selected}.execute"])

    def test_a_function_that_yields(self):
        run = self.scenario("generators", "--function=work_and_yield")
        self.assertAbout(run.total(), SMALL + LARGE, glue=4000)
        self.assertEqual(self.rows(run, "component")["work_and_yield.execute"]["calls"], 2)

    def test_one_with_no_hook_works_for_its_thread(self):
        run = self.scenario("generators", settings="ProfiledAlgs = Owner")
        self.assertEqual((run.self_cost("small"), run.self_cost("large")), (SMALL, LARGE))


class SharedStacks(ScenarioCase):
    source = "vgtool/shared_stack.c"

    def check(self, name, *flags):
        for selection, small, large in (("-sProfiledAlgs=Small", SMALL, 0),
                                        ("-sProfiledAlgs=Large", 0, LARGE),
                                        ("--function=selected", SMALL, LARGE)):
            with self.subTest(selection):
                run = self.scenario(name, selection, flags=flags)
                self.assertEqual([run.self_cost(work) for work in ("small", "large", "between")],
                                 [small, large, 0])
                self.assertEqual(run.journal("warning"), [])

    def test_arrays_in_a_frame(self):
        self.check("in_a_frame")
        self.check("in_a_frame", '-DTRAMPOLINE=".cfi_startproc; .cfi_undefined rip; push %rax; '
                                 'call body; .cfi_endproc"')

    def test_one_that_unwinding_cannot_find_is_reported(self):
        run = self.scenario("in_a_frame", "--function=selected",
                            flags=['-DTRAMPOLINE="xor %ebp, %ebp; push %rax; call body"'])
        self.assertEqual("taken for its thread" in run.stderr, not product.is_translated)

    def test_copied_in_and_out(self):
        self.check("copied")
        self.check("copied", '-DLEAVE="pop %rax; jmp *%rax"')


class Greenlets(Case):
    def test_a_hook_follows_its_greenlet(self):
        if self.execute(product.PYTHON, "-c", "import greenlet", status=None).returncode != 0:
            self.skipTest("greenlet is not installed")
        job = (product.PYTHON, product.PROGRAMS_DIR / "vgtool/greenlets.py",
               product.LIB_DIR / "libalgprof.so")
        for selection, turns in ("-sProfiledAlgs=Large", 7), ("--function=lfind", 1 + 7):
            run = self.profile(*job, options=[selection])
            self.assertEqual(sum(run.callers("getppid").values()), 2 * 10 * turns)
            self.assertEqual(run.journal("warning"), [])

    def test_a_version_that_cannot_be_followed_is_named(self):
        job = self.directory / "_greenlet.old"
        shutil.copy(product.build("vgtool/hook_stacks.c"), job)
        run = self.profile(job, "generators", options=["--function=small"])
        self.assertIn("this version of greenlet cannot be followed", run.stderr)
        self.assertTrue(self.report(run, "component")["incomplete"])


class Goroutines(Case):
    def test_a_hook_follows_its_goroutine(self):
        self.execute("go", "build", "-o", "job", product.PROGRAMS_DIR / "vgtool/goroutines.go",
                     env={"GOCACHE": str(product.BUILD_DIR / "tests/programs/go")})
        everything = self.profile("./job", options=["--instr-atstart=yes"])
        self.assertEqual(everything.callers("main.counted"),
                         {"main.descend": 8, "main.selected": 8})

        run = self.profile("./job", options=["--function=main.selected"])
        self.assertEqual(self.rows(run, "component")["main.selected.execute"]["calls"], 8)
        self.assertEqual(run.self_cost("main.uncounted"), 0)
        # A turn is three instructions. One may run again after a preemption.
        self.assertAbout(run.self_cost("main.counted"), 16 * 3_000_000, glue=1000)
        self.assertFalse(self.report(run, "component")["incomplete"])

    def test_a_version_that_cannot_be_followed_is_refused(self):
        source = self.write("old.c", 'void gogo(void) __asm__("runtime.gogo");\n'
                            "void gogo(void) {}\nvoid selected(void) { gogo(); }\n"
                            "int main(void) { selected(); }\n")
        self.execute("gcc", source, "-o", "old")
        run = self.profile("./old", options=["--function=selected"])
        self.assertIn("Go before 1.17 cannot be followed", run.stderr)
        self.assertTrue(self.report(run, "component")["incomplete"])
        self.assertEqual(self.profile("./old", options=["--instr-atstart=yes"]).journal("warning"),
                         [])


class Nesting(ScenarioCase):
    source = "vgtool/hook_stacks.c"

    def test_a_missing_after_is_reported(self):
        run = self.scenario("forgetful", settings="ProfiledAlgs = Fit, Write")
        self.assertIn("Fit.execute was never closed", run.stderr)
        self.assertEqual({name: row["calls"] for name, row in self.rows(run, "component").items()},
                         {"Fit.execute": DEPTH, "Write.execute": DEPTH})
        self.assertEqual(self.rows(run, "function", "--component=Write")["step"]["self"]["Ir"],
                         DEPTH * 100)

    def test_totals_stay_exact_beyond_the_limit(self):
        run = self.scenario("deep", settings="ProfiledAlgs = Even")
        self.assertEqual((run.self_cost("step"), run.self_cost("between")), (2 * DEPTH * 100, 0))
        self.assertEqual(run.inclusive("main"), run.total())
        self.assertEqual(len(run.journal("warning")), 1)
        self.assertIn("nested 1000 hooks deep", run.stderr)


class EventFunctions(ScenarioCase):
    source = "vgtool/hook_stacks.c"

    def test_components_after_its_return_are_in_its_event(self):
        for first in 0, 2:
            run = self.scenario("reading_events", "--function=small", settings=(
                f"ProfiledAlgs = Fit\nIgnoreFirstNEvents = {first}\n[hooks]\nEvent = next_event"))
            rows = self.rows(run, "event")
            self.assertEqual(sorted(map(int, rows)), list(range(first + 1, 11)))
            for row in rows.values():
                self.assertAbout(row["self"]["Ir"], (SMALL + LARGE) // 10)
            self.assertEqual(run.journal("warning"), [])

    def test_a_hook_of_any_name_resumes_the_event_and_finalize_ends_it(self):
        for first in 0, 2:
            run = self.scenario("processing_events", settings=(
                f"IgnoreFirstNEvents = {first}\n[hooks]\nEvent = next_event"))
            self.assertEqual(run.self_cost("large"), (10 - first) * LARGE // 10)
            self.assertEqual(run.journal("warning"), [])

    def test_what_belongs_to_no_event_is_reported(self):
        for name, words in (("flushing_once", "Fit.flush ran between two calls"),
                            ("plain_events", "most of the work ran between")):
            run = self.scenario(name, settings="[hooks]\nEvent = next_event")
            self.assertEqual(run.self_cost("large"), 0)
            self.assertEqual(len(run.journal("warning")), 1)
            self.assertIn(words, run.stderr)
