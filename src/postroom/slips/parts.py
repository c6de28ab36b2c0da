"""Stores a large slip in several rows, so that a step writes only what it has changed.

A small slip is one row. A large one keeps in that row, its *head*, only the page of each list that a step
changes: that of the current route, and the last of the others. Each other page, and a large document, is a
row of its own, a *part*. Parts are written only together with the head, whose revision so settles every race.
"""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, get_args

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from postroom.slips.documents import SlipDocument
from postroom.slips.state import SMALL_BYTES, PartIndex, SlipState
from postroom.storage.documents import insert
from postroom.storage.rows import StoredDocument, Write

PARTS = "slip_part"
_PAGE = 16
_LISTS, _DICTS = ("routes", "history", "undos"), ("calls", "addresses")
# Bytes of JSON whose pages a bus keeps. They take about four times as much.
_CACHED_BYTES = 4 * 1024 * 1024
_CACHED_STATES = 1024

ReadAll = Callable[[Sequence[tuple[str, str]]], Awaitable[list[StoredDocument | None]]]


class PagedList(NamedTuple):
    """The items of one list that are not in the head. Those of a dict are pairs."""

    before: list[Any]
    after: list[Any]
    rows: dict[int, tuple[int, int]]  # the revision and the size of each page, by its number

    def page(self, number: int) -> list[Any]:
        start = number * _PAGE
        if start < len(self.before):
            return self.before[start : start + _PAGE]
        start -= len(self.before) + _PAGE
        return self.after[start : start + _PAGE]


_NO_PAGES = PagedList([], [], {})


class Pages(NamedTuple):
    """All of a slip's pages. Nothing in it is ever changed."""

    lists: dict[str, PagedList]
    checksum: int  # of their revisions, which are random. So it tells these pages from any others
    size: int

    @classmethod
    def of(cls, lists: dict[str, PagedList]) -> "Pages":
        rows = [row for each in lists.values() for row in each.rows.values()]
        return cls(lists, sum(revision for revision, _ in rows) % 2**62, sum(size for _, size in rows))


class Parts(NamedTuple):
    """A slip's parts, as they are stored."""

    pages: Pages
    document: StoredDocument | None


NO_PARTS = Parts(Pages.of({}), None)


class PageCache:
    """The pages of the slips that a bus has moved last. An entry counts only if a head has its checksum.

    Of a small slip it keeps the whole state instead, for the next step to take over.
    """

    def __init__(self, _: object) -> None:
        self._pages: OrderedDict[str, Pages] = OrderedDict()
        self._size = 0
        self._states: OrderedDict[str, tuple[str, SlipState]] = OrderedDict()

    def take_state(self, row: StoredDocument) -> SlipState | None:
        """The state that was written as this very text. It is handed out once, as its taker changes it."""
        kept = self._states.pop(row.id, None)
        return kept[1] if kept and kept[0] == row.data else None

    def keep_state(self, text: str, state: SlipState) -> None:
        """Nobody may change the state after this."""
        self._states[state.id] = text, state
        if len(self._states) > _CACHED_STATES:
            self._states.popitem(last=False)

    def get(self, slip: str, checksum: int) -> Pages | None:
        pages = self._pages.get(slip)
        return pages if pages and pages.checksum == checksum else None

    def drop(self, slip: str) -> None:
        if pages := self._pages.pop(slip, None):
            self._size -= pages.size

    def put(self, slip: str, pages: Pages) -> None:
        self.drop(slip)
        if pages.size:
            self._pages[slip] = pages
            self._size += pages.size
        while self._size > _CACHED_BYTES:
            self.drop(next(iter(self._pages)))


def part_ids(head: SlipState) -> list[str]:
    pages = [_page_id(head.id, name, number) for name, number in _page_numbers(head)]
    return [*pages, _document_id(head.id)] if head.parts and head.parts.document is not None else pages


async def join_parts(head: SlipState, read_all: ReadAll, cached: PageCache | None) -> Parts | None:
    """Make a head the whole state. None: its parts have changed since it was read, and it is left alone."""
    index = head.parts
    assert index
    pages = cached.get(head.id, index.checksum) if cached else None
    ids = part_ids(head) if not pages else [] if index.document is None else [_document_id(head.id)]
    rows = [row for row in await read_all([(PARTS, id) for id in ids]) if row] if ids else []
    if len(rows) < len(ids):
        return None
    document = None if index.document is None else rows.pop()
    pages = pages or _read_pages(head, rows)
    if pages.checksum != index.checksum or (document and document.revision != index.document):
        return None

    for name, paged in pages.lists.items():
        items = [*paged.before, *_items(head, name), *paged.after]
        setattr(head, name, dict(items) if name in _DICTS else items)
    if document:
        head.document = replace(head.document, data=from_json(document.data))
    head.parts = None
    return Parts(pages, document)


