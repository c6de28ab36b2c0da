"""CloudEvents 1.0 in JSON, and a message's envelope as the attributes of one."""

import json
import re
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from itertools import islice
from types import MappingProxyType
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote
from uuid import UUID

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Json, ValidationError

from postroom.model.ancestry import Ancestry
from postroom.model.envelope import Envelope, check_options, check_text
from postroom.model.errors import InvalidMessage
from postroom.model.limits import MAX_BYTES
from postroom.model.parsing import items, members, with_member
from postroom.model.roundtrip import invalid

STRUCTURED = "application/cloudevents+json"
BATCH = "application/cloudevents-batch+json"
HEADERS: Mapping[str, str] = MappingProxyType({"content-type": STRUCTURED})
MAX_BODY = MAX_BYTES + 1024 * 1024  # the largest message, with room for its attributes
MAX_BATCH = 1000

_REQUIRED = ("specversion", "id", "source", "type")
_STRING_ATTRIBUTES = (*_REQUIRED, "datacontenttype", "dataschema", "subject", "time")
_NAME = re.compile(r"[a-z0-9]+")
_MEDIA_TYPE = re.compile(r"[\w!#$&^.+-]+/[\w!#$&^.+-]+\s*(;.*)?", re.ASCII)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:([0-5]\d|60)(\.\d+)?(Z|[+-]\d\d:[0-5]\d)", re.ASCII)
_QUOTED_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

_TRACE_HEADERS = ("traceparent", "tracestate")

_Name = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=1000)]
_Instance = Annotated[list[_Name], Field(min_length=3, max_length=3)]


class TooLarge(InvalidMessage):
    """A body or a batch is past its limit."""


@dataclass(frozen=True, slots=True)
class CloudEvent:
    """`attributes` has all but the data, extensions included. `data` is JSON text, exactly as it came."""

    attributes: Mapping[str, Any]
    data: str | None = None

    @property
    def id(self) -> str:
        return str(self.attributes["id"])

    @property
    def source(self) -> str:
        return str(self.attributes["source"])

    @property
    def type(self) -> str:
        return str(self.attributes["type"])

    def encode(self) -> bytes:
        """The body in structured mode, to be sent with HEADERS. Attributes that are None are left out."""
        given = {name: value for name, value in self.attributes.items() if value is not None}
        return with_member({"specversion": "1.0", **given}, "data", self.data or "null")


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def read_events(body: bytes, headers: Mapping[str, str]) -> list[CloudEvent]:
    """Parses a body in structured, binary or batch mode, or raises InvalidMessage.

    The headers tell the mode. The default is structured.
    """
    if len(body) > MAX_BODY:
        raise TooLarge(f"The body has {len(body):,} bytes, and the limit is {MAX_BODY:,}.")
    headers = {name.lower(): value for name, value in headers.items()}
    mode = media_type(headers.get("content-type", ""))
    try:
        if mode not in (STRUCTURED, BATCH) and any(name.startswith("ce-") for name in headers):
            return [_binary(body, headers)]
        text = body.decode("utf-8-sig")
        return _batch(text) if mode == BATCH else [_structured(text)]
    except (ValueError, RecursionError) as error:
        raise InvalidMessage(f"The body is not a CloudEvent in UTF-8 JSON: {error}.") from None


def _batch(text: str) -> list[CloudEvent]:
    texts = list(islice(items(text), MAX_BATCH + 1))
    if len(texts) > MAX_BATCH:
        raise TooLarge(f"A batch may have up to {MAX_BATCH:,} events. Split it.")
    events = []
    for index, each in enumerate(texts):
        try:
            events.append(_structured(each))
        except (InvalidMessage, ValueError) as error:
            raise InvalidMessage(f"events[{index}]: {error}") from None
    return events


def _binary(body: bytes, headers: Mapping[str, str]) -> CloudEvent:
    attributes = {name[3:]: _header_text(value) for name, value in headers.items() if name.startswith("ce-")}
    if "content-type" in headers:
        attributes["datacontenttype"] = headers["content-type"]
    return CloudEvent(_checked(attributes), body.decode("utf-8-sig") or None)


def _header_text(value: str) -> str:
    """Decodes a header as the HTTP binding says: first a quoted string, and then percent-encoding."""
    if quoted := _QUOTED_STRING.fullmatch(value):
        value = re.sub(r"\\(.)", r"\1", quoted[1])
    return unquote(value, errors="strict")


def _structured(text: str) -> CloudEvent:
    given = {name: value for name, value in members(text).items() if value != "null"}
    data, encoded = given.pop("data", None), given.pop("data_base64", None)
    attributes = _checked({name: json.loads(value) for name, value in given.items()})
    if encoded is not None:
        if data is not None:
            raise InvalidMessage("A CloudEvent has data or data_base64, not both.")
        if not encoded.startswith('"'):
            raise InvalidMessage("data_base64 must be a string.")
        data = b64decode(json.loads(encoded), validate=True).decode("utf-8-sig")
    return CloudEvent(attributes, data)


