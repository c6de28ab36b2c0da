"""Lets a person page through a view with typed conditions, at a cost that does not grow with the view."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from postroom.model.errors import InvalidMessage
from postroom.storage.database import Database
from postroom.storage.rows import Row
from postroom.views.conditions import Conditions, conditions_of
from postroom.views.documents import ViewDocuments
from postroom.views.follower import Follower
from postroom.views.search import Search
from postroom.views.view import V, View, Views
from postroom.wiring.wiring import Wiring

MOST_READ = 5000  # documents, for one attempt at a page


class DocumentPage(NamedTuple):
    documents: list[View]
    cursor: str | None
    is_cut_short: bool = False  # the search stopped at MOST_READ, and `cursor` goes on from there


class _TooManyRead(Exception):
    pass


class _BoundedViews(Views):
    """Gives up once it has read more than MOST_READ documents."""

    _read = 0

    def _search(self, kind: type[V], conditions: Conditions) -> Search[V]:
        return super()._search(kind, replace(conditions, text=""))  # that filter skips documents uncounted

    def _decode(self, kind: type[V], row: Row) -> V:
        self._read += 1
        if self._read > MOST_READ:
            raise _TooManyRead
        return super()._decode(kind, row)


def view_classes(wiring: Wiring) -> dict[str, type[View]]:
    """The app's views, in the order of their names."""
    models = (each.model for each in wiring.services if isinstance(each, Follower))
    return dict(sorted((each.name, each.cls) for each in models if isinstance(each, ViewDocuments)))


async def browse(
    database: Database,
    kind: type[View],
    where: Mapping[str, Any],
    order_by: str,
    cursor: str | None,
    limit: int,
) -> DocumentPage:
    """As `Views.find`. Raises InvalidMessage for an order that would take more than MOST_READ documents."""
    views, order = Views(database), order_by or ()
    with suppress(_TooManyRead):
        bounded = _BoundedViews(database)
        found = await bounded.find(kind, where=where, order_by=order, cursor=cursor, limit=limit + 1)
        if not found[limit:]:
            return DocumentPage(found, None)
        last = found[limit - 1]
        return DocumentPage(found[:limit], views.cursor(last, order) if order else last.id)
    conditions = conditions_of(kind, where)
    if order_by:
        fields = (*dict.fromkeys([*conditions.ranges, order_by.removeprefix("-")]),)
        raise InvalidMessage(
            f"Sorting these would read over {MOST_READ:,} documents. Sort by id, or give {kind.__name__} an "
            f"index, as in indexes=[{fields!r}]."
        )
    read = await views.find(kind, cursor=cursor, limit=MOST_READ)
    found = [each for each in read if conditions.matches(each)]
    if found[limit:]:
        return DocumentPage(found[:limit], found[limit - 1].id)
    is_cut_short = len(read) == MOST_READ
    return DocumentPage(found, read[-1].id if is_cut_short else None, is_cut_short)


def typed_value(kind: type[View], key: str, text: str) -> object:
    """The value for this key of `where` that a person means by `text`: the text itself, or else its JSON."""
    if text == "null":
        with suppress(InvalidMessage):
            conditions_of(kind, {key: None})
            return None
    try:
        conditions_of(kind, {key: text})
    except InvalidMessage:
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        raise
    return text
