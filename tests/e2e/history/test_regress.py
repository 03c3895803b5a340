# SPDX-License-Identifier: MIT
"""`algprof regress`, against one baseline and against a history in each kind of database."""

import http.server
import json
import random
import threading
from xml.etree import ElementTree

from harness import product
from harness.case import Case, Run
from harness.databases import PostgresqlCase, SqliteCase
from harness.made_up import as_another_run, write_run

EXPERIMENT = ("--project", "tracker", "--experiment", "nightly")
CACHES = {"I1": "32768,8,64", "D1": "32768,8,64", "LL": "8388608,16,64"}
OBSTACLES = [
    ({"setup": {"settings": "ProfiledAlgs = Fit"}}, "the setting ProfiledAlgs was []"),
    ({"setup": CACHES}, "the geometry of the cache LL was (none) and is 8388608,16,64"),
    ({"end": "cut-short"}, "the run was cut short"),
    ({"metrics": ["Dr"]}, "the run lacks the metric Ir"),
    ({"events": 0}, "only the baseline has events"),
]


def costs(solve=60_000, start=500_000):
    """Fit has 100,000 in each event."""
    return {"Fit.execute": {"solve": solve, "weigh": 40_000}, "Find.execute": {"seek": 70_000},
            "Fit.initialize": {"start": start}}


def found(verdict):
    return [(finding["kind"], finding["component"]) for finding in verdict["findings"]]


class Runs(Case):
    def made(self, spent=None, **how):
        return write_run(self.new_path("run"), costs() if spent is None else spent, **how)

    def regress(self, status, *arguments, rules=None, **how):
        options = ["--rules", self.write("rules.ini", rules)] if rules is not None else []
        return self.algprof("regress", *options, *arguments, status=status, **how)

    def assertSays(self, verdict, words):
        self.assertIn(words, "\n".join([*(finding["message"] for finding in verdict["findings"]),
                                        *verdict["warnings"]]))


