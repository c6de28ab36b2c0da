"""Writes the entries of a view's indexes, and builds a new index between batches of events.

A generation has the indexes of the worker that owns it. Each change to them raises the checkpoint's revision,
so that a batch of events which was read before it cannot be saved without its entries.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from pydantic_core import to_json

from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for
from postroom.model.errors import InvalidMessage
from postroom.model.random_bits import random_bits
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.views.checkpoints import Checkpoint, delete_unused_indexes
from postroom.views.indexes import UNINDEXABLE, UNKNOWN, ViewIndex, indexes_of
from postroom.views.view import ID, View

SQL = load_queries("postroom.views.documents")  # entries are written as documents are, and with them

BUILD_BATCH = 2000


class StoredIndex(NamedTuple):
    id: int
    definition: str
    state: str
    built_to: str  # while it is building, the id of the last document that it has taken in
    has_unknown_keys: bool


class Indexer:
    """For one View class. A write that a rival has overtaken does nothing, and the next step repeats it."""

    def __init__(self, cls: type[View]) -> None:
        self._cls = cls

    @property
    def _indexes(self) -> Mapping[str, ViewIndex]:
        """Not read on creation, so that start-up can report all of an app's mistakes together."""
        return indexes_of(self._cls)

    @property
    def definitions(self) -> list[str]:
        return list(self._indexes)

    def entries(self, indexes: Mapping[str, int], bodies: Mapping[str, str]) -> str:
        """JSON of the documents' entries in the indexes, whose ids are given by definition.

        Keys come from the stored JSON, as readers get it. That runs users' validators, so use a thread.
        """
        codec, own = codec_for(self._cls), self._indexes
        entries: list[tuple[int, str, str]] = []
        for id, body in bodies.items() if indexes else ():
            keys = dict.fromkeys(own, UNINDEXABLE)
            with suppress(InvalidMessage):  # the query that meets the document reports it
                document = codec.decode(body, codec.version)
                document.__dict__[ID] = id
                keys = {each: own[each].key(document) for each in indexes if each in own}
            entries += ((index, id, keys.get(each, UNKNOWN)) for each, index in indexes.items())
        return to_json(entries).decode()

    async def declare(self, database: Database, checkpoint: Checkpoint) -> None:
        revision, stored = await _read(database, checkpoint)
        kept = {each.definition for each in stored}
        if kept != self._indexes.keys():
            added = {each: random_bits() for each in self._indexes if each not in kept}
            dropped = [each.id for each in stored if each.definition not in self._indexes]
            changes = {"added": to_json(added).decode(), "dropped": dropped}
            await database.execute(SQL["declare"], revision=revision, **changes, **checkpoint.expected())

    async def step(self, runtime: Runtime, checkpoint: Checkpoint) -> None:
        database, generation = runtime.database, checkpoint.generation
        await self.declare(database, checkpoint)
        await delete_unused_indexes(database, generation)
        revision, stored = await _read(database, checkpoint)
        built: list[int] = []
        if building := [each for each in stored if each.state == "building"]:
            after = min(each.built_to for each in building)
            chosen = [each for each in building if each.built_to == after]
            built = [each.id for each in chosen]
            rows = await database.scan(SQL["unbuilt"], generation=generation, after=after, limit=BUILD_BATCH)
        elif chosen := [each for each in stored if each.has_unknown_keys]:
            index = chosen[0].id
            rows = await database.scan(SQL["unknown"], generation=generation, index=index, limit=BUILD_BATCH)
        else:
            return
        indexes = {each.definition: each.id for each in chosen}
        entries = await runtime.threads.run(self.entries, indexes, {row[0]: row[1] for row in rows})
        progress = {"built": built, "built_to": rows[-1][0] if rows else ""}
        await database.execute(
            SQL["build"], revision=revision, entries=entries, **progress, **checkpoint.expected()
        )


async def _read(database: Database, checkpoint: Checkpoint) -> tuple[int, list[StoredIndex]]:
    """The checkpoint's revision, and the indexes that are not dropped."""
    rows = await database.fetch(SQL["indexes"], generation=checkpoint.generation)
    return rows[0][0] if rows else 0, [StoredIndex._make(row[1:]) for row in rows if row[1] is not None]
