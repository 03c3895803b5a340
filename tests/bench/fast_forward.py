# SPDX-License-Identifier: MIT
"""Wall time with fast-forward, over the job's own and over that without fast-forward."""

from typing import TYPE_CHECKING, Dict, List, Sequence

import workloads
from harness import gaudi, product
from harness.product import Word
from measure import Clock, run_once

if TYPE_CHECKING:
    from bench import Bench


def profiled(command: List[Word], *options: str) -> List[Word]:
    return [product.ALGPROF, "run", "--no-summary", *options, "--", *command]


def against_native(bench: "Bench", title: str, command: List[Word], options: Sequence[str],
                   bar: float, prefix: Sequence[str] = ()) -> None:
    commands: Dict[str, List[Word]] = {"algprof": [*prefix, *profiled(command, *options)],
                                       "native": [*prefix, *command]}
    samples = bench.measure(title, commands, Clock.WALL)
    bench.judge("wall time over the job's own",
                samples["algprof"].seconds / samples["native"].seconds, "at most", bar)


def gaudi_job(bench: "Bench") -> None:
    """300 events of a Gaudi job, with an algorithm of 6% selected"""
    if not gaudi.GAUDIRUN:
        print(f"  skipped: {gaudi.ABSENT}")
        return
    variables = [f"{name}={value}" for name, value in gaudi.environment().items()]
    against_native(bench, "300 events", workloads.gaudi_job(300), ["-sProfiledAlgs=First"], 2.5,
                   ["env", *variables])


def one_event(bench: "Bench") -> None:
    """one event in a hundred of a C++ event loop, whose hooks take about 50 microseconds"""
    events, trial = 14_000, 200_000
    seconds_each = run_once(workloads.framework(1000, 8, trial)).seconds / (1000 * 8)
    instructions = int(trial * 50e-6 / seconds_each)
    chosen = ",".join(str(event) for event in range(100, events + 1, 100))
    against_native(bench, "events", workloads.framework(events, 8, instructions),
                   [f"-sProfiledEvents={chosen}"], 1.25)


def one_function(bench: "Bench") -> None:
    """--function on a function that is 1% of sqlite3"""
    against_native(bench, "sqlite3", workloads.sqlite3_with_a_report(),
                   ["-f", "sqlite3_prepare_v2"], 1.3)


def nothing(bench: "Bench") -> None:
    """selecting nothing in xz on two threads, and in the start of Python"""
    xz = [*workloads.xz(10), "--threads=2", "--block-size=2MiB"]
    against_native(bench, "xz -T2", xz, [], 1.15)
    imports = "import argparse, asyncio, decimal, json, unittest"
    against_native(bench, "python3", [product.PYTHON, "-c", imports], [], 2)


def dense_stops(bench: "Bench") -> None:
    """a million system calls, unselected hooks and short windows"""
    million = 1_000_000
    reads: List[Word] = [product.build(workloads.HERE / "small_reads.c"), str(million)]
    for title, command, selected in [("system calls", reads, "None"),
                                     ("hooks", workloads.requests("hooks", million), "None"),
                                     ("windows", workloads.requests("hooks", million), "Alg")]:
        samples = bench.measure(title, {
            mode: profiled(command, f"-sProfiledAlgs={selected}", f"--fast-forward={mode}")
            for mode in ("yes", "no")}, Clock.WALL)
        bench.judge("wall time over that of --fast-forward=no",
                    samples["yes"].seconds / samples["no"].seconds, "at most", 1.1)