class Baseline(Runs):
    def judge(self, status, new, old=None, rules=None):
        return json.loads(self.regress(status, "--json", "--baseline", old or self.made(), new,
                                       rules=rules).stdout)

    def test_counts_may_grow_by_two_percent(self):
        self.assertEqual(self.judge(0, self.made(costs(62_000)))["outcome"], "passed")
        verdict = self.judge(3, self.made(costs(62_001)))
        self.assertEqual((verdict["outcome"], found(verdict)),
                         ("regressed", [("regression", "Fit.execute")]))
        finding = verdict["findings"][0]
        self.assertEqual([finding[key] for key in ("baseline", "value", "allowed", "per_event")],
                         [100_000, 102_001, 2000, True])
        self.assertEqual([(row["name"], row["baseline"], row["delta"])
                          for row in finding["functions"]], [("solve", 60_000, 2001)])
        self.assertEqual(list(self.directory.glob("*.db")), [])

    def test_only_what_ran_in_events_is_divided(self):
        self.assertEqual(found(self.judge(0, self.made(events=7))), [])
        verdict = self.judge(3, self.made(costs(63_000, 515_000), events=7))
        self.assertEqual([(row["component"], row["delta"], row["functions"][0]["delta"])
                          for row in verdict["findings"]],
                         [("Fit.initialize", 15_000, 15_000), ("Fit.execute", 3000, 3000)])

    def test_running_in_more_events_of_the_same_job_is_growth(self):
        verdict = self.judge(3, self.made(events=9, collected=4), self.made(events=9, collected=2))
        self.assertEqual([row["percent"] for row in verdict["findings"]], [100, 100])

    def test_a_profile_without_components_is_judged_as_a_whole(self):
        old, new = (self.write(f"{cost}.out", f"events: Ir\nfn=a\n1 {cost}\nfn=b\n1 500\n")
                    for cost in (500, 530))
        finding, = self.judge(3, new, old)["findings"]
        self.assertEqual((finding["component"], finding["percent"]), ("(total)", 3))
        self.assertEqual([row["name"] for row in finding["functions"]], ["a"])
        self.assertEqual(found(self.judge(0, old, new)), [("improved", "(total)")])
        self.judge(0, new, old, "Component = (total)\nRelative = 3%")

    def test_rules(self):
        slow = self.made(costs(65_000))
        for status, rules in [
            (0, "Relative = 5%"), (3, "Relative = 4.9%"), (0, "Absolute = 5k"),
            (3, "Relative = 10%\nAbsolute = 4999"), (0, "Floor = 5000"), (3, "Floor = 4999"),
            (0, "Component = F.t\nIgnore = yes"), (3, "Component = Fit.initialize\nIgnore = yes"),
            (3, "Metric = Dr\nRelative = 9%"), (0, "Noisy = yes"),
            (0, "Relative = 1%\n[rule fitters]\nComponent = Fit\nRelative = off"),
        ]:
            with self.subTest(rules):
                self.judge(status, slow, rules=rules)
        self.assertSays(self.judge(3, slow, rules="\n[rule]\nComponent = Find, Fitt\nFloor = 9"),
                        "rules.ini:2: this rule's 'Fitt' matches no component")
        self.assertSays(self.judge(3, slow, rules=""), "rules.ini has no rule")

    def test_a_time_has_a_wide_limit_and_a_floor(self):
        def timed(large, small):
            return self.made({"A.execute": {"a": large}, "B.execute": {"b": small}},
                             metrics=["wall_ns"])
        old = timed(10**8, 1000)
        self.judge(0, timed(125 * 10**6, 400_000), old)
        self.assertEqual(found(self.judge(3, timed(126 * 10**6, 1000), old)),
                         [("regression", "A.execute")])

    def test_what_is_not_comparable_fails(self):
        for how, words in OBSTACLES:
            with self.subTest(words):
                verdict = self.judge(1, self.made(**how))
                self.assertEqual(verdict["outcome"], "incomparable")
                self.assertSays(verdict, words)
        self.assertSays(self.judge(1, self.made(), self.made(end="cut-short")), "the baseline was")
        self.assertSays(self.judge(1, self.made({}), self.made({})), "the run has no costs")

    def test_some_differences_are_only_noted(self):
        same = self.made(setup={"algprof": "9", "settings": "[ValgrindSvc]\nthreads=own"})
        self.assertEqual(self.judge(0, same)["warnings"], ["algprof was 0.1.0 and is 9"])
        old, new = self.made(setup=CACHES), self.made(setup={**CACHES, "LL": "1024,1,64"})
        self.judge(1, new, old)
        self.assertSays(self.judge(0, new, old, "[regress]\nTolerate = ll"), "is 1024,1,64")

    def test_a_component_that_vanished_fails(self):
        renamed = costs()
        renamed["Seek.execute"] = renamed.pop("Find.execute")
        verdict = self.judge(1, self.made(renamed))
        self.assertEqual((verdict["outcome"], found(verdict)),
                         ("vanished", [("vanished", "Find.execute"), ("appeared", "Seek.execute")]))
        self.judge(0, self.made(renamed), rules="Component = Find\nOptional = yes")
        self.judge(3, self.made({**renamed, "Fit.execute": {"solve": 200_000}}))

    def test_bad_usage_and_bad_rules(self):
        run = self.made()
        profile = self.write("one.out", "events: Ir\nfn=a\n1 5\n")
        for words, arguments in [
            ("either", [run]), ("either", ["--baseline", run, *EXPERIMENT, run]),
            ("give the run", ["--baseline", run]), ("--experiment", ["--project", "p", run]),
            ("only one format", ["--baseline", run, "--json", "--junit", run]),
            ("with '='", ["--baseline", run, "--junit", "out.xml", run]),
            ("is an input", ["--baseline", profile, f"--json={profile}", run]),
            ("absent.ini: No such file", ["--baseline", run, "--rules", "absent.ini", run]),
        ]:
            self.assertIn(words, self.regress(2, *arguments).stderr)
        self.assertIn("rules.ini:2: unknown key 'Relativ'; the nearest valid key here is Relative",
                      self.regress(2, "--baseline", run, run, rules="[rule]\nRelativ=1%").stderr)
        self.assertIn("absent", self.regress(1, "--baseline", "absent", run).stderr)


