"""Messages, state and results as JSON. What would read back as another value or type is refused."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, ValidationError, from_json, to_json

from postroom.model.errors import InvalidMessage, describe
from postroom.model.exact_types import ExactWriter
from postroom.model.limits import check_bounds
from postroom.model.messages import Stored, result_type, stored_name, stored_version
from postroom.model.parsing import parse
from postroom.model.roundtrip import as_json, check_json, invalid, read, unwritable, write
from postroom.model.schema import Schema, check_class
from postroom.model.unknown_fields import UnknownFields
from postroom.model.values import Fault, show

T = TypeVar("T")

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)


class Codec(Generic[T]):
    """The JSON form of one dataclass or pydantic model. Get it from `codec_for`.

    Fields are stored under their Python names. A dataclass's bytes are URL-safe base64.
    """

    def __init__(self, kind: type[T]) -> None:
        check_class(kind)
        self.kind = kind
        self.version = stored_version(kind)
        self.stored_name = stored_name(kind)
        self._name = kind.__name__
        self._schema = Schema(kind, kind, self._name)

    @property
    def core_schema(self) -> Any:
        """pydantic's description of the class, from which it generates a JSON Schema."""
        return self._schema.root

    @property
    def field_paths(self) -> dict[str, list[str]]:
        """The names of its fields, and those of the classes inside it, by path."""
        return self._schema.field_paths

    @cached_property
    def _exact(self) -> ExactWriter:
        return ExactWriter(self._schema)

    def encode(self, value: T) -> str:
        """`value` as JSON, or InvalidMessage naming the field.

        Unless its types leave no doubt, it reads the JSON back, so validators and __post_init__ run again.
        """
        if type(value) is not self.kind:
            raise InvalidMessage(f"Expected an instance of {self._name}, not {show(value)}.")
        if self._schema.is_plain and (text := self._exact.write_flat(value)):
            return text
        try:
            return write(self._schema, value)
        except Exception as error:
            raise invalid(self._name, error, self._schema.field_names) from error

    def encode_with(self, value: T, unknown: UnknownFields | None) -> str:
        """As `encode`, for state that `decode_to_change` gave: the fields that its classes lack are kept.

        So old code loses nothing that newer code wrote. State may be large, and is written at every step, so
        it is read back only where its types leave a doubt.
        """
        text = self._exact.write(value) or self.encode(value)
        if unknown is None:
            return text
        data = from_json(text)
        try:
            unknown.restore(value, data)
        except Fault as fault:
            raise invalid(self._name, fault) from fault
        return to_json(data).decode()

    def decode_to_change(self, text: str, version: int) -> tuple[T, UnknownFields | None]:
        """As `decode`, with the stored fields that its classes lack. What an upcast removes is not kept."""
        if version == self.version and not self._schema.has_fallbacks:
            with suppress(Exception):  # one pass will do if there are no such fields
                return self._schema.validator.validate_json(
                    text, by_alias=False, by_name=True, extra="forbid"
                ), None
        value = self.decode(text, version)
        current = text if version == self.version else self._upcast(text, version)
        with suppress(ValidationError):
            self._schema.validator.validate_json(current, by_alias=False, by_name=True, extra="forbid")
            return value, None
        try:
            return value, UnknownFields(self._schema, value, from_json(current))
        except Fault as fault:
            raise invalid(self._name, fault) from fault

    def decode(self, text: str, version: int) -> T:
        """The value stored as `text` at `version`, upcast if that is older. Unknown fields are ignored."""
        try:
            value: T = read(self._schema, text if version == self.version else self._upcast(text, version))
        except Exception as error:
            cause = invalid(self._name, error, self._schema.field_names)
            hint = self._missing_field_hint(error, version)
            raise InvalidMessage(
                f"Cannot read {self._name} stored at version {version}: {cause}{hint}"
            ) from error
        return value

    def decode_all(self, texts: Iterable[str], version: int) -> list[T]:
        """Decodes many values in one call. If it raises, call `decode` on each to find the one at fault."""
        if version != self.version:
            texts = [self._upcast(text, version).decode() for text in texts]
        array = f"[{','.join(texts)}]"
        values: list[T] = self._schema.list_validator.validate_json(array, by_alias=False, by_name=True)
        return values

    def parse(self, text: str | bytes) -> T:
        """The value that JSON from outside describes, which `encode` is sure to accept.

        Unknown fields are refused, and a number given for a Decimal keeps all of its digits.
        """
        try:
            value: T = parse(self._schema, text)
            write(self._schema, value)
        except Exception as error:
            raise invalid(self._name, error, self._schema.field_names) from error
        return value

    def upcast(self, text: str, version: int) -> str | bytes:
        """The JSON that was stored at `version`, as today's version has it. Unknown fields are kept."""
        return text if version == self.version else self._upcast(text, version)

    def _missing_field_hint(self, error: Exception, version: int) -> str:
        problems = error.errors() if isinstance(error, ValidationError) else []
        if not (issubclass(self.kind, Stored) and any(each["type"] == "missing" for each in problems)):
            return ""
        other = "raise `version` and write `upcast`" if version == self.version else "have `upcast` add it"
        return f" If the field is new, give it a default, or {other}."

    def _upcast(self, text: str, version: int) -> bytes:
        if not 1 <= version < self.version:
            raise Fault(f"is at version {self.version} here. Run code that knows version {version}.")
        data = from_json(text)
        for step in range(version, self.version):
            try:
                data = self.kind.upcast(data, step)  # type: ignore[attr-defined]
            except Exception as error:
                raise Fault(f"failed on version {step}: {describe(error)}", ("upcast",)) from error
            if not isinstance(data, dict):
                raise Fault(f"must return a dict for version {step}, not {show(data)}.", ("upcast",))
        if issubclass(self.kind, BaseModel):
            return to_json(
                data, by_alias=False, bytes_mode=self.kind.model_config.get("val_json_bytes", "utf8")
            )
        return to_json(data, by_alias=False, bytes_mode="base64")


