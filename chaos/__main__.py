"""python -m chaos"""

import json
import shutil
import signal
import sys
import tempfile
from functools import partial
from pathlib import Path

import click

from chaos import breaks
from chaos.faults import FAULTS
from chaos.processes import TIMEOUT
from chaos.run import run

_FOLDER = click.Path(exists=True, file_okay=False, writable=True, resolve_path=True, path_type=Path)
_LARGEST_DISK = 1 << 30


@click.command(context_settings={"show_default": True})
@click.option("--store", "stores", type=click.Choice(list(FAULTS)), multiple=True, help="[default: both]")
@click.option("--seed", default=1, help="Decides the messages and the order of the faults.")
@click.option("--messages", type=click.IntRange(100), default=3000, help="How many to send, at least.")
@click.option("--faults", type=click.IntRange(0), default=25, help="How many must strike.")
@click.option("--only", multiple=True, metavar="FAULT", help="Use this kind of fault alone. Repeatable.")
@click.option("--lease", type=click.FloatRange(0.1, 10), default=1.5, help="Seconds. Faults scale with it.")
@click.option("--patience", default=TIMEOUT, help="Seconds without progress that count as stuck.")
@click.option("--disk", type=_FOLDER, help="A small, empty file system for SQLite, which the run will fill.")
@click.option("--keep", type=_FOLDER, help="Keep the journals and logs in this folder.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each store.")
@click.option(
    "--break",
    "broken",
    type=click.Choice([*breaks.BREAKS, "all"]),
    help="Run on a copy of postroom with this broken, and expect a check to notice.",
)
def main(stores, only, keep, as_json, broken, **options):
    """Run a bank under faults, and check the guarantees. Exits with 1 if one was violated."""
    stores = stores or list(FAULTS)
    for store in stores:
        if unknown := [kind for kind in only if kind not in FAULTS[store]]:
            raise click.UsageError(f"{store} has no fault {unknown[0]!r}. It has {', '.join(FAULTS[store])}.")
        if keep and (keep / store).exists():
            raise click.UsageError(f"{keep / store} exists already. Name another folder.")
    if (disk := options["disk"]) and not _may_fill(disk):
        raise click.UsageError(f"{disk} must be the mount point of an empty file system of at most 1 GiB.")
    # So that the processes and the server are ended.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if broken:
        names = breaks.BREAKS if broken == "all" else [broken]
        passed = [_is_caught(name, store, options["seed"]) for name in names for store in stores]
    else:
        passed = [_holds(store, keep, as_json, kinds=list(only), **options) for store in stores]
    sys.exit(not all(passed))


def _may_fill(disk):
    return disk.is_mount() and shutil.disk_usage(disk).total <= _LARGEST_DISK and not any(disk.iterdir())


def _holds(store, keep, as_json, **options):
    folder = keep / store if keep else Path(tempfile.mkdtemp(prefix="postroom-chaos-"))
    folder.mkdir(exist_ok=True)
    figures, violations = run(store, folder, say=partial(click.echo, err=True), **options)
    click.echo(json.dumps({**figures, "violations": violations}) if as_json else _report(figures, violations))
    if any(violations.values()):
        click.echo(f"The journals and logs are in {folder}", err=True)
        return False
    if not keep:
        shutil.rmtree(folder)
    return True


def _is_caught(name, store, seed):
    caught = breaks.catch(name, store, seed)
    if not caught:
        click.echo(f"{name} on {store}: MISSED in {breaks.TRIES} runs")
        return False
    seed, finding, found = caught
    counts = ", ".join(f"{check} ({len(each)})" for check, each in found.items() if each)
    click.echo(f"{name} on {store}: caught with seed {seed} by {counts}")
    click.echo(f"  {finding}")
    return True


def _report(figures, violations):
    lines = [f"{name:<14}{value}" for name, value in figures.items() if name != "struck"]
    lines += [f"  {count:>4} {kind}" for kind, count in figures["struck"].items()]
    for name, found in violations.items():
        lines.append(f"{name:<14}{f'VIOLATED {len(found)} times' if found else 'ok'}")
        lines += [f"  {violation}" for violation in found[:5]]
    return "\n".join(lines)


if __name__ == "__main__":
    main()
