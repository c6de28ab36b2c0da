"""Performs the routes that lead to other services, and takes their replies."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import fields, replace

from pydantic_core import from_json, to_json

from postroom.engine.attempt import Attempt, AttemptOutcome
from postroom.engine.endings import failed
from postroom.engine.errors import PermanentFailure, Postpone, Skip
from postroom.engine.runtime import Runtime
from postroom.model.actors import Actor
from postroom.model.cloudevents import CloudEvent
from postroom.model.envelope import Envelope, Receipt, check_text
from postroom.model.errors import Conflict, InvalidMessage, NotFound, Reject
from postroom.model.limits import too_deep
from postroom.slips.remote_wire import (
    NO_ROUTE,
    REPLY,
    STEP,
    UNDO,
    LeftToOthers,
    NoSuchStep,
    RemoteAnswer,
    ReplyAddresses,
    StepReceipt,
    StepRequest,
    Unreached,
    is_one_way,
    send,
)
from postroom.slips.state import SlipState, Task, WithdrawStep, call_id
from postroom.slips.state_machine import SlipStateMachine, UndoPolicy
from postroom.slips.steps import ActivityResult, RouteStep
from postroom.slips.store import change_slip, load_slip
from postroom.slips.uris import scrubbed
from postroom.storage.rows import Unit

_UNKNOWN = "No step has this reply token. Use the reply address or token exactly as it came with the step."

_PAUSES = (0.1, 60.0)


def token_of(state: SlipState) -> str:
    assert state.call
    return f"{urlsafe_b64encode(state.id.encode()).decode().rstrip('=')}.{state.call.secret}"


async def take_reply(runtime: Runtime, token: str, body: bytes) -> Receipt:
    """`body` is an answer, or a reply event that holds one. It is durable on return.

    Raises NotFound for an unknown token, Conflict if the slip has gone on without this step, and
    InvalidMessage. Only the first answer counts; a later one is a duplicate.
    """
    return await _take(runtime, replace(RemoteAnswer.read(_unwrapped(body)), token=token))


async def take_reply_event(
    runtime: Runtime, event: CloudEvent, envelope: Envelope, sender: Actor | None
) -> Receipt:
    """Anyone may send one, since its token is the permission."""
    return await _take(runtime, RemoteAnswer.read((event.data or "").encode()))


async def _take(runtime: Runtime, answer: RemoteAnswer) -> Receipt:
    slip, id = _read_token(answer.token or "")
    duplicate = False

    async def take(machine: SlipStateMachine) -> bool:
        nonlocal duplicate
        state = machine.state
        if id not in state.calls:
            raise NotFound(_UNKNOWN)
        if duplicate := state.calls[id]:
            return False
        if not state.call or state.call.id != id:
            raise Conflict("This reply is too late: its step was cancelled, replaced or given up.")
        state.calls[id], state.call.answer = True, replace(answer, token=None).text()
        if state.step is None:  # else the step has not committed yet, and finds the answer when it does
            machine.take_answer()
        return True

    try:
        await change_slip(runtime, slip, None, take)
    except NotFound:  # in the same words, so that nobody learns which slips there are
        raise NotFound(_UNKNOWN) from None
    return StepReceipt(id, duplicate)


def _read_token(token: str) -> tuple[str, str]:
    """The ids of the slip and of the call."""
    slip, _, secret = token.partition(".")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", slip):
        raise NotFound(_UNKNOWN)
    try:
        return check_text("id", urlsafe_b64decode(f"{slip}==").decode()), call_id(secret)
    except (ValueError, InvalidMessage):
        raise NotFound(_UNKNOWN) from None


def _unwrapped(body: bytes) -> bytes:
    try:
        event = None if too_deep(body) else from_json(body)
    except ValueError:
        return body
    return to_json(event.get("data", {})) if isinstance(event, dict) and event.get("type") == REPLY else body


class RemoteRouteStep(RouteStep):
    """Asks another service to do a route's work. The reply may come before this step commits, or after."""

    undo_policy = UndoPolicy(if_completed=True, if_begun=False)  # `move` knows whether it has begun

    def __init__(self) -> None:
        super().__init__()
        self._may_have_arrived = False
        self._answer: RemoteAnswer | None = None

    async def perform(self, task: Task, state: SlipState, attempt: Attempt) -> ActivityResult:
        assert state.call
        body = state.call.answer.encode() if state.call.answer else await self._ask(state, attempt)
        if body is None:
            return ActivityResult(state.document)
        answer = self._answer = _accepted(body, state.uri)
        if answer.error is not None:
            reason = scrubbed(answer.error, state.addresses.get(state.uri, ""))
            raise (NoSuchStep if answer.code == NO_ROUTE else Reject)(reason, code=answer.code or "")
        return ActivityResult(answer.applied_to(state.document))

    def move(self, machine: SlipStateMachine, task: Task, attempt: Attempt, outcome: AttemptOutcome) -> Unit:
        state, call = machine.state, machine.state.call
        assert call
        answer = self._answer
        refused = answer is not None and answer.error is not None
        if answer:
            state.calls[call.id] = True
        if refused:
            if state.stage != "undo" and state.undos and state.undos[-1].call == call.id:
                state.undos.pop()
        elif self._may_have_arrived or call.answer or attempt.claim.crashes:
            machine.began(UndoPolicy(if_completed=True, if_begun=True))

        if answer or not (call.answer or state.request or isinstance(outcome, Unit)):
            unit = super().move(machine, task, attempt, outcome)
            if refused and state.status == "stuck":  # a retry needs a new request to get a new answer
                state.new_call(machine.now)
            return unit
        state.starts_at = None
        if state.request:
            machine.apply_request()
            return failed(attempt, Skip("The slip was cancelled or revised.", "slip_moved_on"))
        if call.answer:
            machine.take_answer()
        else:
            machine.await_answer()
        return outcome if isinstance(outcome, Unit) else failed(attempt, Skip("Its reply has come."))

    async def _ask(self, state: SlipState, attempt: Attempt) -> bytes | None:
        """Send the request, and return its answer. None: that will come to the reply address."""
        assert state.call
        address, token, document = state.addresses.get(state.uri, state.uri), token_of(state), state.document
        reply_to = attempt.runtime.part(ReplyAddresses).for_step(address, token)
        if not reply_to and is_one_way(address):
            # A slip of format 1 may be another app's, which has an address.
            raise (NoSuchStep if state.app_of(state.uri) else LeftToOthers)(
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
        self._may_have_arrived = True
        try:
            body = await _send(attempt, address, request, state.call.id, reply_to, state.origin.actor)
        except (Reject, Unreached, LeftToOthers):
            self._may_have_arrived = False
            raise
        if body is None and not reply_to:
            pause = min(max((attempt.now - state.call.since).total_seconds() / 4, _PAUSES[0]), _PAUSES[1])
            raise Postpone(
                f"It asks {state.uri} again, as there is no reply address.", pause, releases_keys=True
            )
        return body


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


async def _send(
    attempt: Attempt, route: str, request: StepRequest, id: str, reply_to: str | None, actor: str | None
) -> bytes | None:
    """Send a request as `actor`, who started the slip. The other side lets only the same actor undo it."""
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


def _accepted(body: bytes, uri: str) -> RemoteAnswer:
    if not isinstance(body, bytes):
        raise PermanentFailure(
            f"The transport of {uri} returned a {type(body).__name__}. Return bytes or None."
        )
    try:
        return RemoteAnswer.read(body)
    except InvalidMessage as error:
        raise PermanentFailure(f"{uri} did not answer as a step must. {error}") from None
