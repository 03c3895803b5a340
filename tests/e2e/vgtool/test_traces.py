# SPDX-License-Identifier: MIT
"""Hot code is translated again as traces, which must change no count and nothing that the job sees.

Few test programs run long enough to get any, so their tests are repeated here with code that is
hot almost at once.
"""

import workloads
from harness.case import EVERYTHING, Case

from vgtool import (test_call_paths, test_control_flow, test_faults, test_heap, test_hook_stacks,
                    test_loaded_code, test_perf_map, test_simulation, test_stacks)

SCALE = 0.01


class SameCounts(Case):
    """The counts without traces are the ones that the other tests check."""

    in_both_modes = False

    def assertUnchanged(self, command, *options):
        with_traces, without = (
            self.tool(*command, options=[EVERYTHING, "--dump-instr=yes", *options, hot])
            for hot in ("--runs-until-hot=20", "--runs-until-hot=2000000000"))
        self.assertEqual(with_traces.stdout, without.stdout)
        for kind in "costs", "calls", "paths", "jumps":
            ours, expected = ({*map(repr, getattr(run, kind))} for run in (with_traces, without))
            self.assertEqual(sorted(ours ^ expected)[:4], [], kind)

    def test_real_programs(self):
        for program in workloads.sqlite3, workloads.xz, workloads.cxx, workloads.bzip2:
            with self.subTest(program.__name__):
                self.assertUnchanged(program(SCALE))

    def test_caches(self):
        self.assertUnchanged(workloads.sqlite3(SCALE), "--cache-sim=yes", "--D1=4096,2,64")

    def test_branches_jumps_and_divisions(self):
        self.assertUnchanged(workloads.sqlite3(SCALE), "--branch-sim=yes", "--collect-jumps=yes",
                             "--count-divisions=yes")

    def test_the_heap(self):
        self.assertUnchanged(workloads.cxx(SCALE), "--heap=yes")


class HotAtOnce(Case):
    in_both_modes = False
    runs_until_hot = 2  # enough to see where a superblock goes

    def start(self, command, env=None, cwd=None):
        options = f"--algprof:runs-until-hot={self.runs_until_hot}"
        return super().start(command, {"VALGRIND_OPTS": options, **(env or {})}, cwd)


class Calls(HotAtOnce, test_control_flow.Calls):
    pass


class Exceptions(HotAtOnce, test_control_flow.Exceptions):
    pass


class CallPaths(HotAtOnce, test_call_paths.CallPaths):
    pass


class LoadedCode(HotAtOnce, test_loaded_code.LoadedCode):
    pass


class PerfMap(HotAtOnce, test_perf_map.PerfMap):
    pass


class Signals(HotAtOnce, test_stacks.Signals):
    pass


class Swapcontext(HotAtOnce, test_stacks.Swapcontext):
    pass


class Coroutines(HotAtOnce, test_hook_stacks.Coroutines):
    pass


class Allocators(HotAtOnce, test_heap.Allocators):
    pass


class Simulation(HotAtOnce, test_simulation.Simulation):
    pass


class MendedFaults(HotAtOnce, test_stacks.MendedFaults):
    runs_until_hot = 0


class Endings(HotAtOnce, test_faults.Endings):
    runs_until_hot = 0
