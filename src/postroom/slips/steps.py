"""One attempt at a step of a slip, local or remote, and what its Context can do to the slip."""

import logging
from abc import abstractmethod
from collections.abc import Awaitable, Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from postroom.engine.attempt import Attempt, AttemptOutcome, HandlerStep
from postroom.engine.endings import failed
from postroom.engine.errors import PermanentFailure, Postpone, Skip, explain
from postroom.engine.outbox import Outbox
from postroom.items.hold import Hold
from postroom.model.codec import codec_for
from postroom.model.envelope import Receipt, check_reason, check_text
from postroom.model.errors import ConfigurationError, Reject
from postroom.slips.documents import SlipDocument
from postroom.slips.parts import PageCache
from postroom.slips.records import Failure, FailureKind, Route, Step, check_routes
from postroom.slips.requests import WITHDRAWN, request_cancellation
from postroom.slips.state import CancelSlip, SlipState, StepCommand, Task, needs_document
from postroom.slips.state_machine import SlipStateMachine, UndoPolicy
from postroom.slips.store import SLIPS, LoadedSlip, load_slip, read_head, write_head
from postroom.storage.rows import StoredDocument, Unit
from postroom.wiring.handlers import namespace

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


def slip_id(id: Receipt | str) -> str:
    return id.id if isinstance(id, Receipt) else check_text("A slip's id", id)


class ActivityResult(NamedTuple):
    document: SlipDocument
    hold: Hold | None = None
    resume: bool = False


class DeadlineMissed(Reject):
    """A work item's deadline has passed."""


class UnreadableDocument(PermanentFailure):
    """The document cannot be given to the route, so no work has begun."""


class NoRoute(Exception):
    """Mixed into an error which says that nothing leads to a remote route."""


class RouteStep(HandlerStep):
    """One attempt at a slip's current route. Subclasses do the route's work; this moves the slip."""

    waits_for_thread = True  # or the step's undo could overlap it
    undo_policy: UndoPolicy

    def __init__(self) -> None:
        self.slip: RunningSlip | None = None  # once the route's work has begun
        self._command: StepCommand | None = None  # None until it runs
        self._loaded: LoadedSlip | None = None  # as read, until a move changes its state
        self._moved: StoredDocument | None = None  # the row that the last move began from
        self._result: ActivityResult | None = None
        self._lacks_document = False

    @abstractmethod
    def perform(self, task: Task, state: SlipState, attempt: Attempt) -> Awaitable[ActivityResult]:
        """Do the task "run", "answer" or "undo". It raises to be retried, or Reject to give up."""

    async def run(self, command: StepCommand, attempt: Attempt) -> None:
        self._command = command
        self._loaded = await attempt.read(_load(attempt, command.slip_id or attempt.stored.id))
        if not self._loaded or self._loaded.state.step != attempt.stored.id:
            return
        state = self._loaded.state
        # A request replaces this step, unless a crash cut it off: then it runs to its end, to be undone.
        if state.request and not attempt.claim.crashes:
            return
        if command.task not in ("decline", "deadline"):
            # Its sender had another release of the activity, so it has come without its keys or limits.
            self._lacks_document = command.document is None and needs_document(attempt.handler)
            if self._lacks_document:
                return
            self.slip = RunningSlip(state, attempt.runtime.addresses.schemes)
            self._result = await self.perform(command.task, state, attempt)
        elif state.status != "stuck":
            assert state.item
            if command.task == "decline":
                raise Reject(state.item.reason or "")
            raise DeadlineMissed(state.item.overdue_reason)

    async def conclude(self, attempt: Attempt, outcome: AttemptOutcome) -> AttemptOutcome:
        """Add the slip's new state and its next message to the unit that ends the delivery."""
        if isinstance(outcome, BaseException) and attempt.is_outage(outcome):
            return outcome
        runtime, stored = attempt.runtime, attempt.stored
        command = self._command or codec_for(StepCommand).decode(stored.payload, stored.version)
        loaded, self._loaded = self._loaded or await _load(attempt, command.slip_id or stored.id), None
        if not loaded or loaded.state.step != stored.id:
            return Skip("The slip has gone on without it.", "slip_moved_on")
        self._moved, now = loaded.row, runtime.database.now()
        # This outbox checks no routes: a next step that cannot be routed must fail itself, and not this one.
        machine = SlipStateMachine(loaded.state, Outbox(None, now, attempt.envelope), now, runtime.wiring)
        unit, own = self.move(machine, command.task, attempt, outcome), machine.outbox.unit
        writes = unit.writes + loaded.writes()
        return Unit(
            unit.messages + own.messages, unit.cancels + own.cancels, unit.finish, writes, terms=unit.terms
        )

    async def reload(self, attempt: Attempt) -> bool:
        """If the slip has changed, only its move is made again. If not, an aggregate has: the work reruns."""
        assert self._moved
        self._loaded = await _load(attempt, self._moved.id)
        return not self._loaded or self._loaded.row.revision != self._moved.revision

    def move(self, machine: SlipStateMachine, task: Task, attempt: Attempt, outcome: AttemptOutcome) -> Unit:
        """Move the slip as the attempt's outcome says, and return the unit that ends the delivery."""
        state = machine.state
        state.starts_at = None
        has_run = self._command and not self._lacks_document
        if (has_run or attempt.claim.crashes) and not isinstance(outcome, UnreadableDocument):
            machine.began(self.undo_policy)
        if isinstance(outcome, Unit) and self._result:
            self._succeed(machine, self._result, attempt)
        elif state.request:
            machine.apply_request()
            return failed(attempt, Skip("The slip was cancelled or revised.", "slip_moved_on"))
        elif self._lacks_document:
            machine.send(task)
            return failed(attempt, Skip("It is sent again, with the document that its route now needs."))
        elif isinstance(outcome, Unit):  # an operator has retried a decision that left the slip stuck
            state.item = None
            machine.send("run")
        else:
            return _fail(machine, task, attempt, outcome)
        return outcome

    def _succeed(self, machine: SlipStateMachine, result: ActivityResult, attempt: Attempt) -> None:
        state, running = machine.state, self.slip
        assert running
        state.document = result.document
        if running._remaining is not None:
            remaining = list(map(state.mask, running._remaining))
            machine.record("revised", detail=" ".join(route.uri for route in remaining))
            state.assign_new(remaining, namespace(attempt.runtime.wiring.app_names))
            machine.replan(remaining, keep=state.stage == "forward")
        if running._cancelled is not None:
            request_cancellation(machine, running._cancelled, None)
        if not result.hold:
            machine.completed(self.undo_policy, resume=result.resume)
        elif state.request:
            machine.apply_request()
        else:
            machine.hold(result.hold)


