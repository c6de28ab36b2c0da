"""postroom's workflows, beside the peers' four-step processes."""

from dataclasses import dataclass

from benchmarks import load
from benchmarks.itself.worker import peak_mb
from benchmarks.systems.postroom import PROCESSES, all_pages, working
from postroom import App, Command, Flow


@dataclass
class Run(Command[list[int]]):
    number: int


@dataclass
class Increase(Command[int]):
    steps: int


async def four_steps(trial, url):
    """Runs 2,000 workflows of four calls in a row, sent 500 at a time. The peers run their `sagas`."""
    app, total = App("bench"), trial.count(PROCESSES)

    @app.handler(**trial.options)
    async def increase(command: Increase) -> int:
        return command.steps + 1

    @app.workflow
    async def process(command: Run, flow: Flow) -> list[int]:
        steps = 0
        for _ in range(load.STEPS):
            steps = await flow.call(Increase(steps))
        return [command.number, steps]

    async with working(app, url) as bus:
        with trial.stopwatch() as watch:
            for batch in load.batches(total):
                await bus.send_all(map(Run, batch))
            await bus.drain()
        results = [run.result for run in await all_pages(bus.workflows.find, process, status="completed")]
    load.expect_each_once([number for number, steps in results if steps == load.STEPS], total)
    return {**watch.figures(total), "memory_mb": peak_mb()}
