# SPDX-License-Identifier: MIT
"""What `algprof diagnose` takes against a full profile, and what a history saves."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, List, Tuple

from harness import product
from harness.product import Word
from measure import run_once

if TYPE_CHECKING:
    from bench import Bench

EXAMPLE = product.BUILD_DIR / "examples/faults/job"
JOB: List[Word] = [EXAMPLE, "-c", "50", "-e", "2000", "-s", "2000"]
FAULTS = {"quadratic": "match_all_pairs", "allocation": "build_candidates"}


def diagnose_once(out: Path, job: List[Word], *options: Word) -> Tuple[float, Any]:
    sample = run_once([product.ALGPROF, "diagnose", "--json", "-o", out, *options,
                       "--", *job])
    return sample.seconds, json.loads(sample.output)


def places(result: Any) -> List[Tuple[str, str, str]]:
    return [(one["hypothesis"], one["component"], one["function"]) for one in result["findings"]]


def compare(bench: "Bench", fault: str, directory: Path) -> None:
    job = [*JOB, fault]
    firsts, repeats = [], []
    for number in range(bench.options.repeats):
        history = directory / f"{fault}{number}"
        seconds, first = diagnose_once(history, job)
        firsts.append(seconds)
        seconds, repeat = diagnose_once(Path(f"{history}-again"), job, "--history", history)
        repeats.append(seconds)
        if places(first)[0][1:] != ("Alg_3", FAULTS[fault]) or places(repeat) != places(first):
            raise SystemExit(f"{fault} gave {places(first)}, and then {places(repeat)}")
    print(f"  {fault}: {min(firsts):.2f} s in {len(first['runs'])} runs, and with history "
          f"{min(repeats):.2f} s in {len(repeat['runs'])}")
    if not bench.options.no_callgrind:
        full = run_once(product.valgrind("callgrind", "-q", *job)).seconds
        bench.judge("time over that of one callgrind run", min(firsts) / full, "at most", 1 / 3,
                    f", which took {full:.1f} s")
    bench.judge("runs with history over those without", len(repeat["runs"]) / len(first["runs"]),
                "under", 1)
    bench.judge("time with history over that without", min(repeats) / min(firsts), "under", 1)


def diagnose(bench: "Bench") -> None:
    """diagnosing 50 components in 2,000 events, and again with that as the history"""
    with tempfile.TemporaryDirectory(dir=product.BUILD_DIR / "tests") as name:
        for fault in FAULTS:
            compare(bench, fault, Path(name))
