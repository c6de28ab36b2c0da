"""The numbered forward migrations of each store.

Migration 1 is the folder `<dialect>/migrations/0001`. Its .sql files run in the order of their names, in one
transaction, and the table `migrations` then records the number. That number is the database's format.

A migration that was released never changes. To change what is stored, add the next folder for both dialects,
even if one has nothing to do, and raise FORMAT.
"""

from importlib.resources import files

from postroom.storage.queries import function_source
from postroom.storage.urls import Dialect

FORMAT = 2


def migration_script(dialect: Dialect, current: int) -> str:
    """The SQL that takes a database from format `current` to this release's."""
    table = "postroom_migrations" if dialect == "sqlite" else "postroom.migrations"
    parts: list[str] = []
    for number in range(current + 1, FORMAT + 1):
        folder = files("postroom.storage") / dialect / "migrations" / f"{number:04}"
        sources = sorted(folder.iterdir(), key=lambda source: source.name)
        parts += [source.read_text("utf-8") for source in sources if source.name.endswith(".sql")]
        parts.append(f"INSERT INTO {table} VALUES ({number});\n")
    if parts and dialect == "postgres":
        parts.append(function_source())
    return "\n".join(parts)
