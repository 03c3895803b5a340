# SPDX-License-Identifier: MIT
"""Each settings file of the example selects what its comment says."""

from harness import product, wellformed
from harness.case import Case

EXAMPLES = product.SOURCE_DIR / "examples"
TRACKING = {"TrackFinder.execute", "LooseFitter.execute", "TightFitter.execute"}


class Example(Case):
    def profile_with(self, settings):
        """Two runs of three events."""
        sources = sorted(EXAMPLES.glob("*.c"))
        program = product.build(*sources, f"-I{product.SOURCE_DIR}", "-lm")
        run = self.profile(program, "3", options=["-c", str(EXAMPLES / settings)])
        self.assertEqual(run.stdout, self.execute(program, "3").stdout)
        self.assertEqual(run.journal("warning"), [])
        return run, {name: row["calls"] for name, row in self.rows(run, "component").items()
                     if name != "(none)" and row["self"]["Ir"]}

    def test_events(self):
        run, calls = self.profile_with("events.ini")
        self.assertEqual(len(run.dumps), 4)
        self.assertEqual(calls["Simulator.execute"], 4)

    def test_algorithms(self):
        run, calls = self.profile_with("algorithms.ini")
        self.assertEqual(calls, dict.fromkeys(TRACKING, 6))
        # After the first of its iterations, a fitter weighs each of a track's 8 clusters.
        tracks = int(run.stdout.split()[1])
        for fitter, iterations in [("LooseFitter", 2), ("TightFitter", 20)]:
            calls_to_exp = sum(call.times for call in run.component(f"{fitter}.execute").calls
                               if "exp" in call.callee.name and "libm" not in call.caller.object)
            self.assertEqual(calls_to_exp, tracks * 8 * (iterations - 1))

    def test_inclusive_annotation_of_callers_that_have_no_cost(self):
        run = self.profile_with("algorithms.ini")[0]
        done = wellformed.annotate(run.dumps[0], "--inclusive=yes")
        self.assertIn("tracker.c", done.stdout)
        self.assertEqual(done.stderr, "")
        lines = self.rows(run, "line").values()
        self.assertGreater(min(row["inclusive"]["Ir"] for row in lines), 0)

    def test_one_hook(self):
        self.assertEqual(self.profile_with("one-hook.ini")[1], {"CalibrationSvc.initialize": 1})

    def test_between_hooks(self):
        run, calls = self.profile_with("between-hooks.ini")
        self.assertEqual(len(run.dumps), 1)
        self.assertEqual(set(calls), {"Clusterer.execute", "Tracking.execute",
                                      *TRACKING - {"TightFitter.execute"}})

    def test_to_the_end(self):
        run, calls = self.profile_with("to-the-end.ini")
        self.assertEqual(set(calls), {f"{name}.finalize" for name in (
            "LooseFitter", "TightFitter", "Tracking", "RandomSvc", "CalibrationSvc")})
        self.assertEqual(sum(run.callers("exit").values()), 1)

    def test_between_incidents(self):
        run, calls = self.profile_with("between-incidents.ini")
        self.assertEqual(len(run.dumps), 2)
        self.assertEqual((calls["BeginRun.incident"], calls["Clusterer.execute"]), (2, 6))
        self.assertNotIn("CalibrationSvc.initialize", calls)
