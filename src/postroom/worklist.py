"""The work items of slips that are held for people."""

from collections.abc import Callable, Set
from functools import partial

from postroom.engine.runtime import Runtime
from postroom.model.actors import Actor, actor_name
from postroom.model.envelope import Receipt, check_text
from postroom.model.errors import Conflict, InvalidMessage, NotFound, storable
from postroom.slips.forms import check_answer, read_answer
from postroom.slips.local import LocalRoute, LocalRouteStep
from postroom.slips.records import WorkItem
from postroom.slips.requests import check_reason
from postroom.slips.state import Item, SlipState
from postroom.slips.state_machine import SlipStateMachine
from postroom.slips.store import (
    ITEMS,
    SLIPS,
    ItemView,
    assignee_of,
    change_slip,
    find_items,
    slip_of,
    whole_slips,
)
from postroom.slips.uris import check_uri
from postroom.storage.drivers.adapter import Handle
from postroom.wiring.states import check_page

_PAGE = 500
_BARRED_TO_EXCLUDED = ("claim", "complete", "fail")
_SLIPS_ID = " That is a slip's id. Its item has its own: see worklist.find or `postroom worklist list`."


class Worklist:
    """The work items of slips that wait for people. Get it as `bus.worklist`.

    Nothing here needs a worker, or the code of the activities. Each change is one commit, which also records
    it in the slip's history.

    An item gets one decision. Acting on one that is decided, overdue, withdrawn or claimed by another actor
    raises `Conflict`, as does claiming or deciding as one of its `excluded`. An unknown id raises `NotFound`.

    An `actor` that is an `Actor` is held to the assignee, in the deciding commit: any other item raises
    `NotFound`. A str is trusted, as an admin is, and may act on anyone's item.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def get(self, id: str, *, visible_to: Actor | None = None) -> WorkItem | None:
        """Return the item while it is open, and otherwise None. It costs two look-ups.

        With `visible_to`, an item that is not assigned to that actor or one of its groups is None too.
        """
        assignees = _assignees(None, visible_to)
        row = await self._runtime.documents.get(ITEMS, check_text("A work item's id", id))
        found = await self._items([slip_of(row)]) if row else []
        return next((item for item in found if item.id == id and _is_among(item.assignee, assignees)), None)

    async def find(
        self,
        *,
        visible_to: Actor | None = None,
        uri: str | None = None,
        slip_id: str | None = None,
        assignee: str | None = None,
        claimed_by: str | None = None,
        cursor: str | None = None,
        limit: int = 100,
    ) -> list[WorkItem]:
        """Return up to `limit` open items that match all that is given, oldest first, past the id `cursor`.

        `visible_to` keeps those that are assigned to that actor or one of its groups. It and `assignee` use
        an index, so other people's items cost nothing. `slip_id` costs one look-up. The other filters read on
        through the items that remain until they have enough.
        """
        cursor = check_page(cursor, limit)
        uris = [] if uri is None else self._names(check_uri(uri, InvalidMessage))
        assignees = _assignees(assignee, visible_to)
        if claimed_by is not None:
            check_text("claimed_by", claimed_by)

        def matches(item: WorkItem) -> bool:
            return (
                (not uris or item.uri in uris)
                and _is_among(item.assignee, assignees)
                and claimed_by in (None, item.claimed_by)
            )

        if slip_id is not None:
            own = await self._items([check_text("slip_id", slip_id)])
            return [item for item in own if item.id > cursor and matches(item)]
        found: list[WorkItem] = []
        while size := min(limit - len(found), _PAGE):
            filters = {"claimed_by": claimed_by, "uris": uris or [""], "any_uri": not uris}
            page = dict(await find_items(self._runtime, assignees, cursor=cursor, limit=size, **filters))
            items = {item.id: item for item in await self._items(list(page.values()))}
            found += [items[id] for id in page if id in items and matches(items[id])]
            if len(page) < size:
                break
            cursor = list(page)[-1]
        return found

    async def claim(self, id: str, *, actor: str | Actor, force: bool = False) -> None:
        """Keep others from acting on an item until `actor` releases or decides it.

        A claim is optional, and does not expire. Claiming one's own item again changes nothing. With `force`
        it takes the item over from whoever has claimed it.
        """
        name = actor_name(actor)

        def claim(machine: SlipStateMachine, item: Item) -> None:
            if item.claimed_by != name:
                machine.record("claimed", name, f"from {item.claimed_by}" if item.claimed_by else "")
                item.claimed_by = name

        await self._act("claim", id, actor, claim, force=force)

    async def release(self, id: str, *, actor: str | Actor, force: bool = False) -> None:
        """Give up the claim of `actor` or, with `force`, anyone's. Without a claim it changes nothing."""
        name = actor_name(actor)

        def release(machine: SlipStateMachine, item: Item) -> None:
            if item.claimed_by is not None:
                machine.record("released", name, "" if item.claimed_by == name else f"from {item.claimed_by}")
                item.claimed_by = None

        await self._act("release", id, actor, release, force=force)

    async def reassign(self, id: str, *, to: str | None, actor: str | Actor) -> None:
        """Give an item to another actor or group or, with None, to the admins alone. It ends any claim.

        The history records it under `actor`. The item keeps its id, its deadline and its `excluded`.
        """
        name = actor_name(actor)
        if to is not None:
            check_text("to", to)

        def reassign(machine: SlipStateMachine, item: Item) -> None:
            if (item.assignee, item.claimed_by) != (to, None):
                item.assignee, item.claimed_by = to, None
                machine.record("reassigned", name, to or "")

        await self._act("reassign", id, actor, reassign, force=True)

    async def complete(
        self, id: str, answer: object = None, *, actor: str | Actor, using: Handle = None
    ) -> Receipt:
        """Close an item with an answer: an instance of its form, or a dict of the form's fields.

        An answer that does not fit raises `InvalidAnswer`, and leaves the item open. One that is accepted is
        durable on return, and counts even if its worker runs after the deadline. The receipt is that of the
        activity's `answered` step, whose outcome is "rejected" if that opens the item again.

        With `using` it joins the caller's transaction, as `Bus.send` does, and locks the slip meanwhile.
        """
        return await self._complete(id, lambda form: answer, actor, using)

    async def fail(self, id: str, *, reason: str, actor: str | Actor) -> Receipt:
        """Close an item because its work cannot be done. The decision is durable on return.

        A worker then fails the step as "rejected", with this reason. The receipt is that of this step.
        """
        reason = check_reason(reason)

        def fail(machine: SlipStateMachine, item: Item) -> None:
            item.reason = reason
            machine.record("declined", actor_name(actor), reason)
            machine.stop_timer()
            machine.send("decline")

        return Receipt((await self._act("fail", id, actor, fail)).cause)

    async def _view(self, id: str, visible_to: Actor | None) -> ItemView | None:
        """As `get`, but also for an item that is closed."""
        documents = self._runtime.documents
        if (row := await documents.get(ITEMS, check_text("A work item's id", id))) is None:
            return None
        slip, row = await documents.get_all([(SLIPS, slip_of(row)), (ITEMS, id)])  # as of one moment
        if not (slip and row and _is_among(assignee_of(row), _assignees(None, visible_to))):
            return None
        for whole in await whole_slips(documents, [slip]):
            if whole.row.revision == slip.revision:
                return ItemView.of(row, whole.state)
        return await self._view(id, visible_to)  # it has changed while its parts were read

    async def _complete_json(
        self, id: str, source: str | bytes | None, *, actor: str | Actor, submission: str = ""
    ) -> Receipt:
        """As `complete`, for JSON from outside. Its numbers keep every digit."""
        return await self._complete(id, partial(_read_json, source), actor, submission=submission)

    def _check_json(self, state: SlipState, source: str | None) -> None:
        """Raise what `_complete_json` would about this answer to a slip's item, and store nothing."""
        self._check(state, partial(_read_json, source))

    def _check(self, state: SlipState, answer: Callable[[type | None], object]) -> str | None:
        item, route = state.item, self._local(state.uri)
        assert item
        form = route.form(item) if route and item.form else None
        return check_answer(item, answer(form), form)

    async def _complete(
        self,
        id: str,
        answer: Callable[[type | None], object],
        actor: str | Actor,
        using: Handle = None,
        *,
        submission: str = "",
    ) -> Receipt:
        def complete(machine: SlipStateMachine, item: Item) -> None:
            item.answer, item.submission = self._check(machine.state, answer), submission
            machine.record("answered", actor_name(actor), storable(item.answer or ""))
            machine.stop_timer()
            machine.send("answer")

        return Receipt((await self._act("complete", id, actor, complete, using)).cause)

    async def _act(
        self,
        verb: str,
        id: str,
        actor: str | Actor,
        act: Callable[[SlipStateMachine, Item], None],
        using: Handle = None,
        *,
        force: bool = False,
    ) -> SlipState:
        """Commit `act` if `actor` may do it. The checks run again whenever another writer came first."""
        name, assignees = actor_name(actor), actor._names if isinstance(actor, Actor) else None
        unknown = f"No work item has the id {id!r}."  # also for another's, so that ids cannot be probed
        row = await self._runtime.document(ITEMS, check_text("A work item's id", id), using)
        if row is None:
            is_slip = assignees is None and await self._runtime.documents.get(SLIPS, id)
            raise NotFound(unknown + (_SLIPS_ID if is_slip else ""))

        async def move(machine: SlipStateMachine) -> bool:
            state, item, entries = machine.state, machine.state.item, len(machine.state.history)
            if not _is_among(item.assignee if item and item.id == id else assignee_of(row), assignees):
                raise NotFound(unknown)
            refusal = f"Cannot {verb} the work item {id!r}"
            if not item or item.id != id or state.status != "held":
                raise Conflict(f"{refusal}: it was decided, withdrawn or overdue, and is no longer open.")
            if item.deadline and item.deadline <= machine.now:
                raise Conflict(f"{refusal}: its deadline passed at {item.deadline:%Y-%m-%d %H:%M:%S} UTC.")
            if name in item.excluded and verb in _BARRED_TO_EXCLUDED:
                raise Conflict(f"{refusal}: {name!r} is excluded from it, so someone else must decide.")
            if item.claimed_by not in (None, name) and not force:
                raise Conflict(f"{refusal}: {item.claimed_by!r} has claimed it.")
            act(machine, item)
            return len(state.history) > entries

        return await change_slip(self._runtime, slip_of(row), name, move, verb, using)

    async def _items(self, slips: list[str]) -> list[WorkItem]:
        rows = await self._runtime.documents.get_all([(SLIPS, id) for id in slips]) if slips else []
        found = await whole_slips(self._runtime.documents, rows)
        return [item for each in found if (item := each.state.work_item())]

    def _names(self, uri: str) -> list[str]:
        """With the other names of its activity, under which older items stand."""
        handlers = self._runtime.wiring.routes.get(uri)
        return [handlers[0].name, *handlers[0].aliases] if handlers else [uri]

    def _local(self, uri: str) -> LocalRoute | None:
        for handler in self._runtime.wiring.routes.get(uri, ()):
            if isinstance(step := handler.new_step(), LocalRouteStep):
                return step.route
        return None


def _read_json(source: str | bytes | None, form: type | None) -> object:
    return None if source is None else read_answer(source, form)


def _assignees(assignee: str | None, visible_to: Actor | None) -> Set[str] | None:
    """The assignees that pass both filters, or None if any item does."""
    named = None if assignee is None else {check_text("assignee", assignee)}
    if visible_to is None:
        return named
    if not isinstance(visible_to, Actor):
        raise InvalidMessage(f"visible_to takes an Actor(name, groups), not {visible_to!r:.80}.")
    return visible_to._names & named if named else visible_to._names


def _is_among(assignee: str | None, assignees: Set[str] | None) -> bool:
    return assignees is None or assignee in assignees
