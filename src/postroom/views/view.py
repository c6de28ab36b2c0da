"""The base class of a read model that is stored as documents, and reading those."""

from collections.abc import Mapping
from typing import Any, TypeVar

from postroom.model.codec import codec_for
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, NotFound
from postroom.model.messages import Stored, stored_aliases, stored_name, stored_version
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row
from postroom.views.conditions import conditions_of
from postroom.wiring.states import check_page

# Kept in an instance's __dict__, where neither a dataclass nor a pydantic model takes them for fields.
ID = "__document_id__"
DELETED = "__deleted__"

SQL = load_queries(__name__)
_PAGE = 1000


class View(Stored):
    """A read model that needs no SQL. Workers apply the log's events, in order, to JSON documents by id.

    A subclass is a dataclass or a pydantic model whose fields all have defaults, with `applies` methods.
    Register it with `Module.view`, and read it with `bus.views`. A document may have 4 MiB of JSON.

    Each event counts exactly once. The view stops, visibly, at an event that it cannot apply, and never skips
    one. One worker at a time folds events in batches, and writes each changed document once for a batch. A
    new class `version` builds it again from the start of the log, beside the old documents. So
    does a method that is added or removed, if the log has its event.
    """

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
        cursor: str | None = None,
        limit: int = 100,
    ) -> list[V]:
        """Return up to `limit` documents in id order, past the id `cursor`.

        With `where`, it returns those whose fields equal the values given. A value may also be in its JSON
        form, such as "2030-01-31" for a date. An unknown field, or a value of another type than its field,
        raises `InvalidMessage`. `where` has no index, so it reads on until it has `limit` documents, through
        the whole view if need be.
        """
        key = _key(kind)
        cursor = check_page(cursor, limit)
        conditions = conditions_of(kind, {} if where is None else where)
        text = max((each.text for each in conditions), key=len, default="")
        read = self._database.scan if text else self._database.fetch
        found: list[V] = []
        while len(found) < limit:
            size = _PAGE if where else min(limit - len(found), _PAGE)
            rows = await read(SQL["page"], cursor=cursor, text=text, limit=size, **key)
            for row in rows:
                document = _document(kind, row)
                if all(each.matches(document) for each in conditions):
                    found.append(document)
                    if len(found) == limit:
                        break
            if len(rows) < size:
                break
            cursor = rows[-1][0]
        if not found:
            await self._require(key)
        return found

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
