"""What all commands share: finding the app and the database, and saying what is wrong."""

import os
import socket
import sys
from subprocess import PIPE

import click
import pytest

from postroom.cli import _COMMANDS
from postroom.cli import postroom as root
from tests.cli.conftest import APP
from tests.cli.kiosk import Fail


@pytest.fixture
def module(tmp_path):
    yield (tmp_path / "corner.py").write_text
    sys.modules.pop("corner", None)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize("command", _COMMANDS)
def test_every_command_has_help(postroom, command):
    assert f"\n  {command} " in postroom("--help").text
    assert postroom(command, "-h").text.startswith(f"Usage: postroom {command} ")


def commands_below(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        yield (command := group.get_command(context, name))
        if isinstance(command, click.Group):
            yield from commands_below(command)


def test_every_subcommand_and_option_says_what_it_is():
    commands = list(commands_below(root))
    assert len(commands) > len(_COMMANDS)
    for command in commands:
        for each in (command, *(param for param in command.params if isinstance(param, click.Option))):
            assert each.help and not each.help.startswith("Default"), (command.name, each.name)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["stats"], "Did you mean 'status'?"),
        (["status"], "MODULE:APP"),
        (["status", "absent:app"], "There is no module 'absent'"),
        (["status", "tests.cli.kiosk"], f"Write {APP}."),
        (["status", "tests.cli.kiosk:ap"], f"has no 'ap'. Write {APP}."),
        (["status", "tests.cli.kiosk:spare"], "is a Module, not an App"),
        (["status", "sqlite:///a.db"], "is not MODULE:APP"),
        (["status", APP, "--db", "shop.db"], "sqlite:///relative.db"),
        (["status", APP, "--db", ""], "it is empty"),
        (["status", APP, "--db", "sqlite:///absent/a.db"], "does not exist"),
        (["worker", APP, "--concurrency", "0"], "--concurrency"),
        (["worker", APP, "--lease", "long"], "--lease"),
        (["prune", APP], "--older-than"),
    ],
)
def test_a_mistake_is_one_line(postroom, args, cause):
    assert cause in postroom(*args).refusal


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\nimport absent", "corner.py, line 2: ModuleNotFoundError: No module named 'absent'"),
        ("import os\nos.environ['NO_SUCH_KEY']", "corner.py, line 2: KeyError: 'NO_SUCH_KEY'"),
        ("def (", "(corner.py, line 1)"),
        ("raise SystemExit(0)", "line 1: SystemExit"),
    ],
)
def test_a_module_that_fails_to_import_is_located(postroom, module, source, cause):
    module(source)
    assert cause in postroom("status", "corner:app").refusal


@pytest.mark.parametrize("spec", ["corner:app", "corner.py:app", "./corner.py:app"])
def test_the_app_and_its_default_database_are_in_the_current_folder(postroom, module, tmp_path, spec):
    module("import postroom\napp = postroom.App('till')")
    assert f"no database at {tmp_path / 'till.db'}, so a new one was made" in postroom("status", spec).err
    assert postroom("status", spec).err == ""


def test_the_option_comes_before_the_environment(postroom, monkeypatch, tmp_path):
    monkeypatch.setenv("POSTROOM_URL", "sqlite:///env.db")
    assert "given.db is now at" in postroom("migrate", APP, "--db", "sqlite:///given.db").text
    assert "env.db is now at" in postroom("migrate", APP).text


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{}/shop",
        "postgresql://me@127.0.0.1:{}/shop?password=hunter2",
        "postgresql://me:hunter2@127.0.0.1:{}/shop?nonsense=1",
        "mysql://me:hunter2@127.0.0.1:{}/shop",
        "me:hunter2@127.0.0.1:{}/shop",
        "host=127.0.0.1 port={} password=hunter2",
    ],
)
def test_passwords_are_never_printed(postroom, closed_port, url):
    url = url.format(closed_port)
    for args in (
        ["status", APP, "--db", url],
        ["migrate", APP, f"--db={url}"],
        ["status", APP, url],
        ["status", url],
        ["trace", APP, url],
        [url],
    ):
        assert "hunter2" not in postroom(*args).refusal


def test_a_handlers_error_loses_its_passwords(kiosk):
    kiosk.send(Fail("cannot reach amqp://me:hunter2@broker/"), id="f1")
    kiosk.drain()
    shown = [kiosk("dead list").text, kiosk("trace", "f1").text, kiosk("trace", "f1", "--json").text]
    for text in (*shown, kiosk("dead list", "--json").data[0]["error"]):
        assert "me:***@broker" in text and "hunter2" not in text


def test_a_closed_pipe_gives_no_traceback(spawn, sqlite_url):
    reader, writer = os.pipe()
    os.close(reader)
    process = spawn("-m", "postroom", "migrate", APP, "--db", sqlite_url, "--sql", stdout=writer, stderr=PIPE)
    os.close(writer)
    assert len(process.communicate()[1].splitlines()) == 1 and process.returncode == 141
