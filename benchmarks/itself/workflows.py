"""What a step costs in a large run against a small one, and what waiting runs cost other work."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

from benchmarks import load
from benchmarks.itself import probes
from benchmarks.itself.growth import compare, fill, note
from benchmarks.itself.worker import worker_process
from benchmarks.trial import TIMEOUT, expect
from postroom import Command, Flow

FAN_OUT = 100_000
LOOP = 10_000
WAITING = 100_000


@dataclass
class Double(Command[int]):
    number: int


@dataclass
class FanOut(Command[int]):
    calls: int


@dataclass
class Loop(Command[int]):
    calls: int


@dataclass
class Wait(Command):
    number: int


def make_app(seen):
    app = probes.make_app(seen)

    @app.handler
    async def double(command: Double) -> int:
        seen.append(command.number)
        return 2 * command.number

    @app.workflow
    async def fan(command: FanOut, flow: Flow) -> int:
        return sum(await flow.all([flow.call(Double(number)) for number in range(command.calls)]))

    @app.workflow
    async def loop(command: Loop, flow: Flow) -> int:
        return sum([await flow.call(Double(number)) for number in range(command.calls)])

    @app.workflow(name="wait")
    async def wait(command: Wait, flow: Flow):
        await flow.sleep(timedelta(days=1))

    return app


async def fan_out(trial, url):
    """One run makes 100,000 calls at once and awaits them with `flow.all`."""
    return await _against_a_tenth(trial, url, FanOut, FAN_OUT)


async def long_loop(trial, url):
    """One run makes 10,000 calls in a row."""
    return await _against_a_tenth(trial, url, Loop, LOOP)


async def waiting_runs(trial, url):
    """100,000 runs sleep for a day, while commands are timed."""
    total = trial.count(WAITING)
    await fill(url, map(Wait, range(total)))
    with trial.database() as small_url:
        async with (
            worker_process(trial, small_url, make_app) as small,
            worker_process(trial, url, make_app) as grown,
        ):
            await grown.drain()
            samples = await compare(trial, small, grown, probes.senders)
            expect("waiting runs", await grown.ask(_count_waiting), total)
    return samples


async def _against_a_tenth(trial, url, kind, calls):
    """Times one run from its send to its result, against three runs of a tenth of the size.

    Each size has a worker and a database of its own. The memory is the peak of the larger.
    """
    samples = defaultdict(list)

    async def measure(side, url, size, repeats):
        async with worker_process(trial, url, make_app) as worker:
            await worker.ask(_run, trial, kind(load.WARM_UP))
            for _ in range(repeats):
                note(samples, side, await worker.ask(_run, trial, kind(trial.count(size))))
            return await worker.peak_mb()

    with trial.database() as small_url:
        await measure("tenth", small_url, calls / 10, trial.repeats)
    samples["memory_mb"] = await measure("full", url, calls, 1)
    return samples


async def _run(bus, seen, trial, command):
    with trial.stopwatch() as watch:
        result = await bus.call(command, timeout=TIMEOUT)
    expect("the sum", result, command.calls * (command.calls - 1))
    load.expect_each_once(seen, command.calls)
    seen.clear()
    return watch.figures(command.calls)


async def _count_waiting(bus, seen):
    count, cursor = 0, None
    while page := await bus.workflows.find("wait", status="running", cursor=cursor, limit=1000):
        count, cursor = count + len(page), page[-1].id
    return count
