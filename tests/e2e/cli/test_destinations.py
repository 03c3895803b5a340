# SPDX-License-Identifier: MIT
"""No command writes over one of its inputs or a database."""

import os
import shutil

from harness import product
from harness.case import EVERYTHING, Case

DATA = product.SOURCE_DIR / "tests/data"
EXPERIMENT = ["--project=project", "--experiment=experiment"]
# OUT stands for the output. All of them read the run.
WRITERS = [["report", "--html=OUT", "run"], ["diff", "--html=OUT", "run", "run"],
           ["diagnose", "--html=OUT", "run"], ["export", "--format=folded", "--output=OUT", "run"],
           *(["regress", "--baseline=run", f"--{form}=OUT", "run"]
             for form in ("json", "junit", "markdown"))]


class Destinations(Case):
    in_both_modes = False

    def setUp(self):
        super().setUp()
        shutil.copytree(DATA / "run-v1", self.directory / "run")
        self.algprof("db", "add", "--db=h.db", *EXPERIMENT, "run")

    def contents(self):
        return {path: path.read_bytes() for path in self.directory.rglob("*") if path.is_file()}

    def assertRefused(self, words, out, env=None):
        before = self.contents()
        done = self.execute(*(str(word).replace("OUT", str(out)) for word in words), status=None,
                            env=env)
        self.assertRegex(done.stderr, "will not write", (words, out))
        self.assertNotEqual(done.returncode, 0)
        self.assertLessEqual(before.items(), self.contents().items())

    def names_of(self, name):
        path = self.directory / name
        soft, hard = self.new_path("soft"), self.new_path("hard")
        soft.symlink_to(path)
        os.link(path, hard)
        return [name, soft, hard]

    def test_a_database_whether_it_is_read_or_not(self):
        names = [*self.names_of("h.db"), "h.db-wal", "h.db-journal", "run/../h.db-shm"]
        for words in [*WRITERS, ["report", "--db=h.db", "--html=OUT", "trial:1"],
                      ["diff", "--db=h.db", "--html=OUT", "trial:1", "trial:1"],
                      ["db", "trend", "--db=h.db", *EXPERIMENT, "--html=OUT"],
                      ["scale", "--html=OUT", DATA / "scale-v1/threads"]]:
            for out in names:
                self.assertRefused(["algprof", *words], out)
        self.assertEqual(list(self.directory.glob("h.db-*")), [])
        (self.directory / "tau").mkdir()
        shutil.copy(self.directory / "h.db", self.directory / "tau/profile.7.0.0")
        self.assertRefused(["algprof", "export", "--format=tau", "-o", "OUT", "run"], "tau")

    def test_the_files_of_a_run(self):
        names = [name for file in ("algprof.run", "settings.ini", "journal.node1.0009229.001",
                                   "callgrind.out.node1.0009225.001.00000002")
                 for name in self.names_of(f"run/{file}")]
        for words in WRITERS:
            for out in names:
                self.assertRefused(["algprof", *words], out)

    def test_other_inputs(self):
        self.write("in.ini", "")
        self.write("job.c", "int f;\n")
        self.write("profile", "events: Ir\nfl=job.c\nfn=f\n1 5\n")
        self.write("data", "1\n")
        self.write("my data", "1\n")
        for name in ("scale-v1/threads", "diagnosis-v1"):
            shutil.copytree(DATA / name, self.directory / name)
        scale = ["scale", "--cores=1", "--repeat=1", "--html=OUT"]
        for name, *words in [
                ("in.ini", "regress", "--baseline=run", "--rules=in.ini", "--json=OUT", "run"),
                ("in.ini", *scale, "-c", "in.ini", "--", "true"),
                ("data", *scale, "--", "true", "--input=data"),
                ("data", "diagnose", "--html=OUT", "--", "true", "data"),
                ("data", "run", "--log-file=OUT", "--", "cat", "data"),
                ("data", "diagnose", "--html=OUT", "--", "sh", "-c", "cat <data;true"),
                ("my data", "run", "--log-file=OUT", "--", "sh", "-c", "cat 'my data' data"),
                ("data", "run", "--callgrind-out-file=OUT", "--", "true", "-idata"),
                ("data", "run", "--suppressions=data", "--log-file=OUT", "--", "true"),
                ("job.c", "report", "--html=OUT", "profile"),
                ("job.c", "diff", "--html=OUT", "profile", "profile"),
                ("job.c", "export", "--format=folded", "-oOUT", "profile"),
                ("scale-v1/threads/algprof.scale", "scale", "--html=OUT", "scale-v1/threads"),
                ("diagnosis-v1/diagnosis.json", "diagnose", "--html=OUT", "diagnosis-v1")]:
            self.assertRefused(["algprof", *words], self.names_of(name)[2])

    def test_valgrinds_log(self):
        self.assertRefused(["algprof", "run", "--log-file=OUT", "--", "true"], "h.db")
        self.assertRefused(["algprof", "run", "--", "true"], "h.db",
                           env={"VALGRIND_OPTS": "-q --log-file=h.db"})
        self.assertRefused(["algprof", "run", "--xml-file=%q{D}.db", "--", "true"], "h.db",
                           env={"D": "h"})
        shutil.copy(self.directory / "h.db", self.directory / "100%.7")
        self.assertRefused(["algprof", "run", "--log-file=100%%.%p", "--", "true"], "100%.7")
        self.algprof("run", "--log-file=%p", "--", "true")
        self.write(".valgrindrc", "-q\r\n--algprof:log-file='h.db'\r\n")
        self.assertRefused(["algprof", "run", "--", "true"], "h.db")

    def test_programs(self):
        shutil.copy("/bin/true", self.directory / "program")
        self.write("script", "#!/bin/sh\n")
        for words in WRITERS:
            for out in ("program", "script"):
                self.assertRefused(["algprof", *words], out)

    def test_the_files_of_an_experiment(self):
        self.write("rules.ini", "[rule]\nRelative = 1%\n")
        self.write("settings.ini", "ProfiledAlgs = A\n")
        for out in ("night.ini", "rules.ini", "settings.ini"):
            self.write("night.ini", "Project = p\nRules = rules.ini\nCommand = true\n"
                                    f"[job a]\nOptions = --log-file={out}\n"
                                    "[job b]\nSettings = settings.ini\n")
            self.assertRefused(["algprof", "experiment", "--db=h.db", "night.ini", "a"], out)

    def test_two_outputs_in_one_file(self):
        regress = ["algprof", "regress", "--baseline=run", "run"]
        (self.directory / "link").symlink_to("verdict")
        for out in ("verdict", "run/../verdict", "link"):
            self.assertRefused([*regress, "--json=verdict", "--junit=OUT"], out)
        self.execute(*regress, "--json=/dev/null", "--junit=/dev/null")

    def test_the_tool(self):
        self.write("data", "1\n")
        for out in ("h.db", "data"):
            self.assertRefused(product.valgrind("algprof", EVERYTHING, "--callgrind-out-file=OUT",
                                                "cat", "data"), out)

    def test_an_earlier_output_is_replaced(self):
        for words in WRITERS:
            for out in ("page", "run/page", "other-wal"):
                self.write(out, "old")
                self.algprof(*(word.replace("OUT", out) for word in words))
                self.assertNotEqual((self.directory / out).read_text(), "old")
