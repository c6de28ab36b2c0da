"""A flowchart with what a database adds: who sent what, and what waits."""

from postroom.admin.status import Status
from postroom.engine.runtime import Runtime
from postroom.graph.chart import Chart
from postroom.graph.drafting import Causation, Draft
from postroom.sagas.declaration import saga_classes
from postroom.slips.moving.store import ITEMS
from postroom.storage.queries import load_queries

SQL = load_queries(__name__)
SAMPLE = 500  # of the latest messages of each name


async def read_chart(runtime: Runtime, status: Status) -> Chart:
    """The cost follows the number of names and the backlog, and not the log."""
    database, sagas = runtime.database, list(saga_classes(runtime.wiring))
    draft = Draft(runtime.wiring)
    for row in sorted(map(tuple, await database.scan(SQL["causation"], sample=SAMPLE))):
        draft.observe(Causation(*row))

    for handler in status.handlers:
        if node := draft.entries.get(handler.name):
            node.backlog, node.dead = handler.backlog, handler.states["dead"]
            node.paused = handler.paused
    for model in status.read_models:
        if node := draft.entries.get(model.name):
            node.backlog, node.paused = max(node.backlog, model.lag), model.paused
    for uri, count in await database.scan(SQL["work_items"], items=ITEMS):
        if node := draft.taker(uri, uri):
            node.held += count
    # A saga's counts move to its steps. What is not routed yet stays on the one that starts it.
    for saga, name, backlog, dead in await database.scan(SQL["deliveries"], handlers=sagas) if sagas else ():
        start, step = draft.entries[saga], draft.taker(saga, name)
        if step and step is not start:
            start.backlog, start.dead = max(start.backlog - backlog, 0), max(start.dead - dead, 0)
            step.backlog, step.dead = step.backlog + backlog, step.dead + dead
    return draft.finish()
