# SPDX-License-Identifier: MIT
"""The base of every end-to-end test. Each test works in an empty directory of its own."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence

from . import product, wellformed
from .product import Word
from .profile import Dump, Profile, read_lines, record_fields

TIMEOUT_SECONDS = 150
EVERYTHING = "--instr-atstart=yes"
Done = subprocess.CompletedProcess


class Run(Profile):
    """A finished job: what it printed, and its dumps, both one by one and added up."""

    def __init__(self, done: "Done[str]", directory: Path, pattern: str = "callgrind.out*") -> None:
        self.dumps = [Dump(path) for path in sorted(directory.glob(pattern))]
        super().__init__(self.dumps)
        self.directory = directory
        self.status = done.returncode
        self.stdout = done.stdout
        self.stderr = done.stderr

    def journal(self, kind: str) -> List[List[str]]:
        """The records of one kind, of all processes."""
        records = [record_fields(line) for path in sorted(self.directory.glob("journal.*"))
                   for line in read_lines(path)]
        return [record[1:] for record in records if record[0] == kind]


class Case(unittest.TestCase):
    """Commands must exit with `status`, unless that is None. Every dump is checked for form."""

    maxDiff = None
    alone = False  # whether its tests run last, with no other beside them
    in_both_modes = True  # whether a test that starts the tool is repeated without fast-forward
    started_the_tool = False

    def setUp(self) -> None:
        scratch = product.BUILD_DIR / "tests/scratch"
        scratch.mkdir(parents=True, exist_ok=True)
        self.directory = Path(tempfile.mkdtemp(dir=scratch))
        self.addCleanup(shutil.rmtree, self.directory, ignore_errors=True)
        self.addCleanup(self.check_modes)
        self.names_taken = 0

    def check_modes(self) -> None:
        """Fails if any process should have been fast-forwarded and was not, or the reverse."""
        for path in self.directory.rglob("journal.*"):
            text = path.read_text(errors="replace") if path.is_file() else ""
            for mode in re.findall(r"^fast-forward\t(.*)\n", text, re.MULTILINE):
                self.started_the_tool = True
                if self.in_both_modes:
                    self.assertIn(mode, ["no\t--fast-forward=no"] if product.is_translated
                                  else ["yes", "no\t--cache-warm=yes"], path)
            for runs, blocks in re.findall(r"^outside\t(\d+)\t(\d+)\n", text, re.MULTILINE):
                self.assertTrue(int(runs) > 0 or int(blocks) < 10_000, f"{path} never left")

    def new_path(self, stem: str) -> Path:
        self.names_taken += 1
        return self.directory / f"{stem}{self.names_taken:03}"

    def write(self, name: str, text: str) -> Path:
        path = self.directory / name
        path.write_bytes(text.encode(errors="surrogateescape"))
        return path

    def start(self, command: Sequence[Word], env: Optional[Dict[str, str]] = None,
              cwd: Optional[Path] = None) -> "subprocess.Popen[str]":
        """Starts a command with pipes for streams. It and its children end with the test."""
        process = subprocess.Popen(
            [str(word) for word in command], cwd=cwd or self.directory,
            env=product.environment(**(env or {})), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, encoding="utf-8", errors="surrogateescape",
            start_new_session=True)
        self.addCleanup(_end_group, process)
        return process

    def finish(self, process: "subprocess.Popen[str]", status: Optional[int] = 0,
               stdin: str = "") -> "Done[str]":
        stdout, stderr = process.communicate(stdin, timeout=TIMEOUT_SECONDS)
        if status is not None:
            self.assertEqual(process.returncode, status,
                             f"the exit status of {process.args!r}, which said:\n{stderr[-3000:]}")
        return Done(process.args, process.returncode, stdout, stderr)

    def execute(self, *command: Word, status: Optional[int] = 0, stdin: str = "",
                env: Optional[Dict[str, str]] = None, cwd: Optional[Path] = None) -> "Done[str]":
        return self.finish(self.start(command, env, cwd), status, stdin)

    def algprof(self, *arguments: Word, **how: Any) -> "Done[str]":
        return self.execute(product.ALGPROF, *arguments, **how)

    def profile(self, *command: Word, options: Sequence[str] = (), settings: Optional[str] = None,
                **how: Any) -> Run:
        """Runs a command with `algprof run`."""
        out = self.new_path("run")
        config = ["-c", str(self.write(f"{out.name}.ini", settings))] if settings else []
        return self.load(self.algprof("run", *config, "-o", out, *options, "--", *command, **how),
                         out)

    def tool(self, *command: Word, options: Sequence[str] = (), **how: Any) -> Run:
        """Runs a command with `valgrind --tool=algprof`."""
        out = self.new_path("run")
        words = product.valgrind("algprof", f"--out-dir={out}", *options, *command)
        return self.load(self.execute(*words, **how), out)

    def callgrind(self, *command: Word, options: Sequence[str] = (), **how: Any) -> Run:
        """Runs a command under stock callgrind. Its dump at exit comes last."""
        out = self.new_path("run")
        out.mkdir()
        done = self.execute(*product.valgrind(
            "callgrind", f"--callgrind-out-file={out}/callgrind.out.%p", *options, *command), **how)
        run = Run(done, out)
        run.dumps.sort(key=lambda dump: int(dump.field("part") or 0))
        return run

    def load(self, done: "Done[str]", directory: Path, pattern: str = "callgrind.out*") -> Run:
        """Reads the dumps that algprof wrote, and checks their form."""
        run = Run(done, directory, pattern)
        for dump in run.dumps:
            faults = wellformed.faults(dump) + wellformed.annotate_faults(dump)
            if faults:
                self.fail(f"{dump.path.name} is malformed:\n" + "\n".join(faults[:8]))
        return run

    def report(self, run: Run, view: str, *options: str) -> Any:
        """The JSON of `algprof report`."""
        return json.loads(
            self.algprof("report", "--by", view, "--json", *options, run.directory).stdout)

    def rows(self, run: Run, view: str, *options: str) -> Dict[str, Any]:
        return {row["name"]: row for row in self.report(run, view, *options)["rows"]}

    def assertAbout(self, actual: int, least: int, glue: int = 100) -> None:
        """For a known cost plus the compiler's or the C library's instructions around it."""
        if not least <= actual <= least + glue:
            self.fail(f"{actual:,} is not between {least:,} and {least + glue:,}")


class ScenarioCase(Case):
    """Tests of one program in programs/, whose argument names the function that it runs."""

    source = ""

    def scenario(self, name: str, *options: str, flags: Sequence[str] = (), **how: Any) -> Run:
        """Collects everything, unless options or settings say otherwise."""
        if not options and "settings" not in how:
            options = (EVERYTHING,)
        run = self.profile(product.build(self.source, *flags), name, options=options, **how)
        for row in self.report(run, "function")["rows"]:
            self.assertLessEqual(row["inclusive"]["Ir"], run.total(), row["name"])
        return run


def _end_group(process: "subprocess.Popen[str]") -> None:
    # Until it has been waited for, its id cannot be another process's.
    if process.returncode is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    for stream in (process.stdin, process.stdout, process.stderr):
        if stream:
            stream.close()
