"""Named queries from .sql files.

`-- name: x` starts a query for both stores, and `-- name: x (sqlite)` or `(postgres)` one for a single
store. A query may use:

    postroom.table   the table, in its schema or behind its prefix
    postroom.name(   a call of this release's version of a stored function
    :name            a parameter; lists and aware datetimes are converted
    IN :name         membership of a list parameter
    {now}            the database's time, or the test clock's
    {real_now}       the database's time whatever the test clock says, for leases
    {other}          the query of that name in the same file or in fragments.sql

Queries and stored functions name the rows of rows.py, a store's own rows, and constants, with macros:

    {unpack Row FROM json}   a subquery over a JSON array of rows: a column for each field, and `ordinal`
    {fields Row}             a select list of the columns that have the names of the fields
    {pack Row}               the same as one JSON array
    {columns Row}            all rows as a JSON array of columns, which PostgreSQL builds more quickly
    {CONSTANT}               a number of bounds.py, or the members of a set of strings in rows.py

`fields`, `pack` and `columns` also take a table's alias, and expressions for single fields:

    {pack Claim FROM d WITH delivery := d.id, routed := d.keys IS NOT NULL}

A query for SQLite may hold several statements. They run in one transaction and give the last one's rows.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from importlib.resources import files
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from postroom.storage import bounds, rows
from postroom.storage.migrations import FORMAT, FORMAT_TABLE

_HEADER = re.compile(r"^-- name: (\w+)(?: \((sqlite|postgres)\))?$", re.MULTILINE)
_COMMENT = re.compile(r"--.*$", re.MULTILINE)
_REFERENCE = re.compile(r"\{(\w+)\}")
_MEMBERSHIP = re.compile(r"\bIN (:\w+)")
PARAMETER = re.compile(r"(?<![:\w']):(\w+)")
_CONSTANT = re.compile(r"\{([A-Z_]+)\}")
_UNPACK = re.compile(r"\{unpack (\w+) FROM ([^{}]+)\}")
_PACK = re.compile(
    r"\{(pack|fields|columns) (\w+)(?: FROM (\w+))?(?:\s+WITH\s((?:'[^']*'|\{\w+\}|[^{}'])+))?\}"
)
_ASSIGNMENT = re.compile(r"(?:^|,)\s*(\w+) := ")
_POSTGRES_TYPES = {int: "bigint", float: "float8", bool: "boolean"}
_WRITE = re.compile(r"\b(INSERT|UPDATE|DELETE)\b|postroom\.\w+\(")
_START = re.compile(r"\A(?:(WITH(?: RECURSIVE)?)\s|(?=SELECT|INSERT|UPDATE|DELETE))")


_Sources = dict[str, dict[str | None, str]]


@dataclass(frozen=True, eq=False)
class Query:
    name: str
    sources: _Sources

    def _source(self, dialect: str, name: str) -> str:
        variants = self.sources[name]
        source = _COMMENT.sub("", variants.get(dialect) or variants[None]).strip().rstrip(";")
        return _REFERENCE.sub(
            lambda found: self._source(dialect, found[1]) if found[1] in self.sources else found[0], source
        )

    @cached_property
    def sqlite(self) -> list[str]:
        sql = _expand_macros(self._source("sqlite", self.name), "sqlite")
        sql = sql.replace("postroom.", "postroom_").replace("{now}", ":now")
        sql = sql.replace("{real_now}", "strftime('%Y-%m-%d %H:%M:%f000+00:00', 'now')")
        return _MEMBERSHIP.sub(r"IN (SELECT value FROM json_each(\1))", sql).split(";\n")

    @cached_property
    def postgres(self) -> str:
        sql = _expand_macros(self._source("postgres", self.name), "postgres")
        sql = sql.replace("{now}", "coalesce(:now::timestamptz, {real_now})")
        sql = sql.replace("{real_now}", "statement_timestamp()")
        sql = stored_functions().versioned(_require_format(sql))
        return PARAMETER.sub(r"%(\1)s", _MEMBERSHIP.sub(r"= ANY(\1)", sql.replace("%", "%%")))


def _require_format(sql: str) -> str:
    """Makes a PostgreSQL statement that may write fail once the database has another format.

    The added CTE is never run. The server only looks its table up and locks it, so a migration, which renames
    that table, comes wholly before or after the statement's transaction.
    """
    if not _WRITE.search(sql):
        return sql
    check = f"format_check AS (TABLE {FORMAT_TABLE})"
    return _START.sub(lambda start: f"{start[1]} {check}, " if start[1] else f"WITH {check} ", sql)


class StoredFunctions:
    """PostgreSQL's functions. Their names end in a digest of their source, so releases run side by side."""

    def __init__(self, source: str) -> None:
        self.version = hashlib.sha256(f"{FORMAT}\n{source}".encode()).hexdigest()[:10]
        names = re.findall(r"CREATE FUNCTION postroom\.(\w+)\(", source)
        self.installed_names = [f"{name}_{self.version}" for name in names]
        self._call = re.compile(rf"\bpostroom\.({'|'.join(names)})\(")
        self.script = self.versioned(source).replace("CREATE FUNCTION", "CREATE OR REPLACE FUNCTION")

    def versioned(self, sql: str) -> str:
        """`sql` with the installed name wherever it has `postroom.name(`."""
        return self._call.sub(rf"postroom.\1_{self.version}(", sql)


