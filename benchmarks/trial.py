"""What a workload is given: its size, empty databases, a stopwatch and a check of its result."""

import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks import sql
from tests.support.postgres import temporary_database

ORDERS = Path(__file__).resolve().parents[2] / "shared" / "data" / "online-retail"
BEFORE = "6b13b2a"  # the last commit without schedules, turns, priorities and limits
TIMEOUT = 300  # seconds, after which a wait has failed


class WrongResult(Exception):
    pass


class Skipped(Exception):
    pass


def expect(what, found, wanted):
    if found != wanted:
        raise WrongResult(f"{what}: found {found!r:.200}, wanted {wanted!r:.200}")


@dataclass(frozen=True)
class Trial:
    store: str
    server: str | None = None  # the URL of the PostgreSQL server
    server_pid: int | None = None  # without it, the server's CPU time is not measured
    scale: float = 1.0
    repeats: int = 3  # for the workloads that sample one costly set-up several times
    start_method: str = "spawn"  # of worker processes
    orders: str = str(ORDERS)  # a folder of CSV files
    before: str = BEFORE  # the commit that plain apps are compared with
    tuning: dict = field(default_factory=dict)  # of a peer
    options: dict = field(default_factory=dict)  # of postroom's handlers

    def count(self, full):
        return max(2, round(full * self.scale))

    @contextmanager
    def database(self):
        """The URL of an empty database. On exit it must prove to have been durable."""
        with self._database() as url:
            yield url
            expect("settings that give up durability", sql.shortcuts(url), [])

    @contextmanager
    def _database(self):
        if self.store == "postgres":
            with temporary_database(self.server) as url:
                yield url
        else:
            with tempfile.TemporaryDirectory(prefix="postroom-bench-") as folder:
                yield f"sqlite:///{folder}/bench.db"

    def stopwatch(self):
        return Stopwatch(self.server_pid if self.store == "postgres" else None)


class Stopwatch:
    """Adds up the wall and CPU time of its `with` blocks."""

    def __init__(self, server_pid):
        self._server = server_pid and psutil.Process(server_pid)
        self.wall = self.python = self.server = 0.0

    def __enter__(self):
        self.server -= self._server_time()
        self.python -= time.process_time()
        self.wall -= time.perf_counter()
        return self

    def __exit__(self, *exc):
        self.wall += time.perf_counter()
        self.python += time.process_time()
        self.server += self._server_time()

    def figures(self, operations):
        figures = {"rate": operations / self.wall, "python_us": 1e6 * self.python / operations}
        if self._server:
            figures["server_us"] = 1e6 * self.server / operations
        return figures

    def _server_time(self):
        if not self._server:
            return 0.0
        total = sum(self._server.cpu_times()[:4])  # with the sessions that have ended
        for session in self._server.children():
            with suppress(psutil.NoSuchProcess):
                total += sum(session.cpu_times()[:2])
        return total
