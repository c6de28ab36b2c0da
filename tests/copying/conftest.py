import pytest

from tests.copying import office


@pytest.fixture(params=["to postgres", "to sqlite"])
def urls(request, sqlite_url, postgres_url):
    """A source and a target, once for each direction."""
    return (sqlite_url, postgres_url) if request.param == "to postgres" else (postgres_url, sqlite_url)


@pytest.fixture(autouse=True)
def _new_office():
    office.seen.clear()
    office.troubles.clear()
