"""Makes messages from the names and the JSON that a person gives."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from postroom.app import App
from postroom.model.bounds import TOO_BIG, TOO_DEEP, too_deep
from postroom.model.codec import codec_for
from postroom.model.envelope import check_text
from postroom.model.errors import InvalidMessage, PostroomError
from postroom.model.json_text import members
from postroom.model.limits import MAX_BYTES
from postroom.model.messages import Command, Event, Message, stored_name, subclasses
from postroom.model.text import is_text, nearest, utf8_size
from postroom.storage.committer import MAX_COMMIT_BYTES, ROW_BYTES, too_much

_LONGEST_LINE = MAX_BYTES + 4096  # with room for a name and an id
_NAMED_LINE = '{"name": "PlaceOrder", "data": {...}}'


class MessageEntry(NamedTuple):
    message: Message
    id: str | None


class Catalog:
    """The classes that can be sent: those that the app handles, and any others that importing it defined."""

    def __init__(self, app: App) -> None:
        self._app = app.name
        self._handled = app._wire().types
        defined = [cls for base in (Command, Event) for cls in subclasses(base)]
        counts = Counter(map(stored_name, defined))
        self._types = {stored_name(cls): cls for cls in defined if counts[stored_name(cls)] == 1}
        self._types.update(self._handled)

    def find(self, name: str) -> type[Message]:
        if name in self._types:
            return self._types[name]
        hint = nearest(name, self._handled) or nearest(name, self._types)
        if not hint and self._handled:
            names = sorted(self._handled)
            hint = f" It handles {', '.join(names[:10])}{' and more' if names[10:] else ''}."
        raise InvalidMessage(f"The app {self._app!r} has no message {name!r:.255}.{hint}")


def read_lines(file: IO[Any], label: str, catalog: Catalog, name: str | None) -> list[MessageEntry]:
    """A JSON Lines file of the fields of `name` or, without it, of named messages.

    The first bad line raises InvalidMessage, with its number.
    """
    codec = None if name is None else codec_for(catalog.find(name))
    entries = []
    first_uses: dict[str, tuple[int, Message]] = {}
    size = 0
    for number, line in _lines(file):
        try:
            _check_line(line)
            if (size := size + ROW_BYTES + utf8_size(line)) > MAX_COMMIT_BYTES:
                raise too_much()
            entry = MessageEntry(codec.parse(line), None) if codec else _named(line, catalog)
            if entry.id is not None:
                first, message = first_uses.setdefault(entry.id, (number, entry.message))
                if message != entry.message:
                    raise InvalidMessage(f"Line {first} has the same id, {entry.id!r}, and other content.")
        except PostroomError as error:
            raise InvalidMessage(f"{label}, line {number}: {error} Nothing was sent.") from error
        entries.append(entry)
    return entries


def _lines(file: IO[Any]) -> Iterator[tuple[int, str]]:
    # With surrogateescape a bad byte is found on its own line, not when its block is decoded.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")
    try:
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE + 1), ""), 1):
            if not line.isspace():
                yield number, line.removesuffix("\n")
    finally:
        text.detach()


def _check_line(line: str) -> None:
    if len(line) > _LONGEST_LINE:
        raise InvalidMessage(f"The message {TOO_BIG}")
    if not is_text(line):
        raise InvalidMessage("It is not UTF-8 text. Save the file as UTF-8.")
    if not (line.lstrip().startswith("{") and line.rstrip().endswith("}")):
        raise InvalidMessage(
            f"{line.strip()[:40]!r} is not a whole JSON object. JSON Lines has one {{...}} on each line, "
            "with no commas between them and no brackets around them."
        )


def _named(line: str, catalog: Catalog) -> MessageEntry:
    if too_deep(line.strip()[1:].encode()):  # the line's own brace is no level of the message
        raise InvalidMessage(f"The message {TOO_DEEP}")
    try:
        given = json.loads(line)
    except json.JSONDecodeError as error:
        raise InvalidMessage(f"It is not valid JSON: {error.msg} at column {error.colno}.") from None
    except ValueError:
        raise InvalidMessage("It has a number with too many digits.") from None
    if not isinstance(given.get("name"), str) or "data" not in given:
        raise InvalidMessage(f"It is not of the form {_NAMED_LINE}. For lines of fields alone, give NAME.")
    if others := sorted(given.keys() - {"name", "data", "id"}):
        raise InvalidMessage(f'A line has "name", "data" and perhaps "id", but not {others[0]!r:.80}.')
    id = None if given.get("id") is None else check_text("id", given["id"])
    try:
        data = members(line)["data"]  # as it was written, so that a number keeps all of its digits
    except ValueError as error:
        raise InvalidMessage(f"It is not valid JSON: {error}.") from None
    return MessageEntry(codec_for(catalog.find(given["name"])).parse(data), id)
