import threading

import pytest


@pytest.fixture
def release():
    """What a hanging handler waits for. It is set after the test, so that no thread is left."""
    event = threading.Event()
    yield event
    event.set()
