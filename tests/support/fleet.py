"""Worker processes of service.py, and what their journal says."""

from collections import namedtuple
from contextlib import chdir

from tests.support import eventually

Line = namedtuple("Line", "what n pid")


class Fleet:
    def __init__(self, url, spawn, folder):
        self.url = url
        self.folder = folder
        self._spawn = spawn
        (folder / "journal").touch()

    def launch(self, *, lease=30, concurrency=8):
        return self._spawn("-m", "tests.support.apps.service", self.url, lease, concurrency, cwd=self.folder)

    async def start(self, count=1, **options):
        """The processes, once all of their workers run."""
        processes = [self.launch(**options) for _ in range(count)]
        await self.all_say("up", processes)
        return processes

    async def all_say(self, what, processes):
        def said():
            pids = {line.pid for line in self.journal(what)}
            assert all(process.pid in pids or process.poll() is None for process in processes)
            return all(process.pid in pids for process in processes)

        await eventually(said, timeout=60)

    def journal(self, *kinds):
        lines = map(str.split, (self.folder / "journal").read_text().split("\n")[:-1])
        return [Line(what, int(n), int(pid)) for what, n, pid in lines if what in kinds]

    async def has_started(self, count):
        await eventually(lambda: len(self.journal("start")) >= count, interval=0.005)

    async def finish(self, bus):
        """Do what is left in this process, with the same journal."""
        with chdir(self.folder):
            await bus.drain(timeout=60)

    def open_gate(self, process=None):
        (self.folder / (f"open-{process.pid}" if process else "open")).touch()


async def exit_code(process):
    await eventually(lambda: process.poll() is not None)
    return process.returncode
