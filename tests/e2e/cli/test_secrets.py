# SPDX-License-Identifier: MIT
"""No file and no output has a secret of the job's command. Each secret here has "SECRET" in it."""

import json
import signal
import sqlite3
import zlib

from harness import product
from harness.case import EVERYTHING, Case

SECRETS = ["--password", "a SECRET1", "--token=b SECRET2", "-H", "Authorization: Bearer SECRET3",
           "https://me:SECRET4@example.invalid/", "--events", "5"]
HIDDEN = ("--password *** --token=*** -H Authorization: Bearer *** "
          "https://me:***@example.invalid/ --events 5")
# Its children have the secrets in a script, and as arguments.
SCRIPT = "API_KEY='c SECRET5' sh -c 'sleep 0.1; echo \"$2\" >got' sh \"$@\"; true"
JOB = ["sh", "-c", SCRIPT, "sh", *SECRETS]


class Secrets(Case):
    in_both_modes = False

    def quietly(self, *arguments, **how):
        done = self.algprof(*arguments, **how)
        self.assertNotIn("SECRET", done.stdout + done.stderr)
        return done

    def assertKept(self, *names):
        for name in names:
            path = self.directory / name
            files = [file for file in (path, *path.rglob("*")) if file.is_file()]
            self.assertTrue(files, f"{name} was not written")
            for file in files:
                self.assertNotIn(b"SECRET", file.read_bytes(), file)

    def commands(self, *paths):
        rows = json.loads(self.quietly("report", "--by=process", "--json", *paths).stdout)["rows"]
        return [row["command"] for row in rows]

    def test_a_run_of_either_kind(self):
        for out, option in (("counted", EVERYTHING), ("timed", "--native")):
            self.quietly("run", option, "-o", out, "--", *JOB)
            self.assertEqual((self.directory / "got").read_text(), "a SECRET1\n")
            self.assertKept(out)
            self.assertIn(f"sh -c {SCRIPT} sh {HIDDEN}".replace("'c SECRET5'", "***"),
                          self.commands(out))

    def test_a_secret_that_is_passed_on_from_a_variable(self):
        script = 'export TOKEN=SECRET1; sh -c "sleep 0.1; :" "$TOKEN" "$DB_PASS"; true'
        for out, option in (("counted", EVERYTHING), ("timed", "--native")):
            self.quietly("run", option, "-o", out, "--", "sh", "-c", script, "SECRET2",
                         env={"DB_PASS": "SECRET2"})
            self.assertKept(out)
            self.assertIn("sh -c sleep 0.1; : *** ***", str(self.commands(out)))

    def test_the_names_of_files(self):
        self.write("a?token=SECRET1", "12345")
        self.write("a?token=SECRET2", "678")
        self.algprof("run", "-sio.Trace=yes", "--io", "-o", "out", "--", "sh", "-c",
                     'cat a?t* "$0" -- --password SECRET4 >got; true',
                     "https://me:SECRET3@example.invalid/x")
        self.assertKept("out")
        rows = json.loads(self.quietly("report", "--by=file", "--json", "out").stdout)["rows"]
        self.assertLessEqual({f"{self.directory}/a?token=***",
                              f"{self.directory}/https:/me:***@example.invalid/x"},
                             {row["name"] for row in rows})
        for path in (self.directory / "out").iterdir():  # as an older release's
            path.write_text(path.read_text().replace("token=***", "token=SECRET5"))
        self.quietly("report", "--by=file", "--json", "out")
        self.quietly("export", "--format=dxt", "-o", "-", "out")

    def test_inputs_that_the_command_takes_as_secrets(self):
        said = self.quietly("scale", "--cores=1", "--repeat=1", "--html=page", "-o", "study",
                            "--inputs=SECRET1,SECRET2", "--", "true", "--token", "{input}").stderr
        self.assertIn("input ***2", said)
        self.assertKept("study", "page")
        said = self.quietly("scale", "--cores=1", "--repeat=1", "-o", "other", "--inputs=500",
                            "--", "true", "--tokens", "{input}").stderr
        self.assertIn("input 500", said)

    def test_plain_valgrind_and_its_banner(self):
        done = self.execute(*product.valgrind("algprof", EVERYTHING, "--out-dir=out", "-v",
                                              "--log-file=log", "cat", "/proc/self/cmdline", "--",
                                              *SECRETS), status=1)
        self.assertIn("\0a SECRET1\0", done.stdout)
        self.assertIn("--token=***", (self.directory / "log").read_text())
        self.assertKept("out", "log")

    def test_a_study_resumes_and_a_job_gets_its_input(self):
        def scale(*words, **how):
            return self.quietly("scale", "--cores=1", "--repeat=1", "--html=page", "-o", "study",
                                "--inputs=ftp://me:SECRET6@host", "--launcher=env TOKEN=SECRET7",
                                "--", "sh", "-c", 'echo "$0" >got', "{input}", *words, **how)

        scale(*SECRETS)
        self.assertEqual((self.directory / "got").read_text(), "ftp://me:SECRET6@host\n")
        self.assertKept("study", "page")
        record = self.directory / "study/algprof.scale"
        record.write_text(record.read_text().replace("***", "SECRET8"))  # as an older release's
        self.assertIn("resuming: 1 of 1", scale(*SECRETS).stderr)
        self.assertKept("page")
        self.assertIn("another command", scale(*SECRETS, "6", status=2).stderr)

    def test_an_experiment(self):
        self.write("night.ini", "[experiment]\nProject = p\n[job j]\nOptions = --native\n"
                                "Command = DB_PASS=SECRET1 true --api-key 'a SECRET2'\n")
        self.assertIn("--api-key ***", self.quietly("experiment", "-n", "night.ini").stdout)
        self.quietly("experiment", "--db=h.db", "-o", "runs", "night.ini")
        self.assertEqual(self.commands("--db=h.db", "trial:1"), ["true --api-key ***"])
        self.assertKept("runs", "h.db")

    def test_what_is_made_from_an_old_run_or_another_profile(self):
        flat = " ".join(SECRETS).replace("a SE", "SE").replace("b SE", "SE")
        self.algprof("run", EVERYTHING, "-o", "old", "--", "true", *SECRETS)
        for path in (self.directory / "old").iterdir():
            path.write_text(path.read_text().replace(HIDDEN, flat))
        self.write("other", f"cmd: true {flat}\nevents: Ir\nfn=f\n1 5\ntotals: 5\n")
        for path in ("old", "other"):
            self.assertEqual(self.commands(path), [f"true {HIDDEN}"])
            self.quietly("report", "--html=page", path)
            self.quietly("diagnose", "--json", path)
            self.quietly("db", "add", "--db=h.db", "--project=p", "--experiment=e", path)
            for form in ("callgrind", "tau", "xml", "speedscope"):
                self.quietly("export", "--format", form, "-o", form, path)
                self.assertKept(form, "page", "h.db")

        with sqlite3.connect(self.directory / "h.db") as database:
            changed = database.execute("UPDATE fact SET value = replace(value, '***', 'SECRET')")
            self.assertGreater(changed.rowcount, 0)
        database.close()
        self.quietly("db", "show", "--db=h.db", "1")

    def test_a_warning_that_an_older_release_stored(self):
        self.algprof("run", "--native", "-o", "run", "--", "sh", "-c", "kill $$", "Bearer a",
                     status=-signal.SIGTERM)
        self.algprof("db", "add", "--db=h.db", "--project=p", "--experiment=e", "run")
        with sqlite3.connect(self.directory / "h.db") as database:
            parts = database.execute("SELECT part, data FROM snapshot").fetchall()
            self.assertIn(b"Bearer ***", b"".join(zlib.decompress(data) for _, data in parts))
            for part, data in parts:
                old = zlib.compress(zlib.decompress(data).replace(b"***", b"S3C"))
                database.execute("UPDATE snapshot SET data = ? WHERE part = ?", (old, part))
        database.close()
        shown = json.loads(self.algprof("db", "show", "--db=h.db", "--json", "1").stdout)
        self.assertIn("Bearer ***", shown["warnings"][0])

    def test_a_diagnosis(self):
        self.quietly("diagnose", "-o", "found", "--launcher=env TOKEN=SECRET7", "--", *JOB)
        self.assertKept("found")
