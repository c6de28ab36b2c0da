"""Reads the documents of views."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic_core import to_json, to_jsonable_python

from postroom.engine.wiring.states import check_page
from postroom.model.codec import codec_for
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, InvalidMessage, NotFound
from postroom.model.messages import stored_aliases, stored_name, stored_version
from postroom.model.text import nearest
from postroom.model.values import fields_of
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row
from postroom.views.view import DELETED, ID, View

SQL = load_queries(__name__)
V = TypeVar("V", bound=View)
_PAGE = 1000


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
        form, such as "2030-01-31" for a date; an unknown field raises `InvalidMessage`. `where` has no index,
        so it reads on until it has `limit` documents, through the whole view if need be.
        """
        key = _key(kind)
        cursor = check_page(cursor, limit)
        where = {} if where is None else where
        text = _required_text(kind, where)
        read = self._database.scan if text else self._database.fetch
        found: list[V] = []
        while len(found) < limit:
            size = _PAGE if where else min(limit - len(found), _PAGE)
            rows = await read(SQL["page"], cursor=cursor, text=text, limit=size, **key)
            for row in rows:
                document = _document(kind, row)
                if all(_equal(getattr(document, name), value) for name, value in where.items()):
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
        """A forgotten decorator must not read as an empty view."""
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


def _required_text(kind: type[View], where: Mapping[str, Any]) -> str:
    """Checks `where`, and returns a piece of JSON that every match contains."""
    if not isinstance(where, Mapping):
        raise InvalidMessage(f"where must map the names of fields to values, not be {where!r:.80}.")
    defaults = (fields_of(kind()) or {}) if where else {}
    texts = [""]
    for name, value in where.items():
        if name not in defaults:
            raise InvalidMessage(
                f"{kind.__name__} has no field {name!r:.80}.{nearest(str(name), defaults)} "
                f"Its fields are {', '.join(defaults)}."
            )
        # A document from before a field was added has its default without holding it.
        if type(value) is str and value.isprintable() and not _equal(defaults[name], value):
            texts.append(to_json(value).decode())
    return max(texts, key=len)


def _equal(held: object, wanted: object) -> bool:
    return held == wanted or (
        type(held) is not type(wanted) and to_jsonable_python(held, bytes_mode="base64") == wanted
    )
