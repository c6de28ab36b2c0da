"""Starts, reads and steers slips."""

from collections.abc import Iterable
from typing import Unpack, get_args

from postroom.engine.runtime import Runtime
from postroom.model.envelope import Receipt, SendOptions, check_actor, check_reason
from postroom.model.errors import InvalidMessage, nearest
from postroom.slips.records import RoutingSlip, SlipRecord, SlipStatus, Step, check_routes
from postroom.slips.requests import cancel, revise, start_slip
from postroom.slips.steps import slip_id
from postroom.slips.store import SLIPS, whole_slips
from postroom.storage.drivers.adapter import Handle
from postroom.wiring.states import check_page

_STATUSES = get_args(SlipStatus)


class Slips:
    """Starts, reads and steers routing slips. Get it as `bus.slips`.

    Nothing here needs a worker, or the code of the activities.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def start(
        self, document: object, slip: RoutingSlip, *, using: Handle = None, **options: Unpack[SendOptions]
    ) -> Receipt:
        """Store a slip and its first step in one commit, durable on return. The receipt's id is the slip's.

        The document is a dataclass, a pydantic model or a dict, of up to 3.875 MiB as JSON. Raises
        `InvalidMessage` if it cannot be stored, and for no routes, a malformed URI or an unknown scheme. With
        `id`, the same document and routes again change nothing, and others raise `Conflict`. With `using` it
        joins the caller's transaction, as `Bus.send` does.
        """
        outbox = self._runtime.outbox()
        id = start_slip(outbox, document, slip, options, self._runtime.wiring)
        return Receipt(id, id in await self._runtime.commit(outbox.unit, using))

    async def get(self, id: Receipt | str) -> SlipRecord | None:
        """Return a slip as last committed, or None if it is unknown or pruned. It costs one or two reads."""
        row = await self._runtime.documents.get(SLIPS, slip_id(id))
        return next((each.state.record() for each in await whole_slips(self._runtime.documents, [row])), None)

    async def find(
        self, *, status: str | None = None, cursor: str | None = None, limit: int = 100
    ) -> list[SlipRecord]:
        """Return up to `limit` slips in id order, past the id `cursor`.

        It reads through an index, with or without `status`, so the cost follows `limit`. A status that is
        none of those of `SlipRecord` raises `InvalidMessage`.
        """
        if status is not None and status not in _STATUSES:
            raise InvalidMessage(
                f"There is no status {status!r:.80}.{nearest(str(status), _STATUSES)} "
                f"A slip is {', '.join(_STATUSES)}."
            )
        cursor = check_page(cursor, limit)
        rows = await self._runtime.documents.find(SLIPS, status=status, cursor=cursor, limit=limit)
        return [each.state.record() for each in await whole_slips(self._runtime.documents, rows)]

    async def revise(
        self, id: SlipRecord | Receipt | str, remaining: Iterable[Step], *, actor: str | None = None
    ) -> None:
        """Replace all routes that are not completed, and withdraw an open work item.

        Give the `SlipRecord` from which you worked out the routes. If the slip has changed since, `Conflict`
        then says how, so that no step runs twice and no other revision is lost. An id revises it as it is.

        The revision is durable on return. It does not wait for a step that is running, and takes effect when
        that attempt ends. It costs one commit for a slip that is held, and a few for any other.

        Raises `NotFound` for an unknown id, and `InvalidMessage` for a wrong route. Raises `Conflict` for a
        slip that is running its completion route, is being undone, has ended or is a step for another
        service.
        """
        routes = check_routes(remaining, self._runtime.addresses.schemes)
        id, seen = (id.id, len(id.history)) if isinstance(id, SlipRecord) else (id, None)
        await revise(self._runtime, slip_id(id), routes, check_actor(actor), seen)

    async def cancel(self, id: Receipt | str, *, reason: str, actor: str | None = None) -> None:
        """Withdraw an open work item and have the done steps undone, without the error route.

        The cancellation is durable on return, and workers then run the undos. A step that is running ends
        first, and is undone too. It costs one commit for a slip that is held, and a few for any other.

        Raises `NotFound` for an unknown id, and `Conflict` for a slip that has completed. For one that has
        failed or is being undone it changes nothing, except that it goes on past an undo whose dead letter
        was discarded.
        """
        await cancel(self._runtime, slip_id(id), check_reason(reason), check_actor(actor))
