# SPDX-License-Identifier: MIT
"""A reader of callgrind files that shares nothing with algprof's own."""

import re
from collections import Counter
from pathlib import Path
from typing import Dict, Iterable, List, NamedTuple, Optional, Tuple

NO_COMPONENT = "(none)"
NODE_OBJECT = "(algprof)"


class Function(NamedTuple):
    object: str
    file: str
    name: str


class Cost(NamedTuple):
    """One line of self cost."""
    component: str
    function: Function
    file: str  # differs from the function's in inlined code
    position: Dict[str, int]  # by "line" and "instr"
    values: Dict[str, int]
    inlined: str  # the ID of an `inline` record of its dump, or "0"


class Call(NamedTuple):
    component: str
    caller: Function
    callee: Function
    position: Dict[str, int]
    times: int  # 0 for a call that began before this window or dump
    values: Dict[str, int]


class CallPath(NamedTuple):
    component: str
    names: Tuple[str, ...]  # of its frames, from the root
    function: Optional[Function]  # whose machine code it ends in
    times: int
    values: Dict[str, int]


class Jump(NamedTuple):
    function: Function
    followed: int
    executed: int


def record_fields(line: str) -> List[str]:
    """Splits and unescapes one of algprof's tab-separated records."""
    def unescape(match: "re.Match[str]") -> str:
        return chr(int(match[1], 16)) if match[1] else "\\"
    return [re.sub(r"\\(?:x([0-9a-fA-F]{2})|\\)", unescape, field) for field in line.split("\t")]


def read_lines(path: Path) -> List[str]:
    """The lines that are whole."""
    return path.read_bytes().decode(errors="surrogateescape").split("\n")[:-1]


class Profile:
    """Costs to ask questions of: one dump, or several together. Functions go by name."""

    def __init__(self, parts: Iterable["Profile"] = ()) -> None:
        self.costs: List[Cost] = []
        self.calls: List[Call] = []
        self.jumps: List[Jump] = []
        self.paths: List[CallPath] = []
        self.records: List[List[str]] = []
        for part in parts:
            self.costs += part.costs
            self.calls += part.calls
            self.jumps += part.jumps
            self.paths += part.paths
            self.records += part.records

    def total(self, metric: str = "Ir") -> int:
        return sum(cost.values.get(metric, 0) for cost in self.costs)

    def self_cost(self, name: str, metric: str = "Ir") -> int:
        return self.self_costs(metric)[name]

    def self_costs(self, metric: str = "Ir") -> "Counter[str]":
        result: "Counter[str]" = Counter()
        for cost in self.costs:
            result[cost.function.name] += cost.values.get(metric, 0)
        return +result

    def inclusive(self, name: str, metric: str = "Ir") -> int:
        """The sum of the calls to a function, which is how viewers work it out."""
        return sum(call.values.get(metric, 0) for call in self.calls if call.callee.name == name)

    def arc(self, caller: str, callee: str, metric: str = "Ir") -> Tuple[int, int]:
        """How often one function called another, and at what cost."""
        calls = [c for c in self.calls if (c.caller.name, c.callee.name) == (caller, callee)]
        return sum(c.times for c in calls), sum(c.values.get(metric, 0) for c in calls)

    def callers(self, name: str) -> Dict[str, int]:
        names = {call.caller.name for call in self.calls if call.callee.name == name}
        return {caller: self.arc(caller, name)[0] for caller in names}

    def callees(self, name: str) -> Dict[str, int]:
        names = {call.callee.name for call in self.calls if call.caller.name == name}
        return {callee: self.arc(name, callee)[0] for callee in names}

    def paths_between(self, first: str, *last: str,
                      metric: str = "Ir") -> Dict[str, Tuple[int, int]]:
        """The calls and self cost of the paths from one frame on, if they end in such a frame."""
        found: Dict[str, Tuple[int, int]] = {}
        for path in self.paths:
            if path.names[-1] in last and first in path.names:
                name = ";".join(path.names[path.names.index(first):])
                times, cost = found.get(name, (0, 0))
                found[name] = (times + path.times, cost + path.values[metric])
        return found

    def component(self, name: str) -> "Profile":
        """The part that is the self cost of a `Component.hook`."""
        part = Profile()
        part.costs = [cost for cost in self.costs if cost.component == name]
        part.calls = [call for call in self.calls if call.component == name]
        return part

    def records_of(self, kind: str) -> List[List[str]]:
        return [record[1:] for record in self.records if record[0] == kind]


