import threading

import pytest


@pytest.fixture
def release():
    """What a hanging handler waits for. It is set after the test, so that no thread is left."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def impatient(monkeypatch):
    """Shortens the times for which a worker bears with a handler."""
    monkeypatch.setattr("postroom.engine.overruns.UNWINDING", 0.02)
    monkeypatch.setattr("postroom.engine.worker.GRACE", 0.02)
    monkeypatch.setattr("postroom.engine.worker._FAREWELL", 0.2)
