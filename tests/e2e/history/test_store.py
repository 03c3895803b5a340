# SPDX-License-Identifier: MIT
"""`algprof db` and stored trials as PATHs. All of `Tests` runs on SQLite and on PostgreSQL."""

import gzip
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
import zlib
from pathlib import Path
from typing import Any, Callable, Dict, List, Tuple

from harness import databases, product
from harness.case import TIMEOUT_SECONDS
from harness.databases import DatabaseCase, PostgresqlCase, SqliteCase
from harness.product import Word

IN = ("--project", "P", "--experiment", "E")
SAMPLES = product.SOURCE_DIR / "tests/data/history"
VIEWS = ("component", "function", "inlined", "line", "object", "event", "interval", "dump",
         "path", "thread", "process", "file")
TABLES = ("project", "experiment", "trial", "fact", "warning", "metric", "component", "symbol",
          "process", "function_cost", "call_cost", "file_cost", "process_cost", "event_cost",
          "snapshot", "alert")
SECRET = "hunter2"
TAU_FILE = """2 templated_functions_MULTI_{metric}
# Name Calls Subrs Excl Incl ProfileCalls #
"main" 1 3 {own} 900 0 GROUP="TAU_DEFAULT"
"solve" 3 0 {rest} {rest} 0 GROUP="TAU_USER"
0 aggregates
1 userevents
# eventname numevents max min mean sumsqr
"Message size" 4 8 2 5 120
"""


class Helpers(DatabaseCase):
    def made_up(self, cost: int, head: str = "", name: str = "work") -> Path:
        """main costs 5 Ir and 1 Dr, and twice calls a function that costs this many Ir."""
        return self.write(self.new_path("profile").name,
                          f"{head}events: Ir Dr\nfl=a.c\nfn=main\n1 5 1\ncfn={name}\ncalls=2 9\n"
                          f"2 {cost}\nfn={name}\n9 {cost}\n")

    def large(self, count: int, cost: int = 1) -> Path:
        return self.write(self.new_path("profile").name, "events: Ir\n" + "".join(
            f"fn=function{i:0100}\n1 {cost}\n" for i in range(count)))

    def add(self, *arguments: Word, **how: Any) -> int:
        done = self.algprof("db", "add", "--json", *IN, *arguments, **how)
        return int(json.loads(done.stdout)["id"])

    def json(self, *arguments: Word, **how: Any) -> Any:
        return json.loads(self.algprof(*arguments, "--json", **how).stdout)

    def listed(self, *options: str) -> List[int]:
        return [trial["id"] for trial in self.json("db", "list", *options)["trials"]]

    def total(self, *arguments: Word) -> int:
        return int(self.json("report", *arguments)["totals"]["Ir"])

    def refusal(self, *arguments: Word, status: int = 1, **how: Any) -> str:
        done = self.algprof(*arguments, status=status, **how)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def start_adding(self, path: Path) -> "subprocess.Popen[str]":
        return self.start([product.ALGPROF, "db", "add", "--db", self.database, *IN, path])

    def row_counts(self) -> Dict[str, int]:
        columns = ", ".join(f"(SELECT count(*) FROM {table}) AS {table}s" for table in TABLES)
        return dict(zip(TABLES, self.sql(f"SELECT {columns}")[0]))

    def wait_until(self, holds: Callable[[], Any]) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def assertSameLines(self, path: Path, trial: int) -> None:
        """For an older trial, which has the self costs of lines but not their calls."""
        direct, stored = (
            {row["name"]: row["self"] for row in self.json("report", "--by", "line", source)["rows"]
             if any(row["self"].values())} for source in (path, f"trial:{trial}"))
        self.assertEqual(stored, direct)

    def assertSameOutput(self, path: Path, trial: int, *command: Word) -> None:
        direct, stored = (self.algprof(*command, source) for source in (path, f"trial:{trial}"))
        self.assertEqual((stored.stdout, stored.stderr), (direct.stdout, direct.stderr), command)

    def assertSameExports(self, path: Path, trial: int) -> None:
        for form in ("callgrind", "tau", "xml", "folded", "speedscope"):
            contents = []
            for source in (path, f"trial:{trial}"):
                out = self.new_path("export")
                self.algprof("export", "--format", form, "-o", out, source)
                contents.append({file.relative_to(out): file.read_bytes()
                                 for file in (out, *out.rglob("*")) if file.is_file()})
            self.assertTrue(contents[0])
            self.assertEqual(contents[1], contents[0], form)


