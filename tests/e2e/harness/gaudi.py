# SPDX-License-Identifier: MIT
"""Jobs for the Gaudi whose gaudirun.py is on the PATH, with the auditor built as users build it."""

import fcntl
import functools
import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, Dict

from . import product

Options = Dict[str, Any]

GAUDIRUN = shutil.which("gaudirun.py")
ABSENT = "gaudirun.py is not on the PATH"

AUDITED: Options = {"AuditorSvc.Auditors": ["AlgprofAuditor"],
                    "ApplicationMgr.AuditAlgorithms": True}

# First, Seq(Light, Heavy) and Last, of 1, 2, 3 and 4 million instructions.
SERIAL: Options = {
    "ApplicationMgr.EvtSel": "NONE",
    "ApplicationMgr.HistogramPersistency": "NONE",
    # Otherwise ROOT starts its interpreter, which takes most of the time.
    "ApplicationMgr.UseMessageSvcForROOTMessages": False,
    "ApplicationMgr.TopAlg": ["Worker/First", "Gaudi::Sequencer/Seq", "Worker/Last"],
    "Seq.Members": ["Worker/Light", "Worker/Heavy"],
    "Light.Units": 2, "Heavy.Units": 3, "Last.Units": 4}

THREADED: Options = {
    **SERIAL,
    "ApplicationMgr.EventLoop": "HiveSlimEventLoopMgr",
    "ApplicationMgr.ExtSvc": ["HiveWhiteBoard/EventDataSvc"],
    "HiveSlimEventLoopMgr.SchedulerName": "AvalancheSchedulerSvc",
    "AvalancheSchedulerSvc.ThreadPoolSize": 3,
    "EventDataSvc.EventSlots": 3}

# Athena's sequencers. Algorithms fire BeginEvent and EndEvent, and the output is written later.
ATHENA: Options = {
    "ApplicationMgr.TopAlg": ["Gaudi::Sequencer/AthMasterSeq"],
    "AthMasterSeq.Members": ["Gaudi::Sequencer/AthAlgEvtSeq", "Worker/StreamAOD"],
    "AthAlgEvtSeq.Members": ["Firer/BeginFirer", "IncidentProcAlg/IncidentProcAlg1", "Worker/MyAlg",
                             "Firer/EndFirer", "IncidentProcAlg/IncidentProcAlg2"],
    "AthMasterSeq.Sequential": True, "AthAlgEvtSeq.Sequential": True,
    "BeginFirer.Incident": "BeginEvent", "EndFirer.Incident": "EndEvent",
    "MyAlg.Units": 5, "StreamAOD.Units": 2}


def _run(*command: product.Word) -> str:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8")
    if done.returncode != 0:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-4000:]}")
    return done.stdout


@functools.lru_cache(maxsize=None)
def environment() -> Dict[str, str]:
    """Builds the plug-ins, and returns the variables with which Gaudi finds them."""
    digest = hashlib.sha256(str(GAUDIRUN).encode()).hexdigest()[:12]
    directory = product.BUILD_DIR / "tests/programs" / f"gaudi-{digest}"
    directory.mkdir(parents=True, exist_ok=True)
    with open(directory / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "Makefile").exists():
            _run("cmake", "-S", product.PROGRAMS_DIR / "gaudi", "-B", directory, "-GUnix Makefiles",
                 "-DCMAKE_BUILD_TYPE=Release", f"-DAUDITOR_DIR={product.DATA_DIR}/AlgprofGaudi")
        _run("make", "-C", directory, f"-j{os.cpu_count()}")
    lines = _run(directory / "run", "env", "-0").split("\0")
    return dict(line.split("=", 1) for line in lines if "=" in line)


def options_text(options: Options) -> str:
    """In Gaudi's own format, which needs no Python."""
    return "".join(f"{name} = {json.dumps(value)};\n" for name, value in options.items())


def executable() -> Path:
    return Path(str(GAUDIRUN)).with_name("Gaudi")
