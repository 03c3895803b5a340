# SPDX-License-Identifier: MIT
"""Lines and inlined calls from each compiler. llvm-symbolizer says what they should be."""

import json
import os
import random
import shutil

from harness import product
from harness.case import EVERYTHING, Case

TRACKS = product.PROGRAMS_DIR / "vgtool/inlined_tracks.cpp"
LIBRARY = f"""#include "{product.PROGRAMS_DIR}/work.h"
static inline __attribute__((always_inline)) void step(void) {{ BURN(1000); }}
void algorithm(void) {{ step(); }}
"""


def calls_by_address(run, path):
    """For each counted instruction of one object, its (function, file, line) from the innermost."""
    found = {}
    for dump in run.dumps:
        records = {record[0]: record[1:] for record in dump.records_of("inline")}
        for cost in dump.costs:
            if cost.function.object != str(path) or cost.values["Ir"] == 0:
                continue
            calls = found[cost.position["instr"]] = []
            number = cost.inlined
            while number != "0":
                number, function, file, line = records[number]
                calls.append((function, file, int(line)))
    return found


class InliningCase(Case):
    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def calls_in(self, program="a.out"):
        run = self.profile(f"./{program}", options=[EVERYTHING, "--dump-instr=yes"])
        self.assertNotIn("cannot read", run.stderr)
        return calls_by_address(run, self.directory / program), run

    def compare(self, program="a.out"):
        """Checks every counted address, and returns the names of the inlined functions."""
        self.need("llvm-symbolizer")
        found, run = self.calls_in(program)
        answers = self.execute("llvm-symbolizer", "-e", program, "--output-style=JSON",
                               "--no-demangle", stdin="".join(f"{at:#x}\n" for at in found)).stdout
        frames = [json.loads(line)["Symbol"] for line in answers.splitlines()]
        symbols = sorted({frame["FunctionName"] for stack in frames for frame in stack[:-1]})
        demangled = dict(zip(symbols, self.execute(
            "c++filt", "--no-verbose", stdin="\n".join(symbols)).stdout.splitlines()))
        self.assertEqual(len(frames), len(found))
        lines = {cost.position["instr"]: cost.position["line"] for cost in run.costs
                 if cost.function.object.endswith(program)}
        for (address, calls), stack in zip(found.items(), frames):
            self.assertEqual(lines[address], stack[0]["Line"], hex(address))
            self.assertEqual([(os.path.normpath(file), line) for _, file, line in calls],
                             [(os.path.normpath(frame["FileName"]), frame["Line"])
                              for frame in stack[1:]], hex(address))
            for (name, _, _), frame in zip(calls, stack):
                self.assertIn(demangled[frame["FunctionName"]], name, hex(address))

        # A file must not have one spelling in calls and another in lines.
        files = {file for calls in found.values() for _, file, _ in calls}
        files |= {cost.file for cost in run.costs if cost.function.object.endswith(program)}
        self.assertEqual(len(files), len(set(map(os.path.normpath, files))), files)
        return {name for calls in found.values() for name, _, _ in calls}

    def build_tracks(self, compiler, *flags):
        self.need(compiler)
        source = os.path.relpath(TRACKS, self.directory)
        self.execute(compiler, "-O2", "-g", *flags, "-c", "-DSECOND_UNIT", source, "-o", "second.o")
        self.execute(compiler, "-O2", "-g", *flags, source, "second.o")


