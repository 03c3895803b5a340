# SPDX-License-Identifier: MIT
"""Whether `algprof scale` is right: against planted faults, and against plain timing."""

import json
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any, Dict, List, Sequence

from harness import mpi, product
from harness.product import Word

if TYPE_CHECKING:
    from bench import Bench

EXAMPLES = product.BUILD_DIR / "examples/parallel"
STEPS, SERIAL_SECONDS, IMBALANCED_SECONDS = 100, 0.006, 0.012
# On two cores one is idle for all of Serial, and for half of Imbalanced, which is split 3 to 1.
PLANTED = {"unparallelised": STEPS * SERIAL_SECONDS / 2,
           "imbalance": STEPS * IMBALANCED_SECONDS / 4}
LAUNCHER = ["--launcher", shlex.join(map(str, mpi.mpirun("{cores}")))]

# A Lennard-Jones liquid of 32,000 atoms.
LAMMPS_INPUT = """units lj
lattice fcc 0.85
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1.5 4711
pair_style lj/cut 2.5
pair_coeff * * 1 1
fix move all nve
run 500
"""


def run_in(directory: str, command: Sequence[Word]) -> str:
    done = subprocess.run([str(word) for word in command], cwd=directory, text=True,
                          env=product.environment(OMP_NUM_THREADS="1"), stdin=subprocess.DEVNULL,
                          capture_output=True)
    if done.returncode != 0:
        raise SystemExit(f"{shlex.join(map(str, command))}\nfailed:\n{done.stderr}")
    return done.stdout


def cell_on_two(directory: str, repeats: int, arguments: Sequence[Word]) -> Any:
    return json.loads(run_in(directory, [product.ALGPROF, "scale", "--json", "--cores", "1,2",
                                         "--repeat", str(repeats), "-o", "study",
                                         *arguments]))["cells"][1]


def scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(dir=product.BUILD_DIR / "tests")


def overheads(bench: "Bench") -> None:
    """finding the serial part and the imbalance that are planted in the examples, on two cores"""
    sizes = ["--steps", str(STEPS), "--serial", f"{SERIAL_SECONDS * 1e6:.0f}", "--imbalanced",
             f"{IMBALANCED_SECONDS * 1e6:.0f}"]
    launchers: Dict[str, List[str]] = {"threads": [], "ranks": LAUNCHER}
    for program, launcher in launchers.items():
        if launcher and not mpi.IS_USABLE:
            print(f"  skipped {program}: there is no MPI")
            continue
        with scratch() as directory:
            overhead = cell_on_two(directory, bench.options.repeats,
                                   [*launcher, "--", EXAMPLES / program, *sizes])["overhead"]
        for cause, planted in PLANTED.items():
            # MPI's own start is unparallelised too, but was not planted.
            found = sum(part["seconds"] for part in overhead["components"][cause]
                        if part["name"] != "(MPI start and end)")
            bench.judge(f"% error of the cause '{cause}' with {program}",
                        100 * abs(found / planted - 1), "under", 10,
                        f", {found:.3f} s for {planted:.3f} s")


def lammps(bench: "Bench") -> None:
    """the speed-up of an unmodified LAMMPS on two ranks, against plain timing"""
    program = shutil.which("lmp")
    if not program or not mpi.IS_USABLE:
        print("  skipped: there is no lmp, or no MPI")
        return
    command = [program, "-in", "in.liquid", "-log", "none", "-screen", "none"]
    plain: List[float] = []
    with scratch() as directory:
        Path(directory, "in.liquid").write_text(LAMMPS_INPUT)
        # The study grows by a repetition at a time, so that both kinds of timing see any drift.
        for repeat in range(1, bench.options.repeats + 1):
            seconds: Dict[int, float] = {}
            for ranks in (1, 2):
                start = time.monotonic()
                run_in(directory, mpi.mpirun(ranks, *command))
                seconds[ranks] = time.monotonic() - start
            plain.append(seconds[1] / seconds[2])
            speedup = cell_on_two(directory, repeat, [*LAUNCHER, "--", *command])["speedup"]
    bench.judge("% difference of the speed-ups", 100 * abs(speedup / median(plain) - 1), "under", 5,
                f", {speedup:.3f} against {median(plain):.3f}")
