"""The commands that move slips. Each step is one, stored under the URI of its activity."""

from dataclasses import dataclass
from typing import Any, Literal

from postroom.model.messages import Command
from postroom.slips.documents import SlipDocument
from postroom.slips.uris import is_remote

Task = Literal["run", "answer", "undo", "decline", "deadline"]
REMOTE_STEP = "postroom.remote_step"


@dataclass(frozen=True)
class StepCommand(Command[None], name="postroom.step"):
    """It carries the document because its keys are worked out from the message alone."""

    task: Task
    slip_id: str | None  # None in the first, whose own id is the slip's
    document: dict[str, Any]
    kind: str = ""
    version: int = 1
    plan: str = ""  # in the first, a digest of the routes: the same id with other routes is a Conflict

    @property
    def carried(self) -> SlipDocument:
        return SlipDocument(self.document, self.kind, self.version)


@dataclass(frozen=True)
class CancelSlip(Command[None], name="postroom.cancel_slip"):
    slip_id: str
    reason: str


@dataclass(frozen=True)
class WithdrawStep(Command[None], name="postroom.withdraw_step"):
    """Undoes a remote step that began, and that its slip has gone on without."""

    slip_id: str
    uri: str
    call: str
    document: dict[str, Any]


@dataclass(frozen=True)
class SendReply(Command[None], name="postroom.send_reply"):
    """Tells the caller of an exposed activity how it ended."""

    slip_id: str


def step_name(uri: str) -> str:
    """Remote steps share one name, as a worker must know a name to take it."""
    return REMOTE_STEP if is_remote(uri) else uri


def step_class(name: str, aliases: tuple[str, ...] = ()) -> type[StepCommand]:
    """The class that a worker reads the steps stored under these names as."""
    return type(name, (StepCommand,), {}, name=name, aliases=aliases)
