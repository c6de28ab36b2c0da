"""What is stored of a run: its turns, each with what it was fed and the steps that it began, and its head."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json, to_json

from postroom.model.ancestry import read_ancestry
from postroom.model.envelope import Envelope

# The limits of one run. Undos, and the ends of steps that have begun, are never refused.
MAX_STEPS = 250_000
MAX_HISTORY_BYTES = 64 * 1024 * 1024

StepKind = Literal["call", "undo", "publish", "sleep", "receive", "ask"]
EntryKind = Literal["start", "event", "done", "rejected", "failed", "due", "child", "cancel", "wake"]

_TAIL = ',"tail":['


class Entry(NamedTuple):
    """What one turn feeds to the run.

    | kind | Its fields |
    |---|---|
    | start | The command's `name`, `version`, `payload`, `id` and `envelope` |
    | event | The event's `name`, `version`, `payload` and `id` |
    | done | The `step`, its command's `name`, and the result as `payload` |
    | rejected, failed | The `step`, its command's `name`, the reason as `payload`, and the `code` |
    | due | The `step` whose timer it is |
    | child | The `step` that has begun a workflow, and that one's `name` and `id` |
    | cancel | The reason as `payload`, and the actor as `name` |
    | wake | None |
    """

    kind: EntryKind
    step: int = -1
    name: str = ""
    version: int = 0
    payload: str | None = None
    id: str = ""
    code: str = ""
    envelope: Sequence[Any] | None = None


class RecordedStep(NamedTuple):
    """A step as it began. Its number is its place among all those of the history, from 0."""

    branch: str
    kind: StepKind
    name: str  # the stored name of its message, if it has one
    ordinal: int  # among the steps of its branch that have its kind and name, from 1
    version: int
    content: str  # JSON
    id: str  # of its message, timer or work item

    def place_in_words(self) -> str:
        """As "the 2nd such step in branch 1"."""
        last_digit = 0 if self.ordinal % 100 in (11, 12, 13) else self.ordinal % 10
        suffix = {1: "st", 2: "nd", 3: "rd"}.get(last_digit, "th")
        return f"the {self.ordinal:,}{suffix} such step" + (
            f" in branch {self.branch}" if self.branch else ""
        )


class Turn(NamedTuple):
    mark: int  # random, to tell it from a turn that took the same place and was not committed
    at: int  # in microseconds
    entry: Entry
    steps: Sequence[RecordedStep]
    # The numbers of the waits that it ended with no entry of their own. Only people need these, not a replay.
    received: Sequence[int] = ()
    withdrawn: Sequence[int] = ()

    @classmethod
    def read(cls, data: Sequence[Any]) -> "Turn":
        mark, at, entry, steps, *waits = data
        return cls(mark, at, Entry(*entry), [RecordedStep(*step) for step in steps], *waits)


@dataclass
class Head:
    """A run's one changing document. Its status, chain and version are in the document's own columns."""

    run: str  # tells it from the runs that had its id before
    command: str  # the id of the command whose outcome it is. A restart keeps that
    command_name: str
    mark: int = 0  # of the last turn
    turns: int = 0
    size: int = 0  # of all turns as JSON
    has_unsent: bool = False  # it has begun more steps than it has sent, and a signal will wake it for them
    pages: int = 0  # how many pages the turns before the tail fill
    tail_turns: int = 0
    cancellations: int = 0  # how often a cancellation has raised Cancelled
    calls: dict[str, dict[str, int]] = field(default_factory=dict)
    waiting_for: list[str] = field(default_factory=list)
    result: str | None = None  # JSON
    reason: str = ""
    code: str = ""
    has_diverged: bool = False  # whether a Divergence is what last made it stuck
    tail: str = ""  # the last turns: a JSON array without its brackets, which a turn need not parse

    @classmethod
    def read(cls, text: str) -> "Head":
        start, found, tail = text.partition(_TAIL)
        if found and text.startswith('{"run":"') and tail.endswith("]}"):
            return cls(**from_json(start + "}"), tail=tail[:-2])
        data = from_json(text)  # it was reformatted, as by an edit in SQL
        return cls(**{**data, "tail": to_json(data["tail"]).decode()[1:-1]})

    def text(self) -> str:
        data = vars(self).copy()
        tail = data.pop("tail")
        return f"{to_json(data).decode()[:-1]}{_TAIL}{tail}]}}"


def start_entry(envelope: Envelope, version: int, payload: str) -> Entry:
    causes = envelope.correlation_id, envelope.causation_id, envelope.saga_id
    rest = [envelope.created_at.isoformat(), envelope.actor, *causes, dict(envelope.headers)]
    return Entry(
        "start", -1, envelope.name, version, payload, envelope.id, "", [*rest, envelope._ancestry.text()]
    )


def envelope_of(start: Entry) -> Envelope:
    assert start.envelope
    created_at, actor, chain, cause, saga_id, headers, ancestry = start.envelope
    sent = datetime.fromisoformat(created_at)
    return Envelope(
        start.id, start.name, sent, actor, chain, cause, saga_id, headers, read_ancestry(ancestry)
    )