class Compilers(InliningCase):
    in_both_modes = False

    def compare_tracks(self, *command):
        self.build_tracks(*command)
        names = self.compare()
        self.assertLessEqual({"tracking::Hit::radius() const",
                              "tracking::layer_of(tracking::Hit const&)"}, names)
        return names

    def test_gcc_5(self):
        names = self.compare_tracks("g++", "-gdwarf-5")
        self.assertRegex(self.execute("nm", "-C", "a.out").stdout, r"tracking::fit.*\.cold")
        # These have no symbol in gcc's DWARF.
        self.assertLessEqual({
            "tracking::(anonymous namespace)::Layers::add",
            "tracking::fit(std::vector<tracking::Hit, std::allocator<tracking::Hit> >&)"
            "::{lambda}::operator()"}, names)

    def test_gcc_4(self):
        self.compare_tracks("g++", "-gdwarf-4", "-ffunction-sections", "-Wl,--gc-sections")

    def test_gcc_with_64_bit_offsets(self):
        self.compare_tracks("g++", "-gdwarf64")

    def test_clang_5(self):
        self.compare_tracks("clang++", "-gdwarf-5")

    def test_clang_4(self):
        self.compare_tracks("clang++", "-gdwarf-4")

    def test_link_time_optimization(self):
        self.assertIn("tracking::weight(int)", self.compare_tracks("g++", "-flto"))

    def test_fortran(self):
        self.need("gfortran")
        self.execute("gfortran", "-O2", "-g", product.PROGRAMS_DIR / "modules.f90")
        self.assertLessEqual({"__physics_MOD_advance", "inner"}, self.compare())
        rows = self.report(self.profile("./a.out", options=[EVERYTHING]), "inlined")["rows"]
        self.assertIn("physics::advance", {row["name"] for row in rows if row["site"]})

    def test_rust(self):
        self.need("rustc")
        homes = {name: os.environ[name] for name in ("HOME", "RUSTUP_HOME") if name in os.environ}
        self.execute(shutil.which("rustc"), "-O", "-g", "-o", "a.out", self.write("job.rs", """\
            mod physics { #[inline(always)] pub fn square(x: usize) -> usize { x * x ^ 5 } }
            fn main() {
                let words: Vec<String> = std::env::args().collect();
                println!("{}", words.iter().map(|w| physics::square(w.len())).sum::<usize>());
            }"""), env=homes)
        self.assertIn("job::physics::square", self.compare())

    def test_files_that_were_changed_after_linking(self):
        self.need("dwz")
        self.build_tracks("g++")
        expected = self.calls_in()[0]
        self.assertGreater(sum(map(bool, expected.values())), 100)
        for script in (
                "objcopy --compress-debug-sections=zlib b.out",
                "objcopy --compress-debug-sections=zlib-gnu b.out",
                "dwz b.out",
                "cp b.out c.out; dwz -m $PWD/common b.out c.out; objcopy"
                " --compress-debug-sections=zlib common",
                "objcopy --only-keep-debug b.out b.debug; objcopy -g --add-gnu-debuglink=b.debug"
                " b.out"):
            self.execute("sh", "-ec", f"cp a.out b.out; {script}")
            self.assertEqual(self.calls_in("b.out")[0], expected, script)


class Libraries(InliningCase):
    """The job runs `algorithm` of a library, does something to that library, and ends."""

    def run_host(self, *actions, flags=(), function="algorithm"):
        self.execute("gcc", "-O2", "-g", "-shared", "-fPIC", *flags, "-o", "library.so",
                     self.write("library.c", LIBRARY))
        return self.profile(product.build("vgtool/inlined_host.c"), *actions,
                            options=[f"--function={function}"])

    def assertSeen(self, run, times=1):
        row = self.rows(run, "inlined")["step"]
        self.assertEqual((row["site"], row["self"]["Ir"]),
                         (f"{self.directory}/library.c:3", times * 1000))

    def test_deleted_before_it_is_used(self):
        for flags in ([], ["-gz"]):
            self.assertSeen(self.run_host("load", "delete", "run", flags=flags))

    def test_overwritten_after_it_is_closed(self):
        self.assertSeen(self.run_host("load", "run", "close", "load", "run", "close", "cut"), 2)

    def test_in_a_forked_child(self):
        self.assertSeen(self.run_host("load", "fork", "run"))

    def test_cut_short_while_it_is_loaded(self):
        run = self.run_host("load", "run", "cut")
        self.assertAbout(run.total(), 1000, glue=10)
        self.assertRegex(run.stderr, "library.so: it is damaged or was overwritten")

    def test_nothing_is_read_unless_it_is_counted(self):
        """To read split debug information gives a warning."""
        for function, is_read in (("algorithm", True), ("elsewhere", False)):
            run = self.run_host("load", "run", "close", flags=["-gsplit-dwarf"], function=function)
            self.assertGreater(run.total(), 0)
            self.assertEqual("-gsplit-dwarf" in run.stderr, is_read)

    def test_it_takes_no_descriptor_of_the_job(self):
        self.assertEqual(self.run_host("load", "run", "close", "load", "open").stdout, "3\n")


class Damage(InliningCase):
    in_both_modes = False

    def test_the_job_ends_with_the_same_counts(self):
        self.build_tracks("g++")
        options = ["--function=tracking::fit"]
        total = self.profile("./a.out", options=options).total()
        said = ""
        for section in (".debug_info", ".debug_abbrev", ".debug_rnglists", ".debug_line"):
            self.execute("objcopy", "--dump-section", f"{section}=bytes", "a.out", "b.out")
            data = bytearray((self.directory / "bytes").read_bytes())
            chance = random.Random(section)
            for _ in range(50):
                data[chance.randrange(len(data))] = chance.randrange(256)
            (self.directory / "bytes").write_bytes(data)
            self.execute("objcopy", "--update-section", f"{section}=bytes", "a.out", "b.out")
            run = self.profile("./b.out", options=options)
            self.assertEqual(run.total(), total)
            said += run.stderr
        self.assertIn("inlined calls are missing", said)
