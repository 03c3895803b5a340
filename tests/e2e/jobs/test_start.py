# SPDX-License-Identifier: MIT
"""What `run` gives a job: its limits and its environment. And debug information of each kind."""

import shutil
import signal
import struct

from harness import product
from harness.case import EVERYTHING, Case

WORK = ["--function=work"]


class Limits(Case):
    def job(self, scenario, *options, script='exec "$@"', **how):
        return self.profile("sh", "-c", script, "sh", product.build("limits.c"), scenario,
                            options=[*WORK, *options], **how)

    def test_600_threads_after_an_exec_and_a_fork(self):
        self.assertEqual(self.job("many_threads_in_a_child").total(), 600 * 1000)

    def test_room_for_threads_takes_no_memory(self):
        usual, least = (int(self.job("peak_memory", *options).stdout)
                        for options in ([], ["--max-threads=10"]))
        self.assertLess(usual, least + 4000)

    def test_the_stack_follows_the_limit_wherever_that_is_set(self):
        for limit in ("65536", "unlimited"):
            run = self.job("big_frame", script=f'ulimit -s {limit}; "$@"')
            self.assertEqual(run.total(), 1000)
        self.assertEqual(self.job("raises_its_limit").total(), 1000)
        done = self.execute("sh", "-c", 'ulimit -s 65536; algprof run -o out "$@"', "sh", *WORK,
                            product.build("limits.c"), "big_frame")
        self.assertEqual(self.load(done, self.directory / "out").total(), 1000)

    def test_the_stack_overflows_where_it_would_without_algprof(self):
        script = 'ulimit -s 32768; exec "$@"'
        run = self.job("big_frame", script=script, status=-signal.SIGSEGV)
        self.assertIn("ulimit -s 32768", run.stderr)
        run = self.job("big_frame", "--main-stacksize=67108864", script=script)
        self.assertEqual(run.total(), 1000)

    def test_the_job_sets_its_limits_on_descriptors_and_passes_them_on(self):
        show = 'sh -c "ulimit -Sn; ulimit -Hn"'
        script = f"ulimit -Sn; ulimit -Sn 900; exec 800<&0; ulimit -n 850; ulimit -Sn 300; {show}"
        done = self.execute("sh", "-c", 'ulimit -Sn 256; algprof run -o out bash -c "$0"', script)
        self.assertEqual(done.stdout.split(), ["256", "300", "850"])
        self.assertNotIn("bash:", done.stderr)

    def gives_up(self, cause, *arguments, **how):
        run = self.job(*arguments, status=125, **how)
        self.assertRegex(run.stderr, f"Valgrind gave up: .*{cause}")
        self.assertNotRegex(run.stderr, "clang|DWARF")
        self.assertLess(run.stderr.count("\n"), 20)  # Valgrind itself says far more

    def test_too_many_threads_are_named(self):
        self.gives_up("--max-threads", "many_threads", "--max-threads=40")

    def test_too_many_mappings_are_named(self):
        self.gives_up("memory mappings", "guard_pages")

    def test_a_lack_of_memory_is_named(self):
        self.gives_up("out of memory", "exhausts_memory", script='ulimit -v 1000000; exec "$@"')


