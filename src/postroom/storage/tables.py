"""postroom's tables as both stores have them, and the connection through which a copy reads or writes them.

A row is in a form that both stores give alike: times are SQLite's text, booleans are 0 or 1, JSON is its
text, and lists of keys are tuples.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from typing import Any, NamedTuple

from postroom.model.errors import ConfigurationError
from postroom.storage.migrations import FORMAT, MigrationStep
from postroom.storage.queries import Query
from postroom.storage.rows import Row

# Emptied in the target. No worker comes along, so the first one there takes over their claims.
WORKER_TABLES = ("worker_leases", "worker_capabilities", "read_model_workers", "handler_activity")
# Each store keeps these in its own way, or fills them itself.
STORE_TABLES = ("migrations", "counters", "server_epoch", "unnumbered_messages")
_STORE_COLUMNS = {("released_keys", "xid"), ("process_states", "assignee")}
_TYPES = {"text", "json", "int4", "int8", "float8", "bool", "timestamptz", "_text"}

Columns = Mapping[str, Mapping[str, str]]  # each table's columns, with the store's names for their types


class CopiedTable(NamedTuple):
    name: str
    columns: Mapping[str, str]  # with PostgreSQL's names for their types, which say more than SQLite's

    def select_list(self, conversions: Mapping[str, str]) -> str:
        """`conversions` has an expression for some types, in which {0} is the column."""
        # SQLite refuses a new action that is marked as format 1's, as migrated ones are.
        return ", ".join(
            str(FORMAT)
            if (self.name, column) == ("actions", "format")
            else conversions.get(kind, "{0}").format(f'"{column}"')
            for column, kind in self.columns.items()
        )

    def column_list(self) -> str:
        return ", ".join(f'"{column}"' for column in self.columns)

    def lists(self) -> list[int]:
        """The indexes of the columns that hold lists."""
        return [index for index, kind in enumerate(self.columns.values()) if kind == "_text"]


def copied_tables(sqlite: Columns, postgres: Columns) -> list[CopiedTable]:
    """Raises if the stores differ in a column, since a copy would lose its values."""
    tables = []
    for name, own in sqlite.items():
        if name not in postgres or name in (*WORKER_TABLES, *STORE_TABLES):
            continue
        columns = {each: kind for each, kind in postgres[name].items() if (name, each) not in _STORE_COLUMNS}
        unknown = (own.keys() ^ columns.keys()) | {each for each in columns if columns[each] not in _TYPES}
        if unknown:
            raise ConfigurationError(
                f"postroom's table {name} has columns that it cannot copy: {', '.join(sorted(unknown))}. "
                "Make the table as `postroom migrate` does."
            )
        tables.append(CopiedTable(name, {each: columns[each] for each in own}))
    return tables


class CopyConnection(ABC):
    """One side of a copy. Closing it rolls back what it has not committed."""

    name: str  # to show to people

    @abstractmethod
    def begin_reading(self) -> None:
        """Takes the one snapshot that the source is read from. It holds up no writer."""

    @abstractmethod
    def begin_writing(self, steps: Sequence[MigrationStep]) -> None:
        """Begins the target's one transaction, shuts other writers out, and sets up what `steps` say."""

    @abstractmethod
    def run(self, query: Query, /) -> list[Row]: ...

    @abstractmethod
    def columns(self) -> Columns: ...

    @abstractmethod
    def user_tables(self) -> list[str]:
        """The names of the tables that are not postroom's."""

    @abstractmethod
    def count(self, table: CopiedTable) -> int: ...

    @abstractmethod
    def read(self, table: CopiedTable) -> Generator[tuple[Any, ...], None, None]:
        """Streams the rows, in any order."""

    @abstractmethod
    def clear(self, table: str) -> None: ...

    @abstractmethod
    def write(self, table: CopiedTable, rows: Sequence[tuple[Any, ...]]) -> None: ...

    @abstractmethod
    def counters(self) -> dict[str, int]:
        """The last number drawn: for `places`, `tickets`, and each table that numbers its rows."""

    @abstractmethod
    def set_counters(self, counters: Mapping[str, int]) -> None:
        """No number up to these is drawn again, even if its row was pruned."""

    @abstractmethod
    def hold_if_unchanged(self) -> bool:
        """Ends the snapshot, and shuts writers out until closing.

        Returns False if anyone has written since the snapshot, or keeps a write transaction open.
        """

    @abstractmethod
    def commit(self) -> None: ...
