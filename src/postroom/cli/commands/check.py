"""`postroom check`: holds new code against a database before a deploy."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import click
from rich.console import Console

from postroom.admin.check import check_app
from postroom.admin.check.report import CheckReport, Finding, OnProgress
from postroom.admin.records import counted
from postroom.cli.output import note, print_json, say, without_passwords
from postroom.cli.progress import LINE_INTERVAL
from postroom.cli.target import Target, json_option, target_options
from postroom.model.errors import NotFound
from postroom.storage.loops import run_on_new_loop
from postroom.storage.opening import open_to_read


@click.command()
@target_options
@json_option
def check(target: Target, as_json: bool) -> None:
    """Find what this code could not read, run or replay in the database. It writes nothing."""
    wiring = target.wiring
    if missing := target.missing_file():
        raise NotFound(
            f"There is no database at {missing}. Correct the URL, or run `postroom migrate` first."
        )

    async def work(on_progress: OnProgress) -> CheckReport:
        async with open_to_read(target.url) as database:
            return await check_app(database, wiring, target.app._omissions(), on_progress)

    with _progress() as show:
        report = run_on_new_loop(target.url, work(show))
    findings = report.findings
    if as_json:
        print_json({"checked": dict(report.checked), "findings": findings})
    else:
        for finding in findings:
            _print(finding)
        read = ", ".join(f"{what}: {count:,}" for what, count in report.checked.items() if count)
        verdict = f"Found {counted(len(findings), 'problem')}" if findings else "No problems"
        say(
            f"{verdict}. Checked {read}."
            if read
            else f"{verdict}. There was no stored work or state to read."
        )
    if findings:
        raise click.exceptions.Exit(1)


def _print(finding: Finding) -> None:
    if finding.kind == "refused":
        say("Connecting would be refused")
    else:
        say(f"{finding.subject}: {finding.count:,}, such as {', '.join(finding.examples)}")
    for line in without_passwords(finding.reason).split("\n"):
        say(f"  {line}")
    if finding.fix:
        say(f"  Fix: {finding.fix}")
    say("")


@contextmanager
def _progress() -> Iterator[OnProgress]:
    console = Console(stderr=True)
    if console.is_terminal:
        with console.status("Checking") as status:
            yield lambda what, count: status.update(f"Checking {what}: {count:,}")
        return
    next_line = time.monotonic() + LINE_INTERVAL

    def show(what: str, count: int) -> None:
        nonlocal next_line
        if time.monotonic() >= next_line:
            note(f"Checking {what}: {count:,}")
            next_line = time.monotonic() + LINE_INTERVAL

    yield show
