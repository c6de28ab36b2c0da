"""A forward: the handler that passes a message to a transport."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from postroom.engine.calling.attempt import Attempt, current
from postroom.engine.calling.endings import (
    NO_RESULT,
    PermanentFailure,
    Postpone,
    commit_outcome,
    explain,
    failed,
)
from postroom.engine.telemetry.switch import active_spans
from postroom.engine.wiring.declarations import Declarations
from postroom.engine.wiring.functions import function_handler
from postroom.engine.wiring.handlers import Handler
from postroom.engine.wiring.injection import Injector
from postroom.engine.wiring.options import check_choice, check_options
from postroom.engine.wiring.signatures import Signature, is_async, takes
from postroom.model.cloudevents import HEADERS
from postroom.model.errors import ConfigurationError, Reject
from postroom.model.messages import Command, Event, stored_name
from postroom.model.retry import Retry
from postroom.model.transport import RetryAfter, scheme_of, without_secrets
from postroom.model.wire import event_of
from postroom.storage.progress import read_progress
from postroom.storage.units import FINAL_STATES, Unit, Write
from postroom.transports.answers import read_answer
from postroom.transports.pins import pin
from postroom.transports.schemes import ONE_WAY

_WAIT = 2  # seconds that one request waits for an outcome; a worker that stops waits for it in turn
_PAUSES = (0.05, 5.0)  # from one request to the next: a tenth of the message's age, within these
_SHUT_OUT = ("http-401", "http-403", "http-404")  # these say nothing of what became of the message
_RETRY = Retry(30, factor=2, max_delay=60)  # outlasts a deploy of the other side


class Forward:
    """The declaration that Module.forward makes."""

    def __init__(
        self, kind: type, to: str | Callable[[Any], str], until: str | None, options: Mapping[str, Any]
    ) -> None:
        if not (isinstance(kind, type) and issubclass(kind, Command | Event)):
            raise ConfigurationError(f"forward takes a class of commands or events, not {kind!r:.80}.")
        if not (isinstance(to, str) or (callable(to) and takes(to, 1) and not is_async(to))):
            raise ConfigurationError(
                "to must be an address, or a plain function that takes the message and returns one. "
                "For several addresses, write to=spread(*addresses, by=...)."
            )
        self._kind, self._to = kind, to
        self._until = None if until is None else check_choice(until, "until", ("accepted", "done"))
        self._options = check_options(options)
        self.signature = Signature(self.forward)

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler]:
        name = self._options.get("name") or f"{module.name}.forward.{stored_name(self._kind)}"
        if isinstance(self._to, str):
            try:
                injector.addresses.check(self._to)
                self._waits(self._to)
            except ConfigurationError as error:
                injector.mistakes.append(f"{name}: {error}")
        # A dead letter may have arrived all the same, so what is behind it must not overtake it.
        options = {"retry": _RETRY, "hold_keys": True, **self._options}
        handler = function_handler(name, (self._kind,), self.signature, options, module, injector)
        yield replace(handler, commit=_commit) if self._is_pinned else handler

    @property
    def _is_pinned(self) -> bool:
        return callable(self._to) and issubclass(self._kind, Command)

    def _waits(self, address: str) -> bool:
        scheme = scheme_of(address)
        if self._until is None:
            return issubclass(self._kind, Command) and scheme in ("http", "https")
        if self._until == "done" and scheme in ONE_WAY:
            raise ConfigurationError(
                f'until="done" needs an answer, and {scheme}:// carries none. Use HTTP, or until="accepted".'
            )
        return self._until == "done"

    async def forward(self, message: Any) -> Any:
        attempt = current.get()
        assert attempt
        address = self._to if isinstance(self._to, str) else self._to(message)
        try:
            attempt.runtime.addresses.check(address)
            waits = self._waits(address)
        except ConfigurationError as error:
            raise PermanentFailure(str(error)) from None
        if self._is_pinned:
            address, record = await pin(attempt, address)
            attempt.part(_unpinning).append(record.delete())
        started, where = time.monotonic(), without_secrets(address)
        answer = await _send(attempt, address, waits)
        if not waits:
            return NO_RESULT
        if answer is None:
            age = (attempt.now - attempt.envelope.created_at).total_seconds()
            pause = min(max(age / 10, _PAUSES[0]), _PAUSES[1]) - (time.monotonic() - started)
            raise Postpone(f"It waits for its outcome at {where}.", max(pause, 0))
        return read_answer(answer, type(message), where)


async def _send(attempt: Attempt, address: str, waits: bool) -> bytes | None:
    runtime, stored, envelope = attempt.runtime, attempt.stored, attempt.envelope
    if spans := active_spans():
        envelope = replace(envelope, headers=spans.create(envelope, stored.kind, {}))
    body = event_of(runtime.wiring.app, envelope, stored.version, stored.payload).encode()
    transport, slots = runtime.addresses.transport(address), attempt.lender.slots
    try:
        if not (waits and slots.has_room_aside()):
            return await transport.send(address, body, {**HEADERS, "prefer": "wait=0"} if waits else HEADERS)
        wait = int(min(_WAIT, (attempt.handler.timeout or 2 * _WAIT) / 2))
        async with slots.aside():
            return await transport.send(address, body, {**HEADERS, "prefer": f"wait={wait}"})
    except RetryAfter as error:
        raise Postpone(str(error), error.delay) from None
    except Reject as error:
        code = explain(error)[1]
        if code in _SHUT_OUT and stored.kind != "command":  # nobody hears of an event's rejection
            raise PermanentFailure(
                f"{error} Check the token, the address and `expose`, then retry this."
            ) from None
        if code in _SHUT_OUT and await _was_tried(attempt):
            raise PermanentFailure(
                f"{error} An earlier request may have delivered it, so it may yet run."
            ) from None
        raise


async def _was_tried(attempt: Attempt) -> bool:
    id, subscriber = attempt.stored.id, attempt.handler.name
    progress = (await read_progress(attempt.runtime.database, [id]))[id]
    return attempt.claim.crashes > 0 or any(
        each.error for each in progress.open if each.handler == subscriber
    )


def _unpinning(attempt: Attempt) -> list[Write]:
    return []


async def _commit(attempt: Attempt, worker: str, outcome: Unit | BaseException) -> Unit:
    """The pin goes with a result or a rejection. A dead letter keeps it for its retry."""
    unit = outcome if isinstance(outcome, Unit) else failed(attempt, worker, outcome)
    if unit.finish and unit.finish.state in FINAL_STATES:
        unit.writes += attempt.part(_unpinning)[-1:]
    return await commit_outcome(attempt, worker, unit)
