"""Cancels sagas and slips and says what came of it, and finds what a revised slip would wait at."""

from collections.abc import Iterable, Iterator

from postroom.admin.inspection.instances import StoredInstance, read_instance
from postroom.admin.inspection.processes import read_slip
from postroom.engine.runtime import Runtime
from postroom.engine.wiring.wiring import Wiring
from postroom.model.text import nearest
from postroom.sagas.instances import RUNNING
from postroom.sagas.queries import Sagas
from postroom.sagas.saga import Saga
from postroom.slips.queries import Slips
from postroom.slips.records import SlipRecord
from postroom.slips.routes import Route
from postroom.slips.uris import is_remote


async def cancel_instance(
    runtime: Runtime, kind: type[Saga], id: str, actor: str | None
) -> tuple[StoredInstance, bool]:
    """The instance afterwards, and whether it was cancelled just now."""
    before = await read_instance(runtime, kind, id)
    await Sagas(runtime).cancel(kind, id, actor=actor)
    after = await read_instance(runtime, kind, id)
    return after, (before.status, after.status) == (RUNNING, "cancelled")


async def cancel_slip(runtime: Runtime, id: str, reason: str, actor: str | None) -> tuple[SlipRecord, str]:
    """The slip afterwards, and a sentence on what has changed."""
    before = await read_slip(runtime, id)
    await Slips(runtime).cancel(id, reason=reason, actor=actor)
    after = await read_slip(runtime, id)
    news = {entry.action for entry in after.history[len(before.history) :]}
    change = "Cancelled." if "cancelled" in news else "Nothing changed."
    return after.record(), "Gave up an undo." if "abandoned" in news else change


def route_warnings(wiring: Wiring, routes: Iterable[Route]) -> Iterator[str]:
    """One for each route that the app lacks. That is no error, since another service may have it."""
    known = [name for name in wiring.types if "://" in name]
    for uri in dict.fromkeys(route.uri for route in routes):
        if uri not in known and not is_remote(uri):
            hint = nearest(uri, known)
            yield f"This app has no activity {uri}. The slip will wait there for a worker that has it.{hint}"
