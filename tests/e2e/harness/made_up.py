# SPDX-License-Identifier: MIT
"""Run directories with chosen costs, written as docs/formats.md describes them."""

from pathlib import Path
from typing import Dict, List, Optional, Sequence, Tuple, Union

# By Component.hook and then by function: one number for each metric.
Costs = Dict[str, Dict[str, Union[int, Tuple[int, ...]]]]


def _field(text: str) -> str:
    return "".join("\\\\" if c == "\\" else f"\\x{ord(c):02x}" if c < " " else c for c in text)


def _numbers(costs: Sequence[int], times: int, separator: str = "\t") -> str:
    return separator.join(str(cost * times) for cost in costs)


class _Paths:
    """Writes the calls and the call paths of one dump. All code is on line 1 of job.c."""

    def __init__(self, has_paths: bool) -> None:
        self.has_paths = has_paths
        self.numbers: Dict[str, Dict[str, int]] = {"name": {}, "frame": {}, "path": {}}
        self.records: List[str] = []

    def number(self, kind: str, *fields: object) -> int:
        known = self.numbers[kind]
        text = "\t".join(map(str, fields))
        if text not in known:
            known[text] = len(known) + 1
            self.records += [f"#algprof\t{kind}\t{text}"] * self.has_paths
        return known[text]

    def lines(self, frames: Sequence[Tuple[str, str]], costs: Sequence[int]) -> List[str]:
        """Each frame is an object and a name. One that starts with ~ is inlined."""
        real = [frame for frame in frames if frame[1][0] != "~"]
        lines = []
        for (place, name), callee in zip(real, [*real[1:], None]):
            lines += [f"ob={place}", "fl=job.c", f"fn={name}"]
            lines += [f"cob={callee[0]}", f"cfn={callee[1]}", "calls=1 1"] if callee else []
            lines.append(f"1 {_numbers(costs, 1, ' ')}")
        path, file = 0, self.number("name", "job.c")
        for depth, (place, name) in enumerate(frames, 1):
            frame = self.number("frame", self.number("name", place), file,
                                self.number("name", name.lstrip("~")), int(name[0] == "~"), file,
                                1, file)
            path = self.number("path", path, frame, 0, _numbers(costs, depth == len(frames)))
        lines, self.records = lines + self.records, []
        return lines


def write_run(path: Path, costs: Costs, events: int = 2, metrics: Sequence[str] = ("Ir",),
              setup: Optional[Dict[str, str]] = None, end: str = "exit",
              collected: Optional[int] = None, callers: Sequence[str] = (),
              has_paths: bool = True) -> Path:
    """An execute hook has its costs in each collected event, and any other hook has them once.

    If the components have `callers`, each function is given as a call path, joined by ";".
    """
    paths = _Paths(has_paths)
    collected = events if collected is None else collected
    process = f"process\t{path.name}\th\t7\t1"
    journal = ["algprof-journal\t1", f"{process}\t0\tstart", "command\t./job",
               *(f"setup\t{key}\t{_field(value)}"
                 for key, value in {"algprof": "0.1.0", **(setup or {})}.items()),
               "\t".join(["metrics", *metrics]), "running"]
    dump = ["creator: algprof-0.1.0", f"events: {' '.join(metrics)}", "#algprof\tformat\t1",
            f"#algprof\t{process}", "#algprof\tbatch\t1"]
    totals = [0] * len(metrics)
    for number, (label, functions) in enumerate(costs.items(), 1):
        name, hook = map(_field, label.rsplit(".", 1))
        rows = {function: cost if isinstance(cost, tuple) else (cost,)
                for function, cost in functions.items()}
        own = [sum(column) for column in zip(*rows.values())]
        calls = collected if hook == "execute" else 1
        totals = [total + cost * calls for total, cost in zip(totals, own)]
        journal.append(f"component\t{number}\t{name}\t{hook}")
        if hook == "execute":
            journal += [f"share\t1\t{event + 1}\t{number}\t1\t{_numbers(own * 2, 1)}"
                        for event in range(collected)]
        dump.append(f"#algprof\tcomponent\t{name}\t{hook}\t{calls}\t{_numbers(own, calls)}")
        for function, row in rows.items():
            frames = [*(("job", caller) for caller in callers), ("(algprof)", label),
                      *(("job", frame) for frame in function.split(";"))]
            dump += (paths.lines(frames, [cost * calls for cost in row]) if callers else
                     ["ob=job", "fl=job.c", f"fn={function}", f"1 {_numbers(row, calls, ' ')}"])

    dump.append(f"totals: {_numbers(totals, 1, ' ')}")
    dump_name = "callgrind.out.h.0000007.001.00000001"
    journal += [f"progress\t{events}", f"dump\t1\t{dump_name}\texit", f"end\t{end}"]
    files = {"algprof.run": ["algprof-run\t1", f"id\t{path.name}"], dump_name: dump,
             "journal.h.0000007.001": journal}
    path.mkdir()
    for name, lines in files.items():
        (path / name).write_bytes("\n".join([*lines, ""]).encode(errors="surrogateescape"))
    return path


def as_another_run(run: Path, path: Path) -> Path:
    """A copy with another id."""
    run_id = (run / "algprof.run").read_bytes().split()[-1]
    path.mkdir()
    for file in run.iterdir():
        (path / file.name).write_bytes(file.read_bytes().replace(run_id, path.name.encode()))
    return path
