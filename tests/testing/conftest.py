import pytest

from postroom import App
from postroom.testing import Harness
from tests.support.timings import set_timings
from tests.testing.library import START, Mailer, app


@pytest.fixture(autouse=True)
def _no_polls(monkeypatch):
    """A harness that waited for a poll would hang, and so run into the test's timeout."""
    set_timings(App, monkeypatch, poll_interval=3600)


@pytest.fixture
def mailer():
    return Mailer()


@pytest.fixture
async def harness(url, mailer):
    async with Harness(app, url=url, provide={Mailer: mailer}, start=START) as harness:
        yield harness
