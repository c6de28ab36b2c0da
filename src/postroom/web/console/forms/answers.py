"""What was typed into a form as JSON, with every digit, and errors put beside their fields."""

import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal

from postroom.model.json_text import items
from postroom.model.values import spell
from postroom.web.console.forms.fields import Field

_NUMBER = re.compile(r"[+-]?([0-9]{1,500}[.,]?[0-9]{0,500}|[.,][0-9]{1,500})")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def write_answer(form: Field) -> str | None:
    """None if something cannot be read. Each such field then has its error."""
    text = _write(form)
    return None if any(each.error for each in form.walk()) else text


def place_errors(form: Field, errors: Mapping[str, str]) -> None:
    """`errors` are as in InvalidAnswer.fields. Each goes to the innermost field that holds its place."""
    by_place = {spell(each.path).removeprefix("."): each for each in form.walk()}
    for place, error in errors.items():
        around = [own for own in by_place if place == own or place.startswith((f"{own}.", f"{own}["))]
        found = by_place[max(around, key=len)] if around else form
        found.error = found.error or error.replace("Input should", "It should", 1)


def _write(field: Field) -> str | None:
    """None leaves the field to its default."""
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
    elif field.required:
        field.error = "Choose one." if field.choices else "Fill this in."
    elif field.kind == "text" and "default" in field.schema and "format" not in field.schema:
        return '""'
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
            return _number(field.kind, text)
        case "datetime-local":
            return json.dumps(f"{text}Z")
        case "json":
            try:
                (value,) = items(f"[{text}]")
            except ValueError:
                raise ValueError('Write this as JSON, such as 12, "some text" or [1, 2].') from None
            return value
    return json.dumps(text.replace("\r\n", "\n"))


def _number(kind: str, text: str) -> str:
    """A comma is a decimal mark, since many phones offer no other, unless it may part thousands."""
    if _THOUSANDS.fullmatch(text):
        other = "" if kind == "integer" else f" or {text.replace(',', '.')}"
        raise ValueError(f"The comma can be read in two ways. Write {text.replace(',', '')}{other}.")
    number = Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
    if kind == "integer":
        if number is None or not text.lstrip("+-").isdecimal():
            raise ValueError("Enter a whole number, such as 12.")
        return str(int(number))
    if number is None:
        raise ValueError("Enter a number, such as 2.5.")
    return f'"{number:f}"' if kind == "decimal" else f"{number:f}"
