"""A slip's document, which each activity reads as a class of its own."""

from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json, to_json

from postroom.engine.errors import DEPLOY_DELAY, Postpone
from postroom.model.codec import Codec, codec_for
from postroom.model.errors import InvalidMessage
from postroom.model.limits import MAX_BYTES, MAX_DEPTH, too_deep
from postroom.model.messages import stored_aliases, stored_name
from postroom.model.roundtrip import invalid, write
from postroom.model.schema import Schema
from postroom.model.unknown_fields import UnknownFields

# The messages that carry a document must still have room for a failure.
MAX_DOCUMENT_BYTES = MAX_BYTES - 128 * 1024


@dataclass(frozen=True, slots=True)
class SlipDocument:
    data: dict[str, Any]
    kind: str = ""  # the class that it started as, whose versions alone are upcast
    version: int = 1

    @classmethod
    def of(cls, value: object) -> "SlipDocument":
        if isinstance(value, SlipDocument):
            return value
        if isinstance(value, Mapping):
            return cls(_data(_plain(value)))
        if not is_record(type(value)):
            raise InvalidMessage(
                f"A slip's document is an instance of a dataclass or a pydantic model, or a dict of JSON "
                f"data, not {value!r:.80}."
            )
        codec = codec_for(type(value))
        return cls(_data(codec.encode(value)), stored_name(type(value)), codec.version)

    def read(self, kind: type) -> Any:
        """A copy as an instance of `kind`, which may be dict."""
        text = to_json(self.data).decode()
        if kind is dict:
            return from_json(text)
        codec: Codec[Any] = codec_for(kind)
        return codec.decode(text, self._version_for(codec))

    def read_to_change(self, kind: type) -> tuple[Any, UnknownFields | None]:
        """As `read`, with the fields that `kind` lacks, to pass to `changed_to`."""
        if kind is dict:
            return self.read(dict), None
        codec: Codec[Any] = codec_for(kind)
        return codec.decode_to_change(to_json(self.data).decode(), self._version_for(codec))

    def changed_to(self, value: Any, unknown: UnknownFields | None) -> "SlipDocument":
        """With the fields of `value`, and those that its class lacks."""
        if isinstance(value, dict):
            return SlipDocument(_data(_plain(value)), self.kind, self.version)
        codec = codec_for(type(value))
        version = codec.version if codec.version == self.version or self._is_a(codec.kind) else self.version
        return SlipDocument(_data(codec.encode_with(value, unknown)), self.kind, version)

    def _version_for(self, codec: Codec[Any]) -> int:
        """The version at which a class reads it. Raises Postpone if that is newer than the class."""
        if self.version == codec.version or not self._is_a(codec.kind):
            return codec.version
        if self.version > codec.version:
            raise Postpone(
                f"It waits for a worker that knows version {self.version} of {self.kind}.", DEPLOY_DELAY
            )
        return self.version

    def _is_a(self, kind: type) -> bool:
        return self.kind == stored_name(kind) or self.kind in stored_aliases(kind)


def is_record(cls: object) -> bool:
    """Whether it is a dataclass or a pydantic model, as the class of a document or an answer must be."""
    return isinstance(cls, type) and (is_dataclass(cls) or issubclass(cls, BaseModel))


@cache
def _plain_schema() -> Schema:
    return Schema(dict[str, Any], SlipDocument, "document")


def _plain(value: Mapping[str, Any]) -> str:
    try:
        return write(_plain_schema(), dict(value))
    except Exception as error:
        raise invalid("document", error) from error


def _data(text: str) -> dict[str, Any]:
    raw = text.encode()
    if len(raw) > MAX_DOCUMENT_BYTES or too_deep(b"[%b]" % raw):
        raise InvalidMessage(
            f"A slip's document may have {MAX_DOCUMENT_BYTES:,} bytes of JSON, nested {MAX_DEPTH - 1} deep. "
            f"This one, of {len(raw):,} bytes, is past that. Keep large data elsewhere, and refer to it."
        )
    data = from_json(raw)
    if not isinstance(data, dict):
        raise InvalidMessage(f"A slip's document must have named fields, not be a {type(data).__name__}.")
    return data
