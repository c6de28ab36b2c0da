"""What joining a transaction needs of each store."""

from typing import Any, Protocol

from postroom.model.errors import ConfigurationError
from postroom.storage.joining.drivers import DriverConnection
from postroom.storage.queries import Query
from postroom.storage.units import Unit


class Joiner(Protocol):
    async def verify(self, link: DriverConnection) -> None:
        """Raises unless the link leads to the bus's own database. It writes nothing."""

    async def read(
        self, link: DriverConnection, query: Query, columns: str, parameters: dict[str, Any]
    ) -> str:
        """The rows as one JSON array, which no converter on the caller's connection changes."""

    async def commit(self, link: DriverConnection, unit: Unit) -> frozenset[str]:
        """As `Database.commit`. A Refusal leaves the transaction usable."""

    async def aclose(self) -> None: ...


def another_database(theirs: str, ours: str) -> ConfigurationError:
    return ConfigurationError(
        f"using leads to {theirs}, but this bus is on {ours}. A message commits only with a transaction in "
        "the bus's own database: pass a connection to that, or open the bus on the other."
    )
