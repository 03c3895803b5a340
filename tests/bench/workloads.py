# SPDX-License-Identifier: MIT
"""The programs that are measured. Their input is the same every time.

Each function returns a command. At `scale` 1 the six main ones execute about 2 G instructions.
"""

import os
import random
import shutil
import subprocess
from pathlib import Path
from typing import Callable, Dict, List, Sequence, Tuple

import cold_job
from harness import gaudi, product
from harness.made_up import Costs, write_run
from harness.product import Word

HERE = Path(__file__).resolve().parent

SQL = """
CREATE TABLE hit(id INTEGER PRIMARY KEY, track INTEGER, layer INTEGER, charge REAL, label TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
    INSERT INTO hit SELECT i, i * 7919 % ({rows} / 8), i % 8, i * 31 % 1000 / 10.0,
                           printf('strip-%x', i * 2654435761 % 65536) FROM n;
CREATE INDEX by_track ON hit(track, layer);
SELECT layer, count(*), avg(charge), count(DISTINCT label) FROM hit GROUP BY layer;
SELECT count(*) FROM hit a JOIN hit b ON a.track = b.track AND a.charge < b.charge;
UPDATE hit SET charge = charge * 1.5 WHERE label LIKE '%a%';
SELECT label, sum(charge) AS total FROM hit GROUP BY label ORDER BY total DESC, label LIMIT 3;
"""

GAUDI_JOB = """
from Configurables import ApplicationMgr, AuditorSvc, Worker
ApplicationMgr(EvtSel="NONE", EvtMax={events}, HistogramPersistency="NONE", AuditAlgorithms=True,
               TopAlg=[Worker("First", Units=1), Worker("Light", Units=4),
                       Worker("Heavy", Units=5), Worker("Last", Units=7)])
AuditorSvc().Auditors += ["AlgprofAuditor"]
"""


def input_path(name: str) -> Path:
    directory = product.BUILD_DIR / "tests/workloads"
    directory.mkdir(parents=True, exist_ok=True)
    return directory / name


def sqlite3(scale: float = 1) -> List[Word]:
    return ["/usr/bin/sqlite3", "-init", "/dev/null", ":memory:",
            SQL.format(rows=int(50_000 * scale))]


def sqlite3_with_a_report() -> List[Word]:
    """Sums 5,000 slices of a table, each by a statement of its own that must be compiled."""
    path = input_path("report.sql")
    path.write_text(SQL.format(rows=100_000) + "".join(
        f"SELECT layer, sum(charge) FROM hit WHERE id BETWEEN {first} AND {first + 5600} "
        "GROUP BY layer;\n" for first in range(0, 80_000, 16)))
    return ["/usr/bin/sqlite3", "-init", "/dev/null", ":memory:", f".read '{path}'"]


