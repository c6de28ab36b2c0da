"""A workflow as one handler: the run that a message is for, and whether that run takes it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from postroom.engine.attempt import Attempt, AttemptOutcome, HandlerStep
from postroom.engine.early import before_start
from postroom.engine.endings import failed
from postroom.engine.errors import PermanentFailure, Skip, explain
from postroom.engine.notices import CommandEnded
from postroom.engine.suspension import settle
from postroom.model.envelope import Envelope
from postroom.model.errors import ConfigurationError, Reject
from postroom.model.messages import CommandFailed, Event, stored_name
from postroom.storage.rows import StoredDocument, Unit
from postroom.telemetry import active_spans
from postroom.telemetry.redaction import with_advice
from postroom.wiring.folds import By
from postroom.wiring.invocation import Invocation
from postroom.workflows import store
from postroom.workflows.abandonment import CODE, abandon_run, cancel_orphan
from postroom.workflows.cache import MachineCache
from postroom.workflows.definition import WorkflowDefinition, picked
from postroom.workflows.history import Head
from postroom.workflows.machine import Divergence
from postroom.workflows.signals import WorkflowSignal
from postroom.workflows.turns import RunTurn, command_of


def run_id(definition: WorkflowDefinition, message: object, envelope: Envelope) -> str | None:
    """None: the message is an event for no run."""
    if isinstance(message, CommandEnded):
        return str(message.to[0])
    if isinstance(message, WorkflowSignal):
        return message.id
    if isinstance(message, Event):
        return definition.id_of_event(message)
    return definition.id_of_command(message) or envelope.id


def keys_of(definition: WorkflowDefinition, message: object, envelope: Envelope) -> list[str] | None:
    if isinstance(message, WorkflowSignal) and message.kind in ("report", "abandon"):
        return []  # these must not wait behind a dead letter
    id = run_id(definition, message, envelope)
    return None if id is None else [definition.key(id)]


def fair_value(by: By, commands: tuple[type, ...], message: object) -> object:
    """What `fair_by` gives for a run's command, which the run's own messages carry on."""
    if isinstance(message, CommandEnded):
        return message.to[3]
    if isinstance(message, WorkflowSignal):
        return message.fair
    if isinstance(message, commands):
        return picked(by, message)
    return getattr(message, by, None) if isinstance(by, str) else None


async def call_turn(work: Callable[[], Awaitable[None]]) -> None:
    """What a workflow's behaviors go around."""
    await work()


class WorkflowStep(HandlerStep):
    """Takes one message of one run. `around` is `call_turn`, with the workflow's behaviors."""

    def __init__(self, definition: WorkflowDefinition, around: Invocation) -> None:
        self._definition = definition
        self._around = around
        self._open: StoredDocument | None = None  # the head of the run, if that had begun
        self._is_internal = False
        self._tries = 0
        self._error: BaseException | None = None  # of the last try
        self._is_taken = False

    async def run(self, message: Any, attempt: Attempt) -> Any:
        definition = self._definition
        self._is_internal = isinstance(message, WorkflowSignal | CommandEnded)
        if isinstance(message, WorkflowSignal) and message.kind == "report":
            advice = "Nothing waits for this dead letter: discard it when you have dealt with that."
            failure = PermanentFailure(f"{message.text} {advice}", releases_keys=True)
            raise with_advice(
                failure, f"A run of {definition.name} overlooked a failure or an event. {advice}"
            )
        id = run_id(definition, message, attempt.envelope)
        if id is None:
            raise Skip(f"It names no run of {definition.name}.")
        if spans := active_spans():
            spans.annotate({"postroom.workflow.id": id})
        document = await attempt.read(store.load_head(attempt.documents, definition.names, id))
        try:
            head = self._admit(message, id, document, attempt)
        except Skip:
            if isinstance(message, WorkflowSignal) and message.kind == "child":
                return cancel_orphan(attempt.outbox, message, attempt.envelope.causation_id)
            raise
        if document and head:
            if isinstance(message, WorkflowSignal) and message.kind == "abandon":
                return await _abandon(attempt, document, head, message.text)
            store.require_version(definition, document)
            self._open = document
        turn = RunTurn(definition, attempt, id, document, head)
        try:
            await turn.load()
            subject = turn.machine.command if self._is_internal else message
            result = await self._around.run_with((partial(self._take, turn, message),), subject, attempt)
            if self._is_taken:
                return await turn.finish()
            if head is None:  # a behavior has answered in the workflow's place
                return result
            raise self._error or ConfigurationError(
                f"A behavior of {definition.name} did not await call_next(), so the run could not go on."
            )
        finally:
            turn.close()

    async def _take(self, turn: RunTurn, message: object) -> None:
        if self._is_taken:
            return
        self._tries += 1
        try:
            if self._tries > 1:  # a behavior tries again, and the failure has closed the machine
                await turn.load()
            await turn.take(message)
        except Exception as error:
            self._error = error
            raise
        self._is_taken = True

    async def conclude(self, attempt: Attempt, outcome: AttemptOutcome) -> AttemptOutcome:
        """Marks the run as stuck in the commit that makes its turn a dead letter."""
        if isinstance(outcome, Unit) or not (self._is_internal or self._open):
            return outcome
        if isinstance(outcome, Reject) and self._is_internal:  # the run would wait for it for ever
            outcome = PermanentFailure(
                f"A behavior rejected a turn of a run that has begun: {explain(outcome)[0]} Have it let the "
                "run go on, and retry this. To end the run, use Workflows.cancel."
            )
        unit = failed(attempt, outcome)
        assert unit.finish
        if unit.finish.state == "dead":
            unit.messages = [each for each in unit.messages if each.name != stored_name(CommandFailed)]
            if self._open and not unit.finish.releases_keys:
                head = Head.read(self._open.data)
                head.has_diverged = isinstance(outcome, Divergence)
                unit.writes.append(self._open.update("stuck", head.text()))
        return unit

    def _admit(
        self, message: object, id: str, document: StoredDocument | None, attempt: Attempt
    ) -> Head | None:
        """The head of the run that takes the message, or None if it begins one. Raises if there is none."""
        definition = self._definition
        label = f"The run {id!r} of {definition.name}"
        head = Head.read(document.data) if document and document.status in store.OPEN else None
        if self._is_internal:
            if head is None or not _is_for(message, head):
                raise Skip(f"{label} has ended.")
            return head
        if not isinstance(message, Event):
            if head:
                raise Reject(f"{label} is under way.", code="workflow_running")
            if document and not definition.again:
                raise Reject(f"{label} has finished.", code="workflow_finished")
            return None
        if head:
            return head
        if document:
            raise Skip(f"{label} has finished.", "run_finished")
        target = f"run of {definition.name}"
        raise before_start(
            attempt, message, definition.wait, label=label, target=target, owner="the workflow"
        )


def _is_for(message: Any, head: Head) -> bool:
    """Whether a notice or a signal is for this run, and not for an earlier one with its id."""
    if isinstance(message, CommandEnded):
        return bool(message.to[1] == head.run)
    if message.kind == "cancel":
        return message.subject in ("", head.command)
    return message.run in ("", head.run)


async def _abandon(attempt: Attempt, document: StoredDocument, head: Head, reason: str) -> None:
    """Ends a run that cannot be replayed."""
    settle(attempt, await command_of(attempt, head), rejection=Reject(reason, code=CODE))
    await attempt.read(abandon_run(attempt.runtime, attempt.documents, attempt.outbox, document, reason))
    attempt.runtime.part(MachineCache).drop(head.run)
