# SPDX-License-Identifier: MIT
"""A native run of many MPI ranks, written as docs/formats.md describes it."""

from pathlib import Path
from typing import List, Sequence

METRICS = ("wall_ns", "cpu_ns", "mpi_p2p_ns", "mpi_collective_ns", "mpi_setup_ns")
RANKS_ON_A_HOST = 8


def host_of(rank: int) -> str:
    return f"node{rank // RANKS_ON_A_HOST}"


def pid_of(rank: int) -> int:
    """The same PIDs recur on every host, and fall as the ranks rise."""
    return 5000 - rank % RANKS_ON_A_HOST


def costs_of(rank: int, component: int) -> List[int]:
    """Of one call."""
    work, wait = 1000 * (component + 1), 10 * (rank + 1)
    return [work + 2 * wait, work, wait, wait, 0]


def _join(costs: Sequence[int], times: int = 1, separator: str = "\t") -> str:
    return separator.join(str(cost * times) for cost in costs)


def _write_rank(path: Path, rank: int, components: int, events: int) -> None:
    stem = f"{host_of(rank)}.{pid_of(rank):07}.001"
    process = f"process\t{path.name}\t{host_of(rank)}\t{pid_of(rank)}\t1"
    journal = ["algprof-journal\t1", f"{process}\t0\tstart", "command\t./job", f"rank\t{rank}",
               "setup\talgprof\t0.1.0", "\t".join(["metrics", *METRICS]), "running"]
    dump = ["creator: algprof-0.1.0", f"events: {' '.join(METRICS)}", "#algprof\tformat\t1",
            f"#algprof\t{process}", "#algprof\tbatch\t1"]
    totals = [0] * len(METRICS)
    for component in range(components):
        name, costs = f"Alg{component}", costs_of(rank, component)
        totals = [total + cost * events for total, cost in zip(totals, costs)]
        journal += [f"component\t{component + 1}\t{name}\texecute",
                    *(f"share\t1\t{event + 1}\t{component + 1}\t1\t{_join(costs * 2)}"
                      for event in range(events)),
                    f"seen\t{events}\t{name}\texecute"]
        whole, line = _join(costs, events), f"0 {_join(costs, events, ' ')}"
        dump += [f"#algprof\tcomponent\t{name}\texecute\t{events}\t{whole}",
                 f"#algprof\tthread\t1\t{whole}\t{events}\t{whole}",
                 "ob=(native)", "fl=???", f"fn={name}.execute", line,
                 "ob=(algprof)", "fn=(thread)", "cob=(native)", f"cfn={name}.execute",
                 f"calls={events} 0", line]
    dump.append(f"totals: {_join(totals, 1, ' ')}")
    dump_name = f"callgrind.out.{stem}.00000001"
    journal += [f"progress\t{events}", f"elapsed\t{10 ** 18}\t{totals[0]}",
                f"dump\t1\t{dump_name}\texit", "end\texit"]
    for name, lines in ((f"journal.{stem}", journal), (dump_name, dump)):
        (path / name).write_text("".join(f"{line}\n" for line in lines))
    (path / f"rank.{rank}").touch()


def write_ranks(path: Path, ranks: int, components: int = 2, events: int = 2) -> Path:
    path.mkdir()
    (path / "algprof.run").write_text(f"algprof-run\t1\nid\t{path.name}\n")
    for rank in range(ranks):
        _write_rank(path, rank, components, events)
    return path
