"""A work item's form: from its JSON Schema to inputs, and from what was typed back to JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from postroom.model.parsing import items
from postroom.model.values import Path, spell

Schema = Mapping[str, Any]

ROOT = "answer"
MAX_ROWS = 200
_MAX_DEPTH = 12
_FORMATS = {
    "date": "date",
    "date-time": "datetime-local",
    "date-time-local": "datetime-local",
    "time": "time",
    "decimal": "decimal",
}
_UNSET: Any = object()  # no value to begin with, where None is one

_NUMBER = re.compile(r"[+-]?([0-9]{1,500}[.,]?[0-9]{0,500}|[.,][0-9]{1,500})")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_WORDS = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


@dataclass
class Field:
    """An input, or a group of them. A group that may be absent is an "optional", with one row at most."""

    name: str
    path: Path
    label: str
    kind: str
    schema: Schema
    required: bool
    nullable: bool
    initial: str = ""  # the text with which the form was first shown
    text: str = ""
    error: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # labels by JSON
    parts: list["Field"] = field(default_factory=list)
    key: "Field | None" = None  # of a row in a mapping

    @property
    def has_room(self) -> bool:
        most = 1 if self.kind == "optional" else self.schema.get("maxItems", MAX_ROWS)
        return len(self.parts) < min(int(most), MAX_ROWS)

    @property
    def is_utc(self) -> bool:
        return self.schema.get("format") == "date-time"

    @property
    def has_default(self) -> bool:
        """Whether leaving it out would save a value that the person has seen, and may have cleared."""
        return bool(self.initial) or self.schema.get("default") is not None

    @property
    def keypad(self) -> str:
        """The input's `inputmode`.

        It is "text" if the number may be negative, as a number pad has no minus.
        """
        if self.schema.get("minimum", self.schema.get("exclusiveMinimum", -1)) < 0:
            return "text"
        return "numeric" if self.kind == "integer" else "decimal"

    @property
    def faults(self) -> list[str]:
        """The names of the fields in it that have an error."""
        return [each.name for each in self.walk() if each.error]

    def walk(self) -> Iterator["Field"]:
        if self.key:
            yield self.key
        yield self
        for part in self.parts:
            yield from part.walk()


def build_form(schema: Schema, posted: Mapping[str, str] | None = None, answer: str | None = None) -> Field:
    """A form with what was posted, and the row that it adds or removes.

    Where nothing was posted it has the earlier `answer`, which is JSON, or else the schema's defaults.
    """
    return _Builder(schema, posted).field(
        schema, ROOT, (), "", True, json.loads(answer) if answer else _UNSET
    )


class _Builder:
    def __init__(self, root: Schema, posted: Mapping[str, str] | None) -> None:
        self._definitions = root.get("$defs", {})
        self._posted = posted or {}

    def field(self, given: Schema, name: str, path: Path, label: str, required: bool, default: Any) -> Field:
        schema, nullable = self._resolve(given)
        kind = _kind(schema, nullable) if name.count(".") < _MAX_DEPTH else "json"
        default = schema.get("default") if default is _UNSET else default
        made = Field(name, path, label, kind, schema, required, nullable)
        if kind == "object":
            defaults = default if isinstance(default, dict) else {}
            labels = _labels(schema["properties"])
            for key, part in schema["properties"].items():
                needed = key in schema.get("required", ())
                inner = f"{name}.{quote(key, safe='').replace('.', '%2E')}"
                made.parts.append(
                    self.field(part, inner, (*path, key), labels[key], needed, defaults.get(key, _UNSET))
                )
        elif kind in ("list", "mapping", "optional"):
            self._add_rows(made, default)
        else:
            if kind == "choice":
                values = schema.get("enum", [schema["const"]] if "const" in schema else [True, False])
                names = schema.get("x-enum-varnames") or map(_choice_label, values)
                made.choices = {json.dumps(v): n for v, n in zip(values, names, strict=True) if v is not None}
            made.initial = _as_text(kind, default)
            made.text = self._posted.get(name, made.initial)
            if kind == "checkbox" and f"{name}:shown" in self._posted:  # an empty box posts nothing
                made.text = self._posted.get(name, "")
        return made

    def _add_rows(self, group: Field, default: Any) -> None:
        """Adds a group's rows.

        A row keeps its number when others are removed, so that it keeps what was typed.
        """
        schema, name, posted = group.schema, group.name, self._posted
        starts: list[tuple[str, Any]] = []
        if f"{name}:rows" in posted:
            listed = posted[f"{name}:rows"].split()[:MAX_ROWS]
            numbers = [int(each) for each in dict.fromkeys(listed) if each.isdecimal() and len(each) < 9]
        else:
            if group.kind == "list":
                starts = [("", each) for each in default or [_UNSET] * schema.get("minItems", 0)]
            elif default is not None:
                starts = list(default.items()) if group.kind == "mapping" else [("", default)]
            numbers = list(range(len(starts)))
        if posted.get("add") == name:
            numbers.append(max(numbers, default=-1) + 1)
        for number in numbers:
            row, (key, value) = f"{name}.{number}", starts[number] if number < len(starts) else ("", _UNSET)
            if posted.get("remove") == row or not group.has_room:
                continue
            place = len(group.parts)
            if group.kind == "optional":
                made = self.field(schema, row, group.path, group.label, True, value)
            elif group.kind == "list":
                label = f"{group.label} {place + 1}"
                made = self.field(schema.get("items", {}), row, (*group.path, place), label, True, value)
            else:
                named = self.field({"type": "string"}, f"{row}:key", (*group.path, place), "Name", True, key)
                values = schema.get("additionalProperties")
                values = values if isinstance(values, dict) else {}
                made = self.field(values, row, (*group.path, named.text.strip()), "Value", True, value)
                made.key = named
            group.parts.append(made)

    def _resolve(self, schema: Schema) -> tuple[Schema, bool]:
        """The schema with references resolved and null removed, and whether it allowed null."""
        nullable = False
        for _ in range(_MAX_DEPTH):  # an alias may refer to itself
            rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf")}
            choices = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
            nullable |= len(choices) < len(schema.get("anyOf", ())) or None in schema.get("enum", ())
            if "$ref" in schema:
                schema = {**self._definitions.get(schema["$ref"].rpartition("/")[2], {}), **rest}
            elif len(choices) == 1:
                schema = {**choices[0], **rest}
            elif len(choices) == 2 and choices[0].get("type") == "number" and _is_decimal(choices[1]):
                schema = {**choices[0], **choices[1], **rest}
            else:
                break
        return schema, nullable


def _is_decimal(schema: Schema) -> bool:
    return schema.get("format") == "decimal"


def _kind(schema: Schema, nullable: bool) -> str:
    """The kind of input for a schema. What no input fits, such as a union, is entered as "json"."""
    match schema.get("type"):
        case _ if "enum" in schema or "const" in schema:
            return "choice"
        case "boolean":
            return "choice" if nullable else "checkbox"
        case "integer" | "number" as kind:
            return str(kind)
        case "string":
            return _FORMATS.get(schema.get("format", ""), "text")
        case "array" if "prefixItems" not in schema:
            return "list"
        case "object" if "properties" in schema:
            return "optional" if nullable else "object"
        case "object":
            return "mapping"
    return "json"


def _labels(properties: Mapping[str, Schema]) -> dict[str, str]:
    """Each field's label. Those that would read alike, as `lamp` and `Lamp` do, go by their names."""
    labels = {key: _label(key, schema) for key, schema in properties.items()}
    uses = Counter(labels.values())
    return {key: label if uses[label] == 1 else key for key, label in labels.items()}


