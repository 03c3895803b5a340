# SPDX-License-Identifier: MIT
"""The job runs untranslated outside windows, does not notice, and gives the same results."""

import os
import re
import shlex
import shutil
import signal
from collections import Counter

import workloads
from harness import product
from harness.case import Case

COUNTED = 20_000
TRANSLATED = "--fast-forward=no"
# As on a processor that has no protection keys.
PATCHES = ["--patch-code=yes", "--patch-code=no"]
PROCESSOR = open("/proc/cpuinfo").read().split()
HAS_KEYS = "ospke" in PROCESSOR


class FastForwardCase(Case):
    in_both_modes = False

    def program(self, *flags):
        return product.build("vgtool/untranslated.c", "-lm", *flags)

    def copy_plugin(self):
        plugin = product.build("vgtool/plugin.c", "-shared", "-fPIC", "-DNAME=loaded",
                               "-DCOST=1000")
        shutil.copy(plugin, self.directory / "plugin.so")

    def outside(self, run):
        """How often threads left translated code, and how many blocks they ran there unseen."""
        return [sum(map(int, column)) for column in zip(*run.journal("outside"))]

    def assertLeft(self, run, most_blocks=20_000):
        runs, blocks = self.outside(run)
        self.assertGreater(runs, 0)
        if HAS_KEYS:
            self.assertLess(blocks, most_blocks)


class SameResults(FastForwardCase):
    def results(self, run, with_callers):
        """Each dump's self costs, calls and records."""
        results = []
        for dump in run.dumps:
            costs, calls = Counter(), Counter()
            for cost in dump.costs:
                for metric, amount in cost.values.items():
                    costs[cost.component, cost.function, cost.file, str(cost.position),
                          metric] += amount
            for call in dump.calls:
                site = (call.caller, str(call.position)) if with_callers else ()
                calls[call.component, call.callee, site] += call.times
            # A caller of the window may be missing, so a path starts at its first frame that ran.
            ran = {path.names for path in dump.paths if path.times or path.values["Ir"]}
            for path in dump.paths:
                names = next((path.names[i:] for i in range(len(path.names))
                              if path.names[:i + 1] in ran), ())
                calls[path.component, names] += path.times
                for metric, amount in path.values.items():
                    costs[path.component, names, metric] += amount
            records = [record for record in dump.records
                       if record[0] in ("batch", "component", "thread", "interval", "cut-short")]
            results.append((dump.trigger, +costs, +calls, sorted(records)))
        return results

    def compare(self, command, *options, settings=None, most_blocks=20_000, with_callers=True):
        expected = None
        for mode in [TRANSLATED, *PATCHES]:
            run = self.profile(*command, options=[*options, mode], settings=settings)
            found = (run.stdout, self.results(run, with_callers), run.journal("share"),
                     run.journal("seen"))
            if mode == PATCHES[0]:
                self.assertLeft(run, most_blocks)
            self.assertGreater(run.total(), 0)
            self.assertEqual(found, expected or found, mode)
            expected = found
        return run

    def test_an_algorithm_by_the_api(self):
        run = self.compare(workloads.framework(20, 8, 50_000), "--dump-instr=yes",
                           settings="ProfiledAlgs = Alg_[13]\nDumpAfterEachEvent = yes\n"
                                    "ProfiledEvents = 2, 10-12")
        self.assertEqual(run.inclusive("main"), run.total())

    def test_with_the_simulators(self):
        self.compare(workloads.framework(10, 4, 50_000), "--cache-sim=yes", "--branch-sim=yes",
                     settings="ProfiledAlgs = Alg_3")
        self.compare(workloads.framework(20, 4, 500_000), "--cache-sim=yes", "--branch-sim=yes",
                     "--linger=no", settings="ProfiledAlgs = Alg_3\nProfiledEvents = 3, 10-11")

    def test_a_function_of_a_library(self):
        self.compare(workloads.sqlite3(0.02), "--function=sqlite3_prepare_v2")

    def test_hooks_that_are_not_selected_end_in_every_way(self):
        settings = ("ProfiledAlgs = tool\nProfiledEvents = 3-8, 31\nDumpAfterEachEvent = yes\n"
                    "[hooks]\nEvent = process_event\n"
                    "Component = tool, (?<component>Throws|Jumps|EndsInACall)::execute")
        for flags in [], ["-static"], ["-Wl,-z,lazy"]:
            with self.subTest(flags):
                # A static program has no index of its functions, in which to look for a tail call.
                run = self.compare([product.build("vgtool/selected_hooks.cpp", *flags)],
                                   "--linger=no", settings=settings, most_blocks=1_000_000,
                                   with_callers="-static" not in flags)
                self.assertEqual(run.self_cost("tool()"), 7 * 7 * 3000)
                self.assertEqual(run.inclusive("Throws.execute"), 7 * 2 * 3000)
                self.assertEqual(run.inclusive("Jumps.execute"), 7 * 3000)
                self.assertEqual(run.inclusive("EndsInACall.execute"), 7 * 3000)

    def test_other_threads_see_at_once_that_an_exception_has_ended_an_event(self):
        run = self.profile(product.build("vgtool/selected_hooks.cpp"), "threads",
                           settings="[hooks]\nEvent = failing_event")
        self.assertEqual(run.self_cost("tool()"), 3000)

    def test_the_files_of_the_io_records(self):
        files = [self.rows(self.profile(self.program(), "read_permissions", options=["--io", mode]),
                           "file").keys() for mode in (TRANSLATED, PATCHES[0])]
        self.assertTrue(files[0])
        self.assertEqual(*files)

    def test_the_io_counts(self):
        counts = []
        for mode in TRANSLATED, *PATCHES:
            run = self.profile(self.program(), "files_in_and_out_of_windows",
                               options=["--io", mode])
            row = self.rows(run, "file")[str(self.directory / "data")]["self"]
            counts.append({metric: row[metric] for metric in row if "_ns" not in metric})
        self.assertEqual(counts, [counts[0]] * 3)
        self.assertEqual(counts[0]["bytes_read"], sum(range(100)))

    def test_a_library_that_is_loaded_later(self):
        self.copy_plugin()
        for options in [], ["--function=loaded"]:
            run = self.compare([self.program(), "later_library"], *options)
            self.assertEqual(run.self_cost("loaded"), 1000)

    def test_a_window_in_the_constructor_of_a_library(self):
        run = self.compare([product.build("vgtool/selected_hooks.cpp")], "--function=malloc",
                           most_blocks=1_000_000)
        self.assertEqual(len(run.callers("_dl_init")), 1)

    def test_a_main_that_has_ended_in_a_tail_call_is_still_a_caller(self):
        source = self.write("tail.c", "#include <stdio.h>\n"
                            "__attribute__((noipa)) int job(void) { return puts(\"\") < 0; }\n"
                            "int main(void) { return job(); }\n")
        self.execute("gcc", "-O2", source, "-o", "tail")
        self.assertNotIn("call", self.execute("objdump", "--disassemble=main", "tail").stdout)
        run = self.compare(["./tail"], "--function=puts")
        self.assertEqual(list(run.callers("job")), ["main"])

    def test_a_function_that_has_only_an_address(self):
        program = product.build("vgtool/selected_hooks.cpp")
        symbols = self.execute("nm", "--demangle", program).stdout
        address = re.search(r"^(\w+) t tool\(\)", symbols, re.MULTILINE)[1]
        self.execute("strip", "-o", "stripped", program)
        # One caller has made a tail call after a virtual call, which leaves no trace of it.
        run = self.compare(["./stripped"], f"--toggle-collect=0x{address}", with_callers=False)
        self.assertEqual(run.total(), 40 * 7 * 3000)


