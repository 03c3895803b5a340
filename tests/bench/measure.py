# SPDX-License-Identifier: MIT
"""Runs commands in alternation, and keeps each one's least time and least peak memory."""

import enum
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Dict, List, NamedTuple

from harness import product
from harness.product import Word


class Clock(enum.Enum):
    CPU = enum.auto()  # user and system
    WALL = enum.auto()
    OWN = enum.auto()  # the command prints the seconds that count


class Sample(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def run_once(command: List[Word], clock: Clock = Clock.CPU) -> Sample:
    """The command runs in an empty directory, so that its dumps go when it ends."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory(dir=product.BUILD_DIR / "tests") as name:
        stdout, stderr = Path(name, "stdout"), Path(name, "stderr")
        began = time.monotonic()
        with stdout.open("w") as out, stderr.open("w") as err:
            process = subprocess.Popen(words, cwd=name, env=product.environment(),
                                       stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise SystemExit(f"{shlex.join(words)}\nexited with {process.returncode}:\n"
                             + stderr.read_text(errors="replace"))
        output = stdout.read_bytes()
        seconds = wall if clock == Clock.WALL else usage.ru_utime + usage.ru_stime
        return Sample(float(output) if clock == Clock.OWN else seconds, usage.ru_maxrss / 1024,
                      output)


def best_of(repeats: int, commands: Dict[str, List[Word]],
            clock: Clock = Clock.CPU) -> Dict[str, Sample]:
    samples: Dict[str, List[Sample]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            samples[name].append(run_once(command, clock))
    return {name: Sample(min(s.seconds for s in taken), min(s.megabytes for s in taken),
                         taken[0].output)
            for name, taken in samples.items()}
