"""Names moves and messages by what caused them, since ids are random."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from postroom.engine.notices import CommandEnded
from postroom.engine.runtime import Runtime
from postroom.model.messages import Message
from postroom.storage.queries import load_queries
from postroom.storage.rows import StoredMessage
from postroom.testing.exploring.course import Course, Move, MoveKind
from postroom.testing.exploring.words import Words
from postroom.workflows.signals import WorkflowSignal

SQL = load_queries(__name__)


class Names:
    """Those of one Harness."""

    def __init__(self, runtime: Runtime, course: Course) -> None:
        course.harnesses += 1
        self._prefix = f"{course.harnesses}/" if course.harnesses > 1 else ""
        self._runtime = runtime
        self._course = course
        self._counts: Counter[str] = Counter()
        self._paths: dict[str, str] = {}  # by message id
        self.words = Words(runtime.wiring.types)
        self._seq = 0
        self._appends = -1

    @property
    def has_messages(self) -> bool:
        """Whether the database had any at the last look."""
        return self._seq > 0

    def numbered(self, name: str) -> str:
        self._counts[name] += 1
        return f"{name}#{self._counts[name]}"

    def actor(self, name: str) -> str:
        """The name of one that no message has caused."""
        return self._prefix + name

    def move(self, kind: MoveKind, actor: str, who: str, what: str, **details: Any) -> Move:
        cause = self._course.taken[-1].name if self._course.taken else ""
        return Move(self.numbered(f"{actor}:{kind}"), kind, actor, who, what, cause=cause, **details)

    def path(self, message: StoredMessage, sender: str = "") -> str:
        """Which of its sender's messages it is. A digest stands for the sender, or paths would grow long."""
        if message.id not in self._paths:
            digest = hashlib.blake2b((sender or self._prefix).encode(), digest_size=6).hexdigest()
            self._paths[message.id] = self.numbered(f"{digest}/{message.name}")
        return self._paths[message.id]

    async def skip_stored(self) -> None:
        """What the database holds by now is no move's doing."""
        [(self._seq,)] = await self._runtime.database.fetch(SQL["last_seq"])

    async def credit(self, move: Move | None) -> None:
        """Takes the messages that were stored since the last call to be this move's."""
        database = self._runtime.database
        if self._appends == database.appends:
            return
        self._appends = database.appends
        for is_delayed, *row in await database.fetch(SQL["stored_after"], after=self._seq):
            message = StoredMessage._make(row)
            self._seq = message.seq
            self.path(message, move.actor if move else "")
            if move:
                move.sent.append(self.words.of_message(message) + (" with a delay" if is_delayed else ""))
                move.writes.update(["log", f"stream:{message.stream}"] if message.stream else ["log"])
                match self.words.decoded.get(message.id):
                    case CommandEnded(id=command) if command in self._paths:
                        move.reported.add(self._paths[command])
                    case WorkflowSignal(kind="cancel"):
                        move.cancels_run = True


def call_name(method: str, arguments: Sequence[object]) -> str:
    """Only classes go into it, since values may be random."""
    kinds = (each if isinstance(each, type) else type(each) for each in arguments)
    return f"{method}({', '.join(each.__name__ for each in kinds if issubclass(each, Message))})"
