"""Ends commands before their handlers do: those that are aborted, expire or lose their timer's name."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from postroom.engine.notices import DROPPED, Ending, command_failed, notices_of
from postroom.model.envelope import check_reason
from postroom.model.errors import Conflict, InvalidMessage, NotFound, PostroomError
from postroom.storage import queue
from postroom.storage.cancellations import read_due, read_message, read_timer
from postroom.storage.database import Database
from postroom.storage.rows import CancelCause, Cancellation, CancelVerdict, NewMessage, StoredMessage

# Commands of each cause that one write ends. It bounds the time under the tick's lock.
_BATCH = 100
_FIRST_PAUSE = 0.005
_REASONS = {
    "aborted": "It was aborted.",
    "expired": "It had not started when it expired.",
    "withdrawn": "Its timer was replaced or cancelled.",
    "stopped": "It was aborted.",
    "recalled": "Its sender withdrew it before it started.",
    "discarded": "It was discarded.",
    "dropped": DROPPED,
}
_CODES = {"stopped": "aborted", "recalled": "withdrawn", "dropped": "withdrawn"}  # else the cause itself


class CommandToCancel(NamedTuple):
    """A command that is to end. Without a reason, it gets that of its cause."""

    seq: int
    command: StoredMessage | None  # None: it has ended and was pruned, and only its request is left
    cause: CancelCause
    reason: str | None = None
    actor: str | None = None


async def cancel_all(database: Database, commands: Sequence[CommandToCancel]) -> list[CancelVerdict]:
    """Ends them in one write, with CommandFailed for each that was aborted or has expired."""
    rows, reports = [], []
    for seq, command, cause, given, actor in commands:
        code = _CODES.get(cause, cause)
        reason = given or _REASONS[cause]
        rows.append(Cancellation(seq, cause, reason, actor))
        reports.append(_reports(database, command, reason, code) if command else [])
    return await queue.cancel_commands(database, rows, reports)


def _reports(database: Database, command: StoredMessage, reason: str, code: str) -> list[NewMessage]:
    """What tells others of its end: CommandFailed, and the notices that it asks for."""
    envelope, now = command.envelope(), database.now()
    failures = (
        command_failed(envelope, "rejected", reason, code, now) if code in ("aborted", "expired") else []
    )
    ending = Ending("discarded" if code == "discarded" else "cancelled", reason, code)
    return failures + notices_of(envelope, ending, now)


async def sweep(database: Database, *, only_withdrawn: bool = False) -> bool:
    """Ends a batch of the commands whose cancellation is due. Returns whether more may be."""
    due = [CommandToCancel(*each) for each in await read_due(database, _BATCH, only_withdrawn=only_withdrawn)]
    verdicts = await cancel_all(database, due) if due else []
    return len(due) >= _BATCH and any(verdict != "busy" for verdict in verdicts)


async def end_replaced(database: Database) -> None:
    """After a send with a timer: ends the command that it replaced, if that had joined the log.

    That can no longer start, and a worker would end it within a second. So an error here is not the send's.
    """
    with suppress(PostroomError):
        await sweep(database, only_withdrawn=True)


async def abort(database: Database, id: str, reason: object, actor: str | None) -> bool:
    """What `Bus.abort` does."""
    reason = check_reason(reason)
    command = await read_message(database, id)
    if command is None:
        raise NotFound(f"No message has the id {id!r}.")
    _require_abortable(command)
    return await _cancel(database, CommandToCancel(command.seq, command, "aborted", reason, actor))


def _require_abortable(message: StoredMessage) -> None:
    """Refuses an event, and a command without which a slip or a schedule would never go on."""
    start = f"Cannot abort {message.id!r}"
    if message.kind == "event":
        raise InvalidMessage(
            f"{start}: {message.name} is an event, and only a command can be aborted. To withdraw a delayed "
            "event, use cancel."
        )
    if "://" in message.name:
        raise Conflict(
            f"{start}: it is a step of a slip. Use Slips.cancel, which undoes the completed steps."
        )
    if message.name.startswith("postroom.schedules."):
        raise Conflict(f"{start}: it is the timer of a schedule. Use Schedules.pause or Schedules.delete.")
    if message.name.startswith("postroom."):
        raise Conflict(f"{start}: {message.name} is one of postroom's own commands, which must run.")


async def cancel_named(
    database: Database, timer: str, only: str | None = None, actor: str | None = None
) -> bool:
    """What `Bus.cancel` does with a timer's name. With `only`, it spares a command that has another id.

    With `actor`, the same write records it as an operator's action.
    """
    tried = None
    # A sender may replace the command between the read and the write, and then its successor is the one.
    while (
        (command := await read_timer(database, timer)) and command.seq != tried and only in (None, command.id)
    ):
        if await _cancel(database, CommandToCancel(command.seq, command, "withdrawn", actor=actor)):
            return True
        tried = command.seq
    return False


async def _cancel(database: Database, command: CommandToCancel) -> bool:
    """Returns whether this call ended it. It waits for a transaction that may be ending it too."""
    pause = _FIRST_PAUSE
    while (verdict := (await cancel_all(database, [command]))[0]) == "busy":
        await asyncio.sleep(pause)
        pause = min(2 * pause, database.timings.poll_interval)
    if verdict == "suspended":
        assert command.command
        raise Conflict(
            f"Cannot abort {command.command.id!r}: its workflow has begun. Use Workflows.cancel, which "
            "undoes the completed steps."
        )
    return verdict != "late"
