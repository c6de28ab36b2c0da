import pytest

from postroom import App
from tests.slips.remote.support import Played
from tests.support.slips import Shop
from tests.support.timings import set_timings


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    set_timings(App, monkeypatch, longest_backoff=0.001)
    monkeypatch.delenv("POSTROOM_REPLY_URL", raising=False)


@pytest.fixture
def played():
    return Played()


@pytest.fixture
def app(played):
    shop = Shop()
    shop.transport("played://", played)
    return shop


@pytest.fixture
def replies(monkeypatch, _quick_retries):
    monkeypatch.setenv("POSTROOM_REPLY_URL", "played://home")
