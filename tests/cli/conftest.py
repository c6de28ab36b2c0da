import asyncio
import io
import json
import sys
from dataclasses import dataclass

import pytest

from postroom.cli import main
from tests.cli.kiosk import app
from tests.support.apps import depot as depot_module

APP = "tests.cli.kiosk:app"


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        assert self.code == 0, self.err
        return self.out

    @property
    def data(self):
        return json.loads(self.text)

    @property
    def refusal(self):
        assert self.code != 0 and self.out == ""
        [line] = self.err.splitlines()
        assert line.startswith("Error: ")
        return line


@pytest.fixture
def postroom(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*args, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["postroom", *map(str, args)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main()
        return Result(ended.value.code, *capsys.readouterr())

    return run


class Kiosk:
    """The test app on one database: `kiosk("dead list", "--json")`."""

    def __init__(self, postroom, url):
        self._postroom = postroom
        self.url = url

    def __call__(self, command, *args, **options):
        return self._postroom(*command.split(), APP, *args, "--db", self.url, **options)

    def with_bus(self, work):
        async def connected():
            async with app.connect(self.url) as bus:
                return await work(bus)

        return asyncio.run(connected())

    def send(self, message, **options):
        return self.with_bus(lambda bus: bus.send(message, **options)).id

    def drain(self):
        self.with_bus(lambda bus: bus.drain())

    def outcome(self, id):
        outcome = self.with_bus(lambda bus: bus.outcome(id))
        return outcome and outcome.status

    def stored(self, id):
        self.drain()
        return self.with_bus(lambda bus: bus.admin.trace(id))[0].message

    def status(self):
        return self.with_bus(lambda bus: bus.admin.status())


@pytest.fixture
def kiosk(postroom, sqlite_url):
    return Kiosk(postroom, sqlite_url)


@pytest.fixture
def any_kiosk(postroom, url):
    """Once on each store."""
    return Kiosk(postroom, url)


class Depot:
    def __init__(self, postroom, url):
        self._postroom, self.url = postroom, url

    def __call__(self, command, *args, app="app", **options):
        return self._postroom(
            *command.split(), f"tests.support.apps.depot:{app}", *args, "--db", self.url, **options
        )

    def run(self, work=None):
        async def connected():
            async with depot_module.app.connect(self.url) as bus:
                if work:
                    await work(bus)
                await bus.drain()

        asyncio.run(connected())

    def hold(self, id, **document):
        self.run(lambda bus: bus.slips.start(document, depot_module.SLIP, id=id))
        [item] = self("worklist list", "--slip-id", id, "--json").data
        return item["id"]

    def slip(self, id):
        self.run()
        return self("slips show", id, "--json").data


@pytest.fixture
def depot(postroom, sqlite_url):
    return Depot(postroom, sqlite_url)


@pytest.fixture
def any_depot(postroom, url):
    return Depot(postroom, url)
