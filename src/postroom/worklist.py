"""The rules of work items: who may see, claim and decide them."""

from collections.abc import Callable, Mapping, Set
from functools import partial

from postroom.engine.runtime import Runtime
from postroom.items.forms import check_answer, read_answer
from postroom.items.records import WORKFLOW_URI, Item, WorkItem
from postroom.items.store import ITEMS, ItemChange, ItemOwner, ItemView, assignee_of, find_items, slip_of
from postroom.model.actors import Actor, actor_name
from postroom.model.envelope import Receipt, check_reason, check_text
from postroom.model.errors import Conflict, InvalidMessage, NotFound, storable
from postroom.slips.items import SlipItems
from postroom.slips.local import LocalRoute, LocalRouteStep
from postroom.slips.store import SLIPS
from postroom.slips.uris import check_uri
from postroom.storage.drivers.adapter import Handle
from postroom.storage.rows import StoredDocument
from postroom.wiring.states import check_page
from postroom.workflows.asks import WorkflowItems

_PAGE = 500
_BARRED_TO_EXCLUDED = ("claim", "complete", "fail")
_SLIPS_ID = " That is a slip's id. Its item has its own: see worklist.find or `postroom worklist list`."


class Worklist:
    """The work items of slips and workflows that wait for people. Get it as `bus.worklist`.

    Nothing here needs a worker, or the code that opened an item. Each change is one commit, which also
    records who made it.

    An item gets one decision. Acting on one that is decided, overdue, withdrawn or claimed by another actor
    raises `Conflict`, as does claiming or deciding as one of its `excluded`. An unknown id raises `NotFound`.

    An `actor` that is an `Actor` is held to the assignee, in the deciding commit: any other item raises
    `NotFound`. A str is trusted, as an admin is, and may act on anyone's item.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._slips: ItemOwner = SlipItems(runtime)
        self._workflows: ItemOwner = WorkflowItems(runtime)

    async def get(self, id: str, *, visible_to: Actor | None = None) -> WorkItem | None:
        """Return the item while it is open, and otherwise None. It costs two look-ups.

        With `visible_to`, an item that is not assigned to that actor or one of its groups is None too.
        """
        assignees = _assignees(None, visible_to)
        row = await self._runtime.documents.get(ITEMS, check_text("A work item's id", id))
        item = (await self._open({id: slip_of(row)})).get(id) if row else None
        return item if item and _is_among(item.assignee, assignees) else None

    async def find(
        self,
        *,
        visible_to: Actor | None = None,
        uri: str | None = None,
        slip_id: str | None = None,
        workflow_id: str | None = None,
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
        uris = [] if uri is None else self._names(uri)
        assignees = _assignees(assignee, visible_to)
        if claimed_by is not None:
            check_text("claimed_by", claimed_by)
        if workflow_id is not None:
            check_text("workflow_id", workflow_id)

        def matches(item: WorkItem) -> bool:
            return (
                (not uris or item.uri in uris)
                and _is_among(item.assignee, assignees)
                and claimed_by in (None, item.claimed_by)
                and workflow_id in (None, item.workflow_id)
            )

        if slip_id is not None:
            own = await self._slips.open_items([check_text("slip_id", slip_id)])
            return [item for item in own if item.id > cursor and matches(item)]
        found: list[WorkItem] = []
        filters = {
            "claimed_by": claimed_by,
            "workflow_id": workflow_id,
            "uris": uris or [""],
            "any_uri": not uris,
        }
        while size := min(limit - len(found), _PAGE):
            page = dict(await find_items(self._runtime, assignees, cursor=cursor, limit=size, **filters))
            items = await self._open(page)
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

        def claim(change: ItemChange, item: Item) -> None:
            if item.claimed_by != name:
                change.record("claimed", name, f"from {item.claimed_by}" if item.claimed_by else "")
                item.claimed_by = name

        await self._act("claim", id, actor, claim, force=force)

    async def release(self, id: str, *, actor: str | Actor, force: bool = False) -> None:
        """Give up the claim of `actor` or, with `force`, anyone's. Without a claim it changes nothing."""
        name = actor_name(actor)

        def release(change: ItemChange, item: Item) -> None:
            if item.claimed_by is not None:
                change.record("released", name, "" if item.claimed_by == name else f"from {item.claimed_by}")
                item.claimed_by = None

        await self._act("release", id, actor, release, force=force)

    async def reassign(self, id: str, *, to: str | None, actor: str | Actor) -> None:
        """Give an item to another actor or group or, with None, to the admins alone. It ends any claim.

        The history records it under `actor`. The item keeps its id, its deadline and its `excluded`.
        """
        name = actor_name(actor)
        if to is not None:
            check_text("to", to)

        def reassign(change: ItemChange, item: Item) -> None:
            if (item.assignee, item.claimed_by) != (to, None):
                item.assignee, item.claimed_by = to, None
                change.record("reassigned", name, to or "")

        await self._act("reassign", id, actor, reassign, force=True)

    async def complete(
        self, id: str, answer: object = None, *, actor: str | Actor, using: Handle = None
    ) -> Receipt:
        """Close an item with an answer: an instance of its form, or a dict of the form's fields.

        An answer that does not fit raises `InvalidAnswer`, and leaves the item open. One that is accepted is
        durable on return, and counts even if its worker runs after the deadline. The receipt is that of the
        activity's `answered` step, whose outcome is "rejected" if that opens the item again. For a
        workflow it is that of the turn which takes the answer.

        With `using` it joins the caller's transaction, as `Bus.send` does, and locks the item meanwhile.
        """
        return await self._complete(id, lambda form: answer, actor, using)

    async def fail(self, id: str, *, reason: str, actor: str | Actor) -> Receipt:
        """Close an item because its work cannot be done. The decision is durable on return.

        A worker then fails the step as "rejected", with this reason, or raises that `Reject` in the workflow.
        The receipt is that of this step.
        """
        reason = check_reason(reason)

        def fail(change: ItemChange, item: Item) -> None:
            item.reason = reason
            change.record("declined", actor_name(actor), reason)
            change.decide("decline")

        return Receipt(await self._act("fail", id, actor, fail))

    async def _view(self, id: str, visible_to: Actor | None) -> ItemView | None:
        """As `get`, but also for an item that is closed."""
        row = await self._runtime.documents.get(ITEMS, check_text("A work item's id", id))
        view = await self._owner(row).view(row) if row else None
        return view if view and _is_among(view.assignee, _assignees(None, visible_to)) else None

    async def _complete_json(
        self, id: str, source: str | bytes | None, *, actor: str | Actor, submission: str = ""
    ) -> Receipt:
        """As `complete`, for JSON from outside. Its numbers keep every digit."""
        return await self._complete(id, partial(_read_json, source), actor, submission=submission)

    def _check_json(self, view: ItemView, source: str | None) -> None:
        """Raise what `_complete_json` would about this answer to an open item, and store nothing."""
        assert view.item and view.stored
        self._check(view.stored, view.item.uri, partial(_read_json, source))

    def _check(self, item: Item, uri: str, answer: Callable[[type | None], object]) -> str | None:
        route = self._local(uri)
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
        def complete(change: ItemChange, item: Item) -> None:
            item.answer, item.submission = self._check(item, change.uri, answer), submission
            change.record("answered", actor_name(actor), storable(item.answer or ""))
            change.decide("answer")

        return Receipt(await self._act("complete", id, actor, complete, using))

    async def _act(
        self,
        verb: str,
        id: str,
        actor: str | Actor,
        act: Callable[[ItemChange, Item], None],
        using: Handle = None,
        *,
        force: bool = False,
    ) -> str:
        """Commit `act` if `actor` may do it. The checks run again whenever another writer came first."""
        name, assignees = actor_name(actor), actor._names if isinstance(actor, Actor) else None
        unknown = f"No work item has the id {id!r}."  # also for another's, so that ids cannot be probed
        row = await self._runtime.document(ITEMS, check_text("A work item's id", id), using)
        if row is None:
            is_slip = assignees is None and await self._runtime.documents.get(SLIPS, id)
            raise NotFound(unknown + (_SLIPS_ID if is_slip else ""))

        def checked(change: ItemChange) -> None:
            item = change.item
            if not _is_among(item.assignee if item else assignee_of(row), assignees):
                raise NotFound(unknown)
            refusal = f"Cannot {verb} the work item {id!r}"
            if not item:
                raise Conflict(f"{refusal}: it was decided, withdrawn or overdue, and is no longer open.")
            if item.deadline and item.deadline <= change.now:
                raise Conflict(f"{refusal}: its deadline passed at {item.deadline:%Y-%m-%d %H:%M:%S} UTC.")
            if name in item.excluded and verb in _BARRED_TO_EXCLUDED:
                raise Conflict(f"{refusal}: {name!r} is excluded from it, so someone else must decide.")
            if item.claimed_by not in (None, name) and not force:
                raise Conflict(f"{refusal}: {item.claimed_by!r} has claimed it.")
            act(change, item)

        return await self._owner(row).change(row, checked, verb, name, using)

    def _owner(self, row: StoredDocument) -> ItemOwner:
        return self._workflows if slip_of(row) is None else self._slips

    async def _open(self, slip_ids: Mapping[str, str | None]) -> dict[str, WorkItem]:
        """Open items by id, given their ids with those of their slips."""
        found = await self._slips.open_items([slip for slip in slip_ids.values() if slip is not None])
        found += await self._workflows.open_items([id for id, slip in slip_ids.items() if slip is None])
        return {item.id: item for item in found}

    def _names(self, uri: str) -> list[str]:
        """With the other names of its activity, under which older items stand."""
        if isinstance(uri, str) and uri.startswith(WORKFLOW_URI):
            return [check_text("uri", uri)]
        handlers = self._runtime.wiring.routes.get(uri := check_uri(uri, InvalidMessage))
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
