"""The package as users get it: installed into an empty environment, and run outside the checkout."""

import json
import os
import re
import subprocess
import sys
import textwrap
import tomllib
import urllib.request
import venv
import zipfile
from contextlib import contextmanager
from importlib.metadata import entry_points

import pytest

from tests.support.processes import ROOT
from tests.support.waiting import wait_until

pytestmark = pytest.mark.timeout(300)

GIT_URL = ROOT.as_uri().replace("file://", "git+file://localhost")  # older pips want a host
SHOP = """
import asyncio, os, sys
from dataclasses import dataclass
from postroom import Aggregate, App, Command, Event, applies, open_store

app = App("shop")

@dataclass
class Greet(Command[str]):
    name: str

@dataclass
class Greeted(Event):
    name: str

@app.handler
def greet(command: Greet) -> str:
    return f"hello {command.name}"
"""
UNUSED_PLUGIN = """
import sys

def test_it():
    assert "installed" in sys.modules["pytest_postroom"].__file__
    assert "postroom" not in sys.modules
    import postroom.model.errors
    assert "@pytest_ar" not in vars(postroom.model.errors)  # pytest did not rewrite its asserts
"""
# For each extra: the fixture that gives $URL, and the body of an async function that needs the extra.
USES = {
    "postgres": (
        "postgres_url",
        """
        async with app.run(URL) as bus:
            assert await bus.call(Greet("you")) == "hello you"
        """,
    ),
    "amqp": (
        "queue_url",
        """
        other = App("other")
        other.forward(Greeted, to=URL)
        app.expose(Greeted)
        app.listen(URL)
        async with app.run("sqlite:///a.db") as there, other.run("sqlite:///b.db") as here:
            await here.publish(Greeted("you"))
            assert (await anext(there.events(Greeted, cursor=0))).event == Greeted("you")
        """,
    ),
    "objects": (
        "s3_url",
        """
        @dataclass
        class Door(Aggregate):
            last: str = ""

            @applies
            def greeted(self, event: Greeted) -> None:
                self.last = event.name

        async with open_store(URL) as store:
            await store.update(Door, "front", lambda door: door.emit(Greeted("you")))
            assert (await store.load(Door, "front")).last == "you"
        """,
    ),
    "otel": (
        "sqlite_url",
        """
        from opentelemetry import trace

        async with app.run(URL) as bus:
            with trace.get_tracer("shop").start_as_current_span("request"):
                assert await bus.call(Greet("you")) == "hello you"
        """,
    ),
    "fastapi": (
        "sqlite_url",
        """
        from fastapi import FastAPI
        from postroom.fastapi import BusDep, install, lifespan

        api = FastAPI(lifespan=lifespan(app, URL))
        install(api)

        @api.post("/greet")
        async def post(command: Greet, bus: BusDep) -> str:
            return await bus.call(command)

        async with api.router.lifespan_context(api):
            assert "/greet" in api.openapi()["paths"]
        """,
    ),
    "django": (
        "sqlite_url",
        """
        import django
        from django.conf import settings
        from django.core.management import call_command

        database = {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}
        settings.configure(
            INSTALLED_APPS=["postroom.django"], POSTROOM_APP="shop:app", DATABASES={"default": database}
        )
        django.setup()
        await asyncio.to_thread(call_command, "postroom", "send", "Greet", '{"name": "you"}', "--id", "g")
        async with app.run("sqlite:///site.db") as bus:
            assert (await bus.wait("g")).result == "hello you"
        """,
    ),
}


