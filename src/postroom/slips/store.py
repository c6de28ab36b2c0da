"""Reads slips, and writes them if they are still as read.

A slip is one row, so its revision settles every race. A work item's row only leads to its slip.
"""

from collections.abc import Awaitable, Callable, Collection
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from postroom.engine.outbox import Outbox
from postroom.engine.runtime import Runtime
from postroom.engine.uncommitted import Uncommitted
from postroom.model.envelope import Envelope
from postroom.model.errors import NotFound
from postroom.slips.records import SlipEntry, WorkItem
from postroom.slips.state import SlipState
from postroom.slips.state_machine import SlipStateMachine
from postroom.storage.documents import insert
from postroom.storage.drivers.adapter import Handle
from postroom.storage.queries import load_queries
from postroom.storage.rows import Stale, StoredDocument, Unit, Write

SQL = load_queries(__name__)
SLIPS = "slip"
ITEMS = "work_item"

Move = Callable[[SlipStateMachine], Awaitable[bool]]  # returns whether it changed anything


class LoadedSlip(NamedTuple):
    """A slip's state, which its reader may change, and the rows that it was read from."""

    row: StoredDocument
    state: SlipState
    item: StoredDocument | None  # of the state's item, if it had one

    def writes(self) -> list[Write]:
        """What stores the state as it is now. The slip's own write comes first."""
        state = self.state
        writes = [self.row.update(state.status, write_state(state))]
        held = state.item if state.status == "held" else None
        if self.item and self.item.status == "open" and not (held and held.id == self.item.id):
            data = self.item.data
            if state.item and state.item.id == self.item.id and state.history[-1].action == "answered":
                data = to_json({**from_json(data), "submission": state.item.submission}).decode()
            writes.append(self.item.update("closed", data))
        if held:
            found_by = {"uri": state.uri, "assignee": held.assignee, "claimed_by": held.claimed_by}
            data = to_json({"slip_id": state.id, "entries": len(state.history), **found_by}).decode()
            if self.item and self.item.id == held.id:
                writes.append(self.item.update("open", data))
            else:
                writes.append(insert(ITEMS, held.id, "open", data, self.row.correlation_id))
        return writes


class ItemView(NamedTuple):
    """A work item, open or closed, with its slip."""

    slip: SlipState
    title: str
    item: WorkItem | None  # while it is open
    closed_by: SlipEntry | None = None  # None too for an item that was opened in format 1
    submission: str = ""  # as in `Item`, if an answer closed it

    @classmethod
    def of(cls, row: StoredDocument, slip: SlipState) -> "ItemView":
        """`row` is the item's, and was read together with `slip`."""
        item, data = slip.work_item(), from_json(row.data)
        if item and item.id == row.id:
            return cls(slip, item.title or item.uri, item)
        # The row has the length of the history when the item was last open, so the next entry closed it.
        entries = data.get("entries", len(slip.history))
        before = slip.history[:entries] if "entries" in data else []
        title = next((each.detail for each in reversed(before) if each.action == "held"), "")
        closed_by = next(iter(slip.history[entries:]), None)
        return cls(slip, title or data["uri"], None, closed_by, data.get("submission", ""))


@cache
def _adapter() -> TypeAdapter[SlipState]:
    return TypeAdapter(SlipState)


def read_state(text: str) -> SlipState:
    return _adapter().validate_json(text)


def write_state(state: SlipState) -> str:
    return _adapter().dump_json(state, exclude_defaults=True).decode()


async def load_slip(runtime: Runtime | Uncommitted, id: str, using: Handle = None) -> LoadedSlip | None:
    row = await runtime.document(SLIPS, id, using)
    if row is None:
        return None
    state = read_state(row.data)
    # If the item has changed since, so has the slip, and the write is stale.
    return LoadedSlip(row, state, await runtime.document(ITEMS, state.item.id, using) if state.item else None)


def slip_of(item: StoredDocument) -> str:
    id: str = from_json(item.data)["slip_id"]
    return id


def assignee_of(item: StoredDocument) -> str | None:
    """For an item that is closed, its last assignee."""
    assignee: str | None = from_json(item.data)["assignee"]
    return assignee


async def find_items(
    runtime: Runtime, assignees: Collection[str] | None, **filters: Any
) -> list[tuple[str, str]]:
    """The ids of open items and of their slips. With `assignees`, nobody else's items are read."""
    if assignees is None:
        rows = await runtime.database.scan(SQL["items"], items=ITEMS, **filters)
    else:
        rows = await runtime.database.scan(SQL["assigned_items"], assignees=sorted(assignees), **filters)
    return [(id, slip) for id, slip in rows]


async def change_slip(
    runtime: Runtime, id: str, actor: str | None, move: Move, action: str | None = None, using: Handle = None
) -> SlipState:
    """Commits what `move` does to a slip, which it does again whenever another writer came first."""
    refused = None
    while True:
        unit, state = await _prepare(runtime, id, actor, move, action, using)
        try:
            if unit.writes:
                await runtime.commit(unit, using)
            return state
        except Stale:
            if using is not None and unit.writes[0].read == refused:  # its snapshot will never show more
                raise
            refused = unit.writes[0].read


async def _prepare(
    runtime: Runtime, id: str, actor: str | None, move: Move, action: str | None, using: Handle
) -> tuple[Unit, SlipState]:
    """The one unit of a change. Its messages join the slip's chain, so that a trace shows them."""
    runtime.require_own_loop()
    found = await load_slip(runtime, id, using)
    if found is None:
        raise NotFound(f"No slip has the id {id!r}.")
    state, origin, now = found.state, found.state.origin, runtime.database.now()
    cause = Envelope(
        state.cause, "", now, actor or origin.actor, origin.correlation_id, headers=origin.headers
    )
    outbox = Outbox(None, now, cause)
    if await move(SlipStateMachine(state, outbox, now)):
        own, *others = found.writes()
        outbox.unit.writes += [own._replace(action=action, actor=actor), *others]
    return outbox.unit, state
