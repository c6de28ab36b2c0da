"""What travels with a message, the options that set it, and what senders and readers get back."""

import inspect
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict

from postroom.model.ancestry import NO_ANCESTRY, Ancestry
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError, InvalidMessage, PostroomError, nearest, storable
from postroom.model.random_bits import random_bits

MAX_ID_LENGTH = 255
MAX_HEADER_BYTES = 64 * 1024
MAX_PRIORITY = 100
# A day inside datetime's range, so that a time can be shown in any zone.
_EARLIEST = datetime(1, 1, 2, tzinfo=UTC)
_LATEST = datetime(9999, 12, 31, tzinfo=UTC)


@dataclass(slots=True)
class Envelope:
    """A message's identity and origin. A handler finds it in `Context.envelope`.

    Treat it as read-only: to set these values, give `SendOptions` when sending.
    """

    id: str
    """The id given when sending, or else a version 7 UUID."""
    name: str
    """The stored name of the message's class."""
    created_at: datetime
    """When it was sent, in UTC. A delay does not move it."""
    actor: str | None
    """Who sent it. All that it causes inherits this, unless it is given another."""
    correlation_id: str
    """The id of the first message of its chain, which may be this one."""
    causation_id: str | None = None
    """The id of the message whose handler sent it, or `None` if it began its chain."""
    saga_id: str | None = None
    """The one given when sending, or else that of the nearest saga among its causes."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Those given when sending, over those inherited from its cause."""
    _ancestry: Ancestry = field(default=NO_ANCESTRY, repr=False, compare=False)

    @property
    def scheduled_for(self) -> datetime | None:
        """The due time, in UTC, on a message that a schedule sent. What that causes does not inherit it."""
        due = self._ancestry.scheduled_for
        return datetime.fromisoformat(due) if due else None


class SendOptions(TypedDict, total=False):
    """The keyword options of every way to send. A bad one raises `InvalidMessage`."""

    id: str
    """An idempotency key of up to 255 characters, which becomes the message's id.

    The same id and content again stores nothing, and other content raises `Conflict`. Ids are one namespace
    for the whole database, and stay used after pruning.
    """
    actor: str
    """Who sends it, in up to 255 characters. All that it causes inherits this."""
    delay: Duration
    """How long until it is due. It takes its place in line then, and blocks nothing before."""
    at: datetime
    """When it is due, with a time zone. Give this or `delay`, not both."""
    saga_id: str
    """The instance that it is for, in a saga whose step has no `by`."""
    headers: Mapping[str, str]
    """Up to 64 KiB of your own text. All that it causes inherits and stores them again."""
    priority: int
    """From -100 to 100, higher first, in place of its handlers' own. What it causes does not inherit this."""
    timer: str
    """Names a delayed command, in up to 255 characters. Names are one namespace for the whole database.

    It atomically replaces the command of that name that has not started, due or not, whose outcome is then
    `"cancelled"`. So it moves a deadline, and it debounces. It costs one more write when the command starts.
    """
    timer_cap: Duration
    """With `timer`: it is due this long after the first of those that replaced one another, at the latest."""
    expires: Duration | datetime
    """A command that has not started by then never does. A duration counts from the send, not the due time.

    Its outcome is `"cancelled"`, and `CommandFailed` follows with the code `"expired"`. It costs one more
    write when the command starts.
    """


# The options that can end a command before it starts.
START_TERMS = ("timer", "expires")


@dataclass(frozen=True, slots=True)
class Receipt:
    """What a send returns: the message is stored, but need not have run. Pass it to `Bus.wait`."""

    id: str
    """The message's id."""
    duplicate: bool = False
    """Whether an earlier send of this id had stored the message, so that this one stored nothing."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a message ended. Get one from `Bus.wait` or `Bus.outcome`."""

    status: Literal["done", "rejected", "failed", "cancelled"]
    """The worst among its handlers.

    `"failed"` means a dead letter, so a retry by an operator can still change it. `"cancelled"` means that it
    was withdrawn, replaced or aborted, or that it expired.
    """
    result: Any = None
    """What a command's handler returned, as JSON data. `Bus.call` gives it as its declared type."""
    errors: Mapping[str, str] = field(default_factory=dict)
    """The reason or the error of each handler that rejected it or failed, by the handler's name."""


