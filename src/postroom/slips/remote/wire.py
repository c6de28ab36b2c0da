"""The data of a remote step's request, and its answer."""

from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json, to_json

from postroom.model.bounds import too_deep
from postroom.model.codec import codec_for
from postroom.model.envelope import Receipt
from postroom.model.errors import InvalidMessage
from postroom.model.limits import MAX_BYTES
from postroom.model.text import nearest, storable
from postroom.slips.documents import SlipDocument
from postroom.slips.records import Failure
from postroom.slips.routes import Route

STEP = "postroom.step"
UNDO = "postroom.undo"
REPLY = "postroom.reply"
NO_ROUTE = "no_route"  # the code of an error that says there is no such activity
# A request is known by its source and id, which must not depend on the app whose worker sends it.
SOURCE = "urn:postroom:slips"
_FIELDS = {"document": dict, "error": str, "code": str, "version": int, "token": str}
_FORMAT = 'An answer is {"document": {...}}, {"error": "why"}, or {} to leave the document as it is.'


class StepReceipt(Receipt):
    """Of a request or a reply. Its id is no message's, so there is no outcome to look up."""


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
class Answer:
    document: dict[str, Any] | None = None
    error: str | None = None
    code: str | None = None
    version: int | None = None  # of the document's class, if the step has upcast it
    token: str | None = None  # in a reply that is a CloudEvent

    @classmethod
    def read(cls, body: bytes) -> "Answer":
        """Unknown fields are refused: a service that sends the bare document would lose its changes."""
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
