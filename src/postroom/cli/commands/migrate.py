"""`postroom migrate`: brings a database to this release's storage format."""

import click

from postroom.cli.output import note, print_json, report
from postroom.cli.target import Target, json_option, target_options
from postroom.storage.loops import run_on_new_loop
from postroom.storage.migrations import FORMAT, MigrationStep, migration_steps
from postroom.storage.opening import open_as_found
from postroom.storage.urls import redact


@click.command()
@target_options
@click.option("--sql", is_flag=True, help="Print the SQL for someone else to run, and change nothing.")
@json_option
def migrate(target: Target, sql: bool, as_json: bool) -> None:
    """Set up a database, or bring it to this release's format."""
    url = target.url
    if sql and target.missing_file():
        found, steps = 0, migration_steps("sqlite", 0)
    else:
        found, steps = run_on_new_loop(url, _migrate(url, apply=not sql))
    formats = {"from": found, "to": FORMAT}
    if not sql:
        change = "was already at" if found == FORMAT else "is now at"
        installed = " This release's stored functions are now installed." if found == FORMAT and steps else ""
        report(f"{redact(url)} {change} storage format {FORMAT}.{installed}", formats, as_json)
        return
    statements = "\n".join(step.sql for step in steps)
    script = f"BEGIN;\n\n{statements}\nCOMMIT;" if steps else f"-- Already at storage format {FORMAT}."
    if as_json:
        print_json({**formats, "sql": script})
    else:
        click.echo(script)


async def _migrate(url: str, *, apply: bool) -> tuple[int, list[MigrationStep]]:
    """Returns the format that it found, and what the database lacked."""
    async with open_as_found(url) as (database, found):
        steps = database.missing_steps(found)
        if apply and steps:
            await database.migrate(note if 0 < found < FORMAT else None)
        return found, steps
