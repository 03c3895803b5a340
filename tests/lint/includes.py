# SPDX-License-Identifier: MIT
"""Checks the source files that it is given against the table of folders in docs/internals.md."""

import collections
import graphlib
import os
import re
import sys
from pathlib import Path
from typing import Dict, Iterator, List, Set

MOST_FILES = 32
TABLE = "docs/internals.md"
PUBLIC_HEADERS = "client/include/"


def quoted(text: str) -> Set[str]:
    return set(re.findall(r"`([^`]+)`", text))


def read_table() -> Dict[str, Set[str]]:
    """For each folder, the folders and single files that it may include."""
    section = Path(TABLE).read_text(encoding="utf-8").split("\n## Folders\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\S+/)` \|[^|]+\|([^|]*)\|$", section, re.MULTILINE)
    allowed: Dict[str, Set[str]] = {}

    def expand(names: Set[str]) -> Set[str]:
        return {folder for folder in allowed if folder.startswith(tuple(names))} | names

    others: Set[str] = set()
    for folder, cell in rows:
        named, _, excepted = cell.partition("but not")
        if named.strip():
            others = quoted(named)
        own = {row for row in allowed if row.split("/")[0] == folder.split("/")[0]}
        allowed[folder] = (own | expand(others) | {folder}) - expand(quoted(excepted))
    return allowed


def folder_of(path: str) -> str:
    return os.path.dirname(path) + "/"


def includes_of(path: str, sources: List[str]) -> Iterator[str]:
    text = Path(path).read_text(encoding="utf-8")
    for quote, name in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', text, re.MULTILINE):
        beside = [os.path.normpath(folder_of(path) + name)] if quote == '"' else []
        yield from (place for place in [*beside, name, PUBLIC_HEADERS + name] if place in sources)


def faults(files: List[str]) -> Iterator[str]:
    for folder, count in collections.Counter(map(folder_of, files)).items():
        if count > MOST_FILES:
            yield f"{folder} has {count} files: split it by job"

    allowed = read_table()
    sources = [path for path in files if path.endswith((".c", ".h", ".cpp", ".hpp"))
               and not path.startswith(("tests/", "examples/"))]
    for folder in set(allowed) ^ set(map(folder_of, sources)):
        yield f"{folder} must have both source files and a row in {TABLE}"

    modules: Dict[str, Set[str]] = collections.defaultdict(set)
    for path in sources:
        module = os.path.splitext(path)[0]
        for header in includes_of(path, sources):
            if not {header, folder_of(header)} & allowed.get(folder_of(path), set()):
                yield f"{path} may not include {header}: see {TABLE}"
            modules[module] |= {os.path.splitext(header)[0]} - {module}
    try:
        graphlib.TopologicalSorter(modules).prepare()
    except graphlib.CycleError as error:
        yield "a circle of includes: " + " -> ".join(reversed(error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1:])) or None)