class Tests:
    """Mixed into Helpers and one kind of database."""

    def test_a_trial_gives_what_its_run_gave(self) -> None:
        run = self.new_path("run")
        self.algprof("run", "-o", run, "--cache-sim=yes", "--io",
                     "-s", "ProfiledAlgs=.*,Absent", "-s", "ProfiledIntervals=Fitter.initialize",
                     "-s", "DumpAfterEachEvent=yes", "--", product.build("versions.c"), "3")
        trial = self.add(run)
        for view in VIEWS:
            self.assertSameOutput(run, trial, "report", "--json", "--by", view)
            self.assertSameOutput(run, trial, "report", "--by", view, "--component", "Fitter")
        for command in (["report"], ["report", "--raw", "--callers", "fit"],
                        ["report", "--own", "--by", "line"],
                        ["annotate", "--component", "Fitter"], ["diff", "--json", run]):
            self.assertSameOutput(run, trial, *command)
        self.assertEqual(self.algprof("list", f"trial:{trial}").stdout,
                         self.algprof("list", run).stdout)
        self.assertSameExports(run, trial)
        self.assertIn("--event need the run's own files", self.refusal(
            "export", "--format", "folded", "-o", "out", "--event", "2", f"trial:{trial}"))

        shown = self.json("db", "show", str(trial))
        self.assertEqual((shown["events"], shown["metadata"]["host"]), (3, socket.gethostname()))
        self.assertIn("Fitter.initialize", shown["setup"]["settings"])
        self.assertLessEqual({"command", "algprof", "valgrind", "D1"}, set(shown["setup"]))
        self.assertIn("Absent", self.sql("SELECT message FROM warnings")[0][0])
        self.assertEqual(self.sql("SELECT event FROM by_event WHERE metric = 'Ir' ORDER BY 1"),
                         [[1], [2], [3]])
        for view in ("by_component", "by_function", "by_process"):
            self.assertEqual(self.sql(f"SELECT sum(self) FROM {view} WHERE metric = 'Ir'"),
                             [[self.load(self.algprof("--version"), run).total()]])

        moved = run.rename(self.new_path("moved"))
        self.assertEqual(self.add("--label", "other", "--meta", "commit=other", moved), trial)

    def test_io_is_kept_by_file(self) -> None:
        data = self.write("data", "x" * 5000)
        run, again = self.new_path("run"), self.new_path("run")
        for out in (run, again):
            self.algprof("run", "-o", out, "--io", "--instr-atstart=yes", "--",
                         "dd", f"if={data}", "of=/dev/null", "bs=1000", "status=none")
        trial = self.add(run)
        self.algprof("regress", *IN, again)
        self.assertNotEqual(self.add(again), trial)
        self.assertIn([str(data), 5000],
                      self.sql("SELECT path, self FROM by_file WHERE metric = 'bytes_read'"))
        for view in ("file", "component", "function", "process"):
            self.assertSameOutput(run, trial, "report", "--json", "--by", view)
        self.algprof("report", "--html", "page.html", f"trial:{trial}")
        self.assertIn(f'"{data}"', (self.directory / "page.html").read_text())
        self.assertEqual(self.json("report", "--by", "file", f"trial:{self.add(self.made_up(7))}")
                         ["rows"], [])

    def test_trials_show_and_judge_io_as_their_runs_do(self) -> None:
        """Reader and the first event have I/O, but are not collected."""
        runs = [self.new_path("run"), self.new_path("run")]
        for run, reads in zip(runs, "46"):
            self.algprof("run", "-o", run, "--io", "-s", "io.Scope=job",
                         "-s", "ProfiledAlgs=Writer", "-s", "IgnoreFirstNEvents=1",
                         "--", product.build("io.c"), "events", "3", reads, "0")
        old = self.add(runs[0])
        for view in ("file", "component", "event", "dump"):
            self.assertSameOutput(runs[0], old, "report", "--json", "--by", view)
        self.assertSameOutput(runs[0], old, "report", "--file", "input", "--component", "Reader")

        def grown(*arguments: Word) -> List[str]:
            verdict = self.json("regress", *arguments, runs[1], status=3)
            self.assertNotIn("read_ns", verdict["metrics"])
            # Each of the three events has four reads, and then six.
            self.assertEqual([(file["name"], file["value"] / file["baseline"])
                              for finding in verdict["findings"] if finding["metric"] == "reads"
                              for file in finding["files"]], [(f"{self.directory}/input", 1.5)])
            return sorted(finding["metric"] for finding in verdict["findings"]
                          if finding["component"] == "Reader.execute")

        for against in (IN, ("--baseline", runs[0]), ("--baseline", f"trial:{old}")):
            self.assertEqual(grown(*against), ["bytes_read", "reads", "unaligned"])
        rules = self.write("rules.ini", "[rule]\nMetric = seq_.*\nRelative = 10%\n")
        self.assertIn("seq_reads", grown(*IN, "--rules", rules))

        trials = [f"trial:{old}", f"trial:{self.add(runs[1])}"]
        for view in ("file", "component"):
            self.assertEqual(self.json("diff", "--by", view, *trials),
                             self.json("diff", "--by", view, *runs))
        self.assertEqual(self.sql("SELECT path, self FROM by_file WHERE metric = 'reads' "
                                  "AND component = 'Reader.execute' ORDER BY trial"),
                         [[f"{self.directory}/input", count] for count in (12, 18)])

    def test_other_tools_profiles_are_kept_too(self) -> None:
        for metric in ("TIME", "PAPI_FP_OPS"):
            (self.directory / f"tau/MULTI__{metric}").mkdir(parents=True)
            for node in range(2):
                self.write(f"tau/MULTI__{metric}/profile.{node}.0.0",
                           TAU_FILE.format(metric=metric, own=100 + node, rest=800 - node))
        tau = self.directory / "tau"
        trial = self.add(tau)
        self.assertSameOutput(tau, trial, "report", "--json", "--by", "function")
        self.assertSameOutput(tau, trial, "report", "--by", "thread")
        self.assertSameExports(tau, trial)
        self.assertEqual(self.sql("SELECT node, self FROM by_process WHERE metric = 'PAPI_FP_OPS' "
                                  "ORDER BY 1"), [["0", 900], ["1", 900]])

    def test_the_views_have_names_and_exact_numbers(self) -> None:
        large = 2**62 + 1
        self.add("--label", "v1", "--meta", "commit=abc", "--meta", "branch=main",
                 self.made_up(large))
        self.assertEqual(self.sql("SELECT project, experiment, trial, label, commit_id, branch "
                                  "FROM trials"), [["P", "E", 1, "v1", "abc", "main"]])
        self.assertEqual(self.sql("SELECT metric, total FROM totals ORDER BY 1"),
                         [["Dr", 1], ["Ir", large + 5]])
        self.assertEqual(
            self.sql("SELECT component, function, file, metric, calls, self, inclusive "
                     "FROM by_function WHERE inclusive > 0 ORDER BY 2, 4"),
            [["(none)", "main", "a.c", "Dr", 0, 1, 1],
             ["(none)", "main", "a.c", "Ir", 0, 5, large + 5],
             ["(none)", "work", "a.c", "Ir", 2, large, large]])
        self.assertEqual(self.sql("SELECT caller, callee, calls, inclusive FROM by_call "
                                  "WHERE metric = 'Ir'"), [["main", "work", 2, large]])
        self.assertEqual(self.total("trial:1"), large + 5)

    def test_trials_are_found_by_name(self) -> None:
        for cost, label in ((10, "v1"), (20, "fix/x"), (30, "v1"), (40, "")):
            self.add("--label", label, self.made_up(cost))
        self.add("--project", "a/b", "--experiment", "c/d", self.made_up(50))
        self.algprof("db", "accept", "2")
        for name, cost in {"3": 30, "P/E": 40, "P/E/latest": 40, "P/E/latest~3": 10, "P/E/v1": 30,
                           "P/E/fix/x": 20, "P/E/accepted": 20, "a/b/c/d": 50}.items():
            self.assertEqual(self.total(f"trial:{name}"), cost + 5, name)
        for name in ("0", "6", "P/E/latest~4", "P/E/v2", "P/X"):
            self.assertIn(f"there is no trial {name};", self.refusal("report", f"trial:{name}"))
        self.assertIn("trial:PROJECT/EXPERIMENT", self.refusal("report", "trial:P"))
        other_metrics = self.write("other", "events: Bc Ir\nfn=work\n1 3 100\n")
        self.assertEqual(self.json("report", other_metrics, "trial:1", "trial:2", "trial:P/E/fix/x")
                         ["totals"], {"Bc": 3, "Ir": 140, "Dr": 2})
        diff = self.json("diff", "--db", self.database, "trial:1", "trial:2",
                         env={"ALGPROF_DB": "elsewhere.db"})
        self.assertEqual(diff["rows"][0]["delta"]["Ir"], 10)
        self.assertEqual(self.listed("--label", "v1"), [1, 3])
        self.assertEqual(self.listed("--project", "P", "--last", "2"), [3, 4])
        self.assertEqual(self.listed("--experiment", "c/d"), [5])
        self.assertRegex(self.algprof("db", "--db", self.database, "list").stdout,
                         r"\n +2 +P +E +fix/x +\d{4}-.* 25 Ir +accepted\n")

    def test_accept_and_remove(self) -> None:
        self.add(self.made_up(1))
        before = self.row_counts()
        self.add("--label", "x", self.made_up(2))
        self.algprof("db", "accept", *IN, "--reason", "a better fit")
        self.algprof("db", "accept", *IN, "--label", "x", self.made_up(3))
        query = "SELECT trial, reason FROM trials WHERE accepted = 1 ORDER BY 1"
        self.assertEqual(self.sql(query), [[2, "a better fit"], [3, ""]])
        self.assertRegex(self.algprof("db", "show", "trial:2").stdout, "reason +a better fit")
        self.algprof("db", "accept", "--undo", "2")
        self.assertEqual(self.sql(query), [[3, ""]])

        self.refusal("db", "remove", *IN, status=2)
        self.refusal("db", "remove", "1", "9")
        self.refusal("db", "remove", "--project", "Other", "1")
        self.assertEqual(self.listed(), [1, 2, 3])
        self.algprof("db", "remove", *IN, "--label", "x")
        self.assertEqual(self.row_counts(), before)
        self.algprof("db", "remove", *IN, "--all")
        self.assertEqual(set(self.row_counts().values()), {0})
        self.assertEqual(self.add(self.made_up(1)), 4)

    def test_the_same_run_twice_is_one_trial(self) -> None:
        path = self.made_up(7)
        copy = self.new_path("copy")
        copy.write_bytes(gzip.compress(path.read_bytes()))
        first = ("--label", "a", "--meta", "commit=1")
        self.assertEqual([self.add(*first, path), self.add(*first, copy)], [1, 1])
        self.assertIn("already stored as trial:1",
                      self.algprof("db", "add", *IN, "--meta", "commit=1", path).stdout)
        self.assertEqual([self.add(*first, "--label", "b", path),
                          self.add(*first, "--meta", "commit=2", path),
                          self.add(*first, "--experiment", "F", "trial:1"),
                          self.add(*first, self.made_up(8))], [2, 3, 4, 5])

    def test_a_label_that_comes_too_late_is_not_dropped_in_silence(self) -> None:
        run = product.SOURCE_DIR / "tests/data/run-v1"
        said = ["keeps the label" in self.algprof("db", "add", *IN, "--label", label, run).stderr
                for label in "aab"]
        self.assertEqual((said, self.listed()), ([False, False, True], [1]))

    def test_eight_writers_on_a_new_database_lose_nothing(self) -> None:
        paths = [self.large(300, cost) for cost in range(1, 9)]
        for writer in [self.start_adding(path) for path in paths + paths[:2]]:
            self.finish(writer)
        self.assertEqual(self.sql("SELECT sum(self) FROM by_function GROUP BY trial ORDER BY 1"),
                         [[300 * cost] for cost in range(1, 9)])
        self.assertEqual(sorted(self.total(f"trial:{trial}") for trial in self.listed()),
                         [300 * cost for cost in range(1, 9)])

    def test_a_killed_writer_leaves_no_trace(self) -> None:
        self.add(self.made_up(7))
        before = self.row_counts()
        path = self.large(30_000)
        self.kill_while_writing(path)
        self.assertEqual(self.listed(), [1])
        self.assertEqual(self.row_counts(), before)
        self.assertEqual(self.total("trial:1"), 12)
        self.assertEqual(self.total(f"trial:{self.add(path)}"), 30_000)

    def test_a_failure_part_way_adds_nothing(self) -> None:
        self.add(self.made_up(7))
        before = self.row_counts()
        self.sql("CREATE UNIQUE INDEX in_the_way ON snapshot (part)")
        self.assertRegex(self.refusal("db", "add", *IN, "--project", "Q", self.made_up(8)),
                         "(?i)unique")
        self.assertEqual(self.row_counts(), before)

    def test_any_bytes_survive(self) -> None:
        odd = "it's \"é\" $1 ? ; -- \\ \\xff \udcff \udced\udca0\udc80 \udcc0\udcaf 𝄞 {,}"
        path = self.made_up(7, f"cmd: {odd}\n", odd)
        names = ("--project", odd, "--experiment", odd, "--label", odd)
        trial = self.add(*names, "--meta", f"{odd}={odd}\n2", path)
        self.assertEqual(self.listed(*names), [trial])
        self.assertEqual(self.listed("--label", odd.replace("\udcff", "\\xff")), [])
        self.assertEqual(self.total(f"trial:{odd}/{odd}/{odd}"), 12)
        self.assertSameExports(path, trial)
        shown = odd.encode(errors="surrogateescape").decode(errors="backslashreplace")
        self.assertEqual(self.json("db", "show", *names)["metadata"][shown], f"{shown}\n2")
        stored = shown.replace("\\xff", "\\x5cxff", 1)
        self.assertEqual(self.sql("SELECT project, function FROM by_function WHERE self = 7"),
                         [[stored, stored]])

    def test_passwords_are_not_stored(self) -> None:
        cases = {f"postgresql://me:{SECRET}@db/x": "postgresql://me:***@db/x",
                 f"postgresql://me:a@b/{SECRET}@db/x?user=a@b": "postgresql://me:***@db/x?user=a@b",
                 f"postgres://db/x?password={SECRET}&port=1": "postgres://db/x?password=***&port=1",
                 f"https://{SECRET}@git.example/x": "https://***@git.example/x",
                 f"host=db password = 'a {SECRET}' port=1": "host=db password = *** port=1",
                 f"PGPASSWORD={SECRET} job --api-token {SECRET} -v":
                     "PGPASSWORD=*** job --api-token *** -v",
                 "job -p from-variable": "job -p ***",
                 "ssh://git@git.example:22/x --tokens=5": "ssh://git@git.example:22/x --tokens=5"}
        for number, (text, hidden) in enumerate(cases.items()):
            trial = self.add("--meta", f"note={text}", "--meta", f"db_password={SECRET}",
                             self.made_up(number + 1, f"cmd: {text}\n"),
                             env={"PGPASSWORD": "from-variable"})
            shown = self.json("db", "show", str(trial))
            self.assertEqual((shown["metadata"]["note"], shown["setup"]["command"]), (hidden,) * 2)

        # The warning quotes 60 bytes of the command, and so only the start of this password.
        run = self.new_path("run")
        self.algprof("run", "-o", run, "--", "/bin/sh", "-c", "kill -TERM $$",
                     f"ftp://me:{SECRET * 9}@host", self.database, status=None)
        done = self.algprof("db", "add", *IN, run)
        self.assertIn("ftp://me:***@host", done.stderr)
        self.assertTrue(self.json("db", "show", *IN)["incomplete"])
        self.assertEqual(self.json("diff", run, "trial:P/E")["setup"], [])
        everything = done.stdout + done.stderr + "".join(
            str(self.sql(f"SELECT * FROM {table}")) for table in TABLES if table != "snapshot")
        everything += "".join(str(zlib.decompress(bytes.fromhex(data)))
                              for data, in self.sql(f"SELECT {self.data_in_hex} FROM snapshot"))
        for secret in (SECRET, "from-variable", databases.PASSWORD):
            self.assertNotIn(secret, everything)

    def test_commit_and_branch_come_from_the_ci_or_from_git(self) -> None:
        path = self.made_up(7)

        def found(*options: str, **variables: str) -> Tuple[str, str]:
            variables["GIT_CEILING_DIRECTORIES"] = str(self.directory.parent)
            metadata = self.json("db", "show", str(self.add(*options, path, env=variables)))[
                "metadata"]
            return metadata.get("commit"), metadata.get("branch")

        self.assertEqual(found(), (None, None))
        self.execute("git", "init", "-q", "-b", "topic")
        self.execute("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit",
                     "-q", "--allow-empty", "-m", "Start")
        commit = (self.directory / ".git/refs/heads/topic").read_text().strip()
        self.assertEqual(found(), (commit, "topic"))
        self.assertEqual(found(CI_COMMIT_SHA="a1", CI_COMMIT_REF_NAME="lab"), ("a1", "lab"))
        self.assertEqual(found(GITHUB_SHA="b2", GITHUB_HEAD_REF="", GITHUB_REF_NAME="hub"),
                         ("b2", "hub"))
        self.assertEqual(found("--meta", "commit=mine", GITHUB_SHA="b2"), ("mine", "topic"))

    def test_only_adding_makes_a_database(self) -> None:
        for command in (["db", "list"], ["db", "show", "1"], ["db", "remove", "1"],
                        ["db", "accept", *IN], ["report", "trial:1"], ["list", "trial:1"]):
            self.assertIn("there is no performance database yet", self.refusal(*command))
        self.assertIn("absent", self.refusal("db", "add", *IN, "absent"))
        self.assertTrue(self.is_untouched())

    def test_a_newer_schema_is_refused_by_name(self) -> None:
        self.add(self.made_up(7))
        self.sql("UPDATE algprof_schema SET version = 2")
        before = self.row_counts()
        for command in (["db", "list"], ["db", "add", *IN, self.made_up(8)], ["report", "trial:1"]):
            self.assertRegex(self.refusal(*command), "schema is version 2, .* up to version 1")
        self.assertEqual(self.row_counts(), before)

    def test_a_damaged_trial_is_an_error(self) -> None:
        for number, change in enumerate(("size = 3", "size = -1", "part = 'gone'"), 1):
            self.add(self.made_up(number))
            self.sql(f"UPDATE snapshot SET {change} WHERE part = 'names' AND trial_id = {number}")
            self.assertIn(f"trial {number}: it is damaged", self.refusal("report", "trial:P/E"))
        self.algprof("db", "remove", "1", "2", "3")


