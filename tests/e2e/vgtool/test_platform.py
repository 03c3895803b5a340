# SPDX-License-Identifier: MIT
"""What a run records of the processor and the C library."""

import json
import os
from pathlib import Path

from harness import product
from harness.case import EVERYTHING, Case

TUNABLES = "glibc.malloc.tcache_count=5:glibc.malloc.mxfast=32"


class Platform(Case):
    in_both_modes = False

    def stored_setup(self, option, *command):
        run = self.new_path("run")
        self.algprof("run", option, "-o", run, "--", *command)
        database = f"--db={run}.db"
        self.algprof("db", "add", database, "--project=p", "--experiment=e", run)
        return json.loads(self.algprof("db", "show", database, "--json", "1").stdout)["setup"]

    def assertRecorded(self, setup, tunables):
        has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
        self.assertEqual("avx2" in setup["cpu-features"].split(), has_avx2)
        self.assertIn("ssse3", setup["cpu-features"].split())
        self.assertEqual(setup["libc"].split()[0], os.confstr("CS_GNU_LIBC_VERSION").split()[1])
        self.assertEqual(setup["GLIBC_TUNABLES"], tunables)

    def test_under_valgrind(self):
        self.assertRecorded(self.stored_setup(EVERYTHING, "true"), "(unset)")
        self.assertRecorded(
            self.stored_setup(EVERYTHING, "env", f"GLIBC_TUNABLES={TUNABLES}", "true"), TUNABLES)

    def test_natively(self):
        self.assertRecorded(self.stored_setup("--native", "true"), "(unset)")
        self.assertRecorded(
            self.stored_setup("--native", "env", f"GLIBC_TUNABLES={TUNABLES}", "sleep", "0.5"),
            TUNABLES)

    def test_a_difference_is_noted(self):
        for option in (EVERYTHING, "--native"):
            old, new = self.new_path("old"), self.new_path("new")
            self.algprof("run", option, "-o", old, "--", "true")
            self.algprof("run", option, "-o", new, "--", "true", env={"GLIBC_TUNABLES": TUNABLES})
            for journal in new.glob("journal.*"):
                journal.write_text(journal.read_text().replace(" ssse3", "")
                                   .replace("\tlibc\t2.", "\tlibc\t9."))
            for words in (["diff", old], ["regress", "--baseline", old]):
                done = self.algprof(*words, new, status=None)
                for note in (TUNABLES, "without ssse3", "libc.* 9[.]"):
                    self.assertRegex(done.stdout + done.stderr, note)
                done = self.algprof(*words, old)
                self.assertNotRegex(done.stdout + done.stderr, "TUNABLES|cpu-features|libc ")

    def test_a_static_program_has_no_library(self):
        program = product.build(self.write("empty.c", "int main(void) { return 0; }"), "-static")
        self.assertEqual(self.stored_setup(EVERYTHING, program)["libc"], "(unset)")
