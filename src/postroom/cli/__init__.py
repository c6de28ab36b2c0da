"""The `postroom` command. docs/reference/cli.md has its rules."""

import gc
import sys
from functools import cache
from importlib import import_module
from typing import NoReturn

import click

from postroom.cli.errors import reported
from postroom.model.errors import nearest

# Each command, by the module in `commands` that defines it under that name.
_COMMANDS = {
    "worker": "worker",
    "serve": "serve",
    "send": "send",
    "abort": "abort",
    "status": "status",
    "trace": "trace",
    "graph": "graph",
    "dead": "dead",
    "workflows": "workflows",
    "sagas": "sagas",
    "slips": "slips",
    "worklist": "worklist",
    "schedules": "schedules",
    "pause": "handlers",
    "resume": "handlers",
    "forget": "handlers",
    "rebuild": "rebuild",
    "prune": "prune",
    "erase": "erase",
    "check": "check",
    "migrate": "migrate",
    "copy": "copy",
    "demo": "demo",
}


class _Commands(click.Group):
    """Imports only the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            ctx.fail(f"There is no command {cmd_name!r}.{nearest(cmd_name, _COMMANDS)}")
        command: click.Command = getattr(
            import_module(f"{__name__}.commands.{_COMMANDS[cmd_name]}"), cmd_name
        )
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="postroom")
def postroom() -> None:
    """Run and operate a postroom app: postroom COMMAND MODULE:APP --db URL"""


@cache
def _freeze_imports() -> None:
    """Exempts what is loaded so far from garbage collection, which takes a fifth of a short command's time.

    The user's app is imported later, so its objects are finalised as usual.
    """
    gc.freeze()


def main() -> NoReturn:
    """Run the command that sys.argv names, and exit with its code."""
    _freeze_imports()
    # Not Group.main, which prints errors before their passwords can be removed.
    with reported(), postroom.make_context("postroom", sys.argv[1:]) as context:
        postroom.invoke(context)
    sys.exit(0)
