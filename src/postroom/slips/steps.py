"""One attempt at a step of a slip, whoever does its work: from the slip's row to the commit of the hop."""

import logging
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from postroom.engine.attempt import Attempt
from postroom.engine.endings import PermanentFailure, Postpone, Skip, commit_outcome, explain, failed
from postroom.engine.outbox import Outbox
from postroom.model.codec import codec_for
from postroom.model.envelope import Receipt, check_text
from postroom.model.errors import ConfigurationError, Reject, Unavailable
from postroom.slips.activity import Hold
from postroom.slips.documents import SlipDocument
from postroom.slips.records import Failure, FailureKind, Route, Step, check_routes
from postroom.slips.requests import ask_to_cancel, check_reason
from postroom.slips.state import CancelSlip, SlipState, StepCommand, Task
from postroom.slips.state_machine import SlipStateMachine, UndoPolicy
from postroom.slips.store import SLIPS, LoadedSlip, load_slip, read_state, write_state
from postroom.storage.rows import Stale, Unit

logger = logging.getLogger("postroom")


class RunningSlip:
    """The slip that an activity is a step of. Get it as `ctx.slip`. Using it costs no read."""

    def __init__(self, state: SlipState, schemes: Collection[str]) -> None:
        self._state = state
        self._schemes = schemes
        self._remaining: list[Route] | None = None
        self._cancelled: str | None = None

    @property
    def id(self) -> str:
        """The slip's id. In a step for another service, it is that of this service's record of the step."""
        return self._state.id

    @property
    def routes(self) -> Sequence[Route]:
        """All of its routes, the completed ones first, as this step has revised them."""
        state = self._state
        if state.caller:
            return tuple(state.caller.routes)
        if self._remaining is None:
            return tuple(state.routes)
        return (*state.routes[: state.done + (state.stage == "forward")], *self._remaining)

    @property
    def failure(self) -> Failure | None:
        """What failed, on the error route and in an undo. Otherwise it is None."""
        return self._state.failure

    def revise(self, remaining: Iterable[Step]) -> None:
        """Replace the routes after this one, with the step's commit. A step that fails revises nothing.

        On the error route it replaces all that are not completed, the failed one too; then return `Resume`.
        Raises `InvalidMessage` for a wrong route. Raises `ConfigurationError` in an undo, on the completion
        route, and in a step for another service.
        """
        if self._state.caller:
            raise ConfigurationError(
                "This step runs for another service's slip, and cannot change its routes."
            )
        if self._state.stage not in ("forward", "error"):
            where = "An undo" if self._state.stage == "undo" else "The completion route"
            raise ConfigurationError(f"{where} cannot revise its slip, as no routes remain. Start a new one.")
        self._remaining = check_routes(remaining, self._schemes)


class Current:
    """An attempt's slip, if it is a step of one."""

    def __init__(self, attempt: Attempt) -> None:
        self.slip: RunningSlip | None = None


def running_slip(attempt: Attempt) -> RunningSlip:
    slip = attempt.part(Current).slip
    if slip is None:
        raise ConfigurationError(f"{attempt.handler.name} is not an activity, so it has no ctx.slip.")
    return slip


def cancel_slip(attempt: Attempt, id: str, reason: str) -> None:
    """The command follows the commit. A slip that this very commit moves must not run on meanwhile."""
    id, reason = slip_id(id), check_reason(reason)
    outbox, own = attempt.outbox, attempt.part(Current).slip
    outbox.add(CancelSlip(id, reason), {})
    if own and own.id == id:
        own._cancelled = reason
    for index, write in enumerate(outbox.unit.writes):
        if (write.collection, write.id) == (SLIPS, id) and write.data:
            machine = SlipStateMachine(read_state(write.data), Outbox(None, attempt.now), attempt.now)
            ask_to_cancel(machine, reason, attempt.envelope.actor)
            outbox.unit.writes[index] = write._replace(data=write_state(machine.state))


def slip_id(id: Receipt | str) -> str:
    return id.id if isinstance(id, Receipt) else check_text("A slip's id", id)


class ActivityResult(NamedTuple):
    document: SlipDocument
    hold: Hold | None = None
    resume: bool = False


class Performer(Protocol):
    """Does the work of a route. Attempts, undoing, requests and the commit are the same for all."""

    @property
    def reversal(self) -> UndoPolicy: ...

    async def perform(self, task: Task, state: SlipState, attempt: Attempt) -> ActivityResult:
        """For the task "run", "answer" or "undo". It raises to be retried, or Reject to give up."""


class DeadlineMissed(Reject):
    """A work item's deadline has passed."""


class UnreadableDocument(PermanentFailure):
    """The document cannot be given to the route, so no work has begun."""


class NoRoute(Exception):
    """Mixed into an error which says that nothing leads to a remote route."""


class Hop:
    """What an attempt has learnt by the time that it ends."""

    def __init__(self, attempt: Attempt) -> None:
        self.command: StepCommand | None = None
        self.found: LoadedSlip | None = None
        self.result: ActivityResult | None = None


