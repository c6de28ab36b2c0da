"""Sends messages, and waits for them."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar, Unpack

from reactivex import Observable

from postroom.admin import Admin
from postroom.admin.read_models import DeclaredModel
from postroom.engine.calling.attempt import refuse_in_handler
from postroom.engine.outbox import Outbox, not_a_message
from postroom.engine.outcomes import is_finished, outcome_of, require, result_of
from postroom.engine.runtime import Runtime
from postroom.engine.worker.worker import Settings, Worker
from postroom.model.change import Change
from postroom.model.codec import decode_result
from postroom.model.durations import Duration, seconds
from postroom.model.envelope import Outcome, Receipt, SendOptions, check_text
from postroom.model.errors import Failed, InvalidMessage, Reject, Unavailable
from postroom.model.messages import Command, Event, Message
from postroom.sagas.queries import Sagas
from postroom.slips.queries import Slips
from postroom.slips.requests import cancel_if_delayed
from postroom.slips.worklist import Worklist
from postroom.storage.joining.drivers import Handle
from postroom.storage.messages import cancel_timer
from postroom.storage.progress import Progress, Trailing, read_downstream, read_progress, read_trailing
from postroom.streams.live.streams import LiveStreams
from postroom.streams.tracking import bus_store
from postroom.transports.receiving import receive
from postroom.views.follower import Follower
from postroom.views.queries import Views

R = TypeVar("R")

_REASONS_SHOWN = 3


class Bus:
    """An app, connected to its database. Get one from `App.connect` or `App.run`, and use it on that loop."""

    def __init__(self, runtime: Runtime, worker: Worker | None = None) -> None:
        self._runtime = runtime
        self._worker = worker
        self._live = LiveStreams(runtime)
        wiring = runtime.wiring
        commands = {
            name: wiring.routes[name][0].name
            for name, cls in wiring.types.items()
            if issubclass(cls, Command)
        }
        self.streams = runtime.part(bus_store)
        self.views = Views(runtime.database)
        self.sagas = Sagas(runtime)
        self.slips = Slips(runtime)
        self.worklist = Worklist(runtime)
        models = {
            each.name: DeclaredModel(each.model.version, list(each.codecs(runtime)))
            for each in wiring.services
            if isinstance(each, Follower)
        }
        self.admin = Admin(runtime.database, wiring.handlers, commands, models)

    async def send(
        self, command: Command[Any], *, using: Handle = None, **options: Unpack[SendOptions]
    ) -> Receipt:
        """Validate a command and store it. It is durable on return, and concurrent sends share a commit.

        With `using`, a connection or session to the same database, it joins the caller's transaction: it
        commits or rolls back with that, and is as durable as that.
        """
        outbox = self._runtime.outbox()
        return await self._store(outbox, outbox.send(command, options).id, using)

    async def publish(self, event: Event, *, using: Handle = None, **options: Unpack[SendOptions]) -> Receipt:
        """As `send`, for an event."""
        outbox = self._runtime.outbox()
        return await self._store(outbox, outbox.publish(event, options).id, using)

    async def send_all(
        self,
        messages: Iterable[Message],
        *,
        ids: Iterable[str] | None = None,
        using: Handle = None,
        actor: str | None = None,
    ) -> list[Receipt]:
        """Store commands and events in one commit: all or none, in the order given."""
        outbox = self._runtime.outbox()
        common = {} if actor is None else {"actor": actor}
        sent = []
        for index, (message, id) in enumerate(_paired(messages, ids)):
            try:
                if not isinstance(message, Command | Event):
                    raise not_a_message("send_all takes commands and events", message)
                sent.append(outbox.add(message, common if ids is None else {**common, "id": id}).id)
            except InvalidMessage as error:
                raise InvalidMessage(f"messages[{index}]: {error}") from error
        seen = set(await self._runtime.commit(outbox.unit, using)) if sent else set()
        receipts = []
        for id in sent:
            receipts.append(Receipt(id, id in seen))
            seen.add(id)
        return receipts

    async def receive(
        self, body: bytes, headers: Mapping[str, str], *, actor: str | None = None
    ) -> list[Receipt]:
        """Take in what a Transport carried: CloudEvents in binary, structured or batch mode. All or none.

        Duplicates are dropped. `actor` replaces the one that an event names. Raises NotFound for what is not
        exposed, InvalidMessage, Conflict for a reused id, or Unavailable if it should be sent again later.
        """
        return await receive(self._runtime, body, headers, actor=actor)

    async def outcome(self, id: Receipt | str) -> Outcome | None:
        """How a message ended, or None while it has not. Raises NotFound for an unknown id."""
        progress = await self._progress(_id_of(id), False)
        return outcome_of(progress) if is_finished(progress) else None

    async def wait(self, id: Receipt | str, *, downstream: bool = False, timeout: Duration = 30) -> Outcome:
        """A message's outcome, once every handler has finished it or made it a dead letter.

        With `downstream` it also waits for all that the message caused, until views and projections show
        it, but not for timers. Raises TimeoutError, saying what it is waiting for; the message goes on.
        Inside a handler or a projection it raises at once.
        """
        refuse_in_handler("bus.wait")
        self._runtime.require_own_loop()
        return outcome_of(await self._finished(_id_of(id), downstream, seconds(timeout, "timeout")))

    async def call(self, command: Command[R], *, timeout: Duration = 30, **options: Unpack[SendOptions]) -> R:
        """Send and wait. Returns the handler's result, or raises Reject or Failed."""
        refuse_in_handler("bus.call")
        patience = seconds(timeout, "timeout")
        receipt = await self.send(command, **options)
        progress = await self._finished(receipt.id, False, patience)
        outcome = outcome_of(progress)
        if outcome.status == "rejected":
            raise Reject(progress.ended[0].error or "", code=progress.ended[0].code or "")
        if outcome.status != "done":
            causes = "".join(f" in {handler}: {error}" for handler, error in outcome.errors.items())
            ending = f"failed{causes}" if outcome.status == "failed" else "was cancelled."
            raise Failed(f"{type(command).__name__} {receipt.id!r} {ending}")
        result: R = decode_result(type(command), result_of(progress))
        return result

    async def cancel(self, id: Receipt | str) -> bool:
        """Withdraw a delayed message or slip that is not due yet. Returns whether there was one."""
        self._runtime.require_own_loop()
        id = _id_of(id)
        return await cancel_if_delayed(self._runtime, id) or await cancel_timer(self._runtime.database, id)

    async def drain(self, *, timeout: Duration = math.inf) -> None:
        """Work here, waiting out retries and other workers, until nothing can go on by itself.

        Timers, dead letters, stopped read models, paused and unknown work, and what they block, are left.
        """
        refuse_in_handler("bus.drain")
        self._runtime.require_own_loop()
        patience = seconds(timeout, "timeout")
        if self._worker:
            return await self._until_at_rest(self._worker.until_at_rest(), patience)
        async with Worker(self._runtime, Settings()) as worker:
            return await self._until_at_rest(worker.until_at_rest(), patience)

    def events(self, *kinds: type[Event], cursor: int | None = None) -> AsyncIterator[Change]:
        """The log's events of these classes (none: all) in order, past the position `cursor`, then live.

        It never skips or repeats, waits out outages, needs no worker, holds one page at most, and ends when
        the bus closes. Without a cursor it starts at this call, which blocks for one read to fix that moment.
        """
        return self._live.events(kinds, cursor)

    def observe(self, *kinds: type[Event], cursor: int | None = None) -> Observable[Change]:
        """`events` as an observable. Each subscriber reads from the same start, on this loop."""
        return self._live.observe(kinds, cursor)

    async def _store(self, outbox: Outbox, id: str, using: Handle) -> Receipt:
        return Receipt(id, id in await self._runtime.commit(outbox.unit, using))

    async def _progress(self, id: str, downstream: bool) -> Progress:
        read = read_downstream if downstream else read_progress
        return require(id, (await read(self._runtime.database, [id])).get(id))

    async def _finished(self, id: str, downstream: bool, patience: float) -> Progress:
        with suppress(TimeoutError):
            async with asyncio.timeout(_limit(patience)):
                return await self._runtime.waiter.wait(id, downstream=downstream)
        try:
            async with asyncio.timeout(2):
                if is_finished(last := await self._progress(id, downstream)):
                    return last
                reasons = await self._reasons(id, downstream)
        except (Unavailable, TimeoutError) as error:
            reasons = [str(error).rstrip(".") or "the database does not answer"]
        raise TimeoutError(f"The message {id!r} has not finished after {patience:g} s: {_listed(reasons)}")

    async def _reasons(self, id: str, downstream: bool) -> list[str]:
        tree = await self.admin._tree(id)
        reasons = []
        for message in (each for _, each in tree.walk()) if downstream else [tree]:
            name = message.envelope.name
            reasons += [f"{name} {wait.text}" for wait in message.waits]
            for delivery in message.deliveries:
                record = delivery.record
                if record.status in ("waiting", "ready", "running", "retrying", "parked"):
                    waits = "".join(f", {wait.text}" for wait in delivery.waits[:_REASONS_SHOWN])
                    reasons.append(f"{name} is {record.status} for {record.handler}{waits}")
        if downstream:
            ids = [each.envelope.id for _, each in tree.walk()]
            reasons += dict.fromkeys(map(_trailing, await read_trailing(self._runtime.database, ids)))
        return reasons

    async def _until_at_rest(self, resting: Awaitable[None], patience: float) -> None:
        try:
            await asyncio.wait_for(resting, _limit(patience))
        except TimeoutError:
            status = await self.admin.status()
            left = [f"{each.backlog} for {each.name}" for each in status.handlers if each.backlog]
            lags = ((each.name, max(each.lag, each.rebuild_lag or 0)) for each in status.read_models)
            left += [f"{lag} for {name}" for name, lag in lags if lag]
            what = _listed(left or ["it was just ending"])
            raise TimeoutError(f"There is still work after {patience:g} s: {what}") from None


def _id_of(id: Receipt | str) -> str:
    return id.id if isinstance(id, Receipt) else check_text("id", id)


def _limit(patience: float) -> float | None:
    return None if patience == math.inf else patience


def _trailing(model: Trailing) -> str:
    causes = {
        f"has stopped {(model.error or '').rstrip('.')}": model.error,
        "is paused": model.paused,
        "no live worker has (if it was removed, use `postroom forget`)": not model.has_worker,
        "is being built": model.rebuilding,
    }
    cause = next((text for text, applies in causes.items() if applies), "is catching up")
    return f"{model.event} waits for the {model.kind} {model.model}, which {cause}"


def _listed(reasons: list[str]) -> str:
    more = len(reasons) - _REASONS_SHOWN
    return "; ".join(reasons[:_REASONS_SHOWN] or ["it is about to"]) + (
        f"; and {more} more." if more > 0 else "."
    )


def _paired(messages: Iterable[Message], ids: Iterable[str] | None) -> Iterable[tuple[Message, str]]:
    if not isinstance(messages, Iterable) or isinstance(messages, Message):
        raise InvalidMessage(f"send_all takes a list of messages, not a {type(messages).__name__}.")
    if ids is None:
        return ((message, "") for message in messages)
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
