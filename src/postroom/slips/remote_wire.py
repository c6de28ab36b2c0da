"""What remote steps send: requests and answers, their reply addresses, and handing one to a transport."""

import os
import socket
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from pydantic_core import from_json, to_json

from postroom.engine.attempt import Attempt
from postroom.engine.deferrals import RetryLater
from postroom.engine.errors import PermanentFailure, Postpone, explain
from postroom.engine.outages import back_off, transport_errors
from postroom.engine.runtime import Runtime
from postroom.model.cloudevents import HEADERS, event_of
from postroom.model.codec import codec_for
from postroom.model.envelope import Receipt
from postroom.model.errors import (
    ConfigurationError,
    InvalidMessage,
    PostroomError,
    Reject,
    Unavailable,
    nearest,
    storable,
)
from postroom.model.limits import MAX_BYTES, too_deep
from postroom.model.transport import NotSent, Undelivered, scheme_of
from postroom.slips.documents import SlipDocument
from postroom.slips.records import Failure, Route
from postroom.slips.steps import NoRoute
from postroom.slips.uris import check_uri, masked, scrubbed
from postroom.telemetry import active_spans

STEP = "postroom.step"
UNDO = "postroom.undo"
REPLY = "postroom.reply"
NO_ROUTE = "no_route"  # the code of an error that says there is no such activity
# A request is known by its source and id, which must not depend on the app whose worker sends it.
SOURCE = "urn:postroom:slips"
_FIELDS = {"document": dict, "error": str, "code": str, "version": int, "token": str}
_FORMAT = 'An answer is {"document": {...}}, {"error": "why"}, or {} to leave the document as it is.'

_HTTP = ("http", "https")
_AMQP = ("amqp", "amqps")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_WILDCARDS = ("0.0.0.0", "::")
_DESTINATION = ("queue", "exchange", "routing_key")

_OFFER_DELAY = 10  # seconds until work that one worker could not send is offered to all again
_MAY_HAVE_RUN = ("http-302", "http-303")  # some servers answer so once they have acted on a POST
_NOT_SENT = (NotSent, ConnectionRefusedError, socket.gaierror, ConfigurationError)


class StepReceipt(Receipt):
    """The receipt of a request or a reply. Its id is no message's, so it has no outcome to look up."""


@dataclass(frozen=True)
class StepRequest:
    document: dict[str, Any]
    routes: list[Route] = field(default_factory=list)
    slip_id: str = ""
    kind: str = ""
    version: int = 1
    failure: Failure | None = None
    token: str | None = None
    undoes: str | None = None  # the id of the step's request
    completed: bool = False  # whether its slip has seen that request succeed

    @classmethod
    def read(cls, text: str) -> "StepRequest":
        return codec_for(cls).decode(text, 1)

    @property
    def carried(self) -> SlipDocument:
        return SlipDocument(SlipDocument.of(self.document).data, self.kind, self.version)


@dataclass(frozen=True, slots=True)
class RemoteAnswer:
    document: dict[str, Any] | None = None
    error: str | None = None
    code: str | None = None
    version: int | None = None  # of the document's class, if the step has upcast it
    token: str | None = None  # in a reply that is a CloudEvent

    @classmethod
    def read(cls, body: bytes) -> "RemoteAnswer":
        """Parse an answer. Unknown fields are refused, or a bare document would lose its changes."""
        if len(body) > MAX_BYTES or too_deep(body):
            raise InvalidMessage(f"The answer, of {len(body):,} bytes, is too large or nested too deep.")
        try:
            data = from_json(body.removeprefix(b"\xef\xbb\xbf").strip() or b"{}", allow_inf_nan=False)
        except ValueError as error:
            raise InvalidMessage(f"The answer is not JSON: {error}. {_FORMAT}") from None
        if not isinstance(data, dict):
            raise InvalidMessage(f"The answer is a {type(data).__name__}. {_FORMAT}")
        for name, value in data.items():
            if name not in _FIELDS:
                raise InvalidMessage(
                    f"The answer has the field {name!r:.80}.{nearest(name, _FIELDS)} {_FORMAT}"
                )
            if value is not None and type(value) is not _FIELDS[name]:
                raise InvalidMessage(f"The answer's {name} is a {type(value).__name__}. {_FORMAT}")
            if isinstance(value, str):
                data[name] = storable(value)
        if data.get("document"):
            SlipDocument.of(data["document"])
        return cls(**data)

    def text(self) -> str:
        return to_json(
            {name: value for name in _FIELDS if (value := getattr(self, name)) is not None}
        ).decode()

    def applied_to(self, document: SlipDocument) -> SlipDocument:
        if self.document is None:
            return document
        return SlipDocument(self.document, document.kind, max(self.version or 1, document.version))


def is_one_way(address: str) -> bool:
    return scheme_of(address) in (*_AMQP, "file")