class Environment(Case):
    in_both_modes = False

    def test_counts_do_not_depend_on_the_names_of_the_run(self):
        totals, environments = set(), set()
        for name in ("a", "b" * 9, "c d%" * 10):
            done = self.algprof("run", EVERYTHING, "-o", name, "--", "env", "perl", "-e",
                                'print join " ", %ENV', env={"PERL_HASH_SEED": "0"})
            totals.add(self.load(done, self.directory / name).total())
            environments.add(done.stdout)
        self.assertEqual((len(totals), len(environments)), (1, 1))

    def test_the_list_of_mappings_does_not_show_the_process_id(self):
        for mode in ("yes", "no"):
            run = self.profile("sh", "-c", "echo $$; exec cat /proc/self/maps",
                               options=[f"--fast-forward={mode}"])
            pid, maps = run.stdout.split("\n", 1)
            self.assertIn("/cat\n", maps)
            self.assertNotIn(f"-{pid}-", maps)

    def spins_not(self, *command):
        self.execute(*command, "-O2", "-fopenmp", product.PROGRAMS_DIR / "idle_threads.c")
        run = self.profile("./a.out", options=["--function=step"])
        # A thread that spins does so for millions of instructions at each of the 100 regions.
        self.assertAbout(run.total(), 100 * 20_000, glue=1_500_000)

    def test_gnu_openmp_does_not_spin(self):
        self.spins_not("gcc")

    def test_llvm_openmp_does_not_spin(self):
        if not shutil.which("clang") or self.execute(
                "clang", "-fopenmp", "-xc", "-", stdin="int main(){}", status=None).returncode:
            self.skipTest("clang or its libomp is not installed")
        self.spins_not("clang")

    def test_the_policy_of_the_user_stands(self):
        for name, value, policy in (("OMP_WAIT_POLICY", "active", "active"),
                                    ("GOMP_SPINCOUNT", "5", ""), ("KMP_BLOCKTIME", "5", "")):
            run = self.profile("sh", "-c", "echo $OMP_WAIT_POLICY", env={name: value})
            self.assertEqual(run.stdout, policy + "\n")


class DebugInformation(Case):
    """What one Valgrind cannot read, another can. Then there must be no warning."""

    def build(self, compiler, *flags):
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        first = self.write("first.c", "int first(void) { return 1; }\n")
        self.execute(compiler, "-O2", "-g", *flags, first, product.PROGRAMS_DIR / "inlined.c")

    def read(self):
        """Whether the lines and the inlined function were found, and what algprof said."""
        run = self.profile("./a.out", options=["--function=algorithm"])
        self.assertAbout(run.total(), 8_001_000, glue=10)
        said = run.stderr + "".join(self.algprof(*words, run.directory, status=None).stderr
                                    for words in (["annotate"], ["report", "--by", "inlined"]))
        self.assertNotRegex(said, r"with -g\b|stripped")
        return (any(name.endswith("vec.h:12") for name in self.rows(run, "line")),
                any("kernel" in name for name in self.rows(run, "inlined")), said)

    def assertAdvises(self, is_needed, said, advice):
        if is_needed:
            self.assertRegex(said, f"cannot read the debug information of .*a.out: .*{advice}")
        else:
            self.assertNotIn("cannot read", said)

    def test_zlib(self):
        self.build("gcc", "-Wl,--compress-debug-sections=zlib")
        self.assertEqual(self.read()[:2], (True, True))

    def test_zstd(self):
        self.build("gcc", "-Wl,--compress-debug-sections=zstd")
        has_lines, _, said = self.read()
        self.assertAdvises(not has_lines, said, "zstd.*=zlib")

    def test_split(self):
        for version in ("-gdwarf-4", "-gdwarf-5"):
            self.build("gcc", version, "-gsplit-dwarf")
            has_lines, has_inlined, said = self.read()
            self.assertTrue(has_lines)
            self.assertAdvises(not has_inlined, said, "-gsplit-dwarf")

    def test_clangs_dwarf_5(self):
        self.build("clang", "-gdwarf-5")
        has_lines, has_inlined, said = self.read()
        self.assertEqual((has_lines, has_inlined), (True, True))
        self.assertNotIn("cannot read", said)

    def test_a_crash_is_shown_with_its_line(self):
        self.execute("gcc", "-g", self.write("crash.c", "int main(void)\n{ return *(int *)8; }\n"))
        run = self.profile("./a.out", status=None)
        self.assertIn(": main (crash.c:2)\n", run.stderr)

    def test_damage_does_not_end_the_job(self):
        self.build("gcc", "-gdwarf-4")
        self.execute("objcopy", "--dump-section", ".debug_info=info", "a.out")
        info = bytearray((self.directory / "info").read_bytes())
        struct.pack_into("<I", info, 6, 1 << 30)  # where the first unit's abbreviations are
        (self.directory / "info").write_bytes(info)
        self.execute("objcopy", "--update-section", ".debug_info=info", "a.out")
        self.assertAdvises(True, self.read()[2], "damaged")
