"""`postroom copy`: moves a database from SQLite to PostgreSQL, or back."""

import time

import click

from postroom.admin.records import counted
from postroom.cli.output import length, note, print_json, say
from postroom.cli.progress import progress_bar
from postroom.cli.target import Target, json_option, target_options
from postroom.storage.copying import copy_database
from postroom.storage.urls import full_url, parse_url

_MOST_NAMED = 10


@click.command()
@target_options
@click.option("--to", metavar="URL", required=True, help="The new database. It must have no messages.")
@json_option
def copy(target: Target, to: str, as_json: bool) -> None:
    """Copy a database between SQLite and PostgreSQL, with all work in flight."""
    started = time.monotonic()
    target.wiring.check_handles(parse_url(to).dialect)
    copied = copy_database(target.url, to, progress_bar)
    messages, source, destination = copied.rows["messages"], full_url(target.url), full_url(to)
    if as_json:
        print_json({"from": source, "to": destination, "messages": messages, **copied._asdict()})
    else:
        took = length(time.monotonic() - started)
        amount = counted(messages, "message")
        say(f"Copied {amount} from {source} to {destination}, and verified the copy, in {took}.")
    tell = note if as_json else say
    if copied.user_tables:
        tell(f"Your own tables were not copied, and are yours to move: {_listed(copied.user_tables)}.")
    if copied.projections:
        tell(f"The first worker there resets and rebuilds each projection: {_listed(copied.projections)}.")
    tell("Point every process at the new database. What is written to the old one from now on stays there.")


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
