# SPDX-License-Identifier: MIT
"""What `algprof run --native` costs a job, and what its sidecar takes beside it."""

import json
import tempfile
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, List, NamedTuple

import workloads
from harness import product
from measure import run_once

if TYPE_CHECKING:
    from bench import Bench

COMPONENTS = 50  # in each event of hook_pairs.c


class Seconds(NamedTuple):
    work: float
    hooks: float  # in the job's own thread
    sidecar: float


def run_hooks(events: int, microseconds: float, settings: List[str]) -> Seconds:
    program = product.build(workloads.HERE / "hook_pairs.c")
    with tempfile.TemporaryDirectory(dir=product.BUILD_DIR / "tests") as name:
        run = Path(name, "run")
        sample = run_once([product.ALGPROF, "run", "--native", "-o", run,
                           *(f"--set=native.{setting}" for setting in settings), "--",
                           program, str(events), str(microseconds)])
        report = json.loads(run_once([product.ALGPROF, "report", "--json", run]).output)
    # A call that is dropped or only counted is cheaper, and would flatter the figure.
    timed = sum(row["calls"] for row in report["rows"] if row["self"]["wall_ns"] > 0)
    if timed != events * COMPONENTS or report["incomplete"] or any(
            "not timed" in warning for warning in report["warnings"]):
        raise SystemExit(f"not every hook was timed: {timed}, {report['warnings']}")
    with_hooks, without, job = map(float, sample.output.split())
    return Seconds(without, with_hooks - without, sample.seconds - job)


def native_overhead(bench: "Bench") -> None:
    """native timing with the default settings, on components of 100 microseconds"""
    runs = [run_hooks(600, 100, []) for _ in range(bench.options.repeats)]
    hooks = median(100 * run.hooks / run.work for run in runs)
    sidecar = median(100 * run.sidecar / (2 * run.work) for run in runs)
    bench.judge("% more CPU time in the job", hooks, "under", 1,
                f", and `algprof run` beside it takes {sidecar:.2f}% of a core")


def native_pair(bench: "Bench") -> None:
    """a timed before and after, with and without CPU time"""
    events = 10_000
    settings = ["MaxOverhead=none", "CountIO=no"]
    plain, with_cpu = (
        median(run_hooks(events, 1, [*settings, f"CpuTime={answer}"]).hooks
               for _ in range(bench.options.repeats)) / (events * COMPONENTS) * 1e9
        for answer in ("no", "yes"))
    bench.judge("nanoseconds without CPU time", plain, "under", 200,
                f", and {with_cpu:.0f} with it")
