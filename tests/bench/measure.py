# SPDX-License-Identifier: MIT
"""Runs commands in alternation, and keeps each one's least CPU time and least peak memory."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Dict, List, NamedTuple

from harness import product
from harness.product import Word


class Sample(NamedTuple):
    seconds: float  # user and system
    megabytes: float
    output: bytes


def run_once(command: List[Word]) -> Sample:
    """The command runs in an empty directory, so that its dumps go when it ends."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory(dir=product.BUILD_DIR / "tests") as name:
        stdout, stderr = Path(name, "stdout"), Path(name, "stderr")
        with stdout.open("w") as out, stderr.open("w") as err:
            process = subprocess.Popen(words, cwd=name, env=product.environment(),
                                       stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise SystemExit(f"{shlex.join(words)}\nexited with {process.returncode}:\n"
                             + stderr.read_text(errors="replace"))
        return Sample(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, stdout.read_bytes())


def best_of(repeats: int, commands: Dict[str, List[Word]],
            self_timed: bool = False) -> Dict[str, Sample]:
    """A `self_timed` command prints the seconds that count."""
    samples: Dict[str, List[Sample]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            samples[name].append(run_once(command))
    return {name: Sample(min(float(s.output) if self_timed else s.seconds for s in taken),
                         min(s.megabytes for s in taken), taken[0].output)
            for name, taken in samples.items()}
