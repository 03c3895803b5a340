# SPDX-License-Identifier: MIT
"""Reports on made-up runs of many MPI ranks."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Dict, List

import workloads
from harness import product
from harness.made_up_ranks import write_ranks

if TYPE_CHECKING:
    from bench import Bench

SIZES = (250, 1000, 4000)
VIEWS = ("component", "function", "inlined", "line", "object", "event", "interval", "dump",
         "thread", "process")
COMMANDS: Dict[str, List[str]] = {
    **{view: ["report", "--by", view, "--top", "0"] for view in VIEWS},
    "--json": ["report", "--by", "process", "--json"],
    "--over": ["report", "--over", "process"],
    "--html": ["report", "--html", "report.html"],
    "TAU export": ["export", "--format", "tau", "-o", "tau"],
}


def run_of(ranks: int) -> Path:
    path = workloads.input_path(f"ranks-{ranks}")
    shutil.rmtree(path, ignore_errors=True)
    return write_ranks(path, ranks, components=20, events=10)


def many_ranks(bench: "Bench") -> None:
    """reporting on native runs of 250 to 4,000 ranks, each with 20 components in 10 events"""
    runs = {f"{ranks:,}": run_of(ranks) for ranks in SIZES}
    results = {title: bench.measure(title, {size: [product.ALGPROF, *words, run]
                                            for size, run in runs.items()})
               for title, words in COMMANDS.items()}
    seconds = {title: times["1,000"].seconds for title, times in results.items()}
    growth = {title: times["4,000"].seconds / times["250"].seconds
              for title, times in results.items()}
    # Quadratic growth would be 256. Sorting and the caches take linear growth a little over 16.
    for figure, values, bar in (("seconds for 1,000 ranks", seconds, 3),
                                ("time for 16 times the ranks", growth, 32)):
        worst = max(values, key=values.__getitem__)
        bench.judge(figure, values[worst], "under", bar, f", at worst, which is {worst}")
