"""Storage formats, and the SQL that takes a database to this release's.

A new database is made from `<dialect>/schema.sql`. One of an older format gets the files directly in
`<dialect>/migrations`, and then those of each later format's folder, such as `migrations/0002`. They run in
the order of their names, in one transaction, and the table `migrations` records the format. A file's first
line is a comment that `postroom migrate` shows as progress.

docs/contributing.md says how to change what is stored.
"""

from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple

from postroom.model.errors import ConfigurationError
from postroom.storage.urls import Dialect

FORMAT = 2
# On PostgreSQL every write names this empty table, and the next migration renames it.
FORMAT_TABLE = f"postroom.format_{FORMAT}"

OnProgress = Callable[[str], object]


class FormatChanged(ConfigurationError):
    """The database was migrated to a later format, so connections and writes are refused."""

    @classmethod
    def of(cls, database: str) -> "FormatChanged":
        return cls(
            f"The database {database} no longer has storage format {FORMAT}, so this release cannot write to "
            "it. Upgrade postroom to the release that migrated it, and restart this process."
        )


class MigrationStep(NamedTuple):
    title: str
    sql: str


def migration_steps(dialect: Dialect, found: int) -> list[MigrationStep]:
    """What takes the tables from the format that was `found`, or from 0 for none, to this release's."""
    if found >= FORMAT:
        return []
    store = files("postroom.storage") / dialect
    if found == 0:
        steps = [MigrationStep("Creating the tables", (store / "schema.sql").read_text("utf-8"))]
    else:
        steps = _read_steps(store / "migrations")
        for number in range(found + 1, FORMAT + 1):
            steps += _read_steps(store / "migrations" / f"{number:04}")
    table = "postroom_migrations" if dialect == "sqlite" else "postroom.migrations"
    record = f"INSERT INTO {table} VALUES ({FORMAT});\n"
    return [*steps, MigrationStep(f"Recording storage format {FORMAT}", record)]


def _read_steps(folder: Traversable) -> list[MigrationStep]:
    sources = sorted((each for each in folder.iterdir() if each.name.endswith(".sql")), key=lambda s: s.name)
    scripts = [source.read_text("utf-8") for source in sources]
    return [MigrationStep(sql.partition("\n")[0].removeprefix("-- "), sql) for sql in scripts]


def with_progress(steps: Sequence[MigrationStep], on_progress: OnProgress | None) -> Iterator[str]:
    """Yields each step's SQL, after reporting that it begins."""
    for number, step in enumerate(steps, 1):
        if on_progress:
            on_progress(f"[{number}/{len(steps)}] {step.title}")
        yield step.sql
