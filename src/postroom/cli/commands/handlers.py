"""`postroom pause`, `resume` and `forget`."""

import click

from postroom.cli.output import report
from postroom.cli.target import Target, actor_option, json_option, target_options

_NAMES = "HANDLER is a name from 'status': that of a handler, saga, activity, view or projection."


def _control(action: str, done: str, summary: str) -> click.Command:
    @click.command(action, help=f"{summary}\n\n{_NAMES}")
    @target_options
    @click.argument("handler")
    @actor_option
    @json_option
    def command(target: Target, handler: str, actor: str | None, as_json: bool) -> None:
        target.with_bus(lambda bus: getattr(bus.admin, action)(handler, actor=actor))
        report(f"{handler} is {done}.", {done: handler}, as_json)

    return command


pause = _control("pause", "paused", "Start no more of HANDLER's deliveries, on any worker.")
resume = _control("resume", "resumed", "Let a paused HANDLER go on, in order.")
forget = _control("forget", "forgotten", "Drop a removed HANDLER, and discard its backlog.")
