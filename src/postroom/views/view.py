"""The base class of a read model that is stored as documents, and reading those."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from postroom.model.codec import codec_for
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, InvalidMessage, NotFound
from postroom.model.messages import Stored, stored_aliases, stored_name, stored_version
from postroom.model.values import show
from postroom.storage.database import Database
from postroom.storage.rows import Row
from postroom.views.conditions import Conditions, conditions_of
from postroom.views.indexes import DECLARED, indexes_of
from postroom.views.ordering import SortPlace, order_of, place_digest, place_of, read_cursor, write_cursor
from postroom.views.search import SQL, Search
from postroom.wiring.options import Names
from postroom.wiring.states import check_page

# Kept in an instance's __dict__, where neither a dataclass nor a pydantic model takes them for fields.
ID = "__document_id__"
DELETED = "__deleted__"


class View(Stored):
    """A read model that needs no SQL. Workers apply the log's events, in order, to JSON documents by id.

    A subclass is a dataclass or a pydantic model whose fields all have defaults, with `applies` methods.
    Register it with `Module.view`, and read it with `bus.views`. A document may have 4 MiB of JSON.

    Each event counts exactly once. The view stops, visibly, at an event that it cannot apply, and never skips
    one. One worker at a time folds events in batches, and writes each changed document once for a batch. A
    new class `version` builds it again from the start of the log, beside the old documents. So
    does a method that is added or removed, if the log has its event.

    The class keyword `indexes=[("status", "total")]` makes `Views.find` on those fields cost a page, and
    `Views.count` its matches. Workers build a new index in the background. A subclass inherits none.
    """

    def __init_subclass__(
        cls,
        *,
        name: str | None = None,
        aliases: list[str] | tuple[str, ...] = (),
        version: int = 1,
        indexes: Sequence[str | Names] = (),
        **keywords: Any,
    ) -> None:
        super().__init_subclass__(name=name, aliases=aliases, version=version, **keywords)
        if DECLARED not in vars(cls):  # dataclass(slots=True) makes the class again, without its keywords
            setattr(cls, DECLARED, indexes)

    @property
    def id(self) -> str:
        """The document's id, as `by` picked it. It is empty in an instance that you made yourself."""
        id: str = self.__dict__.get(ID, "")
        return id

    def delete(self) -> None:
        """In an `applies` method, remove this document. A later event for its id starts from the defaults.

        Raises `ConfigurationError` on a document that was read from `bus.views`.
        """
        if self.__dict__.get(DELETED, False) is None:
            raise ConfigurationError(
                f"This {type(self).__name__} is a copy for reading, so deleting it would change nothing. "
                "Publish an event, and call self.delete() in the method that applies it."
            )
        self.__dict__[DELETED] = True


V = TypeVar("V", bound=View)


class Views:
    """The documents of views. Get it as `bus.views`. Reading needs only the class, and no worker.

    Documents trail the log: to read your own writes, first call `bus.wait(receipt, downstream=True)`. Each
    one is a copy, so changing it stores nothing. A view that no app has registered in this database raises
    `NotFound`.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, kind: type[V], id: str) -> V | None:
        """Return one document, or None if there is none with this id. It costs one look-up."""
        key = _key(kind)
        if rows := await self._database.fetch(SQL["get"], id=check_text("id", id), **key):
            return _document(kind, rows[0])
        await self._require(key)
        return None

    async def find(
        self,
        kind: type[V],
        *,
        where: Mapping[str, Any] | None = None,
        order_by: str | Names = (),
        cursor: str | None = None,
        limit: int = 100,
    ) -> list[V]:
        """Return up to `limit` documents that match `where`, in the order `order_by` and then by id.

        A key of `where` is a field, and may end in `__gt`, `__gte`, `__lt`, `__lte`, `__ne`, `__in` or
        `__startswith`. Values compare as in Python, and may also be in their JSON form, such as "2030-01-31"
        for a date. `order_by="-total"` sorts downwards. For the next page, give what `Views.cursor` returns,
        or without `order_by` the last id.

        An unknown field or operator, a value of another type than its field and a cursor of another order
        raise `InvalidMessage`. Without one of the view's `indexes` it may read the whole view.
        """
        key = _key(kind)
        check_page(None, limit)
        conditions, order = conditions_of(kind, where), order_of(kind, order_by)
        after, cut_from, digest = read_cursor(kind, order, cursor)
        if cut_from and (last := await self.get(kind, cut_from)):
            place = place_of(last, order)
            after = place if place_digest(place) == digest else after
        found = await self._search(kind, conditions).find(order, after, limit)
        if not found:
            await self._require(key)
            if not cursor:
                await self._require_comparable(kind, conditions)
        return found

    def cursor(self, last: View, order_by: str | Names) -> str:
        """Return the `cursor` for the page that follows the document `last`. It reads nothing.

        It stays valid if that document changes or goes. It has under 2,000 characters, none of which a URL
        must escape. It is not secret: it holds the document's id and its values of `order_by`.
        """
        if not (isinstance(last, View) and last.id):
            raise InvalidMessage(f"cursor takes a document that `find` returned, not {show(last)}.")
        return write_cursor(last, order_of(type(last), order_by))

    async def count(self, kind: type[V], *, where: Mapping[str, Any] | None = None) -> int:
        """Return the number of documents that match `where`, which is as for `find`.

        With one of the view's `indexes` it costs its matches. Without, it reads the whole view.
        """
        key, conditions = _key(kind), conditions_of(kind, where)
        total = await self._search(kind, conditions).count()
        if not total:
            await self._require(key)
            await self._require_comparable(kind, conditions)
        return total

    def _search(self, kind: type[V], conditions: Conditions) -> Search[V]:
        return Search(self._database, _key(kind), indexes_of(kind), partial(self._decode, kind), conditions)

    def _decode(self, kind: type[V], row: Row) -> V:
        return _document(kind, row)

    async def _require_comparable(self, kind: type[V], conditions: Conditions) -> None:
        """Explains an empty answer that comes from comparing times with and without a zone."""
        for name in conditions.times:
            for other in await self._search(kind, conditions.with_other_awareness(name)).find(
                (), SortPlace(), 1
            ):
                fix = "without" if getattr(other, name).utcoffset() is None else "with"
                raise InvalidMessage(
                    f"{kind.__name__}.{name} holds times {fix} a time zone, which cannot be compared with "
                    f"the one in where. Give a time {fix} a zone."
                )

    async def _require(self, key: Mapping[str, Any]) -> None:
        """Raises NotFound for a view that was never registered, which would otherwise look empty."""
        if not await self._database.fetch(SQL["exists"], **key):
            raise NotFound(
                f"The database has no view {key['model']!r}. Put @app.view above its class, and connect "
                "that app once."
            )


def _key(kind: type[View]) -> dict[str, Any]:
    if not (isinstance(kind, type) and issubclass(kind, View)):
        raise ConfigurationError(f"Only a subclass of View has documents, not {kind!r:.80}.")
    return {
        "model": stored_name(kind),
        "aliases": list(stored_aliases(kind)),
        "version": stored_version(kind),
    }


def _document(kind: type[V], row: Row) -> V:
    id, body, version = row
    codec = codec_for(kind)
    # In a rolling deploy, old readers outlast the old workers. They get the fields that they know.
    document = codec.decode(body, min(version, codec.version))
    document.__dict__.update({ID: id, DELETED: None})
    return document