@cache
def stored_functions() -> StoredFunctions:
    return StoredFunctions(function_source())


def load_queries(module: str) -> dict[str, Query]:
    """The queries in the .sql file that lies beside a module and has its name."""
    own, shared = _read(module), _read("postroom.storage.fragments")
    if own is not shared and (clashes := own.keys() & shared.keys()):
        raise ValueError(f"{module} has queries with the names of shared fragments: {sorted(clashes)}.")
    sources = shared | own
    return {name: Query(name, sources) for name in own}


def function_source() -> str:
    """The script that creates PostgreSQL's stored functions, with its macros expanded."""
    folder = files("postroom.storage.postgres") / "functions"
    scripts = sorted((each for each in folder.iterdir() if each.name.endswith(".sql")), key=str)
    return _expand_macros("\n".join(script.read_text("utf-8") for script in scripts), "postgres")


@cache
def _read(module: str) -> _Sources:
    package, _, name = module.rpartition(".")
    parts = _HEADER.split(files(package).joinpath(f"{name}.sql").read_text("utf-8"))
    sources: _Sources = {}
    for query, dialect, source in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        sources.setdefault(query, {})[dialect] = source
    return sources


def _expand_macros(sql: str, dialect: str) -> str:
    sql = _CONSTANT.sub(lambda found: _literal(found[1]), sql)
    sql = _UNPACK.sub(lambda found: _unpack(_row(found[1], dialect), found[2], dialect), sql)
    return _PACK.sub(lambda found: _pack(found, dialect), sql)


def _row(name: str, dialect: str) -> Any:
    return getattr(rows, name, None) or getattr(import_module(f"postroom.storage.{dialect}.rows"), name)


def _literal(name: str) -> str:
    constant: int | frozenset[str] = getattr(bounds if hasattr(bounds, name) else rows, name)
    return str(constant) if isinstance(constant, int) else ", ".join(f"'{each}'" for each in sorted(constant))


def _pack(macro: re.Match[str], dialect: str) -> str:
    kind, row, alias, assignments = macro.groups()
    columns = {name: f"{alias}.{name}" if alias else name for name in _row(row, dialect)._fields}
    parts = _ASSIGNMENT.split(assignments or "")
    given = dict(zip(parts[1::2], parts[2::2], strict=True))
    if parts[0] or not given.keys() <= columns.keys():
        raise ValueError(f"{macro[0]} must assign fields of {row}, as in `WITH field := expression`.")
    values = (columns | given).values()
    listed = ", ".join(f"json_agg({each})" if kind == "columns" else each for each in values)
    if kind == "fields":
        return listed
    return f"json_array({listed})" if dialect == "sqlite" else f"json_build_array({listed})"


def _unpack(row: type, array: str, dialect: str) -> str:
    """Both planners flatten the subquery, so a field that the query does not use costs nothing."""
    fields = list(enumerate(get_type_hints(row).items()))
    if dialect == "sqlite":
        columns = [f"json_extract(value, '$[{index}]') AS {name}" for index, (name, _) in fields]
        return f"(SELECT {', '.join(columns)}, key AS ordinal FROM json_each({array}))"
    columns = [f"{_postgres_field(index, annotation)} AS {name}" for index, (name, annotation) in fields]
    elements = f"jsonb_array_elements({array}) WITH ORDINALITY AS elements (element, ordinal)"
    return f"(SELECT {', '.join(columns)}, ordinal FROM {elements})"


def _postgres_field(index: int, annotation: Any) -> str:
    """Reads a field of `element` as a number, a boolean, text[] or else text."""
    options = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    json, text = f"element->{index}", f"element->>{index}"
    if get_origin(options[0]) is tuple:
        array = f"ARRAY(SELECT jsonb_array_elements_text({json}))"
        return f"CASE {json} WHEN 'null' THEN NULL WHEN '[]' THEN '{{}}' ELSE {array} END"
    if cast := _POSTGRES_TYPES.get(options[0]):
        # The cast from jsonb is quicker than that from text, but refuses a JSON null.
        return f"({text if NoneType in options else json})::{cast}"
    return text
