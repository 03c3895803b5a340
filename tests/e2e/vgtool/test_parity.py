# SPDX-License-Identifier: MIT
"""Unmodified programs give the numbers that callgrind gives.

Callgrind has four faults, which are set aside by rule. The extents of functions are taken from
the binaries' unwind tables, as readelf prints them.

1. After a jump to code that has no symbol, or into the middle of a function, it goes on charging
   the function that jumped. So cost is compared for every extent, by the addresses of its
   instructions, and by name wherever callgrind's function and the extent are the same code.
2. It shows the stubs of .plt.got and .plt.sec as functions of no object. Their cost is moved to
   the places that call them; what lazy binding adds to one call cannot be placed, and is allowed.
3. It counts a loop at a function's entry as calls. Calls of a function to itself are left out.
4. It loses the block in which the process exits, which is two instructions of _exit().
"""

import bisect
import functools
import re
import subprocess
from collections import Counter, defaultdict

import workloads
from harness.case import EVERYTHING, Case

SCALE = 0.04
NO_OBJECT = "???"
SIMULATORS = ["--cache-sim=yes", "--branch-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64",
              "--LL=1048576,16,64"]


@functools.lru_cache(maxsize=None)
def extents_of(path):
    frames = subprocess.run(["readelf", "--debug-dump=frames,no-follow-links", path],
                            capture_output=True, encoding="utf-8").stdout
    return sorted((int(start, 16), int(end, 16))
                  for start, end in re.findall(r"FDE .* pc=(\w+)\.\.(\w+)", frames))


def extent_at(function, position):
    """The object and the start of the extent, or None where the unwind table has none."""
    extents = extents_of(function.object)
    index = bisect.bisect_right(extents, (position["instr"], 2**64)) - 1
    inside = index >= 0 and position["instr"] < extents[index][1]
    return (function.object, extents[index][0]) if inside else None


class Costs:
    """A profile's self costs and calls. Functions go by object and name."""

    def __init__(self, run):
        self.by_extent, self.by_function, self.calls = Counter(), Counter(), Counter()
        self.unplaced = Counter()
        self.extents, self.functions = defaultdict(set), defaultdict(set)
        for cost in run.costs:
            self.add(cost.function, cost.position, cost.values["Ir"])
        for call in run.calls:
            if call.caller != call.callee:
                self.calls[call.callee.object, call.callee.name] += call.times
        stubs = {call.caller for call in run.calls if call.caller.object == NO_OBJECT}
        for call in run.calls:
            if call.callee in stubs:
                stub = (NO_OBJECT, call.callee.name)
                each, rest = divmod(self.by_function[stub], self.calls[stub])
                self.add(call.caller, call.position, call.times * each, rest)

    def add(self, function, position, cost, unplaced=0):
        key, extent = (function.object, function.name), extent_at(function, position)
        if function.name in ("_exit", "_Exit"):
            unplaced = 2
        for where in (key, extent):
            self.unplaced[where] = max(self.unplaced[where], unplaced)
        self.by_function[key] += cost
        self.by_extent[extent] += cost
        self.extents[key].add(extent)
        self.functions[extent].add(key)

    def sound_functions(self):
        return [key for key, extents in self.extents.items()
                if None not in extents and len(extents) == 1
                and all(self.functions[extent] == {key} for extent in extents)]


class Parity(Case):
    def assertSame(self, ours, theirs, keys, unplaced=Counter()):
        different = {key: (ours[key], theirs[key]) for key in keys
                     if not 0 <= ours[key] - theirs[key] <= unplaced[key]}
        self.assertEqual(different, {}, "algprof's and callgrind's")

    def assertWithin(self, run, reference, metric, fraction):
        self.assertAlmostEqual(run.total(metric), reference.total(metric), msg=metric,
                               delta=fraction * reference.total(metric))

    def agrees(self, command):
        reference = self.callgrind(*command, options=["--dump-instr=yes", "--separate-recs=1"])
        run = self.tool(*command, options=[EVERYTHING, "--dump-instr=yes"])
        self.assertEqual(run.stdout, reference.stdout)
        self.assertWithin(run, reference, "Ir", 0.0001)

        ours, theirs = Costs(run), Costs(reference)
        sound = theirs.sound_functions()
        self.assertGreater(len(sound), 0.7 * len(theirs.by_function), "too much is set aside")
        with self.subTest("self cost of every extent"):
            self.assertSame(ours.by_extent, theirs.by_extent,
                            {*ours.by_extent, *theirs.by_extent} - {None}, theirs.unplaced)
        with self.subTest("self cost by name"):
            self.assertSame(ours.by_function, theirs.by_function, sound, theirs.unplaced)
        with self.subTest("calls by name"):
            self.assertSame(ours.calls, theirs.calls, sound)
        with self.subTest("algprof gives a function without a symbol all of its own code"):
            unnamed = [(path, name) for path, name in theirs.calls
                       if name.startswith("0x") and (path, int(name, 16)) in ours.by_extent]
            self.assertTrue(unnamed)
            for path, name in unnamed:
                self.assertEqual(ours.functions[path, int(name, 16)], {(path, name)})
        with self.subTest("--dump-instr changes no cost"):
            self.assertEqual(self.tool(*command, options=[EVERYTHING]).self_costs(),
                             run.self_costs())

    def simulates_alike(self, command):
        reference = self.callgrind(*command, options=SIMULATORS)
        run = self.tool(*command, options=[EVERYTHING, *SIMULATORS])
        self.assertEqual(run.dumps[0].metrics, reference.dumps[0].metrics)
        for metric in run.dumps[0].metrics:
            with self.subTest(metric):
                self.assertWithin(run, reference, metric, 0.01 if "m" in metric else 0.0001)

    def test_sqlite3(self):
        self.agrees(workloads.sqlite3(SCALE))

    def test_xz(self):
        self.agrees(workloads.xz(SCALE))

    def test_python3(self):
        self.agrees(workloads.python3(SCALE))

    def test_cxx(self):
        self.agrees(workloads.cxx(SCALE))

    def test_sqlite3_simulated(self):
        self.simulates_alike(workloads.sqlite3(SCALE))

    def test_xz_simulated(self):
        self.simulates_alike(workloads.xz(SCALE))

    def test_python3_simulated(self):
        self.simulates_alike(workloads.python3(SCALE))

    def test_cxx_simulated(self):
        self.simulates_alike(workloads.cxx(SCALE))
