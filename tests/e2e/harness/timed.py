# SPDX-License-Identifier: MIT
"""Native runs and TAU profiles with chosen times, as docs/formats.md and TAU have them."""

from pathlib import Path
from typing import Dict, List, NamedTuple, Optional, Sequence, Tuple, Union

METRICS = ["wall_ns", "cpu_ns", "sync_wait_ns", "io_wait_ns", "mpi_p2p_ns", "mpi_collective_ns",
           "mpi_setup_ns"]
NONE = "(none)"


class Spent(NamedTuple):
    """Seconds that do not overlap. MPI spins as it waits, and sleeps as it starts."""

    cpu: float = 0
    sync: float = 0
    io: float = 0
    p2p: float = 0
    collective: float = 0
    setup: float = 0
    stalled: float = 0

    def costs(self) -> List[int]:
        return [round(seconds * 1e9) for seconds in (
            sum(self), self.cpu + self.p2p + self.collective, self.sync, self.io, self.p2p,
            self.collective, self.setup)]


# By component, whose hook is execute. A plain number is CPU time.
Thread = Dict[str, Union[float, Spent]]


def _line(*fields: object) -> str:
    return "\t".join(map(str, fields))


def _sections(threads: Sequence[Thread]) -> List[str]:
    lines = []
    totals = [0] * len(METRICS)
    for name in dict.fromkeys(name for thread in threads for name in thread):
        costs = {number: (spent if isinstance(spent, Spent) else Spent(spent)).costs()
                 for number, thread in enumerate(threads, 1)
                 if (spent := thread.get(name)) is not None}
        own = [sum(column) for column in zip(*costs.values())]
        totals = [total + cost for total, cost in zip(totals, own)]
        label = ("", "") if name == NONE else (name, "execute")
        lines += [_line("#algprof", "component", *label, 1, *own),
                  *(_line("#algprof", "thread", number, *row) for number, row in costs.items()),
                  "fn=f", " ".join(map(str, [0, *own]))]
    return [*lines, " ".join(map(str, ["totals:", *totals]))]


def _write_process(run: Path, pid: int, rank: Optional[int], seconds: float,
                   threads: Sequence[Thread]) -> None:
    process = _line("process", run.name, "h", pid, 1)
    dump = f"callgrind.out.h.{pid:07}.001.00000001"
    (run / dump).write_text("\n".join([
        "creator: algprof-0.1.0", f"events: {' '.join(METRICS)}", "#algprof\tformat\t1",
        f"#algprof\t{process}", *_sections(threads), ""]), encoding="utf-8")
    (run / f"journal.h.{pid:07}.001").write_text("\n".join([
        "algprof-journal\t1", f"{process}\t0\tstart", "command\t./job",
        "setup\tmode\tnative",
        *([] if rank is None else [_line("rank", rank)]), _line("metrics", *METRICS), "running",
        _line("dump", 1, dump, "exit"), _line("elapsed", 10 ** 18, round(seconds * 1e9)),
        "end\texit", ""]))


def write_native(path: Path, seconds: float, threads: Sequence[Thread] = (),
                 ranks: Sequence[Sequence[Thread]] = ()) -> Path:
    """Either one process with threads, or ranks with theirs."""
    path.mkdir()
    (path / "algprof.run").write_text(f"algprof-run\t1\nid\t{path.name}\n")
    if threads:
        _write_process(path, 7, None, seconds, threads)
    for rank, own in enumerate(ranks):
        _write_process(path, 7 + rank, rank, seconds, own)
    return path


def write_tau(path: Path, nodes: Sequence[Dict[str, Tuple[float, float]]]) -> Path:
    """Each timer has its exclusive and its inclusive microseconds."""
    path.mkdir()
    for node, timers in enumerate(nodes):
        (path / f"profile.{node}.0.0").write_text("\n".join([
            f"{len(timers)} templated_functions_MULTI_TIME",
            "# Name Calls Subrs Excl Incl ProfileCalls #",
            *(f'"{name}" 1 0 {own!r} {whole!r} 0 GROUP="TAU_USER"'
              for name, (own, whole) in timers.items()), "0 aggregates", ""]))
    return path
