"""Takes the answers that come to reply addresses."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import replace

from pydantic_core import from_json, to_json

from postroom.engine.runtime import Runtime
from postroom.model.bounds import too_deep
from postroom.model.cloudevents import CloudEvent
from postroom.model.envelope import Envelope, Receipt, check_text
from postroom.model.errors import Conflict, InvalidMessage, NotFound
from postroom.slips.moving.journey import SlipStateMachine
from postroom.slips.moving.state import SlipState, call_id
from postroom.slips.moving.store import change_slip
from postroom.slips.remote.wire import REPLY, Answer, StepReceipt

_UNKNOWN = "No step has this reply token. Use the reply address or token exactly as it came with the step."


def token_of(state: SlipState) -> str:
    assert state.call
    return f"{urlsafe_b64encode(state.id.encode()).decode().rstrip('=')}.{state.call.secret}"


async def take_reply(runtime: Runtime, token: str, body: bytes) -> Receipt:
    """`body` is an answer, or a reply event that holds one. It is durable on return.

    Raises NotFound for an unknown token, Conflict if the slip has gone on without this step, and
    InvalidMessage. Only the first answer counts; a later one is a duplicate.
    """
    return await _take(runtime, replace(Answer.read(_unwrapped(body)), token=token))


async def take_reply_event(runtime: Runtime, event: CloudEvent, envelope: Envelope) -> Receipt:
    return await _take(runtime, Answer.read((event.data or "").encode()))


async def _take(runtime: Runtime, answer: Answer) -> Receipt:
    slip, id = _read_token(answer.token or "")
    duplicate = False

    async def take(journey: SlipStateMachine) -> bool:
        nonlocal duplicate
        state = journey.state
        if id not in state.calls:
            raise NotFound(_UNKNOWN)
        if duplicate := state.calls[id]:
            return False
        if not state.call or state.call.id != id:
            raise Conflict("This reply is too late: its step was cancelled, replaced or given up.")
        state.calls[id], state.call.answer = True, replace(answer, token=None).text()
        if state.step is None:  # else the step has not committed yet, and finds the answer when it does
            journey.take_answer()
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
