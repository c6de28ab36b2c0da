"""`postroom trace`: what a message caused, and what each part waits for."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from postroom.admin.processes import instance_of
from postroom.admin.records import TracedDelivery, TracedMessage, moment
from postroom.admin.trace import trace_tree, unaddressed
from postroom.cli.output import fields, plain, print_json, without_passwords
from postroom.cli.target import Target, json_option, target_options
from postroom.engine.runtime import Runtime
from postroom.workflows.definition import run_of

_COLOURS = {
    "done": "green",
    "running": "cyan",
    "dead": "red",
    "rejected": "magenta",
    "retrying": "yellow",
    "deferred": "yellow",
}
_DEEPEST_INDENT = 12  # a chain may be thousands long


@click.command()
@target_options
@click.argument("id")
@json_option
def trace(target: Target, id: str, as_json: bool) -> None:
    """Show all that the message ID caused, and what it waits for."""

    async def read(runtime: Runtime) -> tuple[TracedMessage, dict[str, list[str]]]:
        tree = await trace_tree(runtime.database, id)
        return tree, {} if as_json else await unaddressed(runtime.database, runtime.wiring, tree)

    tree, sagas = target.with_runtime(read)
    if as_json:
        # Flat, because JSON readers limit nesting.
        print_json([_as_data(depth, message) for depth, message in tree.walk()])
        return
    for depth, message in tree.walk():
        indent = "  " * min(depth, _DEEPEST_INDENT)
        for line in _message_lines(message, depth, sagas.get(message.envelope.id, ())):
            click.echo(indent + line)


def _as_data(depth: int, message: TracedMessage) -> dict[str, Any]:
    deliveries = [
        {**fields(each.record, without=["envelope", "message"]), "waits": each.waits}
        for each in message.deliveries
    ]
    return {"depth": depth, **fields(message, without=["caused"]), "deliveries": deliveries}


def _message_lines(message: TracedMessage, depth: int, sagas: Sequence[str]) -> Iterator[str]:
    """The lines for one message. `sagas` take its class, but have no instance that it names."""
    envelope = message.envelope
    facts: list[str] = [str(message.step or message.kind)]
    if message.status != "logged":
        facts.append(message.status)
    elif sagas:
        facts.append(f"names no instance of {' or '.join(sagas)}")
    elif not message.deliveries:
        facts.append("no handler")
    if depth == 0:
        facts.append(f"sent {moment(envelope.created_at)}{f' by {envelope.actor}' if envelope.actor else ''}")
        if envelope.causation_id:
            facts.append(f"caused by {envelope.causation_id}")
    elif depth > _DEEPEST_INDENT:
        facts.append(f"depth {depth}")
    yield click.style(plain(envelope.name), bold=True) + plain(f" {envelope.id} ({', '.join(facts)})")
    if sagas:
        yield "    to reach one, give the saga's step a by= that finds the id, or publish with saga_id="
    for line in message.cancellation.split("\n") if message.cancellation else ():
        yield f"    | {plain(line)}"
    for wait in message.waits:
        yield f"    {plain(wait.text)}"
    for delivery in message.deliveries:
        yield from _delivery_lines(delivery)


def _delivery_lines(delivery: TracedDelivery) -> Iterator[str]:
    record = delivery.record
    attempts = f", {record.attempts} attempts" if record.attempts > 1 else ""
    status = click.style(record.status, fg=_COLOURS.get(record.status))
    run = run_of(record.keys, record.handler)
    instance = run[1] if run else instance_of(record.keys)
    handler = f"{record.handler} {instance}" if instance else record.handler
    yield f"  - {plain(handler)}: {status} (delivery {record.id}{attempts})"
    for line in without_passwords(record.error).rstrip("\n").split("\n") if record.error else ():
        yield f"    | {plain(line)}"
    for wait in delivery.waits:
        yield f"    {plain(wait.text)}"
