"""The app and the database that a command acts on, and the options that commands share."""

import functools
import os
import re
import sys
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

import click

from postroom.app import App
from postroom.bus import Bus
from postroom.cli.output import UNITS, note
from postroom.engine.runtime import Runtime
from postroom.model.errors import ConfigurationError, PostroomError, describe
from postroom.module import Module
from postroom.storage.loops import run_on_new_loop
from postroom.storage.urls import parse_url
from postroom.wiring.wiring import Wiring

T = TypeVar("T")

_DURATION = re.compile(rf"([0-9]{{1,15}}(?:\.[0-9]*)?|\.[0-9]+) *([{''.join(UNITS)}]?)")


def load_app(spec: str) -> App:
    """Imports the module, from the current folder first. Any failure is a ConfigurationError."""
    path, _, name = spec.partition(":")
    dotted = path.removeprefix("./").removesuffix(".py").replace("/", ".")
    if not all(part.isidentifier() for part in (*dotted.split("."), name or "app")):
        raise ConfigurationError(
            f"{spec!r} is not MODULE:APP. For the variable `app` in shop/main.py, write shop.main:app."
        )
    module = _import(dotted)
    found = getattr(module, name, None)
    if isinstance(found, App):
        return found
    apps = [f"{dotted}:{key}" for key, value in vars(module).items() if isinstance(value, App)]
    fix = f"Write {' or '.join(apps)}." if apps else "Name a variable that holds a postroom App."
    if not name:
        raise ConfigurationError(f"{spec!r} names a module but no app. {fix}")
    if not hasattr(module, name):
        raise ConfigurationError(f"The module {dotted} has no {name!r}. {fix}")
    kind = "a Module" if isinstance(found, Module) else f"of the type {type(found).__name__}"
    raise ConfigurationError(f"{spec} is {kind}, not an App. {fix}")


def _import(name: str) -> ModuleType:
    if (folder := os.getcwd()) not in sys.path:
        sys.path.insert(0, folder)
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise ConfigurationError(
                f"There is no module {error.name!r} in {folder} or among the installed packages."
            ) from error
        cause = error if isinstance(error, PostroomError) else describe(error)
        raise ConfigurationError(f"Importing {name} failed{_place(error)}: {cause}") from error


def _place(error: BaseException) -> str:
    """The innermost line of a module's own body: what lies deeper is mostly a library's code."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    return f" at {frames[-1].filename}, line {frames[-1].lineno}" if frames else ""


@dataclass(frozen=True)
class Target:
    """MODULE:APP and --db as they were typed. Nothing is imported or opened until it is needed."""

    spec: str
    db: str | None

    @cached_property
    def app(self) -> App:
        return load_app(self.spec)

    @property
    def url(self) -> str:
        return self.app._url(self.db)

    @cached_property
    def wiring(self) -> Wiring:
        return self.app._wire()

    def missing_file(self) -> str | None:
        """The path of the SQLite file, if connecting would make it."""
        dialect, path = parse_url(self.url)
        missing = dialect == "sqlite" and path != ":memory:" and not os.path.exists(path)
        return os.path.abspath(path) if missing else None

    def with_bus(self, work: Callable[[Bus], Awaitable[T]]) -> T:
        """Connects without a worker, and returns what `work` does."""

        async def connected() -> T:
            async with self.app.connect(self.url) as bus:
                return await work(bus)

        made = self.missing_file()
        result = run_on_new_loop(self.url, connected())
        if made:  # or a mistyped path would look like a healthy, idle bus
            note(f"There was no database at {made}, so a new one was made.")
        return result

    def with_runtime(self, work: Callable[[Runtime], Awaitable[T]]) -> T:
        """As `with_bus`, for what the public API does not offer."""
        return self.with_bus(lambda bus: work(bus._runtime))


class Seconds(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A length of time, such as 90, 1.5h or 30d, as seconds."""

    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        match = _DURATION.fullmatch(str(value).strip())
        if not match:
            self.fail(f"{value!r} is not a length of time. Write seconds, or as in 90s, 15m, 12h or 30d.")
        return float(match[1]) * UNITS[match[2] or "s"]


def target_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds MODULE:APP and --db, and passes them first, as a Target. Put it above any other argument."""

    @click.argument("spec", metavar="MODULE:APP")
    @click.option(
        "--db", metavar="URL", help="The database. Default: $POSTROOM_URL, else sqlite:///<app name>.db."
    )
    @functools.wraps(command)
    def with_target(spec: str, db: str | None, **others: Any) -> None:
        if db is not None and not db.strip():  # as from an unset variable: the default is not what was meant
            raise click.BadParameter("it is empty.", param_hint="'--db'")
        command(Target(spec, db), **others)

    return with_target


json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
actor_option = click.option("--actor", metavar="NAME", help="Who is recorded as having done this.")
reason_option = click.option("--reason", metavar="TEXT", required=True, help="Why, for the record.")
limit_option = click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", default=100, help="The most to list. Default: 100."
)
cursor_option = click.option("--cursor", metavar="ID", help="List those past this id.")
