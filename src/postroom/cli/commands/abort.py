"""`postroom abort`."""

import click

from postroom.cli.output import report
from postroom.cli.target import Target, actor_option, json_option, target_options


@click.command()
@target_options
@click.argument("id")
@click.option("--reason", default="", metavar="TEXT", help="Shown in its trace and in its CommandFailed.")
@actor_option
@json_option
def abort(target: Target, id: str, reason: str, actor: str | None, as_json: bool) -> None:
    """End an unfinished command, even one that is running.

    ID is the message's id. Nothing of the command commits afterwards.
    """
    aborted = target.with_bus(lambda bus: bus.abort(id, reason=reason, actor=actor))
    line = f"Aborted {id}." if aborted else f"{id} had already ended, so nothing changed."
    report(line, {"id": id, "aborted": aborted}, as_json)
