"""The forms of work items, and checking answers against them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal, InvalidOperation
from functools import lru_cache, partial
from itertools import islice
from typing import Any
from uuid import UUID

from pydantic import NaiveDatetime, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ValidationError

from postroom.items.documents import is_record
from postroom.items.records import Item
from postroom.model.codec import Codec, codec_for, encode_untyped
from postroom.model.errors import InvalidMessage, nearest, storable
from postroom.model.parsing import UnknownField, parse
from postroom.model.roundtrip import invalid
from postroom.model.schema import Schema
from postroom.model.values import Fault, Path, show, spell

_FORMATS = {
    "date": date,
    "date-time": datetime,
    "date-time-local": NaiveDatetime,
    "time": time,
    "duration": timedelta,
    "uuid": UUID,
}
_SHOWN = 5
_MOST_FIELDS = 100


class InvalidAnswer(InvalidMessage):
    """An answer does not fit its form. Nothing was stored, and the work item stays open."""

    fields: dict[str, str]
    """What is wrong, by field, such as "bin" or "lines[0].sku". The key "" is the whole answer."""

    def __init__(self, message: str, fields: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.fields = dict(fields or {"": message})


class StrictSchema(GenerateJsonSchema):
    """As strict as the class is when it parses an answer."""

    def generate_inner(self, schema: Any) -> dict[str, Any]:
        generated = super().generate_inner(schema)
        if schema["type"] in ("dataclass-args", "model-fields"):
            generated.setdefault("additionalProperties", False)
        if schema["type"] == "decimal":
            for choice in generated.get("anyOf", ()):
                if choice.get("type") == "string":
                    choice["format"] = "decimal"
        return generated

    def enum_schema(self, schema: Any) -> dict[str, Any]:
        return {**super().enum_schema(schema), "x-enum-varnames": [each.name for each in schema["members"]]}

    def datetime_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().datetime_schema(schema)
        if schema.get("tz_constraint") == "naive":
            generated["format"] = "date-time-local"
        return generated

    def sort(self, value: dict[str, Any], parent_key: str | None = None) -> dict[str, Any]:
        return value  # a form shows its fields in the order of the class


@lru_cache(256)
def schema_of(form: type) -> dict[str, Any]:
    """JSON Schema. Fields go by their Python names, as they are stored."""
    return StrictSchema(by_alias=False).generate(codec_for(form).core_schema)


def check_answer(item: Item, answer: object, form: type | None) -> str | None:
    """The answer as JSON, judged by the form's class if this process has it, and otherwise by its schema."""
    if item.form is None:
        if answer is None or answer == {}:
            return None
        raise InvalidAnswer(f"This work item has no form, so it takes no answer, not {show(answer)}.")
    name = item.form_name or "The answer"
    try:
        text = _as_json(name, {} if answer is None else answer)
        if form:
            codec: Codec[Any] = codec_for(form)
            return codec.encode(codec.parse(text))
    except InvalidMessage as error:
        problems = dict(_causes(error))
        raise (_refusal(name, problems) if problems else InvalidAnswer(str(error))) from error
    if problems := dict(_violations(item.form, json.loads(text))):
        raise _refusal(name, problems)
    return text


def read_answer(source: str | bytes, form: type | None) -> object:
    """JSON from outside as an answer. A dict of floats would round the digits of a Decimal."""
    if form:
        return codec_for(form).parse(source)
    try:
        parse(Schema(dict[str, Any], Item, "answer"), source)
    except Fault as error:
        raise invalid("answer", error) from error
    return json.loads(source if isinstance(source, bytes) else source.encode(), parse_float=_exact)


def fields_at_fault(error: InvalidMessage) -> dict[str, str]:
    """What is wrong with an answer or a message, as in `InvalidAnswer.fields`."""
    if isinstance(error, InvalidAnswer):
        return error.fields
    return _by_field(dict(islice(_causes(error), _MOST_FIELDS))) or {"": storable(str(error), 500)}


def _exact(digits: str) -> float | str:
    with suppress(InvalidOperation):  # an exponent past any Decimal's
        if Decimal(repr(float(digits))) == Decimal(digits):
            return float(digits)
    return digits


def _as_json(name: str, answer: object) -> str:
    if isinstance(answer, Mapping):
        return encode_untyped(name, answer)
    if not is_record(type(answer)):
        raise InvalidMessage(f"The answer must be a {name} or a dict of its fields, not {show(answer)}.")
    return codec_for(type(answer)).encode(answer)


def _refusal(name: str, problems: Mapping[Path, str]) -> InvalidAnswer:
    texts = [f"{name}{spell(path)}: {problem}" for path, problem in problems.items()]
    more = f" And {len(texts) - _SHOWN:,} more." if len(texts) > _SHOWN else ""
    return InvalidAnswer(storable(" ".join(texts[:_SHOWN]) + more, 2000), _by_field(problems))


def _by_field(problems: Mapping[Path, str]) -> dict[str, str]:
    return {spell(path).removeprefix("."): storable(problem, 500) for path, problem in problems.items()}


def _causes(error: InvalidMessage) -> Iterator[tuple[Path, str]]:
    cause = error.__cause__
    if isinstance(cause, InvalidMessage):
        yield from _causes(cause)
    elif isinstance(cause, UnknownField):
        yield (*cause.path, cause.name), f"There is no such field.{cause.hint}"
    elif isinstance(cause, Fault):
        yield cause.path, f"It {cause.problem}"
    elif isinstance(cause, ValidationError):
        for each in cause.errors(include_url=False):
            yield each["loc"], f"{each['msg'].removeprefix('Value error, ').rstrip('.')}."


def _violations(schema: Mapping[str, Any], data: object) -> Iterator[tuple[Path, str]]:
    import jsonschema  # slow to import, and most processes never need it

    formats = jsonschema.FormatChecker(())
    for name, kind in {**_FORMATS, "decimal": Decimal}.items():
        formats.checks(name, ValidationError)(partial(_reads_as, kind))
    for error in jsonschema.Draft202012Validator(schema, format_checker=formats).iter_errors(data):
        path = tuple(error.absolute_path)
        given: Any = error.instance
        part: Any = error.schema
        if error.validator == "required":
            yield from (((*path, name), "Field required.") for name in part["required"] if name not in given)
        elif error.validator == "additionalProperties" and "properties" in part:
            for name in given:
                if name not in part["properties"]:
                    yield (*path, name), f"There is no such field.{nearest(name, part['properties'])}"
        else:
            yield path, f"{jsonschema.exceptions.best_match([error]).message}."


def _reads_as(kind: type, value: object) -> bool:
    if isinstance(value, str):
        TypeAdapter(kind).validate_python(value)
    return True