def prose(length: int) -> Path:
    """A text of so many words, which are as unevenly frequent as a language's."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9)))
             for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    path = input_path(f"words-{length}.txt")
    if not path.exists():
        # Another process may be about to read it.
        partial = input_path(f"words.{os.getpid()}")
        partial.write_text(" ".join(chance.choices(words, weights, k=length)))
        partial.rename(path)
    return path


def xz(scale: float = 1) -> List[Word]:
    return ["/usr/bin/xz", "-6", "--threads=1", "--stdout", prose(int(200_000 * scale))]


def bzip2(scale: float = 1) -> List[Word]:
    return ["/usr/bin/bzip2", "-9", "--stdout", prose(int(900_000 * scale))]


def perl(scale: float = 1) -> List[Word]:
    return ["/usr/bin/perl", HERE / "log_summary.pl", str(int(27_000 * scale))]


def python3(scale: float = 1) -> List[Word]:
    return [product.PYTHON, "-S", HERE / "interpreted.py", str(max(1, round(18 * scale)))]


def cxx(scale: float = 1) -> List[Word]:
    return [product.build(HERE / "events.cpp"), str(int(1600 * scale)), "8", "100"]


MAIN: Dict[str, Callable[[], List[Word]]] = {
    "sqlite3": sqlite3, "xz": xz, "python3": python3, "cxx": cxx, "perl": perl, "bzip2": bzip2}


def framework(events: int, components: int, instructions_each: int) -> List[Word]:
    """The C++ job with hooks. Its components are Alg_0, Alg_1 and so on."""
    instructions_per_particle = 1560
    return [product.build(HERE / "events.cpp", "-DWITH_HOOKS"), str(events), str(components),
            str(instructions_each // instructions_per_particle)]


def cold_blocks() -> List[Word]:
    """It takes minutes to compile, so it is kept for as long as its source stays the same."""
    source, program = input_path("cold.cpp"), input_path("cold")
    text = cold_job.source()
    if not program.exists() or source.read_text() != text:
        program.unlink(missing_ok=True)
        source.write_text(text)
        product.build(source).rename(program)
    return [program]


def requests(kind: str, count: int) -> List[Word]:
    return [product.build(HERE / "requests.c"), kind, str(count)]


def cc1plus() -> List[Word]:
    """The compiler proper, on the C++ job and the standard headers that it includes."""
    source = input_path("events.ii")
    subprocess.run(["g++", "-E", str(HERE / "events.cpp"), "-o", str(source)], check=True)
    compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], encoding="utf-8")
    return [compiler.strip(), "-quiet", "-fpreprocessed", "-O1", source, "-o", "events.s"]


def gaudi_job(events: int) -> List[Word]:
    """Four algorithms, of 17 million instructions together. First has one million."""
    path = input_path("job.py")
    path.write_text(GAUDI_JOB.format(events=events))
    return [str(gaudi.GAUDIRUN), path]


def large_profile() -> Path:
    """Callgrind's profile of Python, with each function apart for each chain of callers."""
    path = input_path("large.callgrind")
    if not path.exists():
        partial = input_path("large.partial")
        command = product.valgrind("callgrind", "-q", "--separate-callers=6", "--dump-instr=yes",
                                   f"--callgrind-out-file={partial}", product.PYTHON, "-S", "-c",
                                   "import argparse, asyncio, decimal, json, unittest")
        subprocess.run(command, env=product.environment(), check=True)
        partial.rename(path)
    return path


def run_of_dumps(count: int) -> Path:
    """A run of the C++ job, with a dump for each event."""
    path = input_path(f"run-{count}")
    shutil.rmtree(path, ignore_errors=True)
    command: List[Word] = [product.ALGPROF, "run", "-s", "DumpAfterEachEvent=yes", "-o", path, "--",
                           *framework(count, 4, 5000)]
    subprocess.run(command, env=product.environment(), check=True, capture_output=True)
    return path


def histories(experiment: List[str], counts: Sequence[int]) -> Tuple[Path, Dict[int, Path]]:
    """A run, and for each count a database with so many runs like it."""
    top = input_path("histories")
    shutil.rmtree(top, ignore_errors=True)
    top.mkdir()
    costs: Costs = {f"Alg{i}.execute": {f"step{i}_{j}": 1000 + j for j in range(5)}
                    for i in range(100)}
    databases = {count: top / f"{count}.db" for count in counts}
    for count in range(1, max(counts) + 1):
        run = write_run(top / f"trial{count}", costs)
        command: List[Word] = [product.ALGPROF, "db", "add", *experiment, run]
        subprocess.run(command, cwd=top, env=product.environment(), check=True, capture_output=True)
        shutil.rmtree(run)
        if count in databases:
            shutil.copy(top / "algprof.db", databases[count])
    return write_run(top / "run", costs), databases


def many_functions(count: int) -> Path:
    """A profile in which each function has a C++ name, three lines and up to eight callees."""
    chance = random.Random(1)
    lines = [[chance.randint(1, 1000) for _ in range(3)] for _ in range(count)]
    inclusive = [sum(costs) for costs in lines]
    for index in range(count - 1, 0, -1):
        inclusive[(index - 1) // 8] += inclusive[index]

    def name(index: int) -> str:
        return (f"Package{index // 500}::Tool{index}::execute(EventContext const&, "
                "std::vector<Hit, std::allocator<Hit> >&) const")

    text = ["events: Ir"]
    for index, costs in enumerate(lines):
        text += [f"ob=libPackage{index // 500}.so", f"fl=tool{index // 50}.cpp",
                 f"fn={name(index)}"]
        text += [f"{index % 50 * 10 + line + 1} {cost}" for line, cost in enumerate(costs)]
        for callee in range(8 * index + 1, min(8 * index + 9, count)):
            text += [f"cob=libPackage{callee // 500}.so", f"cfi=tool{callee // 50}.cpp",
                     f"cfn={name(callee)}", "calls=1 1", f"1 {inclusive[callee]}"]
    path = input_path("many-functions.out")
    path.write_text("\n".join(text) + "\n")
    return path
