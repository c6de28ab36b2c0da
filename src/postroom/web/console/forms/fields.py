"""A JSON Schema as a tree of form fields, each holding what was typed into it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from postroom.model.values import Path

Schema = Mapping[str, Any]

ROOT = "answer"
MOST_ROWS = 200
_DEEPEST = 12
_FORMATS = {"date": "date", "date-time": "datetime-local", "time": "time", "decimal": "decimal"}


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
    text: str = ""
    error: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # labels by JSON
    parts: list["Field"] = field(default_factory=list)
    key: "Field | None" = None  # of a row in a mapping

    @property
    def has_room(self) -> bool:
        most = 1 if self.kind == "optional" else self.schema.get("maxItems", MOST_ROWS)
        return len(self.parts) < min(int(most), MOST_ROWS)

    @property
    def keypad(self) -> str:
        """A phone's number pad has no minus sign."""
        if self.schema.get("minimum", self.schema.get("exclusiveMinimum", -1)) < 0:
            return "text"
        return "numeric" if self.kind == "integer" else "decimal"

    def walk(self) -> Iterator["Field"]:
        if self.key:
            yield self.key
        yield self
        for part in self.parts:
            yield from part.walk()


def build_form(schema: Schema, posted: Mapping[str, str] | None = None) -> Field:
    """With the schema's defaults, or with what was posted and the row that it adds or removes."""
    return _Builder(schema, posted).field(schema, ROOT, (), "", True, None)


class _Builder:
    def __init__(self, root: Schema, posted: Mapping[str, str] | None) -> None:
        self._definitions = root.get("$defs", {})
        self._posted = posted or {}

    def field(self, given: Schema, name: str, path: Path, label: str, required: bool, default: Any) -> Field:
        schema, nullable = self._resolve(given)
        kind = _kind(schema, nullable) if name.count(".") < _DEEPEST else "json"
        default = schema.get("default") if default is None else default
        made = Field(name, path, label, kind, schema, required, nullable)
        if kind == "object":
            defaults = default if isinstance(default, dict) else {}
            for key, part in schema["properties"].items():
                needed = key in schema.get("required", ())
                inner = f"{name}.{quote(key, safe='').replace('.', '%2E')}"
                made.parts.append(
                    self.field(part, inner, (*path, key), _label(key, part), needed, defaults.get(key))
                )
        elif kind in ("list", "mapping", "optional"):
            self._add_rows(made, default)
        else:
            if kind == "choice":
                values = schema.get("enum", [schema["const"]] if "const" in schema else [True, False])
                made.choices = {json.dumps(each): _wording(each) for each in values if each is not None}
            made.text = self._posted.get(name, _as_text(kind, default))
            if kind == "checkbox" and f"{name}:shown" in self._posted:  # an empty box posts nothing
                made.text = self._posted.get(name, "")
        return made

    def _add_rows(self, group: Field, default: Any) -> None:
        """A row keeps its number while others go, so that what was typed stays with it."""
        schema, name, posted = group.schema, group.name, self._posted
        starts: list[tuple[str, Any]] = []
        if f"{name}:rows" in posted:
            listed = posted[f"{name}:rows"].split()[:MOST_ROWS]
            numbers = [int(each) for each in dict.fromkeys(listed) if each.isdecimal() and len(each) < 9]
        else:
            if group.kind == "list":
                starts = [("", each) for each in default or [None] * schema.get("minItems", 0)]
            elif default is not None:
                starts = list(default.items()) if group.kind == "mapping" else [("", default)]
            numbers = list(range(len(starts)))
        if posted.get("add") == name:
            numbers.append(max(numbers, default=-1) + 1)
        for number in numbers:
            row, (key, value) = f"{name}.{number}", starts[number] if number < len(starts) else ("", None)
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
        """Without references and without the choice of null, and whether it had that choice."""
        nullable = False
        for _ in range(_DEEPEST):  # an alias may refer to itself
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
    """What no input fits, such as a union, is typed as "json"."""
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


def _label(key: str, schema: Schema) -> str:
    title: str = schema.get("title", "")
    words = key.replace("_", " ").strip()
    return title if title and title != words.title() else words.capitalize()


def _wording(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return str(value)


def _as_text(kind: str, value: Any) -> str:
    if value is None or (kind == "checkbox" and not value):
        return ""
    if kind == "datetime-local":
        moment = datetime.fromisoformat(value)
        return (moment.astimezone(UTC) if moment.tzinfo else moment).strftime("%Y-%m-%dT%H:%M:%S")
    return json.dumps(value) if kind in ("choice", "checkbox", "json") else str(value)