class OnSqlite(Tests, Helpers, SqliteCase):
    data_in_hex = "hex(data)"

    def is_untouched(self) -> bool:
        return not os.listdir(self.directory)

    def kill_while_writing(self, path: Path) -> None:
        """The file grows only once the trial has overflowed SQLite's cache."""
        size = os.path.getsize(self.database)
        writer = self.start_adding(path)
        self.wait_until(lambda: os.path.getsize(self.database) > size)
        writer.kill()
        self.finish(writer, -signal.SIGKILL)
        self.assertTrue(os.path.exists(f"{self.database}-journal"))
        self.assertEqual(self.listed(), [1])
        self.assertEqual(self.sql("PRAGMA integrity_check"), [["ok"]])

    def test_a_database_of_version_1_still_works(self) -> None:
        """It was made by `db add` from the profile beside it."""
        shutil.copy(SAMPLES / "version-1.db", self.database)
        profile = SAMPLES / "version-1.out"
        self.assertSameOutput(profile, 1, "report", "--json", "--by", "function")
        self.assertSameLines(profile, 1)
        self.assertEqual(self.total("trial:sample/nightly/v1"), 1234)
        names = ("--project", "sample", "--experiment", "nightly", "--meta", "commit=0123abc")
        self.assertEqual([self.add(*names, profile), self.add(*names, self.made_up(7))], [1, 2])

    def test_runs_that_an_older_release_added_are_whole_and_recognised(self) -> None:
        shutil.copy(SAMPLES / "version-1-runs.db", self.database)
        names = ("--project", "sample", "--experiment", "runs")
        for trial, name in enumerate(("run-v1", "run-io-v1", "run-native-v1"), 1):
            run = SAMPLES.parent / name
            for view in set(VIEWS) - {"dump", "line"}:  # the dumps have moved since
                self.assertSameOutput(run, trial, "report", "--json", "--by", view)
            self.assertSameLines(run, trial)
            self.assertEqual(self.add(*names, run), trial)
            self.assertEqual(self.json("regress", *names, run, status=None)["trial"], trial)

    def test_the_default_file_and_odd_names(self) -> None:
        for name, file in (("", "algprof.db"), (":memory:",) * 2, ("file:a?mode=memory",) * 2):
            self.add(self.made_up(7), env={"ALGPROF_DB": name})
            self.assertEqual(self.total("--db", self.directory / file, "trial:1"), 12)
        self.assertIn("will not write", self.refusal(
            "export", "--db", "algprof.db", "--format", "folded", "-o", "algprof.db", "trial:1"))
        self.assertEqual(self.total("--db", "algprof.db", "trial:1"), 12)
        self.write("trial:1", "events: Ir\nfn=a\n1 3\n")
        self.assertEqual(self.total("trial:1"), 3)

    def test_other_files_are_left_alone(self) -> None:
        path = self.made_up(7)
        self.sql("CREATE TABLE addresses (name TEXT)")
        for database, cause in ((Path(self.database), "other program's"), (path, "not a database")):
            before = database.read_bytes()
            self.assertIn(cause, self.refusal("db", "add", "--db", database, *IN, path))
            self.assertEqual(database.read_bytes(), before)
        self.assertIn("No such file", self.refusal("db", "add", "--db", "no/such.db", *IN, path))

    def test_a_sound_snapshot_with_wrong_contents_is_an_error(self) -> None:
        self.add(self.made_up(7))
        with sqlite3.connect(self.database, isolation_level=None) as database:
            (data,), = database.execute("SELECT data FROM snapshot WHERE part = 'function'")
            plain = zlib.decompress(data)
            for wrong in (plain[:-1], plain + b"\0", plain[:2] + b"\x7f" + plain[3:], b"\xff" * 20):
                database.execute("UPDATE snapshot SET size = ?, data = ? WHERE part = 'function'",
                                 (len(wrong), zlib.compress(wrong)))
                self.assertIn("damaged", self.refusal("report", "--by", "function", "trial:1"))

    def test_wrong_paths_are_an_error_only_for_those_who_need_them(self) -> None:
        self.add(product.SOURCE_DIR / "tests/data/fuzz/callgrind/seed-paths")
        with sqlite3.connect(self.database, isolation_level=None) as database:
            (data,), = database.execute("SELECT data FROM snapshot WHERE part = 'path'")
            plain = zlib.decompress(data)
            # Five frames of seven bytes, six paths of two, and five entries of five.
            self.assertEqual(len(plain), 1 + 35 + 1 + 12 + 1 + 25)
            own_parent, far_parent, frame, no_path, far_path = (
                plain[:at] + bytes([value]) + plain[at + 1:]
                for at, value in ((37, 0), (37, 2), (38, 5), (51, 0), (51, 14)))
            for wrong in (plain[:-1], own_parent, far_parent, frame, no_path, far_path):
                database.execute("UPDATE snapshot SET size = ?, data = ? WHERE part = 'path'",
                                 (len(wrong), zlib.compress(wrong)))
                self.assertIn("damaged", self.refusal("report", "--by", "path", "trial:1"))
                self.assertEqual(self.total("--by", "function", "trial:1"), 14)

    def test_bad_usage_shows_no_password(self) -> None:
        path = self.made_up(7)
        url = f"postgresql://me:{SECRET}@/x?host={self.directory}"
        for status, arguments in ((2, [path]), (2, [*IN]), (2, [*IN, "--project", "", path]),
                                  (2, [*IN, "--meta", "bare", path]), (2, [f"--bd={url}"]),
                                  (1, [*IN, url]), (1, [*IN, "--db", f"my{url}", path]),
                                  (1, [*IN, "--db", f"dbname=x password={SECRET}", path])):
            self.assertNotIn(SECRET, self.refusal("db", "add", *arguments, status=status))
        self.assertEqual(os.listdir(self.directory), [path.name])

    def test_a_build_without_libpq_says_so(self) -> None:
        if databases.HAS_LIBPQ:
            self.skipTest("algprof was built with libpq")
        self.assertIn("built without libpq", self.refusal(
            "db", "list", "--db", f"postgresql:///x?host={self.directory}"))