class Unnoticed(FastForwardCase):
    def agrees(self, scenario, peer, windows, *options, flags=()):
        """The job prints what it does natively, or under the empty tool, and misses no window."""
        program = self.program(*flags)
        prefix = product.valgrind("none", "-q") if peer == "none" else []
        expected = self.execute(*prefix, program, scenario).stdout
        self.assertNotEqual(expected, "")
        for patches in PATCHES:
            with self.subTest(patches):
                run = self.profile(program, scenario, options=[patches, *options])
                self.assertEqual(run.stdout, expected)
                self.assertEqual(run.self_cost("counted"), windows * COUNTED)

    def test_it_sees_valgrinds_processor(self):
        for flags in [], ["-static"], ["-static", "-s"], ["-Wl,-z,lazy"]:
            self.agrees("processor", "none", 0, flags=flags)

    def test_so_does_generated_code(self):
        self.agrees("generated_code", "none", 3)

    def test_its_code_reads_as_it_is(self):
        for reader in ["read_by_job", "read_in_a_window", "read_by_kernel", "read_by_child",
                       "read_through_proc", "read_permissions"]:
            self.agrees(reader, "native", 2)
            self.agrees(reader, "native", 2, "--function=window")

    def test_a_path_on_a_page_of_code_reaches_the_kernel(self):
        self.agrees("path_beside_code", "native", 0, "--function=beside_a_path")

    def test_it_rewrites_its_code(self):
        self.agrees("rewrite_own_code", "native", 2, "--function=rewritten")

    def test_its_code_is_moved_or_discarded(self):
        self.agrees("move_own_code", "native", 2, "--function=counted")
        self.agrees("discard_own_code", "native", 2)

    def test_long_doubles_keep_their_80_bits(self):
        expected = self.execute(self.program(), "precise_floats").stdout
        if not HAS_KEYS:
            self.skipTest("without protection keys, the page that has the requests is translated")
        self.assertEqual(self.profile(self.program(), "precise_floats").stdout, expected)

    def test_floating_point_modes_and_flags_last_through_windows(self):
        expected = self.execute(self.program(), "float_modes").stdout
        if not HAS_KEYS:
            self.skipTest("without protection keys, the page that has the requests is translated")
        self.assertEqual(self.profile(self.program(), "float_modes").stdout, expected)

    def test_avx512_registers_last_through_a_signal_and_a_window(self):
        if "avx512f" not in PROCESSOR:
            self.skipTest("the processor has no AVX-512")
        run = self.profile(product.build("vgtool/avx512.c"), options=["--linger=no"])
        self.assertEqual(run.self_cost("counted"), COUNTED)

    def test_a_busy_page_that_cannot_be_patched_gets_the_processors_breakpoints(self):
        program = product.build("vgtool/busy_page.c")
        run = self.profile(program, "everywhere", options=["--function=counted", PATCHES[1]])
        self.assertEqual(run.stdout, self.execute(program, "everywhere").stdout)
        self.assertEqual(run.total(), 5 * 50 * COUNTED)
        if not self.execute(program, "has_breakpoints").stdout:
            self.skipTest("the kernel does not let this process set breakpoints")
        # Translated, the uncounted loops alone are 250 million turns.
        self.assertLess(self.outside(run)[1], 1_000_000)

    def test_hooks_need_no_patch(self):
        run = self.profile(*workloads.framework(5000, 10, 2000), settings="ProfiledAlgs = None",
                           options=["--linger=no", PATCHES[1]])
        runs, blocks = self.outside(run)
        self.assertGreaterEqual(runs, 2 * 50_000)
        self.assertLess(blocks, 50_000)

    def test_its_own_breakpoints_faults_and_sigsys(self):
        self.agrees("own_traps", "native", 5)

    def test_an_ignored_sigsys_ends_no_sleep(self):
        self.agrees("ignored_sigsys", "none", 1)

    def test_a_stack_that_overflows(self):
        self.agrees("stack_overflow", "native", 1)

    def test_the_vsyscall_page(self):
        self.agrees("vsyscall_page", "none", 2)

    def test_another_thread_protects_its_code(self):
        self.agrees("protected_meanwhile", "native", 100)
        self.agrees("protected_meanwhile", "native", 100, "--function=window")

    def test_vfork_and_posix_spawn(self):
        self.agrees("children", "native", 2)