class ReplyAddresses:
    def __init__(self, runtime: Runtime) -> None:
        self.served: str | None = None  # by `postroom serve`
        self._addresses = runtime.addresses
        self._listened: list[str] = [each.url for each in runtime.wiring.services if hasattr(each, "url")]

    def for_step(self, route: str, token: str) -> str | None:
        """The address to which a route should reply, if any. It holds no credentials but the token."""
        given = [check_uri(each, ConfigurationError) for each in os.getenv("POSTROOM_REPLY_URL", "").split()]
        own = [*given, *map(_inbox, self._listened)]
        if self.served and _reaches(route, self.served):
            own.append(self.served)
        kin = _HTTP if scheme_of(route) in _HTTP else (scheme_of(route),)
        suited = [each for each in own if scheme_of(each) in kin]
        if not (found := suited if suited or kin == _HTTP else own):
            return None
        scheme, _, rest = found[0].partition("://")
        host, slash, path = rest.partition("/")
        address = f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"
        return f"{address.rstrip('/')}/replies/{token}" if scheme in _HTTP else address

    def check(self, given: object) -> str:
        """Check a request's reply address. A folder is refused unless this service uses folders."""
        address = check_uri(given, InvalidMessage)
        try:
            urlsplit(address).port  # noqa: B018
            self._addresses.check(address)
        except (ConfigurationError, ValueError) as error:
            raise InvalidMessage(f"This service cannot reply to that replyto. {error}") from None
        uses_folders = "file" in map(scheme_of, self._listened)
        if scheme_of(address) == "file" and not (uses_folders or self._addresses.registered(address)):
            raise InvalidMessage(
                "This service replies into a folder only if it listens on one, or names it in app.transport."
            )
        return address

    def with_login(self, address: str) -> str:
        """On a broker where this service listens, it replies as the same user."""
        theirs = urlsplit(address)
        if theirs.scheme in _AMQP and not theirs.username:
            for ours in map(urlsplit, self._listened):
                if _broker(ours) == _broker(theirs):
                    options = [each for each in parse_qsl(ours.query) if each[0] not in _DESTINATION]
                    options += [each for each in parse_qsl(theirs.query) if each[0] in _DESTINATION]
                    return ours._replace(query=urlencode(options)).geturl()
        return address


def _inbox(listened: str) -> str:
    """The address of a listener's queue or folder, without its bindings and options."""
    place, _, query = listened.partition("?")
    queue = urlencode([each for each in parse_qsl(query) if each[0] == "queue"])
    return f"{place}?{queue}" if queue else place


def _broker(url: SplitResult) -> tuple[object, ...]:
    return url.scheme, url.hostname, url.port or (5671 if url.scheme == "amqps" else 5672), url.path or "/"


def _reaches(route: str, served: str) -> bool:
    host = urlsplit(served).hostname
    return host not in _WILDCARDS and (host not in _LOOPBACK or urlsplit(route).hostname in _LOOPBACK)


class Unreached(NoRoute, PostroomError):
    """It is certain that the event did not arrive. Another attempt may do better."""


class NoSuchStep(NoRoute, Reject):
    """Nothing at the address performs the step."""


class LeftToOthers(RetryLater):
    """This worker cannot send the event, and another may: one of a newer release, or of another app."""

    def __init__(self, reason: str) -> None:
        super().__init__(_OFFER_DELAY, reason, give_up=None)


async def send(attempt: Attempt, address: str, data: str, *hidden: str, **attributes: Any) -> bytes | None:
    """Raises Reject, Unreached or LeftToOthers if the event was not taken. Otherwise it may have been."""
    runtime, envelope = attempt.runtime, attempt.envelope
    if not runtime.addresses.carries(address):
        raise LeftToOthers(
            f"It waits for a worker with a transport for {masked(address)!r:.200}. See app.transport."
        )
    if spans := active_spans():
        envelope = replace(envelope, headers=spans.create(envelope, "command", {}))
    attributes |= {"source": SOURCE, "causationid": envelope.id, "postroomversion": None}
    body = event_of(runtime.wiring.app, envelope, 1, data, **attributes).encode()
    try:
        with transport_errors():
            return await runtime.addresses.transport(address).send(address, body, HEADERS)
    except Exception as error:
        reason, code = explain(error)
        reason = scrubbed(reason, address, *hidden)
        failure: Exception
        if isinstance(error, Unavailable):  # as when a broker is away
            failure = Postpone(reason, back_off(attempt, error, reason), releases_keys=True)
        elif isinstance(error, RetryLater):
            reason = scrubbed(error.reason, address, *hidden)
            failure = RetryLater(error.delay, reason, limit=error.limit, give_up=error.give_up)
        elif code in _MAY_HAVE_RUN:
            failure = PermanentFailure(reason)
        elif isinstance(error, Reject):
            failure = (NoSuchStep if code == "http-404" else Reject)(reason, code=code)
        else:
            failure = Unreached(reason) if _was_not_sent(error) else Undelivered(reason)
    raise failure  # out here, so that no traceback shows the original


def _was_not_sent(error: BaseException) -> bool:
    causes = list(_causes(error))
    return not any(isinstance(each, TimeoutError) for each in causes) and any(
        isinstance(each, _NOT_SENT)
        # A client that tries several addresses of one host groups their errors.
        or (isinstance(each, ExceptionGroup) and all(map(_was_not_sent, each.exceptions)))
        for each in causes
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Also those that `raise ... from None` hides, as the built-in transports do."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