def codec_for(kind: type[T]) -> Codec[T]:
    """The codec of `kind`, cached on the class. Raises ConfigurationError if the class cannot be stored."""
    codec: Codec[T] | None = getattr(kind, "__stored_codec__", None)
    if codec is None or codec.kind is not kind:
        codec = Codec(kind)
        setattr(kind, "__stored_codec__", codec)  # noqa: B010 - the class is the user's
    return codec


def _result_schema(command_class: type) -> Schema | None:
    owner, schema = getattr(command_class, "__stored_result__", (None, None))
    if owner is not command_class:
        declared = result_type(command_class)
        label = f"{command_class.__name__}'s result"
        schema = None if declared in (Any, object) else Schema(declared, command_class, label)
        setattr(command_class, "__stored_result__", (command_class, schema))  # noqa: B010
    return schema


def check_result_type(command_class: type) -> None:
    """Raise ConfigurationError now, not after a handler has run, if the class's R cannot be stored."""
    _result_schema(command_class)


def encode_result(command_class: type, value: object) -> str | None:
    """A handler's result as JSON, or None for None. Raises InvalidMessage unless it is an R.

    Without an R, anything with a JSON form will do, and it comes back as JSON data.
    """
    schema = _result_schema(command_class)
    if value is None and (schema is None or schema.root["type"] == "none"):
        return None
    try:
        text = _write_untyped(value) if schema is None else write(schema, value)
    except Exception as error:
        raise invalid(f"{command_class.__name__}'s result", error) from error
    return None if value is None else text


def decode_result(command_class: type, text: str | None) -> Any:
    """The result that `encode_result` stored as `text`."""
    if text is None:
        return None
    schema = _result_schema(command_class)
    try:
        return from_json(text) if schema is None else read(schema, text)
    except Exception as error:
        raise invalid(f"{command_class.__name__}'s result", error) from error


def encode_untyped(label: str, value: object) -> str:
    """Anything with a JSON form, as JSON. Raises InvalidMessage, naming `label` and the field."""
    try:
        return _write_untyped(value)
    except Exception as error:
        raise invalid(label, error) from error


def _write_untyped(value: object) -> str:
    check_bounds(value)
    try:
        text = to_json(value, fallback=as_json)
    except PydanticSerializationError as error:
        raise unwritable(value) or error from None
    check_json(value, text)
    return text.decode()


def digest(payload: str) -> str:
    """32 hex digits that are equal for equal JSON, whatever its key order and spacing, in any process."""
    return blake2b(_CANONICAL.encode(from_json(payload)).encode(), digest_size=16).hexdigest()
