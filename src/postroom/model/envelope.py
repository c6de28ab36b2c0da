"""What travels with a message, the options that set it, and what a sender gets back."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict

from postroom.model.ancestry import NO_ANCESTRY, Ancestry
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.noise import noise
from postroom.model.text import nearest

MAX_ID_LENGTH = 255
MAX_HEADER_BYTES = 64 * 1024
# A day inside datetime's range, so that a time can be shown in any zone.
_EARLIEST = datetime(1, 1, 2, tzinfo=UTC)
_LATEST = datetime(9999, 12, 31, tzinfo=UTC)


@dataclass(slots=True)
class Envelope:
    """A message's identity and origin. All that it causes inherits its actor and headers."""

    id: str
    name: str
    created_at: datetime  # UTC
    actor: str | None  # who created it
    correlation_id: str  # the id of the first message of the chain
    causation_id: str | None = None
    saga_id: str | None = None  # as given when sent, else that of the nearest saga among its causes
    headers: Mapping[str, str] = field(default_factory=dict)
    _ancestry: Ancestry = field(default=NO_ANCESTRY, repr=False, compare=False)


class SendOptions(TypedDict, total=False):
    """The keyword options of every send and publish."""

    id: str  # idempotency key: the same id and content again is a no-op, other content a Conflict
    actor: str
    delay: Duration  # a delayed message takes its place in line when due, and blocks nothing before
    at: datetime
    saga_id: str
    headers: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Receipt:
    """Proof that a message is stored. With `duplicate`, an earlier send of this id had stored it."""

    id: str
    duplicate: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a message ended: the worst status among its handlers. "failed" means a dead letter."""

    status: Literal["done", "rejected", "failed", "cancelled"]
    result: Any = None  # what a command's handler returned, as JSON data
    errors: Mapping[str, str] = field(default_factory=dict)  # by handler name


def new_id() -> str:
    """A version 7 UUID. Ids sort by time to a quarter of a microsecond, and share no state across forks."""
    milliseconds, rest = divmod(time.time_ns(), 1_000_000)
    text = ((milliseconds << 16 | 0x7000 | rest // 245) << 64 | 1 << 63 | noise()).to_bytes(16).hex()
    return f"{text[:8]}-{text[8:12]}-{text[12:16]}-{text[16:20]}-{text[20:]}"


def check_text(field: str, value: object) -> str:
    """`value` if every store keeps it exactly as an id; else InvalidMessage, naming `field`."""
    if not isinstance(value, str):
        raise InvalidMessage(f"{field} must be a str, not {type(value).__name__}.")
    if not 0 < len(value) <= MAX_ID_LENGTH:
        raise InvalidMessage(f"{field} must have 1 to {MAX_ID_LENGTH} characters, not {len(value):,}.")
    _check_characters(field, value)
    return value


def check_options(options: Mapping[str, Any]) -> None:
    """Raise InvalidMessage, naming the option, unless `options` are valid SendOptions."""
    for name, value in options.items():
        if name in ("id", "actor", "saga_id"):
            check_text(name, value)
        elif name == "delay":
            _check_delay(value)
        elif name == "at":
            _check_at(value)
        elif name == "headers":
            _check_headers(value)
        else:
            known = SendOptions.__annotations__
            raise InvalidMessage(
                f"There is no option {name!r}.{nearest(name, known)} The options are {', '.join(known)}."
            )
    if "delay" in options and "at" in options:
        raise InvalidMessage("Give delay or at, not both.")


def _check_characters(field: str, text: str) -> None:
    if "\0" in text:
        raise InvalidMessage(f"{field} must not contain the NUL character: {text!r:.80}.")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InvalidMessage(f"{field} has a lone surrogate, so it is not text: {text!r:.80}.") from None


def _check_delay(delay: Duration) -> None:
    try:
        length = seconds(delay, "delay")
    except ConfigurationError as error:
        raise InvalidMessage(str(error)) from None
    if time.time() + length > _LATEST.timestamp():
        raise InvalidMessage(f"delay must end before the year 9999 does, and {length:g} seconds do not.")


def _check_at(at: object) -> None:
    if not isinstance(at, datetime):
        raise InvalidMessage(f"at must be a datetime, not {type(at).__name__}.")
    if at.utcoffset() is None:
        raise InvalidMessage(f"at must have a time zone, and {at} has none. Add tzinfo=datetime.UTC.")
    if not _EARLIEST <= at <= _LATEST:
        raise InvalidMessage(f"at must be from {_EARLIEST.date()} to {_LATEST.date()}, not {at}.")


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