def _checked(attributes: dict[str, Any]) -> dict[str, Any]:
    if missing := [name for name in _REQUIRED if name not in attributes]:
        raise InvalidMessage(f"The CloudEvent has no {' and no '.join(missing)}.")
    for name, value in attributes.items():
        if not _NAME.fullmatch(name):
            raise InvalidMessage(f"The attribute {name!r:.80} must be named with a-z and 0-9 only.")
        if expected := _violated_rule(name, value):
            raise InvalidMessage(f"The attribute {name:.80} must be {expected}, not {value!r:.80}.")
    return attributes


def _violated_rule(name: str, value: Any) -> str | None:
    """What the attribute must be, if it is not that. None if it is valid."""
    if isinstance(value, str) and _CONTROL_CHARACTER.search(value):
        return "text with no control characters"
    if name not in _STRING_ATTRIBUTES:
        fits = isinstance(value, str) or (isinstance(value, int) and -(2**31) <= value < 2**31)
        return None if fits else "a string, a boolean or a 32-bit integer"
    if not (isinstance(value, str) and value):
        return "a string that is not empty"
    if name == "specversion" and value != "1.0":
        return "'1.0'"
    if name == "datacontenttype" and not _MEDIA_TYPE.fullmatch(value):
        return "a media type such as application/json"
    if name == "time" and not _is_time(value.upper()):
        return "an RFC 3339 time such as 2030-04-05T17:31:00Z"
    return None


def _is_time(text: str) -> bool:
    try:
        datetime.fromisoformat(text[:17] + "00" + text[19:])  # datetime knows no leap second
    except ValueError:
        return False
    return bool(_TIME.fullmatch(text))


_UtcTime = Annotated[
    str,
    Field(pattern=r"T[0-9:.]+\+00:00$"),
    AfterValidator(lambda text: datetime.fromisoformat(text).isoformat()),
]


class _ReceivedAncestry(BaseModel):
    """Validates an Ancestry from another service. It lacks the field that marks a saga's timeout."""

    instances: dict[_Name, Annotated[list[_Name], Field(min_length=2, max_length=2)]] = Field(
        {}, max_length=100
    )
    sender: _Instance | None = None
    to: _Instance | None = None
    given: Literal["here", "earlier"] | None = None
    via: list[_Name] | None = Field(None, max_length=100)
    scheduled_for: _UtcTime | None = None


class _Extensions(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    postroomversion: int | None = Field(None, ge=1)
    postroomactor: str | None = None
    postroomsagaid: str | None = None
    postroomancestry: Json[_ReceivedAncestry] | None = None
    postroomheaders: Json[dict[str, str]] | None = None
    correlationid: str | None = None
    causationid: str | None = None
    traceparent: str | None = None
    tracestate: str | None = None


def event_of(app: str, envelope: Envelope, version: int, payload: str, **extensions: Any) -> CloudEvent:
    """The CloudEvent with which the app called `app` passes on a stored message."""
    ancestry = envelope._ancestry._replace(
        via=[*(envelope._ancestry.via or ()), app],
        priority=None,
        notice=None,
        reports_to=None,
        has_terms=False,
    )
    headers = {name: value for name, value in envelope.headers.items() if name not in _TRACE_HEADERS}
    attributes = {
        "id": envelope.id,
        "source": f"/{quote(app, safe='')}",
        "type": envelope.name,
        "time": envelope.created_at.isoformat(),
        "datacontenttype": "application/json",
        "correlationid": envelope.correlation_id,
        "causationid": envelope.causation_id,
        "postroomversion": version,
        "postroomactor": envelope.actor,
        "postroomsagaid": envelope.saga_id,
        "postroomancestry": json.dumps(ancestry.data()),
        "postroomheaders": json.dumps(headers) if headers else None,
        **{name: envelope.headers.get(name) for name in _TRACE_HEADERS},
    }
    return CloudEvent({**attributes, **extensions}, payload)


def envelope_of(event: CloudEvent, now: datetime) -> tuple[Envelope, int | None]:
    """The envelope and the class version of a received event, or InvalidMessage.

    Only a message that postroom forwarded has a version, and it keeps its id. Any other gets an id that is
    derived from its source and id.
    """
    try:
        given = _Extensions.model_validate(event.attributes)
    except ValidationError as error:
        raise invalid("event", error) from None
    id = check_text("id", event.id) if given.postroomversion else _foreign_id(event)
    for name in ("postroomactor", "postroomsagaid", "correlationid", "causationid"):
        if (value := getattr(given, name)) is not None:
            check_text(name, value)
    trace: Mapping[str, str] = {name: value for name in _TRACE_HEADERS if (value := getattr(given, name))}
    headers = {**(given.postroomheaders or {}), **trace}
    check_options({"headers": headers})
    envelope = Envelope(
        id,
        event.type,
        now,
        given.postroomactor,
        given.correlationid or id,
        given.causationid,
        given.postroomsagaid,
        headers,
        Ancestry(**dict(given.postroomancestry or ())),
    )
    return envelope, given.postroomversion


def _foreign_id(event: CloudEvent) -> str:
    return str(UUID(bytes=blake2b(f"{event.source}\0{event.id}".encode(), digest_size=16).digest()))
