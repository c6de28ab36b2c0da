"""Where the fixtures of each format are, and how a test gets a copy of them."""

import platform
import shutil
from dataclasses import dataclass
from pathlib import Path

from postroom.storage.opening import open_as_found
from tests.support.bus import direct, is_sqlite


@dataclass(frozen=True)
class Fixtures:
    number: int

    @property
    def root(self):
        return Path(__file__).parent / f"format_{self.number}" / "written"

    @property
    def sqlite(self):
        return self.root / "sqlite.sqlite3"

    @property
    def dump(self):
        return self.root / "postgres.sql"

    @property
    def store(self):
        return self.root / "store"

    @property
    def python(self):
        return self.root / "python.txt"

    def is_from_this_python(self):
        """A snapshot holds a digest of bytecode, so another Python may discard it."""
        return self.python.read_text().strip() == this_python()

    async def restore(self, url):
        """Copies the fixture into an empty database, and does what `postroom migrate` does."""
        if is_sqlite(url):
            shutil.copyfile(self.sqlite, url.removeprefix("sqlite:///"))
        else:
            with direct(url) as connection:
                connection.execute(self.dump.read_text("utf-8"))
        async with open_as_found(url) as (database, found):
            assert found == self.number
            await database.migrate()


def this_python():
    return f"{platform.python_implementation()} {platform.python_version()}"


def locations(folder):
    """The URLs of the folder store. It has two, so that the partition of each stream is pinned too."""
    return [(folder / name).as_uri() for name in ("first", "second")]
