"""The facade through which an application sends, waits and reaches every feature."""

import math
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from itertools import islice, repeat
from typing import Any, TypeVar, Unpack

from reactivex import Observable

from postroom.admin import Admin
from postroom.admin.read_models import declared_models
from postroom.admin.timeouts import Timeouts, Unhandled
from postroom.engine.attempt import refuse_in_handler
from postroom.engine.cancellation import abort, cancel_named, end_replaced
from postroom.engine.outbox import Outbox, not_a_message, require_one_target
from postroom.engine.runtime import Runtime, refuse_in_projection
from postroom.engine.waiting import called_result, has_outcome, outcome_of, progress_of
from postroom.engine.worker import Worker, WorkerSettings
from postroom.model.durations import Duration, seconds
from postroom.model.envelope import (
    Change,
    Outcome,
    Receipt,
    SendOptions,
    check_actor,
    check_options,
    check_text,
)
from postroom.model.errors import InvalidMessage
from postroom.model.messages import Command, Event, Message
from postroom.sagas.instances import Sagas
from postroom.schedules.schedules import Schedules
from postroom.slips.queries import Slips
from postroom.slips.requests import cancel_if_delayed
from postroom.storage.drivers.adapter import Handle
from postroom.storage.progress import Progress
from postroom.storage.queue import cancel_timer
from postroom.streams.live import LiveStreams
from postroom.streams.store import EventStore, bus_store
from postroom.transports.receiving import receive
from postroom.views.view import Views
from postroom.workflows.workflows import Workflows
from postroom.worklist import Worklist

R = TypeVar("R")

_SENDABLE = (Command, Event)


async def _send_all(
    runtime: Runtime,
    messages: Iterable[Message],
    ids: Iterable[str] | None,
    using: Handle,
    options: Mapping[str, Any],
) -> list[Receipt]:
    outbox = runtime.outbox()
    common = _common_options(options)
    sent = []
    for index, (message, id) in enumerate(_paired(messages, ids)):
        try:
            if not isinstance(message, _SENDABLE):
                raise not_a_message("send_all takes commands and events", message)
            sent.append(outbox.add(message, common if ids is None else {**common, "id": id}).id)
        except InvalidMessage as error:
            raise InvalidMessage(f"messages[{index}]: {error}") from error
    seen = set(await runtime.commit(outbox.unit, using)) if sent else set()
    receipts = []
    for id in sent:
        receipts.append(Receipt(id, id in seen))
        seen.add(id)
    return receipts


def _common_options(options: Mapping[str, Any]) -> dict[str, Any]:
    if "id" in options:
        raise InvalidMessage("send_all takes no id, as each message needs its own. Give ids.")
    if "timer" in options or "timer_cap" in options:
        raise InvalidMessage("send_all takes no timer, as its messages would replace one another. Use send.")
    common = {name: value for name, value in options.items() if (name, value) != ("actor", None)}
    check_options(common)
    return common


def _paired(messages: Iterable[Message], ids: Iterable[str] | None) -> Iterable[tuple[Message, str]]:
    if not isinstance(messages, Iterable) or isinstance(messages, Message):
        raise InvalidMessage(f"send_all takes a list of messages, not a {type(messages).__name__}.")
    if ids is None:
        return zip(messages, repeat(""))
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise InvalidMessage(f"ids must be a list with one id for each message, not a {type(ids).__name__}.")
    return _zipped(messages, iter(ids))


def _zipped(messages: Iterable[Message], ids: Iterator[str]) -> Iterator[tuple[Message, str]]:
    """One at a time, since either may be endless."""
    count = 0
    for count, message in enumerate(messages, 1):
        if not (taken := list(islice(ids, 1))):
            raise InvalidMessage(
                f"ids must have one id for each message, and has none for message {count:,}."
            )
        yield message, taken[0]
    if list(islice(ids, 1)):
        raise InvalidMessage(f"ids must have one id for each of the {count:,} messages, and has more.")


