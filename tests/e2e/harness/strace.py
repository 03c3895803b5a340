# SPDX-License-Identifier: MIT
"""Counts by file, from the logs of `strace -ff -y`."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Dict, Iterable, List

from .product import Word

METRICS = ("opens", "reads", "writes", "bytes_read", "bytes_written", "seeks", "syncs", "mmaps")
# For each call, what it does to each of the descriptors among its arguments.
ROLES = {
    **dict.fromkeys(("read", "readv", "pread64", "preadv", "preadv2"), ["reads"]),
    **dict.fromkeys(("write", "writev", "pwrite64", "pwritev", "pwritev2"), ["writes"]),
    **dict.fromkeys(("open", "openat", "creat"), []),
    "sendfile": ["writes", "reads"], "copy_file_range": ["reads", "writes"],
    "lseek": ["seeks"], "fsync": ["syncs"], "fdatasync": ["syncs"], "mmap": ["mmaps"]}
BYTES = {"reads": "bytes_read", "writes": "bytes_written"}
SUCCESS = re.compile(r"(\w+)\((.*)\) += (\d\w*)(?:<([^>]*)>.*)?$")


def command(log: Path, *job: Word) -> List[Word]:
    return ["strace", "-ff", "-y", "-s0", "-qq", "-o", log, "-e", "trace=" + ",".join(ROLES), *job]


def counts(logs: Iterable[Path]) -> Dict[str, "Counter[str]"]:
    files: Dict[str, "Counter[str]"] = defaultdict(Counter)
    for line in (line for log in logs for line in log.read_text().splitlines()):
        match = SUCCESS.match(line)
        if not match:
            continue
        call, arguments, result, opened = match.groups()
        if opened:
            files[opened]["opens"] += 1
        for role, path in zip(ROLES[call], re.findall(r"\d<([^>]*)>", arguments)):
            files[path][role] += 1
            if role in BYTES:
                files[path][BYTES[role]] += int(result)
    return files
