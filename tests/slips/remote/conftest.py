import pytest

from tests.slips.remote.support import Played
from tests.support.slips import Shop


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr("postroom.engine.endings.backoff", lambda *_, **__: 0.001)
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
