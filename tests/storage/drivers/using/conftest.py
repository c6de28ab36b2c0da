import pytest

from tests.storage.drivers.using.shop import make_app
from tests.support.handles import query


@pytest.fixture
def url(request, kind):
    """An empty database of the store that `kind` names, with the user's own table."""
    url = request.getfixturevalue("sqlite_url" if kind.startswith("sqlite") else "postgres_url")
    query(url, "CREATE TABLE orders (id text)")
    return url


@pytest.fixture
async def bus(url):
    async with make_app().connect(url) as bus:
        yield bus
