"""The templates, and their filters for exact values, times and ages."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from itertools import pairwise

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from postroom.admin import records
from postroom.slips.records import status_in_words
from postroom.slips.state import SlipState
from postroom.web.console.shown import pack_shown

_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))


class _ExactNumber(str):
    """A JSON number as it was written."""


@cache
def templates() -> Environment:
    """One for all consoles of the process, so that each template is compiled once."""
    environment = Environment(
        loader=PackageLoader("postroom.web.console"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        parsed=parsed,
        json=exact_json,
        time=time,
        age=age,
        duration=duration,
        number=number,
        rounded=rounded,
        label=label,
        breakable=breakable,
        slip_status=slip_status,
        pack_shown=pack_shown,
    )
    return environment


def parsed(text: str) -> object:
    """Stored JSON, with every number as it was written."""
    return json.loads(text, parse_int=_ExactNumber, parse_float=_ExactNumber)


def exact_json(value: object, indent: str = "") -> str:
    """Indented JSON. For stored text, write `text | parsed | json`."""
    inner = indent + "  "
    match value:
        case _ExactNumber() | Decimal():
            return str(value)
        case Mapping() if value:
            lines = [f"{inner}{exact_json(str(k))}: {exact_json(v, inner)}" for k, v in value.items()]
            return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
        case list() | tuple() if value:
            return "[\n" + ",\n".join(inner + exact_json(each, inner) for each in value) + f"\n{indent}]"
    return to_json(value, indent=2, fallback=str).decode().replace("\n", "\n" + indent)


def time(moment: datetime | str) -> Markup:
    """It also takes a time from stored JSON, in ISO format."""
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return _time(moment.astimezone(UTC), records.moment(moment))


def age(moment: datetime) -> Markup:
    """As "3 min ago" or "in 1 h 55 min", with the exact time as its title."""
    past = (datetime.now(UTC) - moment).total_seconds()
    span = duration(abs(past) if abs(past) >= 10 else round(abs(past)))
    return _time(moment, "just now" if abs(past) < 1 else f"{span} ago" if past > 0 else f"in {span}")


def _time(moment: datetime, text: str) -> Markup:
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(moment.isoformat(), text)


def duration(span: timedelta | float) -> str:
    """As "1 h 55 min". From ten minutes on, seconds are left out."""
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    for (unit, size), (small_unit, small_size) in pairwise(_UNITS):
        count, rest = divmod(int(seconds), size)
        if count > 0:
            has_rest = rest >= small_size and (small_unit != "s" or count < 10)
            return f"{count:,} {unit}" + (f" {rest // small_size} {small_unit}" if has_rest else "")
    if 0 < seconds < 0.001:
        return "<1 ms"
    if 0 < seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    return f"{min(seconds, 59):.2g} s"


def number(count: int) -> str:
    return f"{count:,}"


def rounded(value: float) -> str:
    """With one decimal below 10. A value that is above 0 never reads as 0."""
    if 0 < value < 0.05:
        return "<0.1"
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}".removesuffix(".0")


def slip_status(slip: SlipState) -> str:
    return status_in_words(slip.status, slip.failure)


def breakable(name: str) -> Markup:
    """A handler's name that wraps between its words on a phone."""
    return Markup("<wbr>").join(re.split(r"(?<=[/._])(?=[^/._])", name))


def label(name: object) -> str:
    """A field's name for people: "order_id" is "Order id". A key with a digit may be a code, and stays."""
    if any(map(str.isdigit, str(name))):
        return str(name)
    words = str(name).replace("_", " ").strip() or str(name)
    return words[:1].upper() + words[1:]
