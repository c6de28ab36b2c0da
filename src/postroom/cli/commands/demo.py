"""`postroom demo`: runs the sample shop."""

import asyncio
import logging
import secrets
import shlex
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table

from postroom.cli.commands.serve import bind, read_credentials, require_web, serve_app
from postroom.cli.output import plain, print_json, without_passwords
from postroom.cli.processes import Parent, Supervisor
from postroom.cli.target import json_option
from postroom.model.errors import Failed
from postroom.storage.loops import run_on_new_loop

_LEASE = 3  # seconds; short, so that a rerun soon takes over what killed workers held


class _DemoCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Read `--orders a b` as `--orders a --orders b`: click has no option of varying length."""
        spread: list[str] = []
        for arg in args:
            after_a_file = spread[-2:-1] == ["--orders"] or "".join(spread[-1:]).startswith("--orders=")
            spread += ["--orders", arg] if after_a_file and not arg.startswith("-") else [arg]
        return super().parse_args(ctx, spread)


@click.command(cls=_DemoCommand)
@click.option(
    "--orders",
    "files",
    multiple=True,
    metavar="FILE...",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="CSV files with InvoiceNo, StockCode, Quantity and UnitPrice. Default: made-up orders.",
)
@click.option(
    "--stock",
    type=click.IntRange(min=0),
    metavar="N",
    default=500,
    show_default=True,
    help="Units of each product.",
)
@click.option(
    "--db",
    metavar="URL",
    help="The database; run again on the same one to resume. Default: a temporary file.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    metavar="N",
    default=1,
    show_default=True,
    help="Worker processes.",
)
@click.option(
    "--faults", is_flag=True, help="Give some orders a decline or a failure, the same on every run."
)
@click.option("--manual", is_flag=True, help="Leave the work items to you, and keep the database.")
@click.option("--serve", is_flag=True, help="Serve the console on the running shop, until Ctrl-C.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The port for --serve. Default: 8000. 0 picks a free one.",
)
@json_option
def demo(
    files: tuple[Path, ...],
    stock: int,
    db: str | None,
    workers: int,
    faults: bool,
    manual: bool,
    serve: bool,
    port: int | None,
    as_json: bool,
) -> None:
    """Run orders through a small shop and print its totals."""
    # Imported here, so that the other commands do not load the shop.
    from postroom.demo.orders import make_up_orders, read_orders
    from postroom.demo.run import run_shop
    from postroom.demo.simulation import with_faults

    if port is not None and not serve:
        raise click.UsageError("--port goes with --serve.")
    orders, skipped = read_orders(files) if files else (make_up_orders(), 0)
    if faults:
        orders = with_faults(orders)

    async def run(url: str) -> None:
        console = Console(stderr=True)
        columns = "Orders", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
            task = bar.add_task("", total=len(orders))
            totals = await run_shop(
                url,
                orders,
                stock=stock,
                workers=shop_workers(url, workers),
                manual=manual,
                progress=lambda n: bar.update(task, completed=n),
            )
        summary = {
            "orders": len(orders),
            "accepted": totals.accepted,
            "rejected": totals.rejected,
            "skipped": skipped,
            "units": totals.units,
            "billed": _money(totals.billed),
            "shipped": totals.shipped,
        }
        if faults or totals.cancelled:
            summary["cancelled"] = totals.cancelled
        if manual or totals.waiting:
            summary["waiting"] = totals.waiting
        if as_json:
            print_json(summary)
        else:
            _print_table(summary)
        if totals.waiting and not serve:
            shop = f"postroom.demo:app --db {plain(shlex.quote(without_passwords(url)))}"
            click.echo(f"To see the work that waits:  postroom worklist list {shop}", err=True)
            click.echo(f"To have answers acted on:    postroom worker {shop}", err=True)

    with _database(db, keep=manual) as url:
        if serve:
            _serve(url, 8000 if port is None else port, workers, run, as_json=as_json)
        else:
            run_on_new_loop(url, run(url))


def _serve(
    url: str, port: int, workers: int, run: Callable[[str], Awaitable[None]], *, as_json: bool
) -> None:
    from postroom.demo import app
    from postroom.demo.simulation import STAFF, SUPERVISOR

    async def keep_shop() -> None:
        for actor, token in staff.items():
            click.echo(f"The token of {actor!r}, of the group {STAFF[actor]!r}: {token}", err=as_json)
        try:
            await run(url)
        except Failed as failure:  # the console is the place to repair it
            click.echo(plain(f"The run has no totals: {failure}"), err=True)
        with shop_workers(url, workers) as supervisor:
            click.echo("The shop stays open until Ctrl-C.", err=True)
            while True:
                supervisor.replace_ended()
                await asyncio.sleep(0.2)

    require_web("postroom demo --serve")
    credentials, staff = read_credentials(SUPERVISOR), {}
    if credentials.made_up:
        staff = {actor: secrets.token_urlsafe(32) for actor in STAFF if actor not in credentials.tokens}
        groups = {group: [each for each in STAFF if STAFF[each] == group] for group in STAFF.values()}
        credentials = replace(credentials, tokens=credentials.tokens | staff, groups=groups)
    with bind("127.0.0.1", port) as listener, suppress(asyncio.CancelledError):
        run_on_new_loop(url, serve_app(app, url, listener, credentials, no_worker=True, beside=keep_shop))


def shop_workers(url: str, count: int) -> Supervisor:
    return Supervisor(partial(_work, url), count)


def _work(url: str, parent: Parent) -> None:
    """One worker process. It ignores Ctrl-C, and stops when the demo asks it to."""
    from postroom.demo import app

    async def run() -> None:
        loop, stopping = asyncio.get_running_loop(), asyncio.Event()
        async with app.run(url, lease=_LEASE):
            parent.on_stop(lambda: loop.call_soon_threadsafe(stopping.set))
            parent.tell(None)
            await stopping.wait()

    stderr = logging.StreamHandler()
    stderr.setFormatter(_OneLineFormatter())
    logging.basicConfig(handlers=[stderr])
    run_on_new_loop(url, run())


class _OneLineFormatter(logging.Formatter):
    """Names the error without its traceback: with --faults, retries are expected."""

    def format(self, record: logging.LogRecord) -> str:
        return record.getMessage() + (f": {record.exc_info[1]}" if record.exc_info else "")


def _print_table(summary: Mapping[str, object]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column()
    table.add_column(justify="right", style="bold")
    for name, value in summary.items():
        table.add_row(name, str(value))
    Console().print(table)


@contextmanager
def _database(url: str | None, *, keep: bool) -> Iterator[str]:
    # Use a file in place of :memory:, which the worker processes could not share.
    if url and url not in ("sqlite://", "sqlite:///:memory:"):
        yield url
    elif keep:
        yield f"sqlite:///{Path(tempfile.mkdtemp(prefix='postroom-demo-')) / 'shop.db'}"
    else:
        with tempfile.TemporaryDirectory(prefix="postroom-demo-") as folder:
            yield f"sqlite:///{Path(folder) / 'shop.db'}"


def _money(amount: Decimal) -> str:
    """Two decimal places, or more where the exact amount needs them."""
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount.normalize():f}"
