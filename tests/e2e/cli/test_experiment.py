# SPDX-License-Identifier: MIT
"""algprof experiment, and the examples of a nightly run."""

import json
import re
import shutil
import signal
import time
from pathlib import Path

from harness import product, servers
from harness.case import TIMEOUT_SECONDS
from harness.databases import PostgresqlCase, SqliteCase

try:
    import yaml
except ImportError:
    yaml = None

HEAD = "[experiment]\nProject = p\n"


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


class Experiments:
    def experiment(self, text, *arguments, env=None, **how):
        (self.directory / "tmp").mkdir(exist_ok=True)
        return self.algprof("experiment", self.write("e.ini", text), *arguments, **how,
                            env={"TMPDIR": str(self.directory / "tmp"), **(env or {})})

    def summary(self, done):
        return [line.strip() for line in done.stdout.partition("\nSummary\n")[2].splitlines()]

    def trials(self):
        listing = json.loads(self.algprof("db", "list", "--json").stdout)
        return [(trial["experiment"], trial["label"]) for trial in listing["trials"]]


class Storing(Experiments):
    def test_jobs_are_stored_and_judged_and_one_that_fails_loses_no_other(self):
        self.write("job.c", """#include <algprof.h>
            #include <stdlib.h>
            int main(int argc, char **argv) {
                algprof_before("Fit", "execute");
                for (volatile int i = atoi(argv[argc - 1]); i > 0; i--) {}
                algprof_after("Fit", "execute");
            }""")
        text = HEAD + f"""Options = --branch-sim=yes
            [job absent]
            Command = ./absent
            [job fit]
            Build = cp '{product.build(self.directory / "job.c")}' job
            Command = ./job ${{LOOPS:-100000}}
            ProfiledAlgs = ["Fit"]
            Repetitions = 2
            [job unbuilt]
            Build = false
                true
            Command = true"""
        done = self.experiment(text, "--label", "first", status=1, cwd="/")
        self.assertEqual(self.summary(done), [
            "absent: failed: its command exited with status 127", "fit: passed (trial 2)",
            "unbuilt: failed: its build exited with status 1"])
        self.assertIn("\ntrial:2 against ", done.stdout)
        done = self.experiment(text.replace("= 2", "= 1"), "-o", "runs", "absent", "fit", status=3,
                               env={"LOOPS": "110000"})
        self.assertEqual(self.summary(done)[1:], ["fit: regressed (trial 3)"])
        self.assertEqual(self.trials(), [("fit", "first"), ("fit", "first"), ("fit", "")])
        kept = json.loads(self.algprof("report", "--json", "runs/fit.1").stdout)
        self.assertIn("Bcm", kept["metrics"])
        self.assertEqual(list((self.directory / "tmp").iterdir()), [])


class OnSqlite(Storing, SqliteCase):
    pass


class OnPostgresql(Storing, PostgresqlCase):
    pass


