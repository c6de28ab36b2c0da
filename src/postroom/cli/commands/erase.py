"""`postroom erase`: erases the personal data of subjects."""

import click

from postroom.admin.erasure import requests
from postroom.admin.records import counted
from postroom.cli.output import print_json, say
from postroom.cli.target import Target, actor_option, json_option, target_options


@click.command()
@target_options
@click.argument("kind")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@actor_option
@json_option
def erase(
    target: Target, kind: str, ids: tuple[str, ...], dry_run: bool, actor: str | None, as_json: bool
) -> None:
    """Erase what is marked Personal(KIND) of the subjects with these ids."""
    done = target.with_runtime(lambda runtime: requests.erase(runtime, kind, ids, actor, is_dry=dry_run))
    if as_json:
        print_json(done)
        return
    lines = [f"{'Would erase' if dry_run else 'Erased'} {counted(sum(done.changed.values()), 'value')}."]
    lines += [f"  {name}: {count:,}" for name, count in sorted(done.changed.items())]
    for heading, places in (
        ("Pending, for workers to erase when it ends:", done.pending),
        ("Not marked, and so left, though it holds an erased text:", done.remaining),
    ):
        lines += [heading, *(f"  {each}" for each in places)] if places else []
    for line in lines:
        say(line)