def split_parts(state: SlipState, stored: Parts, chain: str) -> tuple[SlipState, Pages, list[Write]]:
    """The head of a whole state, its pages, and the writes of the parts that differ from those `stored`."""
    writes: list[Write] = []
    fields: dict[str, Any] = {}
    lists, extents = {}, {}
    for name in (*_LISTS, *_DICTS):
        items, old = _items(state, name), stored.pages.lists.get(name, _NO_PAGES)
        count = max(-(-len(items) // _PAGE), 1)
        own = min(state.done // _PAGE, count - 1) if name == "routes" else count - 1
        start, end = own * _PAGE, (own + 1) * _PAGE
        fields[name] = dict(items[start:end]) if name in _DICTS else items[start:end]
        before, after = items[:start], items[end:]
        if (before, after) == (old.before, old.after):
            paged = old
        else:
            wanted = {n: items[n * _PAGE : (n + 1) * _PAGE] for n in range(count) if n != own}
            paged = PagedList(before, after, _write_pages(state.id, name, wanted, old, chain, writes))
        if paged.rows:
            lists[name], extents[name] = paged, (count, own)
    pages = Pages.of(lists) if writes else stored.pages

    text, row, revision = to_json(state.document.data), stored.document, None
    if len(text) > SMALL_BYTES:
        fields["document"], data = (
            SlipDocument({}, state.document.kind, state.document.version),
            text.decode(),
        )
        if row and row.data == data:
            revision = row.revision
        else:
            writes.append(_write(_document_id(state.id), row.revision if row else None, data, chain))
            revision = writes[-1].revision
    elif row:
        writes.append(row.delete())
    index = PartIndex(extents, pages.checksum, revision) if lists or revision is not None else None
    return replace(state, parts=index, **fields), pages, writes


def _write_pages(
    slip: str, name: str, wanted: dict[int, list[Any]], old: PagedList, chain: str, writes: list[Write]
) -> dict[int, tuple[int, int]]:
    """Add the writes that leave just the `wanted` pages of a list, and return their `PagedList.rows`."""
    rows = {}
    for number, items in wanted.items():
        row = old.rows.get(number)
        if not row or items != old.page(number):
            data = _adapter(name).dump_json(items, exclude_defaults=True).decode()
            writes.append(_write(_page_id(slip, name, number), row[0] if row else None, data, chain))
            row = writes[-1].revision, len(data)
        rows[number] = row
    for number in old.rows.keys() - wanted.keys():
        writes.append(_write(_page_id(slip, name, number), old.rows[number][0], None, chain))
    return rows


def _read_pages(head: SlipState, rows: Sequence[StoredDocument]) -> Pages:
    assert head.parts
    lists = {name: PagedList([], [], {}) for name in head.parts.extents}
    for (name, number), row in zip(_page_numbers(head), rows, strict=True):
        paged, (_, own) = lists[name], head.parts.extents[name]
        (paged.before if number < own else paged.after).extend(_adapter(name).validate_json(row.data))
        paged.rows[number] = row.revision, len(row.data)
    return Pages.of(lists)


def _page_numbers(head: SlipState) -> list[tuple[str, int]]:
    extents = head.parts.extents if head.parts else {}
    return [(name, n) for name, (count, own) in extents.items() for n in range(count) if n != own]


def _items(state: SlipState, name: str) -> list[Any]:
    held = getattr(state, name)
    items: list[Any] = list(held.items()) if name in _DICTS else held
    return items


@cache
def _adapter(name: str) -> TypeAdapter[list[Any]]:
    arguments: Any = get_args(SlipState.__annotations__[name])
    item: Any = tuple[arguments] if name in _DICTS else arguments[0]
    return TypeAdapter(list[item])


def _write(id: str, read: int | None, data: str | None, chain: str) -> Write:
    return insert(PARTS, id, "", "", chain)._replace(read=read, data=data)


# An id ends in the slip's, after its first slash. Pruning relies on that.
def _page_id(slip: str, name: str, number: int) -> str:
    return f"{name}:{number}/{slip}"


def _document_id(slip: str) -> str:
    return f"document/{slip}"
