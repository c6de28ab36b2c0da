"""`postroom migrate`: brings a database to this release's storage format."""

import asyncio

import click

from postroom.cli.output import print_json, report
from postroom.cli.target import Target, json_option, target_options
from postroom.storage.migrations import FORMAT, migration_script
from postroom.storage.opening import open_as_found
from postroom.storage.urls import parse_url, redact


@click.command()
@target_options
@click.option("--sql", is_flag=True, help="Print the SQL for someone else to run, and change nothing.")
@json_option
def migrate(target: Target, sql: bool, as_json: bool) -> None:
    """Set up a database, or bring it to this release's format."""
    url = target.url
    found = 0 if sql and target.missing_file() else asyncio.run(_migrate(url, apply=not sql))
    formats = {"from": found, "to": FORMAT}
    if not sql:
        change = "was already at" if found == FORMAT else "is now at"
        report(f"{redact(url)} {change} storage format {FORMAT}.", formats, as_json)
        return
    steps = migration_script(parse_url(url).dialect, found)
    script = f"BEGIN;\n\n{steps}\nCOMMIT;" if steps else f"-- Already at storage format {FORMAT}."
    if as_json:
        print_json({**formats, "sql": script})
    else:
        click.echo(script)


async def _migrate(url: str, *, apply: bool) -> int:
    """Returns the format that it found."""
    async with open_as_found(url) as (database, found):
        if apply and found < FORMAT:
            await database.migrate()
        return found
