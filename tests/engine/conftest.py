import threading

import pytest

from postroom import App
from tests.support.timings import set_timings


@pytest.fixture
def release():
    """What a hanging handler waits for. It is set after the test, so that no thread is left."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def impatient(monkeypatch):
    """Shortens the times for which a worker bears with a handler."""
    set_timings(App, monkeypatch, cancellation_grace=0.02, shutdown_grace=0.02, shutdown_timeout=0.2)
