"""The instances of sagas as they are stored. No class reads them, so one of any version can be shown."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from postroom.admin.inspection.processes import count_unfinished
from postroom.engine.runtime import Runtime
from postroom.engine.wiring.states import check_page
from postroom.engine.wiring.wiring import Wiring
from postroom.model.envelope import check_text
from postroom.model.errors import InvalidMessage, NotFound
from postroom.model.text import nearest
from postroom.sagas.declaration import saga_classes
from postroom.sagas.instances import FINISHED, RUNNING, Instance, find_documents, load_instance, names_of
from postroom.sagas.saga import Saga
from postroom.storage.documents import StoredDocument
from postroom.storage.times import as_time

STATUSES = (RUNNING, *FINISHED)


class StoredInstance(NamedTuple):
    collection: str
    id: str
    status: str  # one of STATUSES, or "pruned"
    state: str | None  # JSON, or None once it is pruned
    version: int
    timeouts: Sequence[str]
    correlation_id: str
    updated_at: datetime


def saga_named(wiring: Wiring, name: str) -> type[Saga]:
    """By its stored name or an alias."""
    classes = saga_classes(wiring)
    for kind in classes.values():
        if name in names_of(kind):
            return kind
    hint = nearest(name, classes) or f" It has {', '.join(sorted(classes)) or 'none'}."
    raise NotFound(f"The app {wiring.app!r} has no saga {name!r:.255}.{hint}")


async def count_running(runtime: Runtime) -> dict[str, int]:
    """For each of the app's sagas, in the order of their names, with what began under its former ones."""
    counts, _ = await count_unfinished(runtime.database)
    classes = sorted(saga_classes(runtime.wiring).items())
    return {name: sum(counts.get(each, 0) for each in names_of(kind)) for name, kind in classes}


async def read_instance(runtime: Runtime, kind: type[Saga], id: str) -> StoredInstance:
    names = names_of(kind)
    if document := await load_instance(runtime.documents, names, check_text("id", id)):
        return _stored(document)
    raise NotFound(f"No instance of {names[0]} has the id {id!r}.")


async def find_instances(
    runtime: Runtime, kind: type[Saga], status: str | None, cursor: str | None, limit: int
) -> list[StoredInstance]:
    """In id order, past the id `cursor`, without those that are pruned."""
    if status and status not in STATUSES:
        raise InvalidMessage(f"An instance is {', '.join(STATUSES)}, not {status!r:.80}.")
    after = check_page(cursor, limit)
    found = await find_documents(
        runtime.documents, names_of(kind), [status] if status else STATUSES, after, limit
    )
    return list(map(_stored, found))


def _stored(document: StoredDocument) -> StoredInstance:
    instance = Instance.read(document) if document.status in STATUSES else None
    return StoredInstance(
        document.collection,
        document.id,
        document.status,
        instance.state if instance else None,
        document.version,
        instance.timeouts if instance else [],
        document.correlation_id,
        as_time(document.updated_at),
    )
