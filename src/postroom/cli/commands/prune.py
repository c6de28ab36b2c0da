"""`postroom prune`: removes what finished work has left."""

import click

from postroom.admin.records import counted
from postroom.cli.output import length, report
from postroom.cli.target import Seconds, Target, actor_option, json_option, target_options


@click.command()
@target_options
@click.option(
    "--older-than", type=Seconds(), required=True, help="How long ago the work finished, such as 30d."
)
@actor_option
@json_option
def prune(target: Target, older_than: float, actor: str | None, as_json: bool) -> None:
    """Remove finished commands, outcomes, sagas and slips. Events stay unless transient."""
    removed = target.with_bus(lambda bus: bus.admin.prune(older_than=older_than, actor=actor))
    line = f"Removed {counted(removed, 'record')} older than {length(older_than)}."
    report(line, {"removed": removed}, as_json)
