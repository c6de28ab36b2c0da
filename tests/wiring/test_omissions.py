"""Connecting refuses what the app's own file defines and nothing registers."""

import importlib
import sys

import pytest

from postroom import ConfigurationError

PARTS = """
from dataclasses import dataclass
from postroom import App, Event, Module, Saga, starts

@dataclass
class Began(Event): ...

@dataclass
class Base(Saga):
    @starts
    def began(self, event: Began) -> None: ...

class Foreign(Base): ...

foreign = Module("foreign")

@foreign.saga
class Elsewhere(Base): ...
"""
SERVICE = """
from omitted_parts import *

app, other = App("shop"), App("other")
included, lonely, empty, others = Module("included"), Module("lonely"), Module("empty"), Module("others")
app.include(included)
other.include(others)

class Parent(Base): ...

@included.saga
class Child(Parent): ...

@others.saga
class OtherApps(Base): ...

@lonely.saga
class Lonely(Base): ...

class Forgotten(Base): ...

def make():
    return App("made")
"""


async def test_only_what_the_apps_own_file_leaves_out_is_refused(tmp_path, monkeypatch, caplog, url):
    (tmp_path / "omitted_parts.py").write_text(PARTS)
    (tmp_path / "omitted_service.py").write_text(SERVICE)
    monkeypatch.syspath_prepend(tmp_path)
    service = importlib.import_module("omitted_service")
    try:
        async with service.make().connect(url):
            assert caplog.messages == []
        with pytest.raises(ConfigurationError) as refusal:
            async with service.app.connect(url):
                pass
        module, saga, otherwise = str(refusal.value).splitlines()
        service.app.include(service.lonely)
        service.app.saga(service.Forgotten)
        async with service.app.connect(url):
            assert caplog.messages == []
    finally:
        del sys.modules["omitted_parts"], sys.modules["omitted_service"]
    assert "No app includes the module 'lonely'" in module
    assert "app.include(lonely)" in module
    assert "The saga Forgotten is not registered" in saga
    assert "@app.saga" in saga
    assert "another file" in otherwise
