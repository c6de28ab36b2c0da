import pytest

from postroom import Reject
from postroom.testing import Harness
from postroom.workflows.cache import MachineCache
from tests.support.bus import ONCE
from tests.workflows.shop import START, Book, Release, Shop


@pytest.fixture
def shop(app):
    """Books and releases things. What is `full` is rejected, and what is `broken` fails."""
    shop = Shop()

    @app.handler(retry=ONCE, name="book")
    async def book(command: Book) -> str:
        if command.what in shop.broken:
            raise OSError("down")
        if command.what.startswith("full"):
            raise Reject(f"{command.what} is taken.", code="full")
        shop.log.append(command.what)
        return command.what.upper()

    @app.handler(retry=ONCE, name="release")
    async def release(command: Release) -> None:
        if command.code == "FINAL":
            raise Reject("No refunds.")
        shop.log.append(f"-{command.code}")

    return shop


@pytest.fixture(params=["cached", "replayed"])
def harness(request, app, url):
    """Opens a harness. In the second form every turn replays the run's whole history."""

    class Opened(Harness):
        async def __aenter__(self):
            await super().__aenter__()
            if request.param == "replayed":
                self._runtime.part(MachineCache).most_runs = 0
            return self

    return lambda app=app, **options: Opened(app, url=url, start=START, **options)


def pytest_collection_modifyitems(items):
    """Replays do not depend on the store, so on PostgreSQL they are left to the long run."""
    for item in items:
        params = getattr(getattr(item, "callspec", None), "params", {})
        if (params.get("harness"), params.get("url")) == ("replayed", "postgres"):
            item.add_marker(pytest.mark.long)
