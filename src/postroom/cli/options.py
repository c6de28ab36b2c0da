"""The arguments and options that commands share."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from postroom.cli.output import UNITS
from postroom.cli.target import Target

_DURATION = re.compile(rf"([0-9]{{1,15}}(?:\.[0-9]*)?|\.[0-9]+) *([{''.join(UNITS)}]?)")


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
