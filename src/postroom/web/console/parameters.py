"""Reading a page's query parameters."""

from postroom.web.console.visits import ConsoleRequest
from postroom.web.problems import invalid_field


def whole_number(visit: ConsoleRequest, name: str, most: int) -> int:
    """From 0 to `most`, which is also the default."""
    text = visit.query.get(name, "").strip() or str(most)
    if not (text.isdecimal() and len(text) < 20 and int(text) <= most):
        raise invalid_field(name, f"It must be a whole number from 0 to {most:,}.")
    return int(text)


def optional_number(visit: ConsoleRequest, name: str) -> int | None:
    """One that a 64-bit column can be compared with, such as a cursor."""
    return whole_number(visit, name, 2**62) if visit.query.get(name) else None


def optional_text(visit: ConsoleRequest, name: str) -> str | None:
    text = visit.query.get(name)
    if text and "\0" in text:
        raise invalid_field(name, "It cannot hold a NUL character.")
    return text