class Running(Experiments, SqliteCase):
    def wait_for(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_a_command_gets_its_words_directory_and_variables(self):
        (self.directory / "a b").mkdir()
        self.write("a b/1.dat", "")
        done = self.experiment(HEAD + """Build = touch 'a b/2.dat'  # for the pattern
[job words]
Directory = "a b"
Command = WHO=me sh -c 'printf "<%s>" "$WHO" "$@"; exit 7' sh \\
'x # y' a#b  ; a comment
    *.dat CC=gcc
Command += ["$HOME", "a,b", "a,b"]
""", status=1)
        self.assertIn("<me><x # y><a#b><1.dat><2.dat><CC=gcc><$HOME><a,b><a,b>", done.stderr)
        self.assertEqual(done.stdout,
                         "\nSummary\n  words: failed: its command exited with status 7\n")
        self.assertRegex(done.stderr, r"the run is kept in .*/tmp/algprof\.\w+/words\.1")
        self.assertEqual(self.trials(), [])

    def test_a_timeout_ends_all_that_a_step_started(self):
        done = self.experiment(HEAD + """[job slow]
            Build = sleep 600 & echo $! > pid; wait
            Timeout = 1
            Command = true
            [job next]
            Command = ./absent""", status=1)
        self.assertEqual(self.summary(done), [
            "slow: failed: its build was stopped at the Timeout of 1 s",
            "next: failed: its command exited with status 127"])
        self.wait_for(lambda: has_ended(int((self.directory / "pid").read_text())))

    def test_a_signal_ends_the_job_and_the_experiment(self):
        file = self.write("e.ini", HEAD + """[job one]
            Command = sh -c 'echo $$ > new; mv new pid; exec sleep 600'
            [job two]
            Command = true""")
        process = self.start([product.ALGPROF, "experiment", "-o", "runs", file])
        self.wait_for((self.directory / "pid").exists)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(self.summary(self.finish(process, -signal.SIGTERM)),
                         ["one: failed: its command was interrupted", "two: not run"])
        self.wait_for(lambda: has_ended(int((self.directory / "pid").read_text())))

    def test_people_are_told_of_a_failure_unless_that_is_turned_off(self):
        if not servers.HAS_CURL:
            self.skipTest("algprof was built without libcurl")
        self.write("rules.ini", "[alerts]\nWebhook = $HOOK")
        text = HEAD + "Rules = rules.ini\nBuild = exit 4\n[job fit]\nCommand = true"
        with servers.web_server() as hook:
            for options, status in ((["--no-alerts"], 1), (["--dry-run"], 0), ([], 1),
                                    (["--db", "absent/db"], 1), (["--test-alerts"], 0)):
                self.experiment(text, *options, status=status, env={"HOOK": hook.url})
            self.experiment(text, "--test-alerts", status=1)
        self.assertEqual([body["verdict"]["outcome"] for body in hook.bodies],
                         ["failed", "failed", "test"])
        self.assertIn("fit failed: the build exited with status 4", hook.bodies[0]["text"])
        self.assertIn("the database could not be opened", hook.bodies[1]["text"])


class File(Experiments, SqliteCase):
    TEXT = HEAD + """Build = touch built
Repetitions = 3
Options = --cache-sim=yes
[job fit]
Command = ./job 10
Options = --io
ProfiledAlgs = A, B
[alerts]
Webhook = $HOOK
"""

    def test_a_dry_run_only_describes(self):
        said = self.experiment(self.TEXT, "--dry-run").stdout
        for pattern in ("build +touch built", "Job fit, of the project p: 3 runs",
                        "options +--cache-sim=yes --io", 'ProfiledAlgs *= .*A.*B',
                        r"alerts +the webhook in \$HOOK"):
            self.assertRegex(said, pattern)
        self.assertCountEqual([path.name for path in self.directory.iterdir()], ["e.ini", "tmp"])
        self.assertIn("absent.ini", self.experiment(
            self.TEXT.replace("Options = --io", "Settings = absent.ini"), "-n", status=2).stderr)

    def test_other_ways_to_write_it_mean_the_same(self):
        plain = self.experiment(self.TEXT, "-n").stdout
        for text in ("\ufeff" + self.TEXT.replace("\n", "\r\n"), self.TEXT.replace(" = ", ": "),
                     self.TEXT.replace("\n", "  # note\n"), self.TEXT.replace("\n", "\n\t"),
                     self.TEXT.replace("Command = ./job 10", 'COMMAND="./job 10"'),
                     self.TEXT.replace("./job 10", "['./job',\n'10']"),
                     self.TEXT.replace("[job fit]", "[ Job.fit ]").replace("[experiment]\n", "")):
            with self.subTest(text):
                self.assertEqual(self.experiment(text, "-n").stdout, plain)

    def test_semicolons(self):
        self.write("r.ini", "[rule]\nRelative = 5% ; Floor = 3\n")
        self.write("s.ini", "DumpAfterIncident = C ; D\n")
        done = self.experiment(HEAD + "[job a]\nCommand = true ; ./next 1\nRules = r.ini\n"
                               "ProfiledIntervals = A.x ; the slow one\nProfiledAlgs = A ; B\n"
                               "Settings = s.ini ; for all\n", "-n")
        self.assertIn('ProfiledAlgs = ["A"]', done.stdout)
        self.assertEqual(re.findall(r"warning: \S*(\w.ini:\d): ';' starts a comment", done.stderr),
                         ["e.ini:4", "e.ini:7", "r.ini:2", "s.ini:1"])
        for words in (["check", "s.ini"], ["run", "--native", "-c", "s.ini", "--", "true"]):
            self.assertEqual(self.algprof(*words).stderr.count("'D' on is ignored"), 1)

    def test_errors_name_the_line_and_the_cause(self):
        job = HEAD + "[job a]\nCommand = true\n"
        for text, message in (
                (HEAD, " there is no [job NAME]"),
                (HEAD + "[job]", "3: a job needs a name"),
                (HEAD + "[jobs]", "3: unknown section [jobs]"),
                (HEAD + "[job a]", "3: this job has no Command"),
                (HEAD + "ProfiledAlgs = A", "3: ProfiledAlgs belongs in a [job NAME]"),
                ("[job a]\nCommand = true", "1: this job has no Project"),
                (job + "[job a]", "5: there is a job 'a' already"),
                (job + "Command = false", "5: Command is given twice"),
                (job + "  Repetitons = 2", "5: unknown key 'Repetitons'"),
                (job + "Repetitions = 0", "5: Repetitions is a number from 1"),
                (job + "Timeout = 5 min", "5: Timeout is a number of seconds"),
                (job + "Rules = absent.ini", "5: cannot read"),
                (job + "ProfiledAlgs = (", "5: "),
                (job + "Command += > log", "5: this is one command"),
                (job + "Command += $(touch ran)", "5: this is one command"),
                (job + "Command += [-c, a; b]", "5: put quotes around"),
                (job + "Options = 'a", "5: a quote"),
                (job + "Build = make ; make install", "5: this ';' could start a comment"),
                (job + "Build = caf\udce9", "5: a control character, or an encoding")):
            with self.subTest(text):
                self.assertIn(f"e.ini:{message}", self.experiment(text, status=2).stderr)
        self.assertIn("no [job b]", self.experiment(job, "b", status=2).stderr)
        self.assertCountEqual([path.name for path in self.directory.iterdir()], ["e.ini", "tmp"])


class Examples(Experiments, SqliteCase):
    def script(self, lines, status=0, **env):
        """The paths are for an install that is staged, and so not where algprof.pc says."""
        return self.execute("bash", "-ec", "\n".join(lines), status=status, env={
            "ALGPROF_DB": self.database, "CPATH": str(product.INCLUDE_DIR),
            "LIBRARY_PATH": str(product.LIB_DIR), "PKG_CONFIG_PATH": product.PKG_CONFIG_PATH,
            **env})

    def test_the_ci_files_run_the_experiment_and_catch_a_slower_fitter(self):
        if servers.why_no_alerts() or not yaml:
            self.skipTest(servers.why_no_alerts() or "Python's yaml is not installed")
        examples = self.directory / "examples"
        shutil.copytree(product.SOURCE_DIR / "examples", examples, copy_function=shutil.copyfile)
        for directory in (examples, examples / "nightly"):
            directory.chmod(0o755)
        gitlab, github = (yaml.safe_load((examples / f"nightly/{name}.yml").read_text())
                          for name in ("gitlab-ci", "github-actions"))
        before = gitlab["default"]["before_script"]
        steps = [step.get("run", "") for step in github["jobs"]["nightly"]["steps"]]
        for lines in (steps, before + gitlab["nightly"]["script"],
                      before + gitlab["merge-request"]["script"]):
            for forget in ("unset ALGPROF_DB", "ALGPROF_DB="):
                done = self.script([forget, *lines], None)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn("ALGPROF_DB: must name the database", done.stderr)
        self.script(steps, GITHUB_RUN_NUMBER="7")

        source = (examples / "tracker.c").read_text()
        self.write("examples/tracker.c", source.replace(") : 20;", ") : 21;"))
        with (examples / "nightly/experiment.ini").open("a") as file:
            file.write("CAFile = ca.pem\n")
        tls = servers.certified(examples / "nightly/ca.pem")
        with servers.mail_server(starttls=tls) as box, servers.web_server(tls) as hook:
            done = self.script(before + gitlab["nightly"]["script"], 3, CI_PIPELINE_IID="8",
                               ALERT_TO="a@example.org", ALERT_FROM="ci@example.org",
                               SMTP_SERVER=box.address, SMTP_USER=servers.USER,
                               SMTP_PASSWORD=servers.PASSWORD, CHAT_WEBHOOK=hook.url)
        self.assertEqual(self.summary(done),
                         ["algorithms: regressed (trial 3)", "start-up: passed (trial 4)"])
        self.assertEqual([mail.message["Subject"] for mail in box.mails],
                         ["algprof: tracker/algorithms: Regression in TightFitter.execute. "
                          "Judged: instructions (Ir), cache misses, divisions. "
                          "Not judged: mispredictions, I/O, time."])
        self.assertEqual({finding["component"] for body in hook.bodies
                          for finding in body["verdict"]["findings"]}, {"TightFitter.execute"})

        self.script(before + gitlab["merge-request"]["script"], 3)
        self.assertIn("<failure", (self.directory / "regress.xml").read_text())
        self.assertEqual([label for _, label in self.trials()], ["run 7"] * 2 + ["pipeline 8"] * 2)
        self.script(before + gitlab["pages"]["script"])
        self.assertIn("pipeline 8", (self.directory / "public/index.html").read_text())
