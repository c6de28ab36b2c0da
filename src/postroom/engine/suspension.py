"""Commands that stay unfinished between the turns of their handler, and what a later turn can do."""

from postroom.engine.attempt import Attempt
from postroom.engine.errors import explain
from postroom.engine.notices import command_failed, notices_of
from postroom.model.envelope import Envelope
from postroom.model.errors import Reject
from postroom.storage.rows import Settlement

# Returned by a step for a command. Its unit commits, and the delivery stays, with no key, until `settle`.
SUSPEND = object()


def settle(
    attempt: Attempt, command: Envelope, result: str | None = None, *, rejection: Reject | None = None
) -> None:
    """Ends a suspended command in this attempt's commit: as done, with a result in JSON, or as rejected."""
    unit = attempt.outbox.unit
    settlement = Settlement(command.id, "done", result=result)
    if rejection is not None:
        reason, code = explain(rejection)
        settlement = Settlement(command.id, "rejected", reason, code)
        unit.messages += command_failed(command, "rejected", reason, code, attempt.now)
    unit.messages += notices_of(command, settlement, attempt.now)
    unit.settlements = [*unit.settlements, settlement]


def withdraw_unstarted(attempt: Attempt, id: str) -> None:
    """Asks, in this attempt's commit, that a command be cancelled unless it has been claimed or tried."""
    unit = attempt.outbox.unit
    if not isinstance(unit.recalls, list):
        unit.recalls = []
    unit.recalls.append(id)
