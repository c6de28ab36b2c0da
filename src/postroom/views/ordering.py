"""The order of a query's documents, and the cursors that mark a place in it."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple

from postroom.model.envelope import check_text
from postroom.model.errors import InvalidMessage
from postroom.model.messages import stored_name, stored_names
from postroom.views.fields import field_of
from postroom.views.sort_keys import inverted, sort_key

# Digests of the order and of the place, the id, and the keys.
_CURSOR = re.compile(r"c1\.([0-9a-f]{8})\.([0-9a-f]{16})\.([\w-]+)((?:\.[0-9a-f]*)*)", re.ASCII)
_LONGEST_KEYS = 600  # so that a cursor with the longest id has under 2,000 characters


class SortField(NamedTuple):
    name: str
    is_descending: bool

    def key(self, document: object) -> str:
        return self.directed(sort_key(getattr(document, self.name)))

    def directed(self, key: str) -> str:
        return inverted(key) if self.is_descending else key


Order = tuple[SortField, ...]


class SortPlace(NamedTuple):
    """Places compare as their documents are ordered. One with no id comes before all that start like it."""

    keys: tuple[str, ...] = ()
    id: str = ""


class ViewCursor(NamedTuple):
    place: SortPlace
    cut_from: str = ""  # if the keys were too long and are cut: the document's id
    digest: str = ""  # of the whole place


def order_of(kind: type, order_by: object, label: str = "order_by") -> Order:
    """The fields that come before the id, which always ends the order."""
    names = [order_by] if isinstance(order_by, str) else order_by
    if not (isinstance(names, Sequence) and all(isinstance(each, str) for each in names)):
        raise InvalidMessage(f"{label} must be a field's name or a list of names, not {order_by!r:.80}.")
    order: dict[str, SortField] = {}
    for each in names:
        name = each.removeprefix("-")
        if name != "id":
            field_of(kind, name).require_order()
        if name in order:
            raise InvalidMessage(f"{label} has {name!r} twice. Name each field once.")
        order[name] = SortField(name, name != each)
    if names and names[-1] == "id":
        del order["id"]
    return tuple(order.values())


def place_of(document: Any, order: Order) -> SortPlace:
    return SortPlace(tuple(each.key(document) for each in order), document.id)


def place_digest(place: SortPlace) -> str:
    return _digest(tuple(place), 8)


def write_cursor(document: Any, order: Order) -> str:
    place = place_of(document, order)
    id = urlsafe_b64encode(place.id.encode()).decode().rstrip("=")
    keys = "".join(f".{key}" for key in place.keys)[:_LONGEST_KEYS]
    return f"c1.{_order_digest(stored_name(type(document)), order)}.{place_digest(place)}.{id}{keys}"


def read_cursor(kind: type, order: Order, cursor: object) -> ViewCursor:
    """Takes what `write_cursor` gave, or in the order of ids an id."""
    if cursor is None or cursor == "":
        return ViewCursor(SortPlace())
    found = _CURSOR.fullmatch(cursor) if isinstance(cursor, str) else None
    if not (found or order):
        return ViewCursor(SortPlace((), check_text("cursor", cursor)))
    if found:
        if all(found[1] != _order_digest(name, order) for name in stored_names(kind)):
            raise InvalidMessage(
                f"This cursor is of another order, or of another view than {kind.__name__}. Give `find` the "
                "order_by that `views.cursor` got, or start again without a cursor."
            )
        with suppress(ValueError, InvalidMessage):
            id = check_text("id", urlsafe_b64decode(found[3] + "==").decode())
            place = SortPlace(tuple(found[4].split(".")[1:]), id)
            if len(place.keys) == len(order) and place_digest(place) == found[2]:
                return ViewCursor(place)
            if len(found[4]) == _LONGEST_KEYS and len(place.keys) <= len(order):
                return ViewCursor(SortPlace(place.keys), id, found[2])
    raise InvalidMessage(
        f"{cursor!r:.80} is not a cursor for this order_by. Give what `views.cursor(last, order_by)` "
        "returned, unchanged."
    )


def _order_digest(view: str, order: Order) -> str:
    return _digest((view, [tuple(each) for each in order]), 4)


def _digest(value: object, size: int) -> str:
    return blake2b(ascii(value).encode(), digest_size=size).hexdigest()