class Threads(FastForwardCase):
    def test_a_window_for_all_threads_fetches_one_that_spins(self):
        run = self.profile(self.program(), "spinning_thread", settings="Threads = all")
        self.assertEqual(run.arc("spin_and_count", "counted"), (200, 200 * COUNTED))
        self.assertEqual(list(run.callers("spin_and_count")), ["start_thread"])

    def test_one_runs_untranslated_beside_a_window(self):
        self.assertLeft(self.profile(self.program(), "beside_a_window"))

    def test_algprof_control_and_a_signal_reach_one_that_spins(self):
        job = self.start([product.ALGPROF, "run", "-o", "out", "--", self.program(),
                          "spin_until_signalled"])
        pid = job.stdout.readline().strip()
        self.assertIn("collecting: off", self.algprof("control", pid, "status").stdout)
        self.algprof("control", pid, "on")
        os.kill(int(pid), signal.SIGUSR1)
        run = self.load(self.finish(job), self.directory / "out")
        self.assertEqual(run.self_cost("counted"), COUNTED)
        self.assertEqual(run.arc("main", "spin_until_signalled")[0], 0)
        self.assertGreater(run.inclusive("main"), COUNTED)


class Stress(FastForwardCase):
    """Each job checks its own results."""

    def switch(self, work):
        program = product.build("vgtool/switching.cpp")
        for seed, (switcher, patches) in enumerate([("thread", PATCHES[0]), ("timer", PATCHES[0]),
                                                    ("thread", PATCHES[1])], 1):
            with self.subTest(switcher=switcher, patches=patches):
                run = self.profile(program, work, str(seed), "2000", switcher,
                                   options=["--linger=no", patches], settings="Threads = all")
                self.assertGreater(self.outside(run)[0], 200)
                self.assertGreater(run.total(), 1_000_000)

    def test_floats(self):
        self.switch("floats")

    def test_threads(self):
        self.switch("threads")

    def test_signals(self):
        self.switch("signals")

    def test_exceptions(self):
        self.switch("exceptions")

    def test_coroutines(self):
        self.switch("coroutines")

    def test_no_hook_is_lost_or_repeated(self):
        for switcher in "thread", "timer":
            run = self.profile(product.build("vgtool/switching.cpp"), "hooks", "1", "10000",
                               switcher, options=["--linger=no"],
                               settings="Threads = all\nProfiledAlgs = None")
            self.assertEqual(run.journal("seen")[-1], [run.stdout.strip(), "Unselected", "execute"])
            self.assertEqual(run.journal("warning"), [])