def _load(attempt: Attempt, id: str) -> Awaitable[LoadedSlip | None]:
    return load_slip(attempt.uncommitted or attempt.runtime, id, cached=attempt.runtime.part(PageCache))


def _fail(machine: SlipStateMachine, task: Task, attempt: Attempt, error: BaseException) -> Unit:
    """Retry the step, or fail, reopen or stall its slip. The slip takes the place of CommandFailed."""
    state, rejected = machine.state, isinstance(error, Reject)
    is_last = attempt.number >= attempt.handler.retry.attempts and not isinstance(error, Skip | Postpone)
    if not (rejected or is_last or isinstance(error, PermanentFailure)):
        state.status = "undoing" if task == "undo" else "running"
        return failed(attempt, error)
    reopens = rejected and task == "answer"
    stuck = state.stage != "forward" and not reopens
    reason, code = explain(error)
    if stuck:
        machine.record("stuck", detail=reason)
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
    return Unit(finish=failed(attempt, error).finish)


def running_slip(attempt: Attempt) -> RunningSlip:
    slip = _own_slip(attempt)
    if slip is None:
        raise ConfigurationError(f"{attempt.handler.name} is not an activity, so it has no ctx.slip.")
    return slip


def cancel_slip(attempt: Attempt, id: str, reason: str) -> None:
    """Send a CancelSlip. A slip that this very commit starts or moves is marked too, or it would run on."""
    id, reason = slip_id(id), check_reason(reason)
    outbox, own = attempt.outbox, _own_slip(attempt)
    outbox.add(CancelSlip(id, reason), {})
    if own and own.id == id:
        own._cancelled = reason
    for index, write in enumerate(outbox.unit.writes):
        if (write.collection, write.id) == (SLIPS, id) and write.data:
            machine = SlipStateMachine(read_head(write.data), Outbox(None, attempt.now), attempt.now)
            request_cancellation(machine, reason, attempt.envelope.actor)
            outbox.unit.writes[index] = write._replace(data=write_head(machine.state))


def cancel_delayed(attempt: Attempt, id: str) -> None:
    """Withdraw a delayed message with the commit, or cancel a delayed slip if that is what has the id."""
    is_first = not attempt.outbox.unit.cancels
    attempt.outbox.cancel(id)
    if is_first:
        attempt.final_checks.append(partial(_cancel_delayed_slips, attempt))


async def _cancel_delayed_slips(attempt: Attempt) -> None:
    """Replace each withdrawal of a slip's first step, which would leave it unfinished, by a cancellation."""
    unit, runtime = attempt.outbox.unit, attempt.runtime
    ids = list(dict.fromkeys(unit.cancels))
    rows = await attempt.read(attempt.documents.get_all([(SLIPS, id) for id in ids]))
    own = {write.id: write.data for write in unit.writes if write.collection == SLIPS}
    for id, row in zip(ids, rows, strict=True):
        if not (data := row.data if row else own.get(id)):
            continue
        unit.cancels[:] = [each for each in unit.cancels if each != id]
        state, now = read_head(data), runtime.database.now()
        if state.is_delayed(now):
            cancel_slip(attempt, id, WITHDRAWN)
            # Mark it in this commit, so that its step does not run even if it comes before the CancelSlip.
            machine = SlipStateMachine(state, Outbox(None, now), now)
            if row and request_cancellation(machine, WITHDRAWN, attempt.envelope.actor):
                unit.writes.append(row.update(state.status, write_head(state)))


def _own_slip(attempt: Attempt) -> RunningSlip | None:
    return attempt.step.slip if isinstance(attempt.step, RouteStep) else None
