import pytest

from postroom.views import follower
from tests.views.projections.shop import KINDS


@pytest.fixture(autouse=True)
def _prompt_followers(monkeypatch):
    """A stopped projection, or a dead worker's, is taken up at the next poll."""
    monkeypatch.setattr(follower, "POLL_INTERVAL", 0.05)
    monkeypatch.setattr(follower, "_RETRY_DELAYS", (0.05, 30.0))


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def postgres_url(reused_postgres_url):
    return reused_postgres_url


@pytest.fixture
def kind_url(request, kind):
    return request.getfixturevalue("sqlite_url" if kind.startswith("sqlite") else "postgres_url")