class Bus:
    """An app, connected to its database. Get one from `App.connect` or `App.run`.

    Open one for the life of the process, and use it on the event loop that opened it; any number of tasks may
    share it. Inside a handler, send through the `Context`, which commits with the delivery.
    """

    streams: EventStore
    """Loads and edits aggregates."""
    views: Views
    """Reads the documents of views."""
    sagas: Sagas
    """Reads and cancels the instances of sagas."""
    slips: Slips
    """Starts, reads, revises and cancels routing slips."""
    worklist: Worklist
    """Finds and answers the work items of slips and workflows."""
    schedules: Schedules
    """Sets, reads, pauses and triggers schedules."""
    workflows: Workflows
    """Reads and cancels the runs of workflows."""
    admin: Admin
    """Shows the status, traces and dead letters, and has the operator's controls."""

    def __init__(self, runtime: Runtime, worker: Worker | None = None) -> None:
        self.streams = runtime.part(bus_store)
        self.views = Views(runtime.database)
        self.sagas = Sagas(runtime)
        self.slips = Slips(runtime)
        self.worklist = Worklist(runtime)
        self.schedules = Schedules(runtime)
        self.workflows = Workflows(runtime)
        self.admin = admin = _admin_of(runtime)
        self._runtime = runtime
        self._worker = worker
        self._live = LiveStreams(runtime)
        self._timeouts = Timeouts(runtime, admin)

    async def send(
        self, command: Command[Any], *, using: Handle = None, **options: Unpack[SendOptions]
    ) -> Receipt:
        """Validate a command and store it. On return it is durable, but need not have run.

        It costs one commit, which sends in flight together share. It takes `SendOptions`. Raises
        `InvalidMessage` for a bad value, `Conflict` for an `id` that has other content, and `Unavailable`
        after 3 seconds of an outage; then it may have been stored, so send it again with the same `id`.

        With `using`, your own `sqlite3`, psycopg or Django connection or SQLAlchemy session to the same
        database, it joins your transaction: it commits or rolls back with that, and is as durable as that.
        """
        outbox = self._runtime.outbox()
        return await self._store(outbox, outbox.send(command, options).id, using)

    async def publish(self, event: Event, *, using: Handle = None, **options: Unpack[SendOptions]) -> Receipt:
        """Validate an event and store it, for each of its handlers to get. Otherwise it is as `send`.

        The cost does not grow with the number of handlers, and an event that has none stays in the log too.
        """
        outbox = self._runtime.outbox()
        return await self._store(outbox, outbox.publish(event, options).id, using)

    async def send_all(
        self,
        messages: Iterable[Message],
        *,
        ids: Iterable[str] | None = None,
        using: Handle = None,
        **options: Unpack[SendOptions],
    ) -> list[Receipt]:
        """Store commands and events in one commit: all or none, in the order given.

        `ids` has an idempotency key for each message. The `SendOptions`, which may be neither `id` nor
        `timer`, apply to every one. It returns a receipt for each, and raises as `send` does. All are in
        memory at once, up to 200 MiB.
        """
        return await _send_all(self._runtime, messages, ids, using, options)

    async def receive(
        self, body: bytes, headers: Mapping[str, str], *, actor: str | None = None
    ) -> list[Receipt]:
        """Take in what a `Transport` carried: CloudEvents in binary, structured or batch mode.

        It stores all or none of up to 1,000 events and 5 MiB, and drops duplicates. It trusts the actor that
        an event names, unless you give `actor`. Raises `NotFound` for what is not exposed, `InvalidMessage`,
        `Conflict` for an id that has other content, or `Unavailable` if it should be sent again later.
        """
        return await receive(self._runtime, body, headers, actor=actor)

    async def outcome(self, id: Receipt | str) -> Outcome | None:
        """How a message ended, or `None` while it has not. It is one read, and does not wait.

        Raises `NotFound` if the id is unknown, or its outcome was pruned.
        """
        progress = await self._progress(_id_of(id), False)
        return outcome_of(progress) if has_outcome(progress) else None

    async def wait(self, id: Receipt | str, *, downstream: bool = False, timeout: Duration = 30) -> Outcome:
        """A message's outcome, once every handler has finished it or made it a dead letter.

        With `downstream` it also waits for all that the message caused, until views and projections show it,
        but not for timers or people. All waits of a bus share their reads, and outlast outages.

        After `timeout` it raises `TimeoutError`, which says what it was waiting for; the message goes on.
        Raises `NotFound` as `outcome` does, and `ConfigurationError` inside a handler or a projection, where
        it could deadlock.
        """
        refuse_in_handler("bus.wait")
        self._runtime.require_own_loop()
        return outcome_of(await self._timeouts.finished(_id_of(id), downstream, seconds(timeout, "timeout")))

    async def call(self, command: Command[R], *, timeout: Duration = 30, **options: Unpack[SendOptions]) -> R:
        """Send a command, wait for it, and return its handler's result as the declared type.

        Raises `Reject` if the handler did, and `Failed` if it became a dead letter or was cancelled;
        otherwise as `send` and `wait` do. Some worker must be running. After a `TimeoutError` the command
        goes on: give an `id`, and the same call again waits for it and sends nothing new.
        """
        refuse_in_handler("bus.call")
        limit = seconds(timeout, "timeout")
        receipt = await self.send(command, **options)
        progress = await self._timeouts.finished(receipt.id, False, limit)
        result: R = called_result(type(command), receipt.id, progress)
        return result

    async def cancel(self, id: Receipt | str | None = None, *, timer: str | None = None) -> bool:
        """Withdraw a delayed message or slip that is not due yet, for good. Returns whether there was one.

        It is then never delivered, and its outcome is `"cancelled"`. It costs one commit. With `timer` in
        place of the id, it withdraws the command of that name that has not started, due or not.
        """
        refuse_in_projection()
        self._runtime.require_own_loop()
        require_one_target(id, timer)
        if id is None:
            return await cancel_named(self._runtime.database, check_text("timer", timer))
        id = _id_of(id)
        cancelled = await cancel_if_delayed(self._runtime, id)
        return await cancel_timer(self._runtime.database, id) if cancelled is None else cancelled

    async def abort(self, id: Receipt | str, *, reason: str = "", actor: str | None = None) -> bool:
        """End an unfinished command, wherever it is. Returns False if it had ended, also as a dead letter.

        After True, nothing of it commits, and its outcome is `"cancelled"`. A running `async def` is
        cancelled within about a second, and a `def` sees `Context.aborted`. Its keys pass on only when its
        code has stopped or its lease has run out. Then `CommandFailed` follows, with `reason` and the code
        `"aborted"`. It costs a read and a commit, and `actor` is recorded as the operator.

        Raises `NotFound` for an unknown id, `InvalidMessage` for an event, and `Conflict` for a slip's step,
        a schedule's timer, or the command of a workflow that has begun, which `Workflows.cancel` ends.
        """
        refuse_in_projection()
        self._runtime.require_own_loop()
        operator = check_actor(actor)
        return await abort(self._runtime.database, _id_of(id), reason, operator)

    async def drain(self, *, timeout: Duration = math.inf) -> None:
        """Run handlers in this process until nothing can go on by itself. It suits scripts and tests.

        It waits out retries, limits, `batch_wait` and other workers. It leaves timers, people, dead letters,
        stopped read models, deferred, parked, suspended, paused and unknown work, and what those block, as by
        a limit that a `RetryLater` has closed. A bus without a worker has one for the call.
        It logs a warning, once for each name, of commands and routes that no live worker knows.

        After `timeout` (default: none) it raises `TimeoutError`, which says what is left. Inside a handler or
        a projection it raises `ConfigurationError`.
        """
        refuse_in_handler("bus.drain")
        self._runtime.require_own_loop()
        limit = seconds(timeout, "timeout")
        if self._worker:
            return await self._drain(self._worker, limit)
        async with Worker(self._runtime, WorkerSettings()) as worker:
            return await self._drain(worker, limit)

    def events(self, *kinds: type[Event], cursor: int | None = None) -> AsyncIterator[Change]:
        """The log's events of these classes (none: all) in order, past the position `cursor`, then live.

        It never skips or repeats, waits out outages, needs no worker, and ends when the bus closes. A slow
        reader holds one page of about 8 MiB, and no writer waits for it. `cursor=0` is the start of the log.
        Without a cursor it starts at this call, which blocks for one read to fix that moment.

        Reading raises `NotFound` at a position that the log lacks, as after a restore. It raises
        `InvalidMessage` at an event that its class cannot read, and `ConfigurationError` at one that has no
        class here.
        """
        return self._live.events(kinds, cursor)

    def observe(self, *kinds: type[Event], cursor: int | None = None) -> Observable[Change]:
        """`events` as a reactivex observable. Each subscriber reads for itself, from the same start.

        On a `Bus`, subscribers are called on its event loop, so they must not block. On a `SyncBus`, each has
        a thread of its own, and what it has not taken yet queues in memory.
        """
        return self._live.observe(kinds, cursor)

    async def _drain(self, worker: Worker, limit: float) -> None:
        await self._timeouts.at_rest(worker.until_at_rest(), limit)
        await self._runtime.part(Unhandled).warn()

    async def _store(self, outbox: Outbox, id: str, using: Handle) -> Receipt:
        duplicates = await self._runtime.commit(outbox.unit, using)
        if using is None and outbox.unit.terms and any(each.timer for each in outbox.unit.terms):
            await end_replaced(self._runtime.database)
        return Receipt(id, id in duplicates)

    async def _progress(self, id: str, downstream: bool) -> Progress:
        return await progress_of(self._runtime.database, id, downstream=downstream)


def _admin_of(runtime: Runtime) -> Admin:
    wiring = runtime.wiring
    commands = {
        name: wiring.routes[name][0].name for name, cls in wiring.types.items() if issubclass(cls, Command)
    }
    return Admin(runtime, wiring.handlers, commands, declared_models(runtime))


def _id_of(id: Receipt | str) -> str:
    if isinstance(id, Message):
        raise InvalidMessage(
            f"Give the receipt or the id that sending returned, not the {type(id).__name__}."
        )
    return id.id if isinstance(id, Receipt) else check_text("id", id)
