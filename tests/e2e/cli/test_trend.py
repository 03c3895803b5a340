# SPDX-License-Identifier: MIT
"""The page of `algprof db trend`, as Chromium shows it."""

from harness.databases import PostgresqlCase, SqliteCase
from harness.made_up import write_run
from cli.test_html import HOSTILE, PageCase

WHERE = ["--project", "p", "--experiment", "e"]


def costs(solve, **more):
    return {"Fit.execute": {"solve": solve, "seed": 1000}, "Geo.initialize": {"read": 50_000},
            **{f"{name}.execute": functions for name, functions in more.items()}}


class TrendCase(PageCase):
    def add(self, components, *options, status=None, **how):
        """With a status, it is judged too."""
        run = write_run(self.new_path("run"), components, **how)
        self.algprof("db", "add", *WHERE, *options, run)
        if status is not None:
            rules = self.write("rules.ini", "Relative = 5%\n[alerts]\nWebhook = $HOOK")
            self.algprof("regress", *WHERE, "--rules", rules, "--no-alerts", run, status=status)

    def trend(self, *options):
        page = self.new_path("trend").with_suffix(".html")
        self.algprof("db", "trend", "--html", page, *WHERE, *options)
        return page


class History:
    def test_a_step_leads_to_its_functions_and_alerts(self):
        self.add(costs(9000), status=0)
        self.add(costs(9000), events=8, status=0)
        self.add(costs(10_000), "--label", "v2", "--meta", "commit=abc123", events=8, status=3)
        self.algprof("db", "accept", "--reason", "a better fit", "3")
        self.add(costs(10_000, Vertex={"find": 700}), events=4, status=0)
        with self.tab() as tab:
            tab.open(self.trend())
            self.assertEqual(tab.each(".tiles dd"), ["61,700 Ir", "+1.1%", "No alert", "1 of 4"])
            self.assertEqual(tab.rows("#component-table"), [
                ["Geo.initialize", "", "50,000", "0", ""], ["Fit.execute", "", "11,000", "0", "1"],
                ["Vertex.execute", "", "700", "appeared", ""]])
            self.assertEqual(tab.rows("#moved-functions"),
                             [["find", "Vertex.execute", "job", "", "700", "+700", "appeared", ""]])

            self.assertEqual(tab.each("td:has(.sparkline)", "node.scrollWidth > node.clientWidth"),
                             [False] * 3)

            tab.click("#component-table a", "Fit.execute")
            self.assertRegex(tab.each("#step h2")[0], r"Trial 3 \(v2\).*abc123 · 8 events")
            self.assertEqual(tab.rows("#moved-functions"),
                             [["solve", "job", "9,000", "10,000", "+1,000", "+11.1%", ""]])
            self.assertRegex(" ".join(tab.each("#step .banner")), "a better fit Fit.execute")
            paths = tab.each(".plot .dots", "node.getAttribute('d')")
            self.assertEqual([path.count("M") for path in paths], [3, 1])
            self.assertEqual(len(tab.each(".plot .accepted")), 1)
            tab.evaluate("document.querySelector('.plot').focus()")
            tab.press("ArrowLeft", "Enter")
            self.assertIn("Nothing here has moved in Ir since trial 1", tab.each("#step")[0])
            tab.press("End", "Enter")
            self.assertIn("Trial 4", tab.each("#step h2")[0])

            tab.press("2")
            self.assertEqual([row[-4:] for row in tab.rows("#trials")], [
                ["4", "11,000", "0", ""], ["8", "11,000", "+10.0%", "alertaccepted"],
                ["8", "10,000", "0", ""], ["2", "10,000", "0", ""]])
            tab.press("3")
            self.assertEqual([row[0:3:2] for row in tab.rows("#alerts")], [["3", "regression"]])
            self.assertEqual(tab.rows("#accepted")[0][2:], ["v2", "a better fit"])
            tab.press("4")
            self.assertRegex(tab.each("#rules pre")[0], "Relative *= 5%")
            self.assertNotIn("HOOK", tab.each("#rules pre")[0])

            tab.open(self.trend("--last", "2", "--component", "Fit"))
            self.assertEqual(tab.each(".tiles dd"), ["11,000 Ir", "0.00%", "No alert", "1 of 2"])


class OnSqlite(History, TrendCase, SqliteCase):
    pass


class OnPostgresql(History, TrendCase, PostgresqlCase):
    pass


class Pages(TrendCase, SqliteCase):
    def test_text_stays_text_and_a_metric_may_come_and_go(self):
        self.add({f"{text}.execute": {text: 100} for text in HOSTILE}, "--label", HOSTILE[0])
        self.add({f"{text}.execute": {text: (200, 7)} for text in HOSTILE}, metrics=["Ir", "Dr"])
        self.algprof("db", "accept", "--reason", HOSTILE[2], "2")
        self.add({"A.execute": {"f": 5}}, metrics=["TIME"])
        with self.tab() as tab:
            tab.open(self.trend(), "trial=2")
            self.assertCountEqual([row[:2] for row in tab.rows("#moved-functions")],
                                  [[text, f"{text}.execute"] for text in HOSTILE])
            self.assertIn(HOSTILE[2], tab.each("#step .banner")[0])
            tab.press("m", "2")
            self.assertEqual([(row[2], row[6]) for row in tab.rows("#trials")],
                             [("", ""), ("", "42"), (HOSTILE[0], "")])
            tab.press("3", "4", "]", "1", "m", "m")

    def test_a_thousand_trials_in_which_everything_moves_make_a_small_page(self):
        for extra in (0, 1):
            self.add({f"Alg{i}.execute": {"f": 1000 * i + extra} for i in range(1, 121)}, events=1)
        counting = "WITH n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)"
        for table in ("trial", "metric", "component", "snapshot"):
            key, *others = (column[1] for column in self.sql(f"PRAGMA table_info({table})"))
            self.sql(f"{counting} INSERT INTO {table} SELECT i, {', '.join(others)} "
                     f"FROM n JOIN {table} ON {key} = 2 - i % 2")
        page = self.trend()
        self.assertLess(page.stat().st_size, 3_000_000)
        with self.tab() as tab:
            tab.open(page, "trial=500")
            self.assertEqual(tab.each(".tiles dd")[0], f"{1000 * 120 * 121 // 2 + 120:,} Ir")
            self.assertEqual(tab.rows("#component-table")[0][0], "Alg120.execute")
            self.assertIn("20 of the 120 functions", tab.each("#step .note")[0])
            tab.press("4")
            self.assertRegex(tab.each("#omissions li")[0], "^20 of 120 components")

    def test_what_is_missing_is_named(self):
        self.add(costs(1))
        for options, status, message in ((["--experiment", "x"], 1, "of the experiment 'x'"),
                                         (["--metric", "Dr"], 1, "they have: Ir"),
                                         (["--component", "Fi"], 1, "the component 'Fi'"),
                                         (["--html", "absent/page"], 1, "cannot write"),
                                         (["--html", self.database], 1, "is a database"),
                                         (["--last", "0"], 2, "--last")):
            done = self.algprof("db", "trend", "--html", "page", *WHERE, *options, status=status)
            self.assertIn(message, done.stderr)
        self.assertFalse((self.directory / "page").exists())
