"""Answers one `find` or `count`, through an index if a useful one is ready, and else from all documents.

An index only chooses what is read. Python matches and orders the documents, so the answer is the same.
"""

from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic_core import to_json

from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row
from postroom.views.conditions import Conditions
from postroom.views.indexes import IndexPlan, IndexRange, ViewIndex, best_plan
from postroom.views.ordering import Order, SortPlace, place_of

V = TypeVar("V")

SQL = load_queries(__name__)
_PAGE = 1000


class ReadyIndex(NamedTuple):
    id: int
    generation: int
    version: int
    has_unkeyed: bool  # some entries cannot be found by their value


class Matches(Generic[V]):
    """The first `limit` matches after a place, out of documents that come in any order and may repeat."""

    def __init__(self, conditions: Conditions, order: Order, after: SortPlace, limit: int) -> None:
        self._conditions, self._order, self.after, self.limit = conditions, order, after, limit
        self._found: dict[str, tuple[SortPlace, V]] = {}

    def add(self, document: V) -> bool:
        if not self._conditions.matches(document):
            return False
        place = place_of(document, self._order)
        if place <= self.after:
            return False
        self._found[place.id] = place, document
        if len(self._found) > 2 * self.limit + _PAGE:
            self._found = {each[0].id: each for each in self._first()}
        return True

    def _first(self) -> list[tuple[SortPlace, V]]:
        return sorted(self._found.values(), key=lambda each: each[0])[: self.limit]

    def page(self) -> list[V]:
        return [document for _, document in self._first()]


class Search(Generic[V]):
    """`view` has the parameters that name the view, and `decode` takes a row of id, body and version."""

    def __init__(
        self,
        database: Database,
        view: Mapping[str, Any],
        indexes: Mapping[str, ViewIndex],
        decode: Callable[[Row], V],
        conditions: Conditions,
    ) -> None:
        self._database, self._view, self._indexes = database, view, indexes
        self._decode, self._conditions = decode, conditions

    async def find(self, order: Order, after: SortPlace, limit: int) -> list[V]:
        while planned := await self._plan(order):
            plan, index = planned
            matches: Matches[V] = Matches(self._conditions, order, after, limit)
            await self._add_unkeyed(index, matches)
            for within in plan.ranges():
                await self._add_range(plan, index, within, matches)
            # If the index has gone meanwhile, its entries may have been deleted under the reads.
            if (now := (await self._ready()).get(plan.index.definition)) and now.id == index.id:
                await self._add_unkeyed(now, matches)
                return matches.page()
        matches, wanted = Matches(self._conditions, order, after, limit), limit
        size = _PAGE if order or self._conditions else min(limit, _PAGE)
        async for document in self._documents("" if order else after.id, size):
            wanted -= matches.add(document)
            if not (wanted or order):
                break
        return matches.page()

    async def count(self) -> int:
        if not self._conditions:
            return int((await self._database.scan(SQL["count_all"], **self._view))[0][0])
        while planned := await self._plan(()):
            plan, index = planned
            unkeyed = {id async for id, each in self._unkeyed(index) if self._conditions.matches(each)}
            total = len(unkeyed)
            if plan.is_exact:
                ranges = to_json([each[:2] for each in plan.ranges()]).decode()
                total += (await self._database.scan(SQL["count"], index=index.id, ranges=ranges))[0][0]
            else:
                for within in plan.ranges():
                    async for id, document in self._entries("forward", index, within, within.low, "", _PAGE):
                        total += id not in unkeyed and self._conditions.matches(document)
            if (now := (await self._ready()).get(plan.index.definition)) and now.id == index.id:
                return total
        total = 0
        async for document in self._documents("", _PAGE):
            total += self._conditions.matches(document)
        return total

    async def _ready(self) -> dict[str, ReadyIndex]:
        """Those of the served generation, by definition."""
        rows = await self._database.fetch(SQL["ready"], **self._view)
        return {row[0]: ReadyIndex._make(row[1:]) for row in rows}

    async def _plan(self, order: Order) -> tuple[IndexPlan, ReadyIndex] | None:
        if not best_plan(list(self._indexes.values()), self._conditions, order):
            return None
        ready = await self._ready()
        usable = [index for definition, index in self._indexes.items() if definition in ready]
        plan = best_plan(usable, self._conditions, order)
        return (plan, ready[plan.index.definition]) if plan else None

    async def _add_range(
        self, plan: IndexPlan, index: ReadyIndex, within: IndexRange, matches: Matches[V]
    ) -> None:
        if not (plan.is_sorted or plan.is_by_id):
            async for _, document in self._entries("forward", index, within, within.low, "", _PAGE):
                matches.add(document)
            return
        query = "by_id" if plan.is_by_id else "backward" if plan.is_backward else "forward"
        wanted = matches.limit
        size = min(wanted, _PAGE) if plan.is_exact else _PAGE
        async for _, document in self._entries(query, index, *plan.start(within, matches.after), size):
            wanted -= matches.add(document)
            if not wanted:
                break

    async def _add_unkeyed(self, index: ReadyIndex, matches: Matches[V]) -> None:
        async for _, document in self._unkeyed(index):
            matches.add(document)

    async def _unkeyed(self, index: ReadyIndex) -> AsyncIterator[tuple[str, V]]:
        if index.has_unkeyed:
            async for each in self._entries("forward", index, IndexRange("", "0", {}), "", "", _PAGE):
                yield each

    async def _entries(
        self, query: str, index: ReadyIndex, within: IndexRange, key: str, id: str, size: int
    ) -> AsyncIterator[tuple[str, V]]:
        """The ids and documents of a range, from after the entry with this key and id."""
        read = self._database.scan if query == "by_id" else self._database.fetch
        place = {"index": index.id, "generation": index.generation, "low": within.low, "high": within.high}
        while True:
            is_within = within.low <= key < within.high
            rows = await read(SQL[query], key=key, id=id, is_within=is_within, limit=size, **place)
            for _, id, body in rows:
                if body is not None:
                    yield id, self._decode((id, body, index.version))
            if len(rows) < size:
                return
            key = rows[-1][0]

    async def _documents(self, cursor: str, size: int) -> AsyncIterator[V]:
        """In the order of their ids. Some that cannot match are left out."""
        text = self._conditions.text
        read = self._database.scan if text else self._database.fetch
        while True:
            rows = await read(SQL["page"], cursor=cursor, text=text, limit=size, **self._view)
            for row in rows:
                yield self._decode(row)
            if len(rows) < size:
                return
            cursor = rows[-1][0]
