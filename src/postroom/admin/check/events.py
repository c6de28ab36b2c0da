"""Checks that the new classes can read the past events that aggregates and read models load."""

from collections.abc import Iterable, Iterator

from postroom.admin.check.messages import SQL, read_pages
from postroom.admin.check.ownership import Ownership
from postroom.admin.check.report import CheckReport
from postroom.admin.check.states import RESTORE
from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.messages import stored_names, subclasses
from postroom.storage.rows import StoredMessage
from postroom.streams.aggregate import Aggregate
from postroom.views.follower import Follower
from postroom.wiring.folds import folds_of


async def check_events(runtime: Runtime, ownership: Ownership, report: CheckReport) -> None:
    """It reads all of them and no sample, since any one would stop a load."""
    database, check = runtime.database, _EventCheck(runtime, report)
    if database.dialect == "postgres":
        await check.read("without_position")
    for name, kind in await database.fetch(SQL["logged_names"]):
        if kind == "event" and check.readers(name):
            await check.read("logged", name=name)


class _EventCheck:
    def __init__(self, runtime: Runtime, report: CheckReport) -> None:
        self._runtime = runtime
        self._report = report
        self._aggregates = {f"{name}/": cls for cls in subclasses(Aggregate) for name in stored_names(cls)}
        self._readers: dict[str, set[tuple[str, type]]] = {}

    def readers(self, name: str) -> set[tuple[str, type]]:
        """The classes as which events of this name are loaded, each with its streams' prefix."""
        if name not in self._readers:
            self._readers[name] = {
                *(("", cls) for cls in _followed(self._runtime, name)),
                *((start, cls) for start, each in self._aggregates.items() if (cls := _loaded(each, name))),
            }
        return self._readers[name]

    async def read(self, query: str, **parameters: str) -> None:
        async for page in read_pages(self._runtime.database, query, 0, **parameters):
            count = 0
            for _, event in page:
                stream, readers = event.stream or "", self.readers(event.name)
                if classes := {cls for start, cls in readers if stream.startswith(start)}:
                    count += 1
                    _decode(event, classes, self._report)
            if count:
                self._report.advance("past events", count)


def _decode(event: StoredMessage, classes: Iterable[type], report: CheckReport) -> None:
    try:
        for cls in classes:
            codec_for(cls).decode(event.payload, event.version)
    except InvalidMessage as error:
        report.unreadable(f"Past {event.name} events", event.id, error, RESTORE)


def _loaded(aggregate: type, name: str) -> type | None:
    """The class as which the aggregate reads an event of this name, even one that it does not apply."""
    try:
        return folds_of(aggregate).event_class(name)
    except ConfigurationError:  # it cannot be loaded at all, and says so when it is first used
        return None


def _followed(runtime: Runtime, name: str) -> Iterator[type]:
    """Its class, for each view or projection whose rebuild would read it."""
    for service in runtime.wiring.services:
        if (
            isinstance(service, Follower)
            and (codec := service.codecs(runtime).get(name))
            and service.model.start(codec.kind) != "now"
        ):
            yield codec.kind
