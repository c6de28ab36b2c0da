"""What a handler works with."""

import uuid
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Unpack

from postroom.engine.calling.attempt import Attempt
from postroom.model.durations import Duration
from postroom.model.envelope import Envelope, SendOptions
from postroom.model.messages import Command, Event
from postroom.sagas.timeouts import set_timeout
from postroom.slips.routes import RoutingSlip
from postroom.slips.running import RunningSlip, cancel_slip, running_slip
from postroom.slips.starting import start_slip
from postroom.streams.aggregate import A
from postroom.streams.tracking import Tracked


class Context:
    """One attempt's unit of work. All of it commits with the delivery, or none of it."""

    __slots__ = ("_attempt",)

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt

    @property
    def envelope(self) -> Envelope:
        """That of the message being handled."""
        return self._attempt.envelope

    @property
    def attempt(self) -> int:
        """From 1. A run after a conflict, an outage or a crash has the number of the one before."""
        return self._attempt.number

    @property
    def idempotency_key(self) -> str:
        """A UUID for outside calls: the same on every attempt, and different for every delivery."""
        handler, stored = self._attempt.handler, self._attempt.stored
        # A command has one handler, whatever it is called. An event's goes by its first name.
        owner = "" if stored.kind == "command" else (*handler.aliases, handler.name)[0]
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"postroom:{owner}\0{stored.id}"))

    @property
    def now(self) -> datetime:
        """When this attempt began, in UTC."""
        return self._attempt.now

    @property
    def slip(self) -> RunningSlip:
        """In an activity: the slip that it is a step of."""
        return running_slip(self._attempt)

    def send(self, command: Command[Any], **options: Unpack[SendOptions]) -> str:
        """Send a command with the commit, and return its id. It is validated and copied now."""
        return self._attempt.outbox.send(command, options).id

    def publish(self, event: Event, **options: Unpack[SendOptions]) -> str:
        """Publish an event with the commit, and return its id. It is validated and copied now."""
        return self._attempt.outbox.publish(event, options).id

    def timeout(self, event: Event, *, delay: Duration | None = None, at: datetime | None = None) -> str:
        """In a saga: deliver `event` to this instance alone, unless it has completed by then.

        Returns its id, for `cancel`.
        """
        when = {name: value for name, value in (("delay", delay), ("at", at)) if value is not None}
        return set_timeout(self._attempt, event, when)

    def cancel(self, id: str) -> None:
        """Withdraw a delayed message with the commit, if it is not due by then.

        A saga's step withdraws a timeout of its instance even if that is already in line.
        """
        self._attempt.outbox.cancel(id)

    def start_slip(self, document: object, slip: RoutingSlip, **options: Unpack[SendOptions]) -> str:
        """Start a routing slip with the commit, and return its id. The document is copied now."""
        attempt = self._attempt
        return start_slip(attempt.outbox, document, slip, options, attempt.runtime.addresses.schemes)

    def cancel_slip(self, id: str, *, reason: str) -> None:
        """Have a slip cancelled after the commit, unless it has completed by then. See Slips.cancel."""
        cancel_slip(self._attempt, id, reason)

    async def load(self, kind: type[A], id: str) -> A:
        """An aggregate whose events are saved with the commit. On a Conflict the handler runs again, free."""
        return (await self.load_all(kind, [id]))[id]

    async def load_all(self, kind: type[A], ids: Iterable[str]) -> dict[str, A]:
        """`load` for many ids, in one read."""
        return await self._attempt.part(Tracked).load_all(kind, ids)

    def load_sync(self, kind: type[A], id: str) -> A:
        """`load`, for a `def` handler."""
        return self._attempt.on_loop(self.load(kind, id), "await ctx.load(...)")

    def load_all_sync(self, kind: type[A], ids: Iterable[str]) -> dict[str, A]:
        """`load_all`, for a `def` handler."""
        return self._attempt.on_loop(self.load_all(kind, ids), "await ctx.load_all(...)")