def new_id() -> str:
    """A version 7 UUID. Ids sort by time to a quarter of a microsecond, and share no state across forks."""
    milliseconds, rest = divmod(time.time_ns(), 1_000_000)
    text = ((milliseconds << 16 | 0x7000 | rest // 245) << 64 | 1 << 63 | random_bits()).to_bytes(16).hex()
    return f"{text[:8]}-{text[8:12]}-{text[12:16]}-{text[16:20]}-{text[20:]}"


def looks_generated(id: str) -> bool:
    """Whether `new_id` could have made it."""
    return re.fullmatch(r"[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[\da-f]{4}-[\da-f]{12}", id) is not None


def check_text(field: str, value: object) -> str:
    """`value` if every store keeps it exactly as an id; else InvalidMessage, naming `field`."""
    if not isinstance(value, str):
        fix = " Put `await` before the call that gave it." if inspect.iscoroutine(value) else ""
        raise InvalidMessage(f"{field} must be a str, not {type(value).__name__}.{fix}")
    if not 0 < len(value) <= MAX_ID_LENGTH:
        raise InvalidMessage(f"{field} must have 1 to {MAX_ID_LENGTH} characters, not {len(value):,}.")
    _check_characters(field, value)
    return value


def check_actor(actor: object) -> str | None:
    """`actor` if it is None or a name that can be stored; else InvalidMessage."""
    return None if actor is None else check_text("actor", actor)


def check_reason(reason: object) -> str:
    """A user's reason for a cancellation or a refusal, as it is stored."""
    if not isinstance(reason, str):
        raise InvalidMessage(f"reason must be a str, not {type(reason).__name__}.")
    return storable(reason)


def check_options(options: Mapping[str, Any]) -> None:
    """Raise InvalidMessage, naming the option, unless `options` are valid SendOptions."""
    for name, value in options.items():
        if name in ("id", "actor", "saga_id", "timer"):
            check_text(name, value)
        elif name == "at" or (name == "expires" and isinstance(value, datetime)):
            check_time(name, value)
        elif name in ("delay", "timer_cap", "expires"):
            _check_duration(name, value)
        elif name == "headers":
            _check_headers(value)
        elif name == "priority":
            check_priority(value, InvalidMessage)
        else:
            known = SendOptions.__annotations__
            raise InvalidMessage(
                f"There is no option {name!r}.{nearest(name, known)} The options are {', '.join(known)}."
            )
    if "delay" in options and "at" in options:
        raise InvalidMessage("Give delay or at, not both.")
    if "timer_cap" in options and "timer" not in options:
        raise InvalidMessage("timer_cap bounds the wait of a named timer. Give timer too, or remove it.")


def check_priority(value: object, error: type[PostroomError]) -> int:
    """`value` as a plain int, if it is a priority. Else `error` is raised."""
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) <= MAX_PRIORITY:
        return int(value)
    raise error(
        f"priority must be a whole number from -{MAX_PRIORITY} to {MAX_PRIORITY}, not {value!r:.80}. "
        "Higher runs first."
    )


def _check_characters(field: str, text: str) -> None:
    if "\0" in text:
        raise InvalidMessage(f"{field} must not contain the NUL character: {text!r:.80}.")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InvalidMessage(f"{field} has a lone surrogate, so it is not text: {text!r:.80}.") from None


def _check_duration(option: str, duration: Duration) -> None:
    try:
        length = seconds(duration, option)
    except ConfigurationError as error:
        raise InvalidMessage(str(error)) from None
    if time.time() + length > _LATEST.timestamp():
        raise InvalidMessage(f"{option} must end before the year 9999 does, and {length:g} seconds do not.")


def check_time(option: str, at: object) -> None:
    """Raise InvalidMessage, naming `option`, unless `at` is a time with a zone that every store keeps."""
    if not isinstance(at, datetime):
        raise InvalidMessage(f"{option} must be a datetime, not {type(at).__name__}.")
    if at.utcoffset() is None:
        raise InvalidMessage(f"{option} must have a time zone, and {at} has none. Add tzinfo=datetime.UTC.")
    if not _EARLIEST <= at <= _LATEST:
        raise InvalidMessage(f"{option} must be from {_EARLIEST.date()} to {_LATEST.date()}, not {at}.")


def _check_headers(headers: object) -> None:
    if not isinstance(headers, Mapping):
        raise InvalidMessage(f"headers must map str to str, not be a {type(headers).__name__}.")
    size = 0
    for name, value in headers.items():
        if not (isinstance(name, str) and isinstance(value, str)):
            raise InvalidMessage(f"headers must map str to str, not {name!r:.80} to {value!r:.80}.")
        _check_characters("A name in headers", name)
        _check_characters(f"headers[{name!r:.80}]", value)
        size += len(name.encode()) + len(value.encode())
        if size > MAX_HEADER_BYTES:
            raise InvalidMessage(
                f"headers are over the limit of {MAX_HEADER_BYTES // 1024} KiB. Put the data in the message."
            )


@dataclass(slots=True)
class Change:
    """An event with its place: what an aggregate emits, and what a subscriber receives.

    An `EventSource` of your own makes one as `Change(event)`. The store fills in the rest.
    """

    event: Any
    """The event, as an instance of its class."""
    version: int | None = None
    """Its number in its stream, from 1. `None` for an event that was published and not emitted."""
    envelope: Envelope | None = field(default=None, kw_only=True)
    """Its id, time, actor and causes. `None` until it is saved."""
    stream: str | None = field(default=None, kw_only=True)
    """`"<aggregate's name>/<id>"`, or `None` for an event that was published and not emitted."""
    position: int | None = field(default=None, kw_only=True)
    """Its place in the log, for use as a `cursor`. `None` where it is not known or there is no one order."""