class Outputs(Runs):
    def slowed(self, *arguments, status=3, **how):
        return self.regress(status, "--baseline", self.made().name, self.made(costs(63_000)).name,
                            *arguments, **how)

    def test_text_beside_files(self):
        done = self.slowed("--junit=a.xml", "--markdown=a.md", "--json=a.json")
        self.assertEqual(done.stdout, """\
Regression in Fit.execute. Judged: instructions (Ir). Not judged: cache misses, mispredictions, \
divisions, I/O, time.
run002 against run001

regression: Fit.execute grew from 100,000 to 103,000 Ir per event (+3.00%; the limit is +2.00%)
      +3,000  solve at job.c:1 (from 60,000 to 63,000)
""")
        self.assertEqual(json.loads((self.directory / "a.json").read_text())["format"], 1)
        self.assertRegex((self.directory / "a.md").read_text(),
                         r"\| Fit.execute .*100,000.*103,000.*\+3.00%.*solve at job.c:1 \+3,000")
        suite = ElementTree.parse(self.directory / "a.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], list("410"))
        self.assertIn("solve", suite.findtext("testcase[@name='Fit.execute']/failure"))

    def test_junit_has_an_error_for_what_is_not_comparable(self):
        done = self.regress(1, "--junit", "--baseline", self.made(), self.made(end="cut-short"))
        self.assertIn("cut short", ElementTree.fromstring(done.stdout).findtext(".//error"))

    def test_a_file_that_cannot_be_written(self):
        self.assertIn("cannot write /dev/full", self.slowed("--junit=/dev/full").stderr)
        self.regress(1, "--junit=absent/a.xml", "--baseline", self.made(), self.made())

    def test_names_stay_text(self):
        name = "<b>&amp;]]>|@all [x](y) \x1b[2J\uffff\udcff"
        runs = [self.made({f"{name}\n# .execute": {name: cost}}) for cost in (100, 200)]
        text, markdown, junit, data = (self.regress(3, *option, "--baseline", *runs).stdout
                                       for option in ([], ["--markdown"], ["--junit"], ["--json"]))
        self.assertNotRegex(text + markdown, "\x1b|\n# |\udcff")
        self.assertNotRegex(markdown, r"<b>|@all|[^\\]\[x|[^\\]\|&")
        failure = ElementTree.fromstring(junit).find(".//failure")
        self.assertEqual(failure.text.count("<b>&amp;]]>|@all"), 2)
        self.assertIn("\x1b[2J", json.loads(data)["findings"][0]["component"])

    def test_markdown_stays_short(self):
        runs = [self.made({f"A{i}.execute": {"f": cost} for i in range(first, first + 200)})
                for cost, first in [(100, 0), (200, 100)]]
        markdown = self.regress(3, "--markdown", "--baseline", *runs).stdout
        self.assertLess(markdown.count("\n"), 40)
        self.assertIn("And 90 more", markdown)

    def test_alerts(self):
        if "define HAVE_CURL 1" not in (product.BUILD_DIR / "config.h").read_text():
            self.skipTest("algprof was built without libcurl")
        bodies = []

        class Hook(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(int(self.path[1:]))
                self.end_headers()

            def log_message(self, *arguments):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Hook)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        working, refusing = ({"rules": "[alerts]\nWebhook = $HOOK",
                              "env": {"HOOK": f"http://127.0.0.1:{server.server_port}/{code}"}}
                             for code in (200, 403))
        self.regress(0, "--baseline", self.made(), self.made(), **working)
        self.slowed("--no-alerts", **working)
        self.assertEqual(bodies, [])
        self.assertEqual(self.slowed(**working).stderr, "")
        self.assertEqual([found(body["verdict"]) for body in bodies],
                         [[("regression", "Fit.execute")]])
        done = self.slowed(**refusing)
        self.assertIn("Regression in Fit.execute", done.stdout)
        self.assertIn("403", done.stderr)


class History:
    def add(self, run):
        self.algprof("db", "add", *EXPERIMENT, run)
        return run

    def accept(self, trial):
        self.algprof("db", "accept", str(trial))

    def judge(self, status, run, rules=None):
        return json.loads(self.regress(status, "--json", *EXPERIMENT, run, rules=rules).stdout)

    def test_an_empty_history_says_so(self):
        run = self.made()
        self.assertIn("No history", self.regress(0, *EXPERIMENT, run).stdout)
        verdict = self.judge(0, self.add(run))
        self.assertEqual((verdict["outcome"], verdict["trial"]), ("no-history", 1))
        self.assertIn("<skipped", self.regress(0, "--junit", *EXPERIMENT, run).stdout)

    def test_a_stored_regression_is_no_baseline_until_it_is_accepted(self):
        self.add(self.made())
        self.add(self.made(costs(50_000)))
        slow = [self.add(self.made(costs(53_000))) for _ in range(3)]
        for run in (slow[0], slow[2], self.made(costs(53_000))):
            finding, = self.judge(3, run)["findings"]
            self.assertEqual([finding[key] for key in ("kind", "baseline", "trial")],
                             ["regression", 90_000, 2])
        self.assertEqual(self.sql("SELECT trial, component, value FROM alerts ORDER BY trial"),
                         [[3, "Fit.execute", 93_000], [5, "Fit.execute", 93_000]])
        self.accept(4)
        self.assertEqual([self.judge(*case)["outcome"] for case in zip([3, 0, 0], slow)],
                         ["regressed", "accepted", "passed"])
        self.judge(3, self.made(costs(56_000)))

    def test_creep(self):
        for step in range(25):
            self.add(self.made(costs(60_000 + 200 * step)))
        run = self.made(costs(65_000))
        for rules in (None, "[regress]\nHistory = 2\n[rule]\nRelative = 0.3%\nCreep = 4.9%"):
            finding, = self.judge(3, run, rules)["findings"]
            self.assertEqual([finding[key] for key in ("kind", "delta", "trial")],
                             ["creep", 5000, 1])
            self.assertEqual([(row["name"], row["delta"]) for row in finding["functions"]],
                             [("solve", 5000)])
        self.judge(0, run, "Creep = 5%")
        self.accept(24)
        self.judge(0, run)

    def test_noise(self):
        chance = random.Random(7)

        def timed(factor=1.0):
            """The same counts, and times within 1% and 10% of theirs."""
            calm, wild = (round(10**8 * factor * chance.uniform(1 - noise, 1 + noise))
                          for noise in (0.01, 0.1))
            return self.made({"Calm.execute": {"a": (9, calm)}, "Wild.execute": {"b": (9, wild)}},
                             metrics=["Ir", "wall_ns"])

        for trial in range(20):
            run = self.add(timed(3 if trial == 8 else 1))
            if trial % 4 == 3:
                self.judge(0, run)
        self.assertEqual(found(self.judge(3, timed(1.08))), [("regression", "Calm.execute")])
        self.assertEqual(len(self.judge(3, timed(2))["findings"]), 2)

    def test_what_is_not_comparable_fails_and_is_no_baseline(self):
        self.add(self.made(costs(1), end="cut-short"))
        self.assertSays(self.judge(1, self.made()), "the baseline was cut short")
        self.add(self.made())
        for how, words in OBSTACLES:
            with self.subTest(words):
                self.assertSays(self.judge(1, self.add(self.made(costs(1), **how))), words)
        self.assertSays(self.judge(0, self.made()), "not comparable: 6 trials")
        self.accept(3)
        self.judge(0, self.made(costs(1), **OBSTACLES[0][0]))
        self.judge(1, self.made())

    def test_a_component_stays_vanished_until_that_is_accepted(self):
        self.add(self.made())
        fewer = {"Fit.execute": costs()["Fit.execute"], "Find.execute": {"seek": 70_000}}
        self.add(self.made(fewer))
        self.assertEqual(found(self.judge(1, self.made(fewer))), [("vanished", "Fit.initialize")])
        self.accept(2)
        self.judge(0, self.made(fewer))

    def test_a_profile_without_components(self):
        old, new = (self.write(f"{cost}.out", f"events: Ir\nfn=a\n1 {cost}\n")
                    for cost in (100, 103))
        self.add(old)
        finding, = self.judge(3, new)["findings"]
        self.assertEqual((finding["component"], finding["functions"][0]["name"]), ("(total)", "a"))

    def test_the_example(self):
        """The tight fitter's 34th iteration is 3% more, and the loose one runs the same code."""
        examples = product.SOURCE_DIR / "examples"
        program = product.build(*sorted(examples.glob("*.c")), f"-I{product.SOURCE_DIR}", "-lm")

        def profiled(iterations, padding=0):
            out = self.new_path("run")
            return Run(self.algprof("run", "-c", examples / "algorithms.ini", "-o", out, "--",
                                    program, "2", iterations, env={"PAD": "x" * padding}), out)

        # Valgrind is slow to start, so most are copies of three runs in other environments.
        runs = [profiled("33", padding) for padding in (0, 7, 1000)]
        for trial in range(50):
            usual = runs[trial % len(runs)]
            run = as_another_run(usual.directory, self.new_path("run"))
            self.assertEqual(found(self.judge(0, self.add(run))), [])
        self.assertEqual(self.sql("SELECT count(*) FROM trials"), [[50]])

        slow = profiled("34")
        finding, = self.judge(3, slow.directory)["findings"]
        self.assertEqual(finding["component"], "TightFitter.execute")
        self.assertAlmostEqual(finding["percent"], 3, delta=0.2)
        old, new = (run.component("TightFitter.execute").self_costs() for run in (usual, slow))
        name, growth = (new - old).most_common(1)[0]
        cause = finding["functions"][0]
        self.assertEqual((cause["name"], cause["callees"][0]["name"]), ("fit_tracks", "exp"))
        self.assertIn("exp", name)
        self.assertGreaterEqual(cause["callees"][0]["delta"], growth / 4)
        self.assertIn("least_squares", [row["name"] for row in finding["functions"]])


class OnSqlite(History, Runs, SqliteCase):
    pass


class OnPostgresql(History, Runs, PostgresqlCase):
    pass
