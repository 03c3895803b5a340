# SPDX-License-Identifier: MIT
"""What must hold for every dump that algprof writes, so that all viewers read it rightly."""

import re
import subprocess
from collections import Counter
from typing import Iterator, List, Optional, Tuple

from . import product
from .profile import NODE_OBJECT, Dump, Function

# KCachegrind rejects any other order, and unknown keys.
HEADER_ORDER = ["version", "creator", "pid", "cmd", "part", "thread", "desc", "positions", "event",
                "events", "summary", "totals"]
NEEDED_ONCE = ["version", "creator", "pid", "cmd", "part", "positions", "events", "summary",
               "totals"]


def faults(dump: Dump) -> List[str]:
    return [*_header_faults(dump), *_line_faults(dump), *_sum_faults(dump), *_graph_faults(dump),
            *_path_faults(dump)]


def annotate(dump: Dump, *options: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        ["perl", product.VALGRIND.parent / "callgrind_annotate", *options, dump.path],
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace",
        env=product.environment())


def annotate_faults(dump: Dump) -> List[str]:
    # It cannot show source for a profile without lines, not even for callgrind's own.
    done = annotate(dump, *([] if "line" in dump.field("positions") else ["--auto=no"]))
    if done.returncode != 0 or done.stderr or "@@ WARNING @@" in done.stdout:
        return [f"callgrind_annotate exits with {done.returncode} and says: {done.stderr[:600]}"]
    total = re.search(r"^ *([\d,]+) .*PROGRAM TOTALS", done.stdout, re.MULTILINE)
    expected = dump.total(dump.metrics[0])
    if expected and (not total or int(total[1].replace(",", "")) != expected):
        return [f"callgrind_annotate's total is not {expected}"]
    return []


def _header_faults(dump: Dump) -> Iterator[str]:
    keys = [key for key, _ in dump.header]
    if dump.lines[:1] != ["# callgrind format"]:
        yield "the first line is not '# callgrind format'"
    if not set(keys) <= set(HEADER_ORDER) or keys != sorted(keys, key=HEADER_ORDER.index):
        yield f"unknown or misplaced header keys: {keys}"
    yield from (f"not exactly one {key}:" for key in NEEDED_ONCE if keys.count(key) != 1)
    if dump.metrics[:1] not in (["Ir"], ["wall_ns"]):
        yield "neither Ir nor wall_ns is the first metric"
    if not dump.trigger:
        yield "no cause is given"


def _line_faults(dump: Dump) -> Iterator[str]:
    for line in dump.lines:
        if line.endswith(" ") or re.search(r"[\x00-\x08\x0a-\x1f\x7f]", line):
            yield f"a trailing space or a control character in {line!r}"
        if line.startswith("calls=0"):
            yield "calls=0, which callgrind_annotate reads as self cost"
        if any(not -2**31 <= int(step) < 2**31 for step in re.findall(r"^[+-]\d+\b", line)):
            yield f"a step beyond 32 bits in {line!r}"
    for kind, table in dump.names.items():
        if table and max(map(int, table)) > len(table):
            yield f"the ids of {kind}= are not dense"


def _sum_faults(dump: Dump) -> Iterator[str]:
    sums = [dump.total(metric) for metric in dump.metrics]
    for key in ("summary", "totals"):
        stated = [int(word) for word in dump.field(key).split()]
        if stated + [0] * (len(sums) - len(stated)) != sums:
            yield f"{key}: is {stated}, but the costs add up to {sums}"
    threads = sum(int(record[1]) for record in dump.records_of("thread"))
    if threads != sums[0]:
        yield f"the threads add up to {threads}, but the costs to {sums[0]}"


def _graph_faults(dump: Dump) -> Iterator[str]:
    """Viewers take a function's inclusive cost from the calls to it."""
    own: "Counter[Function]" = Counter()
    incoming: "Counter[Function]" = Counter()
    metric = dump.metrics[0]
    for cost in dump.costs:
        own[cost.function] += cost.values[metric]
    for call in dump.calls:
        incoming[call.callee] += call.values.get(metric, 0)
    total = dump.total(metric)
    for function in {*own, *incoming}:
        if not own[function] <= incoming[function] <= total:
            yield (f"{function}: self {own[function]}, inclusive {incoming[function]} and total "
                   f"{total} are not in order")
        if function.object == NODE_OBJECT and own[function]:
            yield f"the node {function.name} has self cost"


def _path_faults(dump: Dump) -> Iterator[str]:
    """Each function has the same self costs by its paths as by its lines."""
    if not dump.paths:
        return
    excess: "Counter[Tuple[str, Optional[Function], str]]" = Counter()
    for path in dump.paths:
        for metric, amount in path.values.items():
            excess[path.component, path.function, metric] += amount
    for cost in dump.costs:
        for metric, amount in cost.values.items():
            excess[cost.component, cost.function, metric] -= amount
    yield from (f"{key}: the paths have {amount} more than the lines"
                for key, amount in excess.items() if amount)