def _label(key: str, schema: Schema) -> str:
    """The title that its author gave it, or its name. Only a name in lower case is reworded."""
    title: str = schema.get("title", "")
    words = key.replace("_", " ").strip()
    if title and title != words.title():
        return title
    return words.capitalize() if _WORDS.fullmatch(key) else key


def _choice_label(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return str(value)


def _as_text(kind: str, value: Any) -> str:
    if value is None or (kind == "checkbox" and not value):
        return ""
    if kind == "datetime-local":
        moment = datetime.fromisoformat(value)
        return (moment.astimezone(UTC) if moment.tzinfo else moment).strftime("%Y-%m-%dT%H:%M:%S")
    if kind in ("number", "decimal"):
        return f"{Decimal(str(value)):f}"  # without an exponent, which cannot be typed
    return json.dumps(value) if kind in ("choice", "checkbox", "json") else str(value)


def write_answer(form: Field) -> str:
    """The form's answer as JSON. A field that cannot be read is left out, and gets its error."""
    return _write(form) or "{}"


def place_errors(form: Field, errors: Mapping[str, str]) -> None:
    """`errors` are as in InvalidAnswer.fields. Each goes to the innermost field that holds its place."""
    by_place = {spell(each.path).removeprefix("."): each for each in form.walk()}
    for place, error in errors.items():
        around = [own for own in by_place if place == own or place.startswith((f"{own}.", f"{own}["))]
        found = by_place[max(around, key=len)] if around else form
        found.error = found.error or error.replace("Input should", "It should", 1)


def _write(field: Field) -> str | None:
    """One field as JSON, or None to leave it to its default."""
    if field.kind == "object":
        return _object((str(part.path[-1]), _write(part)) for part in field.parts)
    if field.kind == "checkbox":
        return "true" if field.text else "false"
    if field.kind in ("list", "mapping", "optional"):
        return _rows(field)
    if text := field.text.strip():
        try:
            return _value(field, text)
        except ValueError as error:
            field.error = str(error)
    elif field.nullable:
        return "null"
    elif not field.required and field.has_default and field.kind == "text" and "format" not in field.schema:
        return '""'
    elif field.required or field.has_default:
        field.error = "Choose one." if field.choices else "Fill this in."
    return None


def _rows(group: Field) -> str | None:
    rows = [_write(part) or "null" for part in group.parts]
    if not rows and group.nullable:
        return "null"
    if group.kind == "optional":
        return rows[0]
    if group.kind == "list":
        return f"[{','.join(rows)}]"
    named: dict[str, str] = {}
    for part, row in zip(group.parts, rows, strict=True):
        assert part.key
        if _write(part.key) and part.key.text.strip() in named:
            part.key.error = "This name is in the list already."
        named[part.key.text.strip()] = row
    return _object(named.items())


def _object(members: Iterable[tuple[str, str | None]]) -> str:
    return "{" + ",".join(f"{json.dumps(name)}:{text}" for name, text in members if text) + "}"


def _value(field: Field, text: str) -> str:
    match field.kind:
        case "choice":
            if text not in field.choices:
                raise ValueError("Choose one of these.")
            return text
        case "integer" | "number" | "decimal":
            if text != field.initial:
                _refuse_ambiguous(field.kind, text)
            return _number(field.kind, text)
        case "datetime-local":
            return json.dumps(f"{text}Z" if field.is_utc else text)
        case "json":
            try:
                (value,) = items(f"[{text}]")
            except ValueError:
                raise ValueError('Write this as JSON, such as 12, "some text" or [1, 2].') from None
            return value
    return json.dumps(text.replace("\r\n", "\n"))


def _refuse_ambiguous(kind: str, text: str) -> None:
    """Refuse a number whose comma or point could be a decimal mark or separate thousands."""
    if _THOUSANDS.fullmatch(text):
        whole, mark, rest = text[:-4], text[-4], text[-3:]
        fraction = f"{whole}{mark}{rest.rstrip('0')}".rstrip(mark) if rest.endswith("0") else f"{text}0"
        other = "" if kind == "integer" else f" or {fraction}"
        name = "comma" if mark == "," else "point"
        raise ValueError(f"The {name} can be read in two ways. Write {whole}{rest}{other}.")


def _number(kind: str, text: str) -> str:
    """A typed number as JSON. A comma is a decimal mark, since many phones offer no other."""
    number = Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
    if kind == "integer":
        if number is None or not text.lstrip("+-").isdecimal():
            raise ValueError("Enter a whole number, such as 12.")
        return str(int(number))
    if number is None:
        raise ValueError("Enter a number, such as 2.5.")
    return f'"{number:f}"' if kind == "decimal" else f"{number:f}"
