"""Which driver serves a handle's annotation, or an object passed as `using=`.

Classes are named in strings and looked up among the loaded modules, so no optional package is imported
before the user's code has imported it.
"""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple, get_origin

from postroom.model.errors import ConfigurationError
from postroom.storage.drivers.adapter import Adapter, DriverConnection
from postroom.storage.urls import PRODUCT_NAMES, Dialect


class HandleKind(NamedTuple):
    name: str  # the class, as users write it
    dialect: Dialect
    functions: tuple[Literal["def", "async def"], ...]  # those that can use it
    adapters: tuple[str, ...]  # as "module:Class" in this package: an ORM's mixin, if any, then a driver's

    def adapter(self) -> type[Adapter]:
        return _combined(self.adapters)


_DJANGO = "django.db.backends.base.base.BaseDatabaseWrapper"
_DJANGO_PROXY = "django.utils.connection.ConnectionProxy"

_SESSION, _ASYNC_SESSION = "sqlalchemy.orm.Session", "sqlalchemy.ext.asyncio.AsyncSession"
_SQLITE3 = "sqlite3:SqliteAdapter"
_PSYCOPG, _ASYNC_PSYCOPG = "psycopg:PsycopgAdapter", "psycopg:AsyncPsycopgAdapter"

KINDS = (
    # It suits `async def` too: its transaction holds the write lock, so no statement waits for a lock.
    HandleKind("sqlite3.Connection", "sqlite", ("def", "async def"), (_SQLITE3,)),
    HandleKind("psycopg.Connection", "postgres", ("def",), (_PSYCOPG,)),
    HandleKind("psycopg.AsyncConnection", "postgres", ("async def",), (_ASYNC_PSYCOPG,)),
)
# These give user code an object of their own, on top of one of the connections above.
ORM_KINDS = (
    HandleKind(_SESSION, "sqlite", ("def",), ("sqlalchemy:SessionAdapter", _SQLITE3)),
    HandleKind(_SESSION, "postgres", ("def",), ("sqlalchemy:SessionAdapter", _PSYCOPG)),
    HandleKind(_ASYNC_SESSION, "sqlite", ("async def",), ("sqlalchemy:AiosqliteSessionAdapter", _SQLITE3)),
    HandleKind(
        _ASYNC_SESSION, "postgres", ("async def",), ("sqlalchemy:AsyncSessionAdapter", _ASYNC_PSYCOPG)
    ),
    HandleKind(_DJANGO, "sqlite", ("def",), ("django:DjangoSqliteAdapter", _SQLITE3)),
    HandleKind(_DJANGO, "postgres", ("def",), ("django:DjangoPostgresAdapter", _PSYCOPG)),
    HandleKind(_DJANGO_PROXY, "sqlite", ("def",), ("django:DjangoSqliteAdapter", _SQLITE3)),
    HandleKind(_DJANGO_PROXY, "postgres", ("def",), ("django:DjangoPostgresAdapter", _PSYCOPG)),
)
# For `join_transaction_mode`, and for `async_creator`.
_OLDEST_SQLALCHEMY = {_SESSION: "2.0.0", _ASYNC_SESSION: "2.0.16"}

# The classes that `using=` takes, each with the function that finds its DriverConnection.
_JOINS = {
    "sqlite3.Connection": "sqlite3:join",
    "psycopg.Connection": "psycopg:join",
    "psycopg.AsyncConnection": "psycopg:join_async",
    _SESSION: "sqlalchemy:join",
    "sqlalchemy.orm.scoped_session": "sqlalchemy:join",
    "sqlalchemy.Connection": "sqlalchemy:join",
    _ASYNC_SESSION: "sqlalchemy:join_async",
    "sqlalchemy.ext.asyncio.AsyncConnection": "sqlalchemy:join_async",
    "sqlalchemy.ext.asyncio.async_scoped_session": "sqlalchemy:join_async_scoped",
    _DJANGO: "django:join",
    _DJANGO_PROXY: "django:join",
}


async def driver_connection(handle: object) -> DriverConnection:
    """The connection behind a `using=` argument."""
    for name, join in _JOINS.items():
        if isinstance(handle, _loaded(name) or ()):
            found: DriverConnection = await _resolved(join)(handle)
            return found
    raise ConfigurationError(
        "using takes a sqlite3, psycopg or Django connection, or a SQLAlchemy session or connection, not "
        f"a {type(handle).__module__}.{type(handle).__qualname__}. Pass the one that you write with."
    )


def kinds_of(annotation: Any) -> list[HandleKind]:
    """The kinds of handle that an annotation names: one for each store that has it."""
    cls = get_origin(annotation) or annotation
    return [kind for kind in (*KINDS, *ORM_KINDS) if isinstance(cls, type) and cls is _loaded(kind.name)]


def _loaded(path: str) -> Any:
    """The class, or None if its module is not imported, or another thread is still importing it."""
    module, _, name = path.rpartition(".")
    return getattr(sys.modules.get(module), name, None)


@cache
def _resolved(name: str) -> Any:
    return resolve_name(f"{__package__}.{name}")


@cache
def _combined(names: tuple[str, ...]) -> type[Adapter]:
    """One class from several. Combining them here lets an ORM's module work without psycopg installed."""
    bases = tuple(map(_resolved, names))
    return type(bases[0].__name__, bases, {})


@dataclass(frozen=True, slots=True)
class HandleNeed:
    """The handles that one function asks for, itself or through providers."""

    name: str
    style: str  # "def" or "async def"
    asked: Sequence[Sequence[HandleKind]]  # for each parameter, the kinds that its annotation names
    _found: dict[str, HandleKind | None] = field(default_factory=dict, init=False, compare=False)

    def kind(self, dialect: str) -> HandleKind | None:
        """The first that all the parameters name, and that the function can use on this store."""
        if dialect not in self._found:
            shared = (kind for kind in self.asked[0] if all(kind in kinds for kinds in self.asked))
            self._found[dialect] = next((kind for kind in shared if self._suits(kind, dialect)), None)
        return self._found[dialect]

    def unsuited(self, dialect: str) -> str | None:
        if suited := self.kind(dialect):
            return self._outdated(suited)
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

    def _outdated(self, kind: HandleKind) -> str | None:
        if not (oldest := _OLDEST_SQLALCHEMY.get(kind.name)):
            return None
        found = _loaded("sqlalchemy.__version__")
        if _release(found) >= _release(oldest):
            return None
        return (
            f"{self.name} asks for a {kind.name}, which as a handle needs SQLAlchemy {oldest} or later. "
            f"Upgrade it from {found}."
        )

    def _suits(self, kind: HandleKind, dialect: str) -> bool:
        return kind.dialect == dialect and self.style in kind.functions


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _spelled(kinds: Sequence[HandleKind]) -> str:
    return " | ".join(dict.fromkeys(kind.name for kind in kinds))
