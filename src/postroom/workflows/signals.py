"""The internal commands that wake a run. Each workflow has its own classes, so only its workers take them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json

from postroom.engine.notices import CommandEnded
from postroom.engine.outbox import Outbox
from postroom.model.messages import Command
from postroom.wiring.handlers import storable_key

SIGNAL_PREFIX = "postroom.workflows."
NOTICE_PREFIX = "postroom.calls."

SignalKind = Literal["due", "look", "child", "cancel", "wake", "report", "abandon"]


class StepAddress(NamedTuple):
    """Where a signal goes. Without `run` it is for whichever run has the id."""

    workflow: str  # the name under which the run began
    id: str
    run: str = ""
    step: int = -1
    fair: str = ""  # the value of `fair_by` for the run's command


@dataclass(frozen=True)
class WorkflowSignal(Command[None], name="postroom.workflows"):
    """
    | kind | It says |
    |---|---|
    | due | The step's timer is due |
    | look | What the step waits for may have ended. Pruning keeps the command `subject` meanwhile |
    | child | The step's command has begun the run `subject` of the workflow `text` |
    | cancel | Cancel the run for the reason `text`; with `subject`, only if that is its command's id |
    | wake | Replay the run, and send what it has not sent yet |
    | report | Become a dead letter with the error `text` |
    | abandon | End the run without a replay, for the reason `text` |

    The `step` of a cancel is the run's `cancellations` as its sender read them, or -1 if it has not.
    """

    kind: SignalKind
    id: str
    run: str = ""
    step: int = -1
    fair: str = ""
    text: str = ""
    subject: str = ""


def signal_name(workflow: str) -> str:
    return SIGNAL_PREFIX + storable_key(workflow)


def notice_name(workflow: str) -> str:
    """That of the notices by which its calls report their ends."""
    return NOTICE_PREFIX + storable_key(workflow)


@cache
def internal_classes(names: tuple[str, ...]) -> tuple[type[Command[None]], ...]:
    """The signal and the notice of the workflow with this name and these former ones."""
    classes = []
    for base, name_of in ((WorkflowSignal, signal_name), (CommandEnded, notice_name)):
        name, *aliases = map(name_of, names)
        classes.append(type(base.__name__, (base,), {"__module__": __name__}, name=name, aliases=aliases))
    return tuple(dataclass(frozen=True)(cls) for cls in classes)


def signal_for(address: StepAddress, kind: SignalKind, text: str = "", subject: str = "") -> WorkflowSignal:
    return WorkflowSignal(kind, address.id, address.run, address.step, address.fair, text, subject)


def send_signal(
    outbox: Outbox,
    address: StepAddress,
    kind: SignalKind,
    text: str = "",
    subject: str = "",
    *,
    options: Mapping[str, Any] | None = None,
) -> str:
    """Returns the signal's id."""
    signal = signal_for(address, kind, text, subject)
    return outbox.add(signal, options or {}, name=signal_name(address.workflow)).id


def caller_of(name: str, to: Any) -> StepAddress | None:
    """The step that a notice with this name and address is for, if it is a workflow's."""
    return StepAddress(name.removeprefix(NOTICE_PREFIX), *to) if name.startswith(NOTICE_PREFIX) else None


def abandon(outbox: Outbox, name: str, payload: str, reason: str) -> None:
    """Ends the run that cannot go on without this discarded message. Any other message is ignored."""
    if name.startswith(NOTICE_PREFIX):
        address = caller_of(name, from_json(payload)["to"])
    elif name.startswith(SIGNAL_PREFIX):
        signal = WorkflowSignal(**from_json(payload))
        if signal.kind in ("report", "abandon"):
            return
        address = StepAddress(name.removeprefix(SIGNAL_PREFIX), signal.id, signal.run)
    else:
        return
    assert address
    send_signal(outbox, address, "abandon", reason)
