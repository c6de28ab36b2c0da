"""The work items of slips that are held for people."""

from collections.abc import Callable

from postroom.engine.runtime import Runtime
from postroom.model.envelope import Receipt, check_text
from postroom.model.errors import Conflict, InvalidMessage, NotFound, storable
from postroom.slips.forms import check_answer, read_answer
from postroom.slips.local import LocalRoute, LocalRouteStep
from postroom.slips.records import WorkItem
from postroom.slips.requests import check_reason
from postroom.slips.state import Item, SlipState
from postroom.slips.state_machine import SlipStateMachine
from postroom.slips.store import ITEMS, SLIPS, change_slip, find_items, read_state, slip_of
from postroom.slips.uris import check_uri
from postroom.storage.drivers.adapter import Handle
from postroom.wiring.states import check_page

_PAGE = 500
_SLIPS_ID = " That is a slip's id. Its item has its own: see worklist.find or `postroom worklist list`."


class Worklist:
    """The work items of slips that wait for people. Get it as `bus.worklist`.

    Nothing here needs a worker, or the code of the activities. Each change is one commit, which also records
    it in the slip's history.

    An item gets one decision. Acting on one that is decided, overdue, withdrawn or claimed by another actor
    raises `Conflict`. Acting on an unknown id raises `NotFound`.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def get(self, id: str) -> WorkItem | None:
        """Return the item while it is open, and otherwise None. It costs two look-ups."""
        row = await self._runtime.documents.get(ITEMS, check_text("A work item's id", id))
        found = await self._items([slip_of(row)]) if row else []
        return found[0] if found and found[0].id == id else None

    async def find(
        self,
        *,
        uri: str | None = None,
        slip_id: str | None = None,
        assignee: str | None = None,
        claimed_by: str | None = None,
        cursor: str | None = None,
        limit: int = 100,
    ) -> list[WorkItem]:
        """Return up to `limit` open items that match all that is given, oldest first, past the id `cursor`.

        `slip_id` costs one look-up. The other filters have no index: they read on through the open items
        until they have enough.
        """
        cursor = check_page(cursor, limit)
        uris = [] if uri is None else self._names(check_uri(uri, InvalidMessage))
        people = {"assignee": assignee, "claimed_by": claimed_by}
        given = {name: check_text(name, value) for name, value in people.items() if value is not None}

        def matches(item: WorkItem) -> bool:
            return (not uris or item.uri in uris) and all(getattr(item, k) == v for k, v in given.items())

        if slip_id is not None:
            own = await self._items([check_text("slip_id", slip_id)])
            return [item for item in own if item.id > cursor and matches(item)]
        found: list[WorkItem] = []
        while size := min(limit - len(found), _PAGE):
            filters = {**people, "uris": uris or [""], "any_uri": not uris}
            page = dict(await find_items(self._runtime, cursor=cursor, limit=size, **filters))
            items = {item.id: item for item in await self._items(list(page.values()))}
            found += [items[id] for id in page if id in items and matches(items[id])]
            if len(page) < size:
                break
            cursor = list(page)[-1]
        return found

    async def claim(self, id: str, *, actor: str) -> None:
        """Keep others from acting on an item until `actor` releases or decides it.

        A claim is optional, and does not expire. Claiming one's own item again changes nothing.
        """

        def claim(machine: SlipStateMachine, item: Item) -> None:
            if item.claimed_by is None:
                item.claimed_by = actor
                machine.record("claimed", actor)

        await self._act("claim", id, actor, claim)

    async def release(self, id: str, *, actor: str) -> None:
        """Give up the claim of `actor`. Releasing an item that nobody has claimed changes nothing."""

        def release(machine: SlipStateMachine, item: Item) -> None:
            if item.claimed_by is not None:
                item.claimed_by = None
                machine.record("released", actor)

        await self._act("release", id, actor, release)

    async def complete(self, id: str, answer: object = None, *, actor: str, using: Handle = None) -> Receipt:
        """Close an item with an answer: an instance of its form, or a dict of the form's fields.

        An answer that does not fit raises `InvalidAnswer`, and leaves the item open. One that is accepted is
        durable on return, and counts even if its worker runs after the deadline. The receipt is that of the
        activity's `answered` step, whose outcome is "rejected" if that opens the item again.

        With `using` it joins the caller's transaction, as `Bus.send` does, and locks the slip meanwhile.
        """
        return await self._complete(id, lambda form: answer, actor, using)

    async def fail(self, id: str, *, reason: str, actor: str) -> Receipt:
        """Close an item because its work cannot be done. The decision is durable on return.

        A worker then fails the step as "rejected", with this reason. The receipt is that of this step.
        """
        reason = check_reason(reason)

        def fail(machine: SlipStateMachine, item: Item) -> None:
            item.reason = reason
            machine.record("declined", actor, reason)
            machine.stop_timer()
            machine.send("decline")

        return Receipt((await self._act("fail", id, actor, fail)).cause)

    async def _complete_json(self, id: str, source: str | bytes | None, *, actor: str) -> Receipt:
        """As `complete`, for JSON from outside. Its numbers keep every digit."""
        return await self._complete(
            id, lambda form: None if source is None else read_answer(source, form), actor
        )

    async def _complete(
        self, id: str, answer: Callable[[type | None], object], actor: str, using: Handle = None
    ) -> Receipt:
        def complete(machine: SlipStateMachine, item: Item) -> None:
            route = self._local(machine.state.uri)
            form = route.form(item) if route and item.form else None
            item.answer = check_answer(item, answer(form), form)
            machine.record("answered", actor, storable(item.answer or ""))
            machine.stop_timer()
            machine.send("answer")

        return Receipt((await self._act("complete", id, actor, complete, using)).cause)

    async def _act(
        self,
        verb: str,
        id: str,
        actor: str,
        act: Callable[[SlipStateMachine, Item], None],
        using: Handle = None,
    ) -> SlipState:
        check_text("actor", actor)
        row = await self._runtime.document(ITEMS, check_text("A work item's id", id), using)
        if row is None:
            is_slip = await self._runtime.documents.get(SLIPS, id)
            raise NotFound(f"No work item has the id {id!r}.{_SLIPS_ID if is_slip else ''}")

        async def move(machine: SlipStateMachine) -> bool:
            state, item, entries = machine.state, machine.state.item, len(machine.state.history)
            refusal = f"Cannot {verb} the work item {id!r}"
            if not item or item.id != id or state.status != "held":
                raise Conflict(f"{refusal}: it was decided, withdrawn or overdue, and is no longer open.")
            if item.deadline and item.deadline <= machine.now:
                raise Conflict(f"{refusal}: its deadline passed at {item.deadline:%Y-%m-%d %H:%M:%S} UTC.")
            if item.claimed_by not in (None, actor):
                raise Conflict(f"{refusal}: {item.claimed_by!r} has claimed it.")
            act(machine, item)
            return len(state.history) > entries

        return await change_slip(self._runtime, slip_of(row), actor, move, verb, using)

    async def _items(self, slips: list[str]) -> list[WorkItem]:
        rows = await self._runtime.documents.get_all([(SLIPS, id) for id in slips]) if slips else []
        return [item for row in rows if row and (item := read_state(row.data).work_item())]

    def _names(self, uri: str) -> list[str]:
        """With the other names of its activity, under which older items stand."""
        handlers = self._runtime.wiring.routes.get(uri)
        return [handlers[0].name, *handlers[0].aliases] if handlers else [uri]

    def _local(self, uri: str) -> LocalRoute | None:
        for handler in self._runtime.wiring.routes.get(uri, ()):
            if isinstance(step := handler.new_step(), LocalRouteStep):
                return step.route
        return None
