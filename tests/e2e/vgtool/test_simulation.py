# SPDX-License-Identifier: MIT
"""The cache and branch simulators, on accesses whose outcome can be worked out."""

from harness import product
from harness.case import EVERYTHING, Case, ScenarioCase

CACHE = ("--cache-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64")
MIB_LINES = 16384


class Simulation(ScenarioCase):
    source = "vgtool/simulated.c"

    def assertCosts(self, run, function, **expected):
        """One more access than expected may miss: that of the return address."""
        for metric, count in expected.items():
            with self.subTest(function=function, metric=metric):
                self.assertAbout(run.self_cost(function, metric), count, glue=2 * ("m" in metric))
                self.assertEqual(run.inclusive(function, metric), run.self_cost(function, metric))

    def test_the_metrics_are_callgrinds(self):
        run = self.scenario("sweep", EVERYTHING, "--cache-sim=yes", "--branch-sim=yes")
        self.assertEqual(run.dumps[0].field("events"),
                         "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim")
        self.assertEqual(self.rows(run, "function")["sweep"]["inclusive"]["D1mw"], MIB_LINES)

    def test_data_that_fits_only_the_last_level(self):
        run = self.scenario("sweep", EVERYTHING, *CACHE)
        self.assertCosts(run, "write_lines", Dw=MIB_LINES, Dr=1, D1mw=MIB_LINES, DLmw=MIB_LINES)
        self.assertCosts(run, "read_lines", Dr=2 * MIB_LINES + 2, Dw=0, D1mr=2 * MIB_LINES, DLmr=0)

    def test_the_size_of_the_last_level_can_be_set(self):
        run = self.scenario("sweep", EVERYTHING, *CACHE, "--LL=262144,8,64")
        self.assertCosts(run, "read_lines", DLmr=2 * MIB_LINES)

    def test_a_stream_is_prefetched_but_not_a_word_from_each_line(self):
        run = self.scenario("stream", EVERYTHING, "--cache-prefetch=yes")
        self.assertCosts(run, "read_lines", Dr=8 * MIB_LINES + 1, D1mr=1, DLmr=1)
        self.assertCosts(run, "write_lines", D1mw=MIB_LINES, DLmw=MIB_LINES)
        self.assertCosts(self.scenario("conflict", EVERYTHING, "--cache-prefetch=yes"),
                         "read_lines", D1mr=900)

    def test_the_least_recently_used_line_is_evicted(self):
        self.assertCosts(self.scenario("conflict", EVERYTHING, *CACHE), "read_lines", D1mr=900)
        self.assertCosts(self.scenario("conflict", EVERYTHING, *CACHE, "--D1=65536,16,64"),
                         "read_lines", D1mr=9)

    def test_an_access_across_two_lines_is_one_miss(self):
        self.assertCosts(self.scenario("straddle", EVERYTHING, *CACHE), "read_lines",
                         Dr=1001, D1mr=1000, DLmr=1000)

    def test_instructions(self):
        self.assertCosts(self.scenario("instructions", EVERYTHING, *CACHE), "long_code",
                         Ir=2 * 128 * 1024, I1mr=2 * 2048, ILmr=2048)
        self.assertCosts(self.scenario("instructions", EVERYTHING, *CACHE, "--I1=262144,8,64"),
                         "long_code", I1mr=2048)

    def test_a_loop_is_predicted(self):
        run = self.scenario("sweep", EVERYTHING, "--branch-sim=yes")
        self.assertCosts(run, "read_lines", Bc=2 * MIB_LINES, Bi=0)
        self.assertAbout(run.self_cost("read_lines", "Bcm"), 2, glue=50)

    def test_alternating_targets_are_not(self):
        run = self.scenario("alternating_targets", EVERYTHING, "--branch-sim=yes")
        self.assertEqual((run.self_cost("call", "Bi"), run.self_cost("call", "Bim")), (1000, 1000))

    def test_the_cache_keeps_its_contents_between_windows(self):
        run = self.scenario("consume_instrumented", *CACHE, "--cache-warm=no")
        self.assertCosts(run, "read_lines", Dr=2570, D1mr=256, DLmr=256)

    def test_divisions_and_square_roots(self):
        run = self.scenario("divisions", EVERYTHING, "--count-divisions=yes")
        self.assertEqual(run.dumps[0].field("events"), "Ir Div")
        self.assertCosts(run, "divide", Div=12 * 1000)

    def test_a_long_row_of_gathers(self):
        self.assertCosts(self.scenario("gathers", "--function=gather", *CACHE), "gather",
                         Ir=123, Dr=60 * 8 + 1)

    def test_cache_warm_simulates_outside_windows(self):
        for name, option in [("consume_instrumented", "--instr-atstart=no"),
                             ("consume_toggled", "--collect-atstart=no")]:
            for warm in ["--cache-warm=yes"], []:
                run = self.scenario(name, option, *CACHE, *warm)
                self.assertCosts(run, "read_lines", Dr=2570, D1mr=0, DLmr=0)
                self.assertEqual(run.self_cost("write_lines", "Dw"), 0)

    def test_the_default_geometry_is_recorded_and_is_the_one_simulated(self):
        default = self.scenario("instructions", EVERYTHING, "--cache-sim=yes")
        geometry = [f"--{key}={value}" for key, value in default.journal("setup")
                    if key in ("I1", "D1", "LL")]
        self.assertEqual(len(geometry), 3)
        given = self.scenario("instructions", EVERYTHING, "--cache-sim=yes", *geometry)
        self.assertEqual(default.self_costs("I1mr"), given.self_costs("I1mr"))


class Warming(Case):
    """The table is cold, once, unless the simulators saw it being filled or used."""

    def misses(self, *options, arguments=()):
        run = self.profile(product.build("vgtool/warm.c"), *arguments, options=[*CACHE, *options])
        self.assertEqual(run.self_cost("consume", "DLmr"), 0)
        self.assertGreater(run.self_cost("consume", "Dr"), 1000)
        self.assertGreater(run.self_cost("look_up", "Dr"), 0)
        return run.self_cost("look_up", "DLmr")

    def test_from_the_first_event_or_execute_hook(self):
        self.assertEqual(self.misses(), 1000)
        self.assertEqual(self.misses("-sProfiledAlgs=Consumer"), 1000)
        self.assertEqual(self.misses("-sProfiledAlgs=Consumer", arguments=["no-events"]), 1000)

    def test_from_the_event_before_each_admitted_stretch(self):
        self.assertEqual(self.misses("-sProfiledAlgs=Consumer", "-sProfiledEvents=4-5,9"), 0)
        self.assertEqual(self.misses("-sProfiledEvents=1"), 1000)

    def test_otherwise_from_the_start(self):
        for option in ["-sProfiledIntervals=Consumer.execute", "--function=consume|look_up"]:
            self.assertEqual(self.misses(option), 0)
