"""`postroom status`: the state of a bus."""

from collections.abc import Collection

import click

from postroom.admin.records import consumer_of, counted, moment, nearest_handled
from postroom.admin.sizes import Sizes, read_sizes
from postroom.admin.status import (
    HandlerStatus,
    ReadModelStatus,
    Status,
    UnknownMessages,
    index_note,
    waits_of,
)
from postroom.cli.output import length, print_json, print_table, say
from postroom.cli.target import Target, json_option, target_options


@click.command()
@target_options
@click.option("--sizes", is_flag=True, help="Show what takes the room, by table and by message.")
@json_option
def status(target: Target, sizes: bool, as_json: bool) -> None:
    """Show the backlog, dead letters, read models and workers."""
    if sizes:
        measured = target.with_bus(lambda bus: read_sizes(bus.admin._database))
        (print_json if as_json else _print_sizes)(measured)
        return
    found = target.with_bus(lambda bus: bus.admin.status())
    if as_json:
        print_json(found)
        return
    _summary(found)
    if found.handlers:
        say("")
        print_table(
            ["Handler", "Backlog", "Oldest", "Running", "Retrying", "Dead", "Notes"],
            map(_handler_row, found.handlers),
        )
    if found.read_models:
        say("")
        print_table(
            ["Read model", "Kind", "Version", "Lag", "Oldest", "Notes"], map(_model_row, found.read_models)
        )
        for model in found.read_models:
            if model.error:
                say(f"{model.name} has stopped {model.error}")
    if found.workers:
        say("")
        print_table(
            ["Worker of", "Host", "Pid", "Running", "Started", "State"],
            (
                [
                    worker.app,
                    worker.host,
                    worker.pid,
                    f"{worker.running} of {worker.concurrency}",
                    moment(worker.started_at),
                    "alive" if worker.alive else "lost",
                ]
                for worker in found.workers
            ),
        )
    if found.unknown:
        say("")
        has_worker = any(worker.alive for worker in found.workers)
        rows = (_unknown_row(each, has_worker, target.wiring.routes) for each in found.unknown)
        print_table(["Message", "Version", "Waiting", "Why"], rows)


def _print_sizes(sizes: Sizes) -> None:
    if sizes.tables:
        say(f"The tables take {_size(sum(each.bytes for each in sizes.tables))}, with their indexes.")
        say("")
        print_table(["Table", "Size"], ([each.name, _size(each.bytes)] for each in sizes.tables))
    else:
        say("This SQLite was built without dbstat, so it cannot measure its tables.")
    if sizes.messages:
        say("")
        print_table(
            ["Message", "Kind", "Stored", "Payloads", "Pruned ids"],
            ([m.name, m.kind, m.count, _size(m.bytes), m.pruned_ids] for m in sizes.messages),
        )


def _size(count: int) -> str:
    for unit, factor in ("GB", 10**9), ("MB", 10**6), ("kB", 10**3):
        if count >= factor:
            return f"{count / factor:,.1f} {unit}"
    return f"{count} B"


def _summary(found: Status) -> None:
    alive = sum(worker.alive for worker in found.workers)
    totals = (
        counted(found.dead_letters, "dead letter"),
        counted(found.timers.count, "timer"),
        counted(alive, "live worker"),
    )
    say(f"Backlog {found.backlog:,}, {', '.join(totals)}.")
    if found.sagas:
        say(f"Running sagas: {', '.join(f'{count:,} {name}' for name, count in found.sagas.items())}.")
    if found.slips:
        say(f"Slips: {', '.join(f'{count:,} {status}' for status, count in found.slips.items())}.")
    for name, counts in found.workflows.items():
        say(f"Runs of {name}: {', '.join(f'{count:,} {status}' for status, count in counts.items())}.")
    for name, why in found.stalled_schedules.items():
        say(f"The schedule {name} is stalled. {why}")
    if found.timers.next_due:
        say(f"The next timer is due at {moment(found.timers.next_due)}.")
    if (found.oldest_transaction_age or 0) >= 1:
        say(f"The database's oldest transaction is {length(found.oldest_transaction_age or 0)} old.")


def _handler_row(handler: HandlerStatus) -> list[object]:
    notes = {f"{handler.states[state]:,} {state}": handler.states[state] for state in ("parked", "suspended")}
    notes |= {"paused": handler.paused, "no worker": not handler.has_worker}
    return [
        handler.name,
        handler.backlog,
        None if handler.oldest_age is None else length(handler.oldest_age),
        *(handler.states[state] for state in ("running", "retrying", "dead")),
        ", ".join([*waits_of(handler), *(text for text, applies in notes.items() if applies)]),
    ]


def _model_row(model: ReadModelStatus) -> list[object]:
    notes = {
        "stopped": model.error,
        f"building, {counted(model.rebuild_lag or 0, 'event')} to go": model.rebuilding,
        index_note(model): model.building_indexes,
        "paused": model.paused,
        "no worker": not model.has_worker,
    }
    return [
        model.name,
        model.kind,
        model.version,
        model.lag,
        None if model.oldest_age is None else length(model.oldest_age),
        ", ".join(text for text, applies in notes.items() if applies),
    ]


def _unknown_row(unknown: UnknownMessages, has_worker: bool, handled: Collection[str]) -> list[object]:
    known = unknown.known_version
    why = "no live worker knows it" if known is None else f"live workers know up to version {known}"
    if known is None and unknown.name not in handled:
        why = f"this app has no {consumer_of(unknown.name)} for it, and no live worker has one."
        why += nearest_handled(unknown.name, handled)
    elif not has_worker:
        why = "no worker is running; start one with `postroom worker`"
    elif known is None and "://" in unknown.name:
        why = "no live worker has this route"
    return [unknown.name, unknown.version, unknown.count, why]
