"""Reads and writes runs. A run is a head, which has its last turns, and pages of the earlier ones.

A page never changes, so a turn writes its own entry and steps and a head of a few KiB.
"""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from postroom.engine.errors import DEPLOY_DELAY, Postpone
from postroom.engine.uncommitted import Uncommitted
from postroom.model.errors import Conflict
from postroom.storage.documents import Documents, insert
from postroom.storage.rows import StoredDocument, Write
from postroom.workflows.definition import WorkflowDefinition
from postroom.workflows.flow import Flow
from postroom.workflows.history import Head, Turn
from postroom.workflows.machine import Machine

HEADS = "workflow:"  # and the name under which the run began
PAGES = "workflow_history"
OPEN = ("running", "stuck", "undoing")
FINISHED = ("completed", "rejected", "cancelled")  # a "pruned" one has lost its data, and keeps its id used

_PAGE_LENGTH = 4096
_PAGES_PER_READ = 500
_TURNS_PER_PAUSE = 1000  # of a replay, after which the event loop's other tasks may run

Source = Documents | Uncommitted


class Place(NamedTuple):
    """Where a turn is. The tail counts as the page that it will become."""

    page: int
    offset: int


class HistoryGone(Conflict):
    """The run was restarted, begun again or pruned after its head was read."""


def collection(name: str) -> str:
    return HEADS + name


def workflow_of(document: StoredDocument) -> str:
    """The name under which the run began."""
    return document.collection.removeprefix(HEADS)


async def load_head(documents: Source, names: Sequence[str], id: str) -> StoredDocument | None:
    """A run's document. One that began under a former name of the workflow stays under that name."""
    return next(filter(None, await documents.get_all([(collection(name), id) for name in names])), None)


async def load_pages(documents: Source, head: Head, first: int = 0) -> list[StoredDocument]:
    return await load_numbered_pages(documents, head, range(first, head.pages))


async def load_numbered_pages(documents: Source, head: Head, numbers: Sequence[int]) -> list[StoredDocument]:
    pages = []
    for start in range(0, len(numbers), _PAGES_PER_READ):
        wanted = [(PAGES, f"{head.run}/{number}") for number in numbers[start : start + _PAGES_PER_READ]]
        for page in await documents.get_all(wanted):
            if page is None:
                raise HistoryGone("A page of the run's history is gone.")
            pages.append(page)
    return pages


async def load_turns(documents: Source, head: Head, start: Place | None = None) -> list[Turn]:
    """The run's turns in order, from `start` on."""
    page, offset = start or (0, 0)
    if page > head.pages:
        return []
    turns = [
        Turn.read(each) for page in await load_pages(documents, head, page) for each in from_json(page.data)
    ]
    return [*turns, *map(Turn.read, from_json(f"[{head.tail}]"))][offset:]


def append(head: Head, turn: Turn, chain: str, writes: list[Write]) -> Place:
    """Adds a turn to the head. A tail that is full becomes a page, which is added to `writes`."""
    place, text = Place(head.pages, head.tail_turns), to_json(turn)
    head.mark, head.turns, head.size = turn.mark, head.turns + 1, head.size + len(text)
    head.tail = f"{head.tail},{text.decode()}" if head.tail else text.decode()
    head.tail_turns += 1
    if len(head.tail) > _PAGE_LENGTH:
        writes.append(insert(PAGES, f"{head.run}/{head.pages}", "", f"[{head.tail}]", chain))
        head.pages, head.tail, head.tail_turns = head.pages + 1, "", 0
    return place


def require_version(definition: WorkflowDefinition, document: StoredDocument) -> None:
    if document.version > definition.version:
        raise Postpone(
            f"The run {document.id!r} of {definition.name} is at version {document.version}, and this worker "
            f"knows {definition.version}.",
            DEPLOY_DELAY,
        )


async def replay(machine: Machine, turns: Sequence[Turn]) -> None:
    try:
        for count, _ in enumerate(machine.replay(turns), 1):
            if not count % _TURNS_PER_PAUSE:
                await asyncio.sleep(0)
    except BaseException:
        machine.close()
        raise


async def replay_stored(
    documents: Source, definition: WorkflowDefinition, types: Mapping[str, Any], document: StoredDocument
) -> None:
    """Replays an open run, and raises what its next turn would on the way. It writes nothing."""
    require_version(definition, document)
    try:
        turns = await load_turns(documents, Head.read(document.data))
    except HistoryGone:
        latest = await load_head(documents, [workflow_of(document)], document.id)
        if latest and latest.revision == document.revision:
            raise
        return
    machine = Machine(definition, types, document.id, document.version, Flow)
    await replay(machine, turns)
    machine.close()
