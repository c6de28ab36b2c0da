"""Puts messages and calls in the app's own words, which are the same in every run."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from postroom.engine.notices import CommandEnded
from postroom.model.codec import codec_for
from postroom.model.messages import CommandFailed, stored_name
from postroom.schedules.store import TIMER_PREFIX
from postroom.slips.state import CancelSlip, StepCommand
from postroom.storage.rows import StoredMessage
from postroom.workflows.signals import WorkflowSignal

_LONGEST = 120
# The UUIDs that differ from run to run: random ones, those that sort by time, and idempotency keys.
_RANDOM_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[457][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
_TASKS = {"run": "step"}
_SIGNALS = {"due": "a timer", "cancel": "the cancellation"}


class Words:
    """`types` are the app's classes, by stored name."""

    def __init__(self, types: Mapping[str, type]) -> None:
        self._types = {stored_name(CommandFailed): CommandFailed, **types}
        self._messages: dict[str, str] = {}  # by id
        self.decoded: dict[str, object] = {}  # by id, those that were put in words and could be read
        self._ids: dict[str, str] = {}

    def steady(self, text: str) -> str:
        """Cuts a text short, and numbers the random ids in it."""
        text = _RANDOM_ID.sub(lambda id: self._ids.setdefault(id[0], f"id-{len(self._ids) + 1}"), text)
        return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."

    def of_call(self, method: str, arguments: Sequence[object]) -> str:
        return self.steady(f"{method}({', '.join(map(_of_argument, arguments))})")

    def of_message(self, stored: StoredMessage) -> str:
        if stored.id not in self._messages:
            self._messages[stored.id] = self.steady(self._describe(stored))
        return self._messages[stored.id]

    def _describe(self, stored: StoredMessage) -> str:
        if stored.name.startswith(TIMER_PREFIX):
            return "a schedule's timer"
        try:
            message: Any = codec_for(self._types[stored.name]).decode(stored.payload, stored.version)
            self.decoded[stored.id] = message
            return self._of_own(message, stored) or repr(message)
        except Exception:  # nothing in the app takes it, or its handler will fail on it
            fields = json.loads(stored.payload or "{}")
        return f"{stored.name}({', '.join(f'{name}={value!r}' for name, value in fields.items())})"

    def _of_own(self, message: Any, stored: StoredMessage) -> str | None:
        """For a message of postroom's own, whose fields would tell the user nothing."""
        match message:
            case CommandFailed():
                return f"CommandFailed({self._messages.get(message.command_id, message.command_name)})"
            case CommandEnded():
                return f"the end of {self._messages.get(message.id, message.name)}"
            case WorkflowSignal():
                return f"{_SIGNALS.get(message.kind, 'a wake-up')} of run {message.id!r}"
            case StepCommand():
                task = _TASKS.get(message.task, message.task)
                return f"the {task} {stored.name} of slip {message.slip_id or stored.id!r}"
            case CancelSlip():
                return f"the cancellation of slip {message.slip_id!r}"
        return None


def _of_argument(argument: object) -> str:
    with suppress(Exception):  # the call itself says what is wrong with it
        if hasattr(argument, "__name__"):
            return str(argument.__name__)
        if " at 0x" not in (text := repr(argument)):
            return text
    return "..."