class Steps:
    """The `run` of a route's Handler, and its `commit`."""

    def __init__(self, performer: Performer) -> None:
        self.performer = performer

    async def __call__(self, command: StepCommand, attempt: Attempt) -> None:
        hop = attempt.part(Hop)
        hop.command = command
        hop.found = await attempt.read(load_slip(attempt.runtime, command.slip_id or attempt.stored.id))
        if not hop.found or hop.found.state.step != attempt.stored.id:
            return
        state = hop.found.state
        # A step that a crash cut off runs to its end first, so that it can be undone.
        if state.request and not attempt.claim.crashes:
            return
        if command.task not in ("decline", "deadline"):
            attempt.part(Current).slip = RunningSlip(state, attempt.runtime.addresses.schemes)
            hop.result = await self.performer.perform(command.task, state, attempt)
        elif state.status != "stuck":
            assert state.item
            if command.task == "decline":
                raise Reject(state.item.reason or "")
            raise DeadlineMissed(
                f"Nobody completed its work item by {state.item.deadline:%Y-%m-%d %H:%M:%S} UTC."
            )

    async def commit(self, attempt: Attempt, worker: str, outcome: Unit | BaseException) -> Unit:
        """If the slip has changed meanwhile, only the hop is worked out again: the work is not repeated."""
        hop, runtime, stored = attempt.part(Hop), attempt.runtime, attempt.stored
        if isinstance(outcome, Unavailable):
            return await commit_outcome(attempt, worker, outcome)
        command = hop.command or codec_for(StepCommand).decode(stored.payload, stored.version)
        id = command.slip_id or stored.id
        found, hop.found = hop.found or await load_slip(runtime, id), None
        while found and found.state.step == stored.id:
            now, revision = runtime.database.now(), found.row.revision
            # With no wiring: a next step that cannot be routed must fail itself, and not this one.
            machine = SlipStateMachine(found.state, Outbox(None, now, attempt.envelope), now)
            unit = self.move(machine, command.task, attempt, worker, outcome)
            own = machine.outbox.unit
            writes = unit.writes + found.writes()
            whole = Unit(unit.messages + own.messages, unit.cancels + own.cancels, unit.finish, writes)
            try:
                return await commit_outcome(attempt, worker, whole)
            except Stale:
                found = await load_slip(runtime, id)
                if found and found.row.revision == revision:
                    raise  # an aggregate has changed, so the activity runs again
        return await commit_outcome(attempt, worker, Skip("The slip has gone on without it."))

    def move(
        self,
        machine: SlipStateMachine,
        task: Task,
        attempt: Attempt,
        worker: str,
        outcome: Unit | BaseException,
    ) -> Unit:
        """Moves the slip as the attempt's outcome says, and returns the unit that ends the delivery."""
        state, hop = machine.state, attempt.part(Hop)
        state.starts_at, result = None, hop.result
        if (hop.command or attempt.claim.crashes) and not isinstance(outcome, UnreadableDocument):
            machine.began(self.performer.reversal)
        if isinstance(outcome, Unit) and result:
            self._succeed(machine, result, attempt)
        elif state.request:
            machine.grant()
            return failed(attempt, worker, Skip("The slip was cancelled or revised."))
        elif isinstance(outcome, Unit):  # an operator has retried a decision that left the slip stuck
            state.item = None
            machine.send("run")
        else:
            return _fail(machine, task, attempt, worker, outcome)
        return outcome

    def _succeed(self, machine: SlipStateMachine, result: ActivityResult, attempt: Attempt) -> None:
        state, running = machine.state, attempt.part(Current).slip
        assert running
        state.document = result.document
        if running._remaining is not None:
            remaining = list(map(state.conceal, running._remaining))
            machine.note("revised", detail=" ".join(route.uri for route in remaining))
            machine.replan(remaining, keep=state.stage == "forward")
        if running._cancelled is not None:
            ask_to_cancel(machine, running._cancelled, None)
        if not result.hold:
            machine.completed(self.performer.reversal, resume=result.resume)
        elif state.request:
            machine.grant()
        else:
            machine.hold(result.hold)


def _fail(machine: SlipStateMachine, task: Task, attempt: Attempt, worker: str, error: BaseException) -> Unit:
    """A step's failure is the slip's to deal with, so it publishes no CommandFailed."""
    state, rejected = machine.state, isinstance(error, Reject)
    spent = attempt.number >= attempt.handler.retry.attempts and not isinstance(error, Skip | Postpone)
    if not (rejected or spent or isinstance(error, PermanentFailure)):
        state.status = "undoing" if task == "undo" else "running"
        return failed(attempt, worker, error)
    reopens = rejected and task == "answer"
    stuck = state.stage != "forward" and not reopens
    reason, code = explain(error)
    if stuck:
        machine.note("stuck", detail=reason)
        state.status = "stuck"
        if rejected:
            cause, error = error, PermanentFailure(reason)
            error.__cause__ = cause
    elif reopens:
        machine.reopen(reason)
    else:
        kind: FailureKind = (
            "deadline" if isinstance(error, DeadlineMissed) else "rejected" if rejected else "failed"
        )
        machine.fail("no_route" if isinstance(error, NoRoute) else kind, reason, code)
        if not rejected:
            logger.error(
                "%s failed for good, which fails the slip %r", attempt.handler.name, state.id, exc_info=error
            )
            error = Reject(reason)
    return Unit(finish=failed(attempt, worker, error).finish)
