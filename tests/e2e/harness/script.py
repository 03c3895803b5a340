# SPDX-License-Identifier: MIT
"""Jobs written as a line of words, which programs/script.c performs in order.

    +Alg  -Alg.start  !EndRun   before, after and an incident; the hook is `execute` by default
    +Alg@7                      the same with an event id
    2:                          what follows is done by thread 2; main is 1
    a ... n                     a function of exactly 100,000 instructions, not to be collected
    A ... N                     the same function, to be collected

    start stop dump(LABEL) zero                         the requests of <algprof/requests.h>
    instrument uninstrument toggle dump-stats(LABEL)    those of <valgrind/callgrind.h>
    init-file(PATH) init-string(TEXT)                   these print the result and the error
    fork ... exit                                       a child does the steps between
    exec(SCRIPT) exec(SCRIPT,PROGRAM) join(THREAD) say(TEXT) rename(OLD,NEW) remove(PATH)
    fill(PATH)                                          writes until the disk is full
    limit(BYTES) limit                                  sets and lifts the limit on a file's size
    pause                                               prints the PID, and reads a line
"""

import re
from collections import Counter
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional, Tuple

from . import product
from .case import Case, Run
from .product import Word
from .profile import Profile

UNIT = 100_000
CALLS = {"+": "before", "-": "after", "!": "incident"}


def steps(script: str) -> Iterator[Tuple[str, str, str, str, str]]:
    """Yields thread, verb, name, hook and event id."""
    thread = "1"
    for word in ["nothing", *script.split(), "1:", "nothing"]:
        if word.endswith(":"):
            thread = word[:-1]
        elif len(word) == 1:
            yield thread, "work", word.lower(), "", ""
        elif word[0] in CALLS:
            point, _, event = word[1:].partition("@")
            name, hook = point.rsplit(".", 1) if "." in point else (point, "execute")
            yield thread, CALLS[word[0]], name, hook, event
        else:
            verb, first, second = (re.split("[(,)]", word) + ["", ""])[:3]
            yield thread, verb, first, second, ""


def letters_of(size: int) -> str:
    """The work that writes so many bytes under -DWORK_IS_WRITING, each letter up to 3 times."""
    return "".join(letter * (size >> 2 * i & 3) for i, letter in enumerate("ABCDEFGHIJKLMN"))


def work_in(profile: Profile) -> str:
    """The letters of the work that a profile holds, in alphabetical order."""
    letters = letters_of(profile.total("bytes_written"))
    for name, cost in sorted(profile.self_costs().items()):
        if re.fullmatch("work_.", name):
            whole, rest = divmod(cost, UNIT)
            letters += name[-1].upper() * whole + (f"+{rest}" if rest else "")
    return letters


class ScriptCase(Case):
    flags: Tuple[str, ...] = ()

    def script(self, script: str, name: Optional[str] = None) -> List[Word]:
        """The command that performs a script."""
        path: Path = self.write(name or self.new_path("script").name,
                                "".join(f"{field}\0" for step in steps(script) for field in step))
        return [product.build("script.c", *self.flags), path.name]

    def launch(self, command: List[Word], settings: str, **how: Any) -> Run:
        return self.profile(*command, settings=settings, **how)

    def play(self, settings: str, script: str, **how: Any) -> Run:
        """Profiles a script, and asserts that exactly its capital letters were collected."""
        run = self.launch(self.script(script), settings, **how)
        self.assertCollected(run, script)
        return run

    def assertCollected(self, run: Run, script: str) -> None:
        capitals = sorted(word for word in script.split() if len(word) == 1 and word.isupper())
        self.assertEqual(work_in(run), "".join(capitals), run.stderr)

    def assertDumps(self, run: Run, *works: str) -> None:
        self.assertEqual([work_in(dump) for dump in run.dumps], list(works))

    def units(self, run: Run, view: str, column: str = "self") -> Dict[str, int]:
        """A report's rows in units of work. The steps between cost far less than one."""
        units: "Counter[str]" = Counter()
        for row in self.report(run, view)["rows"]:
            units[row["name"]] += row[column]["Ir"] // UNIT
        return dict(+units)