class Dump(Profile):
    """One file. Raises ValueError at a line that breaks the format's grammar."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.lines = read_lines(path)
        self.header: List[Tuple[str, str]] = []
        self.names: Dict[str, Dict[str, str]] = {"ob": {}, "fl": {}, "fn": {}}
        reader = _Reader(self)
        for number, line in enumerate(self.lines, 1):
            try:
                reader.read(line)
            except (KeyError, ValueError) as error:
                raise ValueError(f"{path}:{number}: {line!r}: {error!r}") from error

    def field(self, key: str) -> str:
        return "\n".join(value for name, value in self.header if name == key)

    @property
    def trigger(self) -> str:
        return "".join(re.findall(r"^Trigger: ?(.*)", self.field("desc"), re.MULTILINE))

    @property
    def metrics(self) -> List[str]:
        return self.field("events").split()


class _Reader:
    NAME_TABLES = {"ob": "ob", "cob": "ob", "fl": "fl", "fi": "fl", "fe": "fl", "cfi": "fl",
                   "cfl": "fl", "jfi": "fl", "fn": "fn", "cfn": "fn", "jfn": "fn"}

    def __init__(self, dump: Dump) -> None:
        self.dump = dump
        self.metrics: List[str] = []
        self.position = {"line": 0}
        self.current = {"ob": "???"}
        self.function: Optional[Function] = None
        self.component = NO_COMPONENT
        self.next_call_is_open = False
        self.inlined = "0"
        self.texts: List[str] = []
        self.frames: List[Tuple[Function, bool]] = []
        self.pending: Optional[Tuple[str, str]] = None

    def read(self, line: str) -> None:
        if line.startswith("#algprof\t"):
            self.record(record_fields(line)[1:])
        elif not line or line.startswith("#"):
            pass
        elif line[0] in "0123456789+-*":
            self.costs(line.split())
        elif self.pending:
            raise ValueError(f"no position follows {self.pending[0]}=")
        else:
            match = re.fullmatch(r"(\w+)([:=]) *(.*)", line, re.DOTALL)
            if not match:
                raise ValueError("neither a header, a name nor a cost")
            (self.header if match[2] == ":" else self.specification)(match[1], match[3])

    def record(self, fields: List[str]) -> None:
        self.dump.records.append(fields)
        if fields[0] == "component":
            self.component = f"{fields[1]}.{fields[2]}" if any(fields[1:3]) else NO_COMPONENT
        elif fields[0] == "in":
            self.inlined = fields[1]
        elif fields[0] == "name":
            self.texts.append(fields[1])
        elif fields[0] == "frame":
            function = Function(*(self.texts[int(number) - 1] for number in fields[1:4]))
            self.frames.append((function, fields[4] == "1"))
        elif fields[0] == "path":
            self.path(*map(int, fields[1:]))
        self.next_call_is_open |= fields[0] == "open"

    def path(self, parent: int, frame: int, times: int, *costs: int) -> None:
        below = self.dump.paths[parent - 1] if parent else CallPath("", (), None, 0, {})
        function, is_inlined = self.frames[frame - 1]
        is_in_below = is_inlined or function.object == NODE_OBJECT
        self.dump.paths.append(CallPath(self.component, (*below.names, function.name),
                                        below.function if is_in_below else function, times,
                                        dict(zip(self.metrics, costs))))

    def header(self, key: str, value: str) -> None:
        self.dump.header.append((key, value))
        if key == "events":
            self.metrics = value.split()
        elif key == "positions":
            self.position = dict.fromkeys(value.split(), 0)

    def specification(self, key: str, value: str) -> None:
        if key in ("calls", "jump", "jcnd"):
            self.pending = (key, value)
            return
        table = self.dump.names[self.NAME_TABLES[key]]
        match = re.fullmatch(r"\((\d+)\)(?: (.*))?", value, re.DOTALL)
        if match and match[2] is not None and table.setdefault(match[1], match[2]) != match[2]:
            raise ValueError("the id already has another name")
        name = table[match[1]] if match else value
        self.current[{"cfl": "cfi", "fe": "fi"}.get(key, key)] = name
        if key == "fl":
            self.current["fi"] = name
        elif key == "fn":
            self.function = Function(self.current["ob"], self.current["fl"], name)
            self.inlined = "0"

    def costs(self, words: List[str]) -> None:
        for (kind, last), word in zip(list(self.position.items()), words):
            step = 0 if word == "*" else int(word, 0)
            self.position[kind] = last + step if word[0] in "+-*" else step
        numbers = [int(word) for word in words[len(self.position):]]
        if not self.function:
            raise ValueError("cost outside any function")
        if len(numbers) > len(self.metrics) or not all(0 <= n < 2**63 for n in numbers):
            raise ValueError("too many costs, or one that is negative")
        values = dict(zip(self.metrics, numbers))
        key, text = self.pending or ("", "")
        self.pending = None
        if key == "calls":
            self.call(self.function, int(text.split()[0]), values)
        elif key:
            counts = text.split()[0].split("/")
            self.dump.jumps.append(Jump(self.function, int(counts[0]), int(counts[-1])))
        if key != "calls" and values:
            self.dump.costs.append(Cost(self.component, self.function, self.current["fi"],
                                        dict(self.position), values, self.inlined))

    def call(self, caller: Function, times: int, values: Dict[str, int]) -> None:
        callee = Function(self.current.pop("cob", caller.object),
                          self.current.pop("cfi", self.current["fi"]), self.current.pop("cfn"))
        times = 0 if self.next_call_is_open else times
        self.next_call_is_open = False
        self.dump.calls.append(
            Call(self.component, caller, callee, dict(self.position), times, values))
