import pytest

from postroom import App
from tests.support.timings import set_timings
from tests.views.projections.shop import KINDS


@pytest.fixture(autouse=True)
def _prompt_followers(monkeypatch):
    """A stopped projection, or a dead worker's, is taken up at the next poll."""
    set_timings(App, monkeypatch, poll_interval=0.05, first_read_model_retry=0.05)


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def kind_url(request, kind):
    return request.getfixturevalue("sqlite_url" if kind.startswith("sqlite") else "postgres_url")
