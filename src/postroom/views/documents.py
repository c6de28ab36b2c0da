"""Runs a view: checks it at start-up, and folds batches of events into its documents."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from pydantic_core import from_json, to_json

from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, PostroomError
from postroom.model.messages import Event, Message, stored_name, stored_names, stored_version
from postroom.storage.queries import load_queries
from postroom.views.checkpoints import Advance, Batch, Kind, Start, Superseded
from postroom.views.follower import Follower
from postroom.views.indexes import indexes_of
from postroom.views.indexing import Indexer
from postroom.views.view import DELETED, ID, View
from postroom.wiring.declarations import Declarations
from postroom.wiring.folds import Fold, check_by, folds_of, picked_by
from postroom.wiring.injection import Injector
from postroom.wiring.signatures import Signature
from postroom.wiring.states import check_marks, check_state, id_text, require_only_fields

IdGetter = Callable[[Any], object]

SQL = load_queries(__name__)


class DocumentIds(dict[type, tuple[IdGetter | None, Fold]]):
    """For each event class, how to get the document's id and the method to apply. Filled on first use.

    Without an IdGetter, the id is that of the event's stream.
    """

    def __init__(self, view: type) -> None:
        self._view = view

    def __missing__(self, event: type) -> tuple[IdGetter | None, Fold]:
        method = folds_of(self._view).method(event)
        assert method
        by = picked_by(method)
        self[event] = (attrgetter(by) if isinstance(by, str) else by, method)
        return self[event]


class ViewDocuments:
    """The read model of one View class."""

    kind: Kind = "view"

    def __init__(self, cls: type[View], accepts: tuple[type[Message], ...]) -> None:
        self.cls = cls
        self.accepts = accepts
        self.name, self.version = stored_name(cls), stored_version(cls)
        self.aliases = stored_names(cls)[1:]
        self.signature = Signature(cls)
        self._document_ids = DocumentIds(cls)
        self.indexer = Indexer(cls)

    def start(self, event: type) -> Start:
        return "beginning"

    async def reset(self, runtime: Runtime, advance: Advance) -> None:
        if not await runtime.database.execute(advance.query, **advance.parameters):
            raise Superseded

    async def apply(self, runtime: Runtime, batch: Batch) -> None:
        database, advance = runtime.database, batch.advance
        groups = await runtime.threads.run(self._group, batch)
        ids = to_json(list(groups)).decode()
        # This read needs no lock: documents and indexes change only with their checkpoint's position or
        # revision, and the save fails if either did.
        [(stored, revision, indexes)] = await database.fetch(
            SQL["load"], generation=advance.generation, ids=ids
        )
        writes = await runtime.threads.run(
            self._fold, groups, from_json(stored or "{}"), from_json(indexes or "{}")
        )
        if not await database.execute(SQL["save"], revision=revision, **writes, **advance.parameters):
            raise Superseded

    def _group(self, batch: Batch) -> dict[str, list[Any]]:
        """The events of each document."""
        groups: dict[str, list[Any]] = {}
        document_ids = self._document_ids
        for event, entry in zip(batch.events(), batch.entries, strict=True):
            get_id = document_ids[type(event)][0]
            id = get_id(event) if get_id else self._stream_id(event, entry[5])
            if type(id) is not str:
                id = id_text(id, "document", self.name)
            if id in groups:
                groups[id].append(event)
            else:
                groups[check_text("A document's id", id)] = [event]
        return groups

    def _stream_id(self, event: object, stream: str | None) -> str:
        if stream is None:
            raise ConfigurationError(
                f"This {type(event).__name__} was not emitted by an aggregate, so it has no stream to pick "
                'the document by. Name a field, as in @applies(by="order_id").'
            )
        return stream.partition("/")[2]

    def _fold(
        self, groups: Mapping[str, Sequence[Any]], stored: Mapping[str, str], indexes: Mapping[str, int]
    ) -> dict[str, Any]:
        """The documents that have changed, their entries in the indexes, and the ids of those that went."""
        codec, document_ids, version = codec_for(self.cls), self._document_ids, self.version
        changed: dict[str, str] = {}
        deleted: list[str] = []
        for id, events in groups.items():
            before = basis = stored.get(id)
            document: View | None = None
            for event in events:
                if document is None:
                    document, unknown = (
                        codec.decode_to_change(basis, version) if basis else (self.cls(), None)
                    )
                    attributes = document.__dict__
                    attributes[ID] = id
                document_ids[type(event)][1](document, event)
                if DELETED in attributes:
                    document = basis = None
            if document is None:
                deleted.append(id)
                continue
            del attributes[ID]
            require_only_fields(document)
            body = codec.encode_with(document, unknown)
            if body != before:
                changed[id] = body
        entries = self.indexer.entries(indexes, changed)
        return {"changed": to_json(changed).decode(), "entries": entries, "deleted": deleted}


@dataclasses.dataclass(frozen=True, slots=True)
class ViewDeclaration:
    cls: type[View]

    def __post_init__(self) -> None:
        if not (isinstance(self.cls, type) and issubclass(self.cls, View)):
            raise ConfigurationError(f"view takes a subclass of View, not {self.cls!r:.80}.")

    def service(self, module: Declarations, injector: Injector) -> Follower:
        accepts: tuple[type[Message], ...] = ()
        try:
            accepts = tuple(folds_of(self.cls).methods)
            injector.mistakes.extend(_mistakes(self.cls))
            indexes_of(self.cls)
        except PostroomError as error:
            injector.mistakes.append(str(error))
        model = ViewDocuments(self.cls, accepts)
        return Follower(model, model.indexer)


def _mistakes(cls: type[View]) -> Iterator[str]:
    name, methods = cls.__name__, folds_of(cls).methods
    if not methods:
        yield f"The view {name} applies no event. Mark a method with @applies."
    for event, method in methods.items():
        yield from check_by(f"{name}.{method.__name__}", picked_by(method), event)
    yield from check_marks(cls, methods, Event, "@applies")
    yield from check_state(cls, View)
