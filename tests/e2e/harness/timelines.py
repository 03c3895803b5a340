# SPDX-License-Identifier: MIT
"""Timelines with chosen times, written as docs/formats.md describes them.

A thread is a string of words WHAT=MILLISECONDS, each perhaps followed by ~CPU_MILLISECONDS. WHAT is
a component, `-` for none, or what an MPI call did: `call` (nothing) or any of these, joined by `+`:
send:PEER, recv:PEER, barrier, bcast:ROOT, reduce:ROOT. Each may end in #TAG and then /BYTES.
"""

import re
from pathlib import Path
from typing import Dict, List, Optional, Sequence, Union

MS = 1_000_000
RECORDS = {"send": "send", "recv": "receive", "barrier": "all-to-all", "bcast": "one-to-all",
           "reduce": "all-to-one"}
TRANSFER = re.compile(rf"({'|'.join(RECORDS)})(?::(\d+))?(?:#(\d+))?(?:/(\d+))?")


def _thread(words: str, components: Dict[str, int], job_size: int) -> List[str]:
    records = []
    for word in words.split():
        what, _, times = word.rpartition("=")
        wall, _, cpu = times.partition("~")
        transfers = [match for match in map(TRANSFER.fullmatch, what.split("+")) if match]
        for match in transfers:
            kind, peer, tag, size = match.groups("0")
            records.append(f"{RECORDS[kind]}\t{peer}\t"
                           f"{tag if kind in ('send', 'recv') else job_size}\t1\t{size}")
        is_call = bool(transfers) or what == "call"
        number = 0 if is_call or what == "-" else components.setdefault(what, len(components) + 1)
        records.append(f"{'wait' if is_call else 'work'}\t{number}\t{round(float(wall) * MS)}\t"
                       f"{round(float(cpu or wall) * MS)}")
    return records


def write_process(run: Path, pid: int, threads: Sequence[str], rank: Optional[int] = None,
                  job_size: int = 0, extra: Sequence[str] = ()) -> Path:
    """Its threads start together, on a clock that is unlike that of any other process."""
    components: Dict[str, int] = {}
    body = [record for number, words in enumerate(threads, 1)
            for record in (f"thread\t{number}", f"at\t{clock_at_start(pid)}",
                           *_thread(words, components, job_size))]
    records = ["algprof-timeline\t1", f"process\trun\thost{pid}\t{pid}\t1",
               *([] if rank is None else [f"rank\t{rank}"]), *extra,
               *(f"component\t{number}\t{name}\texecute" for name, number in components.items()),
               *body, "end"]
    run.mkdir(exist_ok=True)
    path = run / f"timeline.host{pid}.{pid}.1"
    path.write_text("".join(f"{record}\n" for record in records))
    return path


def clock_at_start(pid: int) -> int:
    return (1 + pid * 7919 % 1000) * 10**15


def write_ranks(run: Path, ranks: Sequence[Union[str, Sequence[str]]]) -> Path:
    """A rank is one thread or several. Rank N has the PID 100 + N."""
    for rank, threads in enumerate(ranks):
        write_process(run, 100 + rank, [threads] if isinstance(threads, str) else threads, rank,
                      len(ranks))
    return run
