# SPDX-License-Identifier: MIT
"""Where the installed algprof is, and how programs are built and started against it."""

import fcntl
import hashlib
import os
import shlex
import subprocess
from pathlib import Path
from typing import Dict, List, Union

Word = Union[str, Path]

if "ALGPROF_BINDIR" not in os.environ:
    raise SystemExit("run this through ./dev, make check or tests/with-product in a build tree")

SOURCE_DIR = Path(os.environ["ALGPROF_SRCDIR"]).resolve()
BUILD_DIR = Path(os.environ["ALGPROF_BUILDDIR"]).resolve()
LIB_DIR = Path(os.environ["ALGPROF_LIBDIR"])
INCLUDE_DIR = Path(os.environ["ALGPROF_INCLUDEDIR"])
TOOL_DIR = Path(os.environ["ALGPROF_TOOLDIR"])
DATA_DIR = Path(os.environ["ALGPROF_DATADIR"])
ALGPROF = Path(os.environ["ALGPROF_BINDIR"]) / "algprof"
VALGRIND = Path(os.environ["ALGPROF_VALGRIND"])
PKG_CONFIG_PATH = os.environ["ALGPROF_PKG_CONFIG_PATH"]  # as configure had it
PROGRAMS_DIR = SOURCE_DIR / "tests/e2e/programs"
PYTHON = "/usr/bin/python3"

# The tests know the number of instructions, so no distribution's default may add to it.
COMPILER_FLAGS = ["-O2", "-g", "-pthread", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
                  "-fcf-protection=none", "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-Wl,-z,now"]

is_translated = False  # whether jobs get --fast-forward=no


def environment(**extra: str) -> Dict[str, str]:
    """Small and fixed, because its size and the locale change what programs execute."""
    mode = {"VALGRIND_OPTS": "--algprof:fast-forward=no"} if is_translated else {}
    return {"PATH": f"{ALGPROF.parent}:{VALGRIND.parent}:/usr/bin:/bin", "LC_ALL": "C",
            "PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "PERL_HASH_SEED": "0",
            **mode, **extra}


def valgrind(tool: str, *arguments: Word) -> List[Word]:
    """A command for any tool. All get one VALGRIND_LIB, so that the job cannot tell them apart."""
    return ["env", f"VALGRIND_LIB={TOOL_DIR}", VALGRIND, f"--tool={tool}", *arguments]


def pkg_config(*options: str) -> List[str]:
    search_path = f"{LIB_DIR}/pkgconfig:{PKG_CONFIG_PATH}"
    # Where the install is staged, algprof.pc names directories that do not exist yet.
    staged = [f"--define-variable=libdir={LIB_DIR}", f"--define-variable=includedir={INCLUDE_DIR}"]
    return shlex.split(subprocess.check_output(
        ["pkg-config", *(staged if os.environ.get("DESTDIR") else []), *options, "algprof"],
        env={**os.environ, "PKG_CONFIG_PATH": search_path}, encoding="utf-8"))


def build(source: Word, *flags: Word) -> Path:
    """Compiles a file of programs/, or any other by its absolute path, unless it is up to date.

    libalgprof is linked if the program calls it. `flags` may name further sources.
    """
    path = PROGRAMS_DIR / source
    static = ["--static"] if "-static" in flags else []
    command = ["g++" if path.suffix == ".cpp" else "gcc", *COMPILER_FLAGS, path, *flags,
               "-Wl,--as-needed", *pkg_config("--cflags", "--libs", *static),
               f"-Wl,-rpath,{LIB_DIR}"]
    digest = hashlib.sha256(repr(command).encode()).hexdigest()[:12]
    output = BUILD_DIR / "tests/programs" / digest / path.stem
    output.parent.mkdir(parents=True, exist_ok=True)
    inputs = [path, *path.parent.glob("*.h"), *INCLUDE_DIR.glob("algprof*"),
              *INCLUDE_DIR.glob("algprof/*"), *(LIB_DIR.glob("libalgprof.a") if static else []),
              *(flag for flag in flags if isinstance(flag, Path))]
    with open(output.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists() or output.stat().st_mtime < max(i.stat().st_mtime for i in inputs):
            done = subprocess.run([*map(str, command), "-o", str(output)], stderr=subprocess.PIPE,
                                  encoding="utf-8")
            if done.returncode != 0:
                raise RuntimeError(f"cannot build {path}:\n{done.stderr}")
    return output
