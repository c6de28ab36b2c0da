"""Performs the routes that lead to other services."""

from dataclasses import fields, replace

from pydantic_core import to_json

from postroom.engine.calling.attempt import Attempt
from postroom.engine.calling.endings import PermanentFailure, Postpone, Skip, failed
from postroom.model.errors import InvalidMessage, Reject
from postroom.slips.moving.journey import SlipStateMachine, UndoPolicy
from postroom.slips.moving.messages import Task, WithdrawStep
from postroom.slips.moving.state import SlipState
from postroom.slips.moving.store import load_slip
from postroom.slips.performing.steps import ActivityResult, Steps
from postroom.slips.remote.addresses import ReplyAddresses, is_one_way
from postroom.slips.remote.replies import token_of
from postroom.slips.remote.sending import NoSuchStep, Unreached, send
from postroom.slips.remote.wire import NO_ROUTE, STEP, UNDO, Answer, StepRequest
from postroom.slips.uris import scrubbed
from postroom.storage.units import Unit

_PAUSES = (0.1, 60.0)


class Exchange:
    """What an attempt has learnt from the other side."""

    def __init__(self, attempt: Attempt) -> None:
        self.may_have_arrived = False
        self.answer: Answer | None = None


class RemoteRoute:
    reversal = UndoPolicy(if_completed=True, if_begun=False)  # RemoteSteps knows whether it has begun

    async def perform(self, task: Task, state: SlipState, attempt: Attempt) -> ActivityResult:
        assert state.call
        exchange = attempt.part(Exchange)
        body = state.call.answer.encode() if state.call.answer else await _ask(state, attempt)
        if body is None:
            return ActivityResult(state.document)
        answer = exchange.answer = _accepted(body, state.uri)
        if answer.error is not None:
            reason = scrubbed(answer.error, state.addresses.get(state.uri, ""))
            raise (NoSuchStep if answer.code == NO_ROUTE else Reject)(reason, code=answer.code or "")
        return ActivityResult(answer.applied_to(state.document))


class RemoteSteps(Steps):
    """Adds the wait for a reply, which may have come before the step commits."""

    def __init__(self) -> None:
        super().__init__(RemoteRoute())

    def move(
        self,
        journey: SlipStateMachine,
        task: Task,
        attempt: Attempt,
        worker: str,
        outcome: Unit | BaseException,
    ) -> Unit:
        state, exchange, call = journey.state, attempt.part(Exchange), journey.state.call
        assert call
        answer = exchange.answer
        refused = answer is not None and answer.error is not None
        if answer:
            state.calls[call.id] = True
        if refused:
            if state.stage != "undo" and state.undos and state.undos[-1].call == call.id:
                state.undos.pop()
        elif exchange.may_have_arrived or call.answer or attempt.claim.crashes:
            journey.began(UndoPolicy(if_completed=True, if_begun=True))

        if answer or not (call.answer or state.request or isinstance(outcome, Unit)):
            unit = super().move(journey, task, attempt, worker, outcome)
            if refused and state.status == "stuck":  # or a retry would only get the same answer
                state.new_call(journey.now)
            return unit
        state.starts_at = None
        if state.request:
            journey.grant()
            return failed(attempt, worker, Skip("The slip was cancelled or revised."))
        if call.answer:
            journey.take_answer()
        else:
            journey.await_answer()
        return outcome if isinstance(outcome, Unit) else failed(attempt, worker, Skip("Its reply has come."))


async def withdraw(command: WithdrawStep, attempt: Attempt) -> None:
    found = await attempt.read(load_slip(attempt.runtime, command.slip_id))
    address = found.state.addresses.get(command.uri, command.uri) if found else command.uri
    actor = found.state.origin.actor if found else attempt.envelope.actor
    request = StepRequest(command.document, slip_id=command.slip_id, undoes=command.call)
    try:
        body = await _send(attempt, address, request, f"{command.call}-withdrawn", None, actor)
    except Reject as error:
        raise PermanentFailure(error.reason) from None
    if body and (reason := _accepted(body, command.uri).error) is not None:
        raise PermanentFailure(f"{command.uri} has refused to undo its step: {scrubbed(reason, address)}")


async def _ask(state: SlipState, attempt: Attempt) -> bytes | None:
    """None if the answer will come to the reply address."""
    assert state.call
    address, token, document = state.addresses.get(state.uri, state.uri), token_of(state), state.document
    reply_to = attempt.runtime.part(ReplyAddresses).for_step(address, token)
    if not reply_to and is_one_way(address):
        raise NoSuchStep(
            f"{state.uri} can answer only to a reply address, and this service has none. "
            "Have it listen on a queue or a folder, or set POSTROOM_REPLY_URL."
        )
    request = StepRequest(
        document.data, state.routes, state.id, document.kind, document.version, state.failure
    )
    if reply_to:
        request = replace(request, token=token)
    if state.stage == "undo":
        request = replace(request, undoes=state.undos[-1].call, completed=state.undos[-1].completed)
    exchange = attempt.part(Exchange)
    exchange.may_have_arrived = True
    try:
        body = await _send(attempt, address, request, state.call.id, reply_to, state.origin.actor)
    except (Reject, Unreached):
        exchange.may_have_arrived = False
        raise
    if body is None and not reply_to:
        pause = min(max((attempt.now - state.call.since).total_seconds() / 4, _PAUSES[0]), _PAUSES[1])
        raise Postpone(f"It asks {state.uri} again, as there is no reply address.", pause, lets_go=True)
    return body


async def _send(
    attempt: Attempt, route: str, request: StepRequest, id: str, reply_to: str | None, actor: str | None
) -> bytes | None:
    """`actor` started the slip, whoever has moved it since: only a step's own actor may undo it."""
    address, _, subject = route.partition("#")
    data = {
        each.name: value for each in fields(request) if (value := getattr(request, each.name)) is not None
    }
    attributes = {"id": id, "type": UNDO if request.undoes else STEP, "subject": subject or None}
    return await send(
        attempt,
        address,
        to_json(data).decode(),
        request.token or "",
        replyto=reply_to,
        postroomactor=actor,
        **attributes,
    )


def _accepted(body: bytes, uri: str) -> Answer:
    if not isinstance(body, bytes):
        raise PermanentFailure(
            f"The transport of {uri} returned a {type(body).__name__}. Return bytes or None."
        )
    try:
        return Answer.read(body)
    except InvalidMessage as error:
        raise PermanentFailure(f"{uri} did not answer as a step must. {error}") from None
