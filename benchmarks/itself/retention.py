"""A database under steady load: whether `retention` and a transient event bound it, and at what cost."""

import time
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from benchmarks import load
from benchmarks.trial import expect
from postroom import App, Command, Context, Event
from postroom.admin.sizes import read_sizes

PERIODS = 24
RETENTION = 1.0  # seconds


@dataclass
class ImportRow(Command):
    number: int


@dataclass
class RowImported(Event, transient=True):
    number: int


def make_app(retention, handled):
    app = App("bench", retention=retention)

    @app.handler
    async def import_row(command: ImportRow, ctx: Context):
        ctx.publish(RowImported(command.number))

    @app.handler
    async def count(event: RowImported):
        handled.append(event.number)

    return app


async def steady_state(trial, url):
    """Runs for 24 seconds with a retention of a second, and with none.

    Commands are sent 500 at a time and drained, and each publishes a transient event to a second handler.
    The count of messages is the mean at the ends of the last four seconds of each half. On PostgreSQL the
    worker's own vacuums are part of the cost.
    """
    samples = defaultdict(list)
    for _ in range(trial.repeats):
        for side, retention in ("kept", None), ("pruned", RETENTION):
            with trial.database() as own_url:
                for figure, value in (await _run(trial, own_url, retention)).items():
                    samples[f"{side}_{figure}"].append(value)
    return samples


async def _run(trial, url, retention):
    """The rate over all periods, and the size after half of them and after all. Measuring is not timed."""
    handled, sent, spent, sizes = [], 0, 0.0, []
    async with make_app(retention, handled).run(url) as bus:
        for _ in range(PERIODS):
            began = time.perf_counter()
            for _ in load.for_a_while(trial, RETENTION):
                numbers = range(sent, sent := sent + trial.count(load.BATCH))
                await bus.send_all(map(ImportRow, numbers))
                await bus.drain()
            spent += time.perf_counter() - began
            sizes.append(await read_sizes(bus.admin._database))
    expect("events handled", sorted(handled), list(range(sent)))
    figures = {"rate": sent / spent}
    for moment, end in ("half", PERIODS // 2), ("end", PERIODS):
        # The count rises and falls with each pass.
        figures[f"{moment}_messages"] = fmean(
            sum(each.count + each.pruned_ids for each in size.messages) for size in sizes[end - 4 : end]
        )
        figures[f"{moment}_mb"] = sum(each.bytes for each in sizes[end - 1].tables) / 1e6
    return figures
