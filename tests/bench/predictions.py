# SPDX-License-Identifier: MIT
"""Compares what `algprof predict` says of a change with the time after really making it."""

import json
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, List, Sequence, Tuple

from harness import mpi, product
from harness.product import Word
from measure import run_once

if TYPE_CHECKING:
    from bench import Bench

EXAMPLES = product.BUILD_DIR / "examples/parallel"
# The examples take the same options as the prediction.
CHANGES = (["--move", "Even"], ["--spread", "Imbalanced"], ["--spread", "Serial"],
           ["--move", "Even", "--spread", "Serial"])


def record(run: Path, ranks: int, command: Sequence[Word]) -> float:
    """Returns the seconds that the example's steps took by its own clock, so without MPI_Init."""
    words: List[Word] = [product.ALGPROF, "run", "--native", "-s", "native.Timeline=yes", "-o", run,
                         "--", *command]
    return float(run_once(mpi.mpirun(ranks, *words) if ranks else words).output.split()[-2])


def saving(run: Path, change: Sequence[str]) -> float:
    output = run_once([product.ALGPROF, "predict", "--json", *change, run]).output
    return float(json.loads(output)["prediction"]["saved_ns"]) / 1e9


def compare(bench: "Bench", ranks: int, command: Sequence[Word],
            changes: Sequence[Sequence[str]]) -> None:
    title = " ".join([Path(command[0]).name, *map(str, command[1:])])
    with tempfile.TemporaryDirectory(dir=product.BUILD_DIR / "tests") as name:
        def best(label: str, options: Sequence[str]) -> Tuple[float, Path]:
            runs = [Path(name, f"{label}.{repeat}") for repeat in range(bench.options.repeats)]
            return min((record(run, ranks, [*command, *options]), run) for run in runs)

        before, run = best("before", [])
        print(f"  {title}: {before:.3f} s")
        for number, change in enumerate(changes):
            predicted = before - saving(run, change)
            real = best(f"after{number}", change)[0]
            bench.judge(f"per cent off for {' '.join(change)}", 100 * abs(predicted / real - 1),
                        "at most", 10, f", predicted {predicted:.3f} s and took {real:.3f} s")


def predict(bench: "Bench") -> None:
    """predicting the parallel examples' time with their work moved, by the wall clock"""
    if len(os.sched_getaffinity(0)) < 2:
        print("  skipped: this needs two cores")
        return
    compare(bench, 0, [EXAMPLES / "threads", "--threads", "2"], CHANGES)
    if not mpi.IS_USABLE:
        print("  skipped: algprof was built without MPI, or there is no mpirun")
        return
    compare(bench, 2, [EXAMPLES / "ranks"], CHANGES)
    compare(bench, 2, [EXAMPLES / "ranks", "--messages", "100000"], CHANGES[:2])
    compare(bench, 2, [EXAMPLES / "ranks", "--pair", "2000"], [["--move", "F"]])
