"""`postroom graph`: the app's flowchart."""

import os

import click

from postroom.admin.flowchart.chart import Chart
from postroom.admin.flowchart.draft import Draft
from postroom.admin.flowchart.reading import read_chart
from postroom.admin.flowchart.rendering import as_mermaid, as_svg
from postroom.bus import Bus
from postroom.cli.output import note
from postroom.cli.target import Target, target_options
from postroom.model.errors import NotFound


@click.command()
@target_options
@click.option(
    "--format",
    "language",
    type=click.Choice(["mermaid", "svg"], case_sensitive=False),
    default="mermaid",
    help="What to write. Default: mermaid.",
)
@click.option("--no-db", is_flag=True, help="Draw only what the app declares.")
def graph(target: Target, language: str, no_db: bool) -> None:
    """Write the app's flowchart as Mermaid or SVG."""
    if no_db and target.db:
        raise click.UsageError("Give --db or --no-db, not both.")
    missing = None if no_db else target.missing_file()
    if missing and (target.db or os.environ.get("POSTROOM_URL")):
        raise NotFound(f"There is no database at {missing}. Correct the URL, or use --no-db.")
    if missing:
        note(f"There is no database at {missing}, so the chart lacks what handlers send.")
    chart = Draft(target.wiring).finish() if no_db or missing else target.with_bus(_read)
    click.echo((as_svg(chart) if language == "svg" else as_mermaid(chart)).encode())  # UTF-8 in any locale


async def _read(bus: Bus) -> Chart:
    return await read_chart(bus._runtime, await bus.admin.status())
