# SPDX-License-Identifier: MIT
"""Reports on a dump with very many call paths."""

from pathlib import Path
from typing import TYPE_CHECKING, Dict, List

import workloads
from harness import product
from harness.product import Word

if TYPE_CHECKING:
    from bench import Bench

CALLEES = 2
COPIES = 500  # of the functions at each depth, so that there are about 20,000 in all


def dump_of_paths(count: int) -> Path:
    """Each function calls two others, so a million paths have 19 frames on average. The names
    have 30 bytes, and one function in a hundred is a clone, which a report has to rename."""
    path = workloads.input_path(f"paths-{count}.out")
    if path.exists():
        return path
    functions = count.bit_length() * CALLEES * COPIES
    costs = [0] * functions
    partial = path.with_suffix(".partial")
    with partial.open("w") as out:
        out.write("creator: algprof-0.1.0\nevents: Ir\n#algprof\tformat\t1\n"
                  "#algprof\tname\tjob\n#algprof\tname\tjob.cpp\n")
        names = [f"Tracking::Tool{number:05}::step(int){' [clone .isra.0]' * (number % 100 == 0)}"
                 for number in range(functions)]
        for number, name in enumerate(names):
            out.write(f"#algprof\tname\t{name}\n#algprof\tframe\t1\t2\t{number + 3}\t0\t2\t1\t2\n")
        for number in range(1, count + 1):
            function = (number.bit_length() - 1) * CALLEES * COPIES + number % (CALLEES * COPIES)
            cost = 1 + number * 7919 % 10007
            costs[function] += cost
            out.write(f"#algprof\tpath\t{number // CALLEES}\t{function + 1}\t1\t{cost}\n")
        out.write("ob=job\nfl=job.cpp\n")
        out.writelines(f"fn={name}\n1 {cost}\n" for name, cost in zip(names, costs))
        out.write(f"totals: {sum(costs)}\n")
    return partial.rename(path)


def report(count: int, *options: str) -> List[Word]:
    return ["sh", "-c", 'exec "$@" >/dev/null', "sh", product.ALGPROF, "report", *options,
            dump_of_paths(count)]


def paths(bench: "Bench") -> None:
    """reporting a million call paths, and ten million"""
    forms: Dict[str, List[str]] = {"text": [], "JSON": ["--json"], "CSV": ["--csv"]}
    for form, options in forms.items():
        few, many = bench.measure(form, {f"{count:,}": report(count, "--by", "path", *options)
                                         for count in (1_000_000, 10_000_000)}).values()
        bench.judge(f"seconds for a million as {form}", few.seconds, "under", 3)
        bench.judge("time for ten times the paths", many.seconds / few.seconds, "at most", 20)
    bench.measure("functions", {"1,000,000": report(1_000_000, "--by", "function")})
