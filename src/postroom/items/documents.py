"""The documents that slips carry and work items show: JSON objects of a limited size."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from postroom.model.codec import codec_for
from postroom.model.errors import InvalidMessage
from postroom.model.limits import MAX_BYTES, MAX_DEPTH, too_deep
from postroom.model.roundtrip import invalid, write
from postroom.model.schema import Schema

# The messages that carry a document must still have room for a failure.
MAX_DOCUMENT_BYTES = MAX_BYTES - 128 * 1024


def document_data(value: object, owner: str) -> dict[str, Any]:
    """A user's document as JSON data. `owner`, such as "A slip", begins the text of an error."""
    if isinstance(value, Mapping):
        return read_document(_plain(value), owner)
    if not is_record(type(value)):
        raise InvalidMessage(
            f"{owner}'s document is an instance of a dataclass or a pydantic model, or a dict of JSON "
            f"data, not {value!r:.80}."
        )
    return read_document(codec_for(type(value)).encode(value), owner)


def is_record(cls: object) -> bool:
    """Whether it is a dataclass or a pydantic model, as the class of a document or an answer must be."""
    return isinstance(cls, type) and (is_dataclass(cls) or issubclass(cls, BaseModel))


@cache
def _plain_schema() -> Schema:
    return Schema(dict[str, Any], dict, "document")


def _plain(value: Mapping[str, Any]) -> str:
    try:
        return write(_plain_schema(), dict(value))
    except Exception as error:
        raise invalid("document", error) from error


def read_document(text: str, owner: str) -> dict[str, Any]:
    raw = text.encode()
    if len(raw) > MAX_DOCUMENT_BYTES or too_deep(b"[%b]" % raw):
        raise InvalidMessage(
            f"{owner}'s document may have {MAX_DOCUMENT_BYTES:,} bytes of JSON, nested {MAX_DEPTH - 1} deep. "
            f"This one, of {len(raw):,} bytes, is past that. Keep large data elsewhere, and refer to it."
        )
    data = from_json(raw)
    if not isinstance(data, dict):
        raise InvalidMessage(f"{owner}'s document must have named fields, not be a {type(data).__name__}.")
    return data
