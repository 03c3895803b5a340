# SPDX-License-Identifier: MIT
"""A performance database for each test: an SQLite file, or one on a private PostgreSQL server.

Write the tests once, in a class without a base, and run them on both:

    class OnSqlite(Tests, SqliteCase): pass
    class OnPostgresql(Tests, PostgresqlCase): pass
"""

import contextlib
import functools
import json
import multiprocessing.util
import os
import pwd
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional

from . import product
from .case import TIMEOUT_SECONDS, Case, Done
from .product import Word

USER = "tester"
PASSWORD = "s3cr3t-of-the-db"

# The server stops once this script's input ends, and so however the tests end.
KEEPER = '"$@" & read -r _; kill -QUIT $!; wait; rm -rf "$PWD"'


def _find_programs() -> Optional[Path]:
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


PROGRAMS = _find_programs()
HAS_LIBPQ = "define HAVE_LIBPQ 1" in (product.BUILD_DIR / "config.h").read_text()


def why_no_postgresql() -> Optional[str]:
    if not HAS_LIBPQ:
        return "algprof was built without libpq"
    return None if PROGRAMS else "PostgreSQL's server is not installed"


class Server:
    """Listens only on a Unix socket in a directory of its own, and asks for a password."""

    def __init__(self, durable: bool = False) -> None:
        # Not in the build tree: a socket's path must be short, and open to the server's user.
        self.directory = Path(tempfile.mkdtemp(prefix="algprof-pg-", dir="/tmp"))
        self.databases = 0
        how: Dict[str, Any] = {"cwd": self.directory, "env": product.environment()}
        (self.directory / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # as which it refuses to run
            nobody = pwd.getpwnam("nobody")
            how.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
            for path in (self.directory, self.directory / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        try:
            subprocess.run([f"{PROGRAMS}/initdb", "-D", "data", "-U", USER, "--pwfile=password",
                            "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"],
                           stdout=subprocess.DEVNULL, check=True, **how)
        except BaseException:
            shutil.rmtree(self.directory)
            raise
        with (self.directory / "log").open("w") as log:
            self.keeper = subprocess.Popen(
                ["sh", "-c", KEEPER, "sh", f"{PROGRAMS}/postgres", "-D", "data", "-h", "",
                 "-k", str(self.directory), "-c", f"fsync={durable}"],
                stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True, **how)
        self.wait_until_ready()

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while subprocess.run([f"{PROGRAMS}/pg_isready", "-q", "-d", self.url("postgres")],
                             env=product.environment()).returncode != 0:
            if time.monotonic() > deadline:
                log = (self.directory / "log").read_text()
                self.stop()
                raise RuntimeError(f"PostgreSQL did not start:\n{log}")
            time.sleep(0.05)

    def stop(self) -> None:
        self.keeper.communicate()

    def url(self, database: str) -> str:
        return f"postgresql://{USER}:{PASSWORD}@/{database}?host={self.directory}"

    def new_database(self) -> str:
        """The URL of an empty one."""
        self.databases += 1
        psql(self.url("postgres"), f"CREATE DATABASE test{self.databases}")
        return self.url(f"test{self.databases}")


def psql(url: str, statement: str) -> str:
    return subprocess.check_output(
        [f"{PROGRAMS}/psql", "-XqAt", "-d", url, "-c", statement], encoding="utf-8",
        env=product.environment(PGCLIENTENCODING="UTF8"))


@contextlib.contextmanager
def started(durable: bool = False) -> Iterator[Server]:
    server = Server(durable)
    try:
        yield server
    finally:
        server.stop()


@functools.lru_cache(maxsize=None)
def shared_server() -> Server:
    """One for all the tests of this process."""
    server = Server()
    # The runner's workers do not call atexit's functions.
    multiprocessing.util.Finalize(None, server.stop, exitpriority=0)
    return server


class DatabaseCase(Case):
    """`algprof()` has ALGPROF_DB set to `database`, in which there is nothing yet."""

    database = ""

    def algprof(self, *arguments: Word, **how: Any) -> "Done[str]":
        how["env"] = {"ALGPROF_DB": self.database, **how.get("env", {})}
        return super().algprof(*arguments, **how)

    def sql(self, statement: str) -> List[List[Any]]:
        """Runs one statement, without algprof. A SELECT's columns must have different names."""
        raise NotImplementedError


class SqliteCase(DatabaseCase):
    def setUp(self) -> None:
        super().setUp()
        self.database = str(self.directory / "history.db")

    def sql(self, statement: str) -> List[List[Any]]:
        with contextlib.closing(sqlite3.connect(self.database, isolation_level=None)) as database:
            return [list(row) for row in database.execute(statement)]


class PostgresqlCase(DatabaseCase):
    def setUp(self) -> None:
        reason = why_no_postgresql()
        if reason:
            self.skipTest(reason)
        super().setUp()
        self.database = shared_server().new_database()

    def sql(self, statement: str) -> List[List[Any]]:
        if statement.startswith("SELECT"):
            statement = f"SELECT row_to_json(found) FROM ({statement}) AS found"
        return [list(json.loads(line).values())
                for line in psql(self.database, statement).split("\n") if line]
