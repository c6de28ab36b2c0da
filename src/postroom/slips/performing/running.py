"""Slips as a handler or an activity reaches them, through its Context."""

from collections.abc import Collection, Iterable, Sequence

from postroom.engine.calling.attempt import Attempt
from postroom.engine.outbox import Outbox
from postroom.model.envelope import Receipt, check_text
from postroom.model.errors import ConfigurationError
from postroom.slips.moving.journey import SlipStateMachine
from postroom.slips.moving.messages import CancelSlip
from postroom.slips.moving.requests import ask_to_cancel, check_reason
from postroom.slips.moving.state import SlipState
from postroom.slips.moving.store import SLIPS, read_state, write_state
from postroom.slips.records import Failure
from postroom.slips.routes import Route, Step, check_routes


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
            journey = SlipStateMachine(read_state(write.data), Outbox(None, attempt.now), attempt.now)
            ask_to_cancel(journey, reason, attempt.envelope.actor)
            outbox.unit.writes[index] = write._replace(data=write_state(journey.state))


def slip_id(id: Receipt | str) -> str:
    return id.id if isinstance(id, Receipt) else check_text("A slip's id", id)
