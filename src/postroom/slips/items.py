"""The work items of slips. Each is part of its slip's state, and its own row only leads there."""

from collections.abc import Callable, Sequence
from typing import Literal

from pydantic_core import from_json

from postroom.engine.runtime import Runtime
from postroom.items.records import WorkItem
from postroom.items.store import ITEMS, ItemAction, ItemChange, ItemEntry, ItemView, slip_of
from postroom.slips.state import SlipState
from postroom.slips.state_machine import SlipStateMachine
from postroom.slips.store import SLIPS, change_slip, whole_slips
from postroom.storage.drivers.adapter import Handle
from postroom.storage.rows import StoredDocument


class SlipItems:
    """The `ItemOwner` for slips."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def open_items(self, ids: Sequence[str]) -> list[WorkItem]:
        rows = await self._runtime.documents.get_all([(SLIPS, id) for id in ids]) if ids else []
        found = await whole_slips(self._runtime.documents, rows)
        return [item for each in found if (item := each.state.work_item())]

    async def view(self, row: StoredDocument) -> ItemView | None:
        documents = self._runtime.documents
        slip, own = await documents.get_all([(SLIPS, slip_of(row) or ""), (ITEMS, row.id)])  # at one moment
        if not (slip and own):
            return None
        for whole in await whole_slips(documents, [slip]):
            if whole.row.revision == slip.revision:
                return _view(own, whole.state)
        return await self.view(row)  # it has changed while its parts were read

    async def change(
        self, row: StoredDocument, act: Callable[[ItemChange], None], verb: str, actor: str, using: Handle
    ) -> str:
        async def move(machine: SlipStateMachine) -> bool:
            entries = len(machine.state.history)
            act(_SlipChange(machine, row.id))
            return len(machine.state.history) > entries

        return (await change_slip(self._runtime, slip_of(row) or "", actor, move, verb, using)).cause


class _SlipChange:
    def __init__(self, machine: SlipStateMachine, id: str) -> None:
        state = machine.state
        self._machine = machine
        self.now = machine.now
        self.item = state.item if state.item and state.item.id == id and state.status == "held" else None
        self.uri = state.uri if self.item else ""

    def record(self, action: ItemAction, actor: str, detail: str) -> None:
        self._machine.record(action, actor, detail)

    def decide(self, decision: Literal["answer", "decline"]) -> None:
        self._machine.stop_timer()
        self._machine.send(decision)


def _view(row: StoredDocument, slip: SlipState) -> ItemView:
    """`row` is the item's, and was read together with `slip`."""
    item, data = slip.work_item(), from_json(row.data)
    if item and item.id == row.id:
        author = next((each.actor for each in reversed(slip.history) if each.action == "answered"), None)
        return ItemView(
            item.title or item.uri, item.assignee, slip.cause, item, slip.item, author, slip.failure
        )
    # The row has the length of the history when the item was last open, so the next entry closed it.
    entries = data.get("entries", len(slip.history))
    before = slip.history[:entries] if "entries" in data else []
    title = next((each.detail for each in reversed(before) if each.action == "held"), "")
    end = next(iter(slip.history[entries:]), None)
    return ItemView(
        title or data["uri"],
        data["assignee"],
        slip.cause,
        closed_by=ItemEntry(end.at, end.action, end.actor, end.detail) if end else None,
        submission=data.get("submission", ""),
    )
