"""The kinds of database handle, and which one a function gets."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple, get_origin

from postroom.storage.drivers.adapter import Adapter
from postroom.storage.urls import PRODUCT_NAMES, Dialect


class HandleKind(NamedTuple):
    name: str  # the class, as users write it
    dialect: Dialect
    functions: tuple[Literal["def", "async def"], ...]  # those that can use it
    adapter_name: str  # its module in this package and its class; loaded on first use, with its driver

    def adapter(self) -> type[Adapter]:
        found: type[Adapter] = resolve_name(f"{__package__}.{self.adapter_name}")
        return found


_DJANGO = "django.db.backends.base.base.BaseDatabaseWrapper"
_DJANGO_PROXY = "django.utils.connection.ConnectionProxy"

KINDS = (
    # Its holder has the only write lock, so a statement on the event loop waits for nobody.
    HandleKind("sqlite3.Connection", "sqlite", ("def", "async def"), "sqlite:SqliteAdapter"),
    HandleKind("psycopg.Connection", "postgres", ("def",), "postgres:SyncAdapter"),
    HandleKind("psycopg.AsyncConnection", "postgres", ("async def",), "postgres:AsyncAdapter"),
)
_SESSION, _ASYNC_SESSION = "sqlalchemy.orm.Session", "sqlalchemy.ext.asyncio.AsyncSession"
# These lend an object of their own, on top of one of the connections above.
ORM_KINDS = (
    HandleKind(_SESSION, "sqlite", ("def",), "sqlalchemy.sqlite:SqliteSessionAdapter"),
    HandleKind(_SESSION, "postgres", ("def",), "sqlalchemy.postgres:PostgresSessionAdapter"),
    HandleKind(_ASYNC_SESSION, "sqlite", ("async def",), "sqlalchemy.async_sqlite:SqliteAsyncSessionAdapter"),
    HandleKind(
        _ASYNC_SESSION, "postgres", ("async def",), "sqlalchemy.async_postgres:PostgresAsyncSessionAdapter"
    ),
    HandleKind(_DJANGO, "sqlite", ("def",), "django.sqlite:DjangoSqliteAdapter"),
    HandleKind(_DJANGO, "postgres", ("def",), "django.postgres:DjangoPostgresAdapter"),
    HandleKind(_DJANGO_PROXY, "sqlite", ("def",), "django.sqlite:DjangoSqliteAdapter"),
    HandleKind(_DJANGO_PROXY, "postgres", ("def",), "django.postgres:DjangoPostgresAdapter"),
)


def kinds_of(annotation: Any) -> list[HandleKind]:
    """One for each store that has it. It imports nothing: whoever names a driver's class has imported it."""
    cls = get_origin(annotation) or annotation
    return [kind for kind in (*KINDS, *ORM_KINDS) if isinstance(cls, type) and cls is _loaded(kind.name)]


def _loaded(path: str) -> object:
    module, _, name = path.rpartition(".")
    return getattr(sys.modules.get(module), name, None)


@dataclass(frozen=True, slots=True)
class HandleNeed:
    name: str
    style: str  # "def" or "async def"
    asked: Sequence[Sequence[HandleKind]]  # for each parameter, the kinds that its annotation names

    def kind(self, dialect: str) -> HandleKind | None:
        """The first that all the parameters name, and that the function can use on this store."""
        shared = (kind for kind in self.asked[0] if all(kind in kinds for kinds in self.asked))
        return next((kind for kind in shared if self._suits(kind, dialect)), None)

    def unsuited(self, dialect: str) -> str | None:
        if self.kind(dialect):
            return None
        for kinds in self.asked:
            if not any(self._suits(kind, dialect) for kind in kinds):
                fitting = " or ".join(
                    kind.name for kind in (*KINDS, *ORM_KINDS) if self._suits(kind, dialect)
                )
                return (
                    f"{self.name} asks for a {_spelled(kinds)}, but the database is "
                    f"{PRODUCT_NAMES[dialect]}, where a function written with `{self.style}` takes a "
                    f"{fitting}. Change the annotation, or add that with `|`."
                )
        named = " and a ".join(dict.fromkeys(map(_spelled, self.asked)))
        return (
            f"{self.name} asks for a {named}, itself or through providers, but it has one transaction and so "
            "one handle. Ask for the same kind everywhere."
        )

    def _suits(self, kind: HandleKind, dialect: str) -> bool:
        return kind.dialect == dialect and self.style in kind.functions


def _spelled(kinds: Sequence[HandleKind]) -> str:
    return " | ".join(dict.fromkeys(kind.name for kind in kinds))
