"""A worker process that also runs what the benchmark asks of it, on its bus."""

import asyncio
import multiprocessing
import re
import resource
import traceback
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.trial import TIMEOUT


class Worker:
    def __init__(self, pipe):
        self._pipe = pipe

    async def ask(self, function, *args):
        """The result of `await function(bus, seen, *args)` there. Its app's handlers append to `seen`."""
        self._pipe.send((function, args))
        return await self.answer()

    async def answer(self):
        if not await asyncio.to_thread(self._pipe.poll, TIMEOUT):
            raise TimeoutError("the worker process did not answer")
        error, result = self._pipe.recv()
        if error:
            raise RuntimeError(f"In the worker process: {error}")
        return result

    async def take_seen(self):
        return await self.ask(_take_seen)

    async def peak_mb(self):
        return await self.ask(_peak_mb)

    async def drain(self):
        await self.ask(_drain)


@asynccontextmanager
async def worker_process(trial, url, make_app, *, working=True, **options):
    """Runs the app `make_app(seen)`. Unless `working`, it works only while it drains."""
    context = multiprocessing.get_context(trial.start_method)
    ours, theirs = context.Pipe()
    process = context.Process(target=_main, args=(theirs, url, make_app, working, options))
    process.start()
    theirs.close()
    try:
        worker = Worker(ours)
        await worker.answer()
        yield worker
        ours.send(None)
        await asyncio.to_thread(process.join, TIMEOUT)
    finally:
        process.kill()
        process.join()
        ours.close()


def _main(*args):
    asyncio.run(_serve(*args))


async def _serve(pipe, url, make_app, working, options):
    seen = []
    app = make_app(seen)
    async with app.run(url, **options) if working else app.connect(url) as bus:
        pipe.send((None, None))
        while request := await asyncio.to_thread(pipe.recv):
            function, args = request
            try:
                pipe.send((None, await function(bus, seen, *args)))
            except Exception:
                pipe.send((traceback.format_exc(), None))


async def _drain(bus, seen):
    await bus.drain()


async def _take_seen(bus, seen):
    taken = seen.copy()
    seen.clear()
    return taken


async def _peak_mb(bus, seen):
    return peak_mb()


def peak_mb():
    """The peak resident size of this process."""
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, getrusage includes the parent's peak from before the exec
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