class Environment:
    """A virtual environment that holds one requirement, in a folder that holds a small app."""

    def __init__(self, folder, requirement):
        self.folder = folder
        self.bin = folder / "venv" / "bin"
        self.variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        venv.create(folder / "venv", symlinks=True)
        self.run(sys.executable, "-m", "pip", "--python", self.bin / "python", "install", "-q", requirement)
        (folder / "shop.py").write_text(SHOP)

    def run(self, *command):
        done = subprocess.run(command, cwd=self.folder, env=self.variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def running(self, *arguments):
        """Runs `postroom`, and gives a function that reads all that it has printed."""
        log = self.folder / "output.log"
        command = [self.bin / "postroom", *arguments]
        with (
            log.open("w") as out,
            subprocess.Popen(command, cwd=self.folder, env=self.variables, stdout=out, stderr=out) as process,
        ):
            try:
                yield log.read_text
            finally:
                process.terminate()

    def check_demo(self):
        totals = json.loads(self.run(self.bin / "postroom", "demo", "--json"))
        assert totals["orders"] == 300 and totals["shipped"] == totals["accepted"] > 0


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, pytestconfig):
    if os.environ.get("CI") != "true" and not pytestconfig.getoption("--long"):
        pytest.skip("it needs a package index, so it runs in CI and with --long")
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("postroom-*-py3-none-any.whl"))


@pytest.fixture
def queue_url(amqp_url, amqp_name):
    return f"{amqp_url}?queue={amqp_name()}"


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    source = ROOT / "src"
    files = (each for each in (source / "postroom").rglob("*") if each.is_file() and each.suffix != ".pyc")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {each.relative_to(source).as_posix() for each in files} | {"pytest_postroom.py"}


def test_pytest_finds_the_plugin_in_the_wheel(wheel, spawn, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed := tmp_path / "installed")
    (tmp_path / "test_it.py").write_text(UNUSED_PLUGIN)
    others = [each.name for each in entry_points(group="pytest11") if each.name != "pytest_postroom"]
    pytest_run = spawn(
        *("-m", "pytest", "--explore=0", *(f"-pno:{name}" for name in others)),
        env={"PYTHONPATH": str(installed)},
        cwd=tmp_path,
    )
    assert pytest_run.wait() == 0


def test_the_demo_runs_from_the_wheel_with_no_extras(wheel, tmp_path):
    Environment(tmp_path, wheel).check_demo()


@pytest.mark.long
def test_the_demo_runs_from_a_git_url(tmp_path):
    Environment(tmp_path, GIT_URL).check_demo()


@pytest.mark.long
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_console_needs_only_its_extra(wheel, tmp_path, source):
    requirement = f"{wheel}[web]" if source == "wheel" else f"postroom[web] @ {GIT_URL}"
    with Environment(tmp_path, requirement).running("demo", "--serve", "--port", "0") as output:
        address = wait_until(lambda: re.search(r"http://\S+/console/", output()))[0]
        token = re.search(r"for this run: (\S+)", output())[1]
        request = urllib.request.Request(f"{address}handlers", headers={"Authorization": f"Bearer {token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as page:
            assert "inventory." in page.read().decode()


@pytest.mark.long
def test_reloading_needs_only_its_extra(wheel, tmp_path):
    environment = Environment(tmp_path, f"{wheel}[reload]")
    with environment.running("worker", "shop:app", "--reload") as output:
        wait_until(lambda: (tmp_path / "shop.db").exists())
        (tmp_path / "shop.py").write_text(f"{SHOP}\nprint('the new code', flush=True)")
        wait_until(lambda: "the new code" in output())


@pytest.mark.long
@pytest.mark.parametrize("extra", USES)
def test_an_extra_works_alone(wheel, tmp_path, request, extra):
    fixture, body = USES[extra]
    environment = Environment(tmp_path, f"{wheel}[{extra}]")
    lines = [
        "from shop import *",
        f"URL = {request.getfixturevalue(fixture)!r}",
        f"async def main():{textwrap.indent(body, ' ')}",
        "\nasyncio.run(main())",
    ]
    environment.run(environment.bin / "python", "-c", "\n".join(lines))


def test_every_extra_is_tried():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["optional-dependencies"].keys() - {"dev", "docs"} == {*USES, "reload", "web"}