class Symbols(FastForwardCase):
    def objects_read(self, *command, options=()):
        log = self.tool(*command, options=["-v", *options]).stderr
        return {os.path.basename(path) for path in re.findall(r"Reading syms from (\S+)", log)}

    def test_none_are_read_if_nothing_is_counted(self):
        self.assertEqual(self.objects_read(product.PYTHON, "-c", "import json"), set())

    def test_only_the_objects_in_and_around_a_window_are_read(self):
        read = self.objects_read(self.program(), "float_modes")
        self.assertLessEqual({"untranslated", "libm.so.6"}, read)
        self.assertNotIn("libm.so.6", self.objects_read(self.program(), "read_by_job"))

    def test_a_library_that_was_deleted_before_its_window(self):
        self.copy_plugin()
        self.execute("objcopy", "--only-keep-debug", "plugin.so", "plugin.debug")
        self.execute("objcopy", "--strip-all", "--add-gnu-debuglink=plugin.debug", "plugin.so")
        run = self.profile(self.program(), "deleted_library")
        self.assertEqual(run.self_cost("loaded"), 1000)
        self.assertIn("plugin.c", {os.path.basename(cost.file) for cost in run.costs})


class Modes(FastForwardCase):
    def test_the_journal_has_the_mode(self):
        for options, record in [([], ["yes"]), ([TRANSLATED], ["no", TRANSLATED])]:
            run = self.profile(self.program(), "read_by_job", options=options)
            self.assertEqual(run.journal("fast-forward"), [record])

    def test_listing_names_leaves_translated_code(self):
        done = self.algprof("list", "-o", "out", "--linger=no", "--",
                            *workloads.framework(20, 8, 500_000))
        self.assertIn("Alg_7", done.stdout)
        self.assertLeft(self.load(done, self.directory / "out"))

    def test_a_kernel_that_cannot_is_named_in_one_line(self):
        job = [product.ALGPROF, "run", "--no-summary", "-o", "out", "--", self.program(),
               "children"]
        done = self.execute(self.program(), "old_kernel", env={"JOB": shlex.join(map(str, job))})
        run = self.load(done, self.directory / "out")
        self.assertRegex(run.stderr, r"\A.*cannot fast-forward.*Syscall User Dispatch.*\n\Z")
        self.assertEqual({record[0] for record in run.journal("fast-forward")}, {"no"})
        self.assertEqual(run.self_cost("counted"), 2 * COUNTED)

    def test_a_job_that_takes_the_means_away_is_translated_from_then_on(self):
        for scenario, cause in [("own_dispatch", "traps its own system calls"),
                                ("executable_data", "makes all readable memory executable")]:
            run = self.profile(self.program(), scenario)
            self.assertIn(f"the job {cause}", run.stderr)
            self.assertEqual(run.self_cost("counted"), 2 * COUNTED)


class Decoding(FastForwardCase):
    def test_instructions_have_the_sizes_that_objdump_finds(self):
        program = product.build(
            "vgtool/instruction_sizes.c", product.SOURCE_DIR / "vgtool/base/decode.c",
            f"-I{product.SOURCE_DIR}", f"-I{product.VALGRIND.parent.parent}/include/valgrind")
        for library in "libc.so.6", "libm.so.6", "libmvec.so.1":
            path = self.execute("gcc", f"-print-file-name={library}").stdout.strip()
            listing = self.execute("objdump", "-d", "--insn-width=16", path).stdout
            # objdump shows a wait and the instruction after it as one.
            lines = sorted(set(re.findall(r"^ *\w+:\t((?!9b)(?:\w\w )*\w\w) *\t", listing,
                                          re.MULTILINE)))
            sizes = self.execute(program, stdin="".join(f"{line}\n" for line in lines)).stdout
            self.assertGreater(len(lines), 5000)
            self.assertEqual([line for line, size in zip(lines, sizes.split())
                              if len(line.split()) != int(size)], [])