class OnPostgresql(Tests, Helpers, PostgresqlCase):
    data_in_hex = "encode(data, 'hex')"

    def is_untouched(self) -> bool:
        return not self.sql("SELECT 1 FROM pg_tables WHERE schemaname = 'public'")

    def kill_while_writing(self, path: Path) -> None:
        """A lock holds the writer up at the last table, with all its other rows written."""
        holder = self.start([databases.PROGRAMS / "psql", "-XqAt", "-d", self.database])
        print("BEGIN; LOCK snapshot; SELECT 1;", file=holder.stdin, flush=True)
        holder.stdout.readline()
        writer = self.start_adding(path)
        self.wait_until(lambda: self.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))
        writer.kill()
        self.finish(writer, -signal.SIGKILL)
        self.finish(holder)

    def test_errors_show_no_password(self) -> None:
        query = f"?host={databases.shared_server().directory}"
        for url, cause in ((f"tester:{SECRET}@/postgres{query}", "authentication failed"),
                           (f"tester@/postgres{query}&password={SECRET}", "authentication failed"),
                           (f"tester:{databases.PASSWORD}@/absent{query}", "does not exist"),
                           (f"tester:{SECRET}%zz@/postgres{query}", "not valid"),
                           (f"tester:a@{SECRET}@/postgres{query}", "not valid"),
                           (f"tester:{SECRET}/a@/postgres{query}", "not valid"),
                           (f"tester@/postgres{query}&password=a&{SECRET}", "not valid"),
                           (f"/postgres{query}&colour=red", "colour")):
            message = self.refusal("db", "list", "--db", f"postgresql://{url}")
            self.assertIn(cause, message)
            self.assertNotIn(SECRET, message)
            self.assertNotIn(databases.PASSWORD, message)

    def test_the_password_may_come_from_the_environment(self) -> None:
        url = self.database.replace(f":{databases.PASSWORD}", "")
        self.assertEqual(self.add("--db", url, self.made_up(7),
                                  env={"PGPASSWORD": databases.PASSWORD}), 1)
