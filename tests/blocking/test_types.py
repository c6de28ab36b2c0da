import inspect
import pydoc
import subprocess
import sys
from contextlib import AbstractContextManager
from typing import get_origin

import pytest

from postroom import Bus, SyncBus
from postroom.blocking.bus import SyncEventStore
from postroom.testing import Harness, SyncHarness
from tests.blocking import stubs
from tests.support.apps.bank import make_app
from tests.support.processes import ROOT

USERS_CODE = [
    "tests/blocking/typed.py",
    "src/postroom/demo",
    "examples/helpdesk",
    "examples/fastapi_orders/api.py",
    "examples/projects.py",
    "examples/tcp_transport.py",
    "examples/workflows/trips.py",
    "examples/workflows/imports.py",
]


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


async def test_every_method_and_part_has_its_blocking_form(sqlite_url):
    app = make_app()
    blocking = app.connect_sync(sqlite_url)
    async with app.connect(sqlite_url) as bus:
        assert public(blocking) == public(bus) | {"close"}
        for name in public(bus) - public(Bus):
            assert public(getattr(blocking, name)) == public(getattr(bus, name)), name
    assert public(SyncHarness) == public(Harness) | {"close"}
    assert not inspect.iscoroutinefunction(blocking.send) and blocking.send.__doc__ == Bus.send.__doc__


def test_help_shows_the_docstrings_under_blocking_signatures():
    text = pydoc.render_doc(SyncBus, renderer=pydoc.plaintext)
    assert inspect.getdoc(Bus.wait).splitlines()[0] in text
    assert "async send" not in text and "AsyncIterator" not in text
    edit = inspect.signature(SyncEventStore.edit).return_annotation
    assert get_origin(edit) is AbstractContextManager


@pytest.mark.parametrize("name", stubs.MODULES)
def test_the_stubs_are_current(name):
    assert stubs.path_of(name).read_text(encoding="utf-8") == stubs.stub_of(name), "Run: make stubs"


def test_pyright_infers_results_and_finds_mistakes(monkeypatch):
    """`make lint` has mypy read the first file too. The others use all features, as users do."""
    monkeypatch.setenv("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1")  # or it looks for a newer release
    command = [sys.executable, "-m", "pyright", "--pythonpath", sys.executable, *USERS_CODE]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
