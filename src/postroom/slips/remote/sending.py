"""Hands one event to a transport, and keeps credentials out of whatever goes wrong."""

import socket
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from postroom.engine.calling.attempt import Attempt
from postroom.engine.calling.endings import Postpone, explain
from postroom.engine.telemetry.switch import active_spans
from postroom.model.cloudevents import HEADERS
from postroom.model.errors import ConfigurationError, PostroomError, Reject, Unavailable
from postroom.model.transport import RetryAfter, Undelivered
from postroom.model.wire import event_of
from postroom.slips.performing.steps import NoRoute
from postroom.slips.remote.wire import SOURCE
from postroom.slips.uris import scrubbed

_OUTAGE_DELAY = 1.0
_NOT_SENT = (ConnectionRefusedError, socket.gaierror, ConfigurationError)
# Of httpx2 and aio-pika, which need not be installed.
_NOT_SENT_NAMES = ("ConnectError", "PublishError", "ChannelNotFoundEntity")


class Unreached(NoRoute, PostroomError):
    """It is certain that the event did not arrive. Another attempt may do better."""


class NoSuchStep(NoRoute, Reject):
    """Nothing at the address performs the step."""


async def send(attempt: Attempt, address: str, data: str, *hidden: str, **attributes: Any) -> bytes | None:
    """Raises Reject or Unreached if the event was not taken, and Undelivered or Postpone if in doubt."""
    runtime, envelope = attempt.runtime, attempt.envelope
    if spans := active_spans():
        envelope = replace(envelope, headers=spans.create(envelope, "command", {}))
    attributes |= {"source": SOURCE, "causationid": envelope.id, "postroomversion": None}
    body = event_of(runtime.wiring.app, envelope, 1, data, **attributes).encode()
    try:
        return await runtime.addresses.transport(address).send(address, body, HEADERS)
    except Exception as error:
        reason, code = explain(error)
        reason = scrubbed(reason, address, *hidden)
        failure: Exception
        if isinstance(error, Unavailable):  # as when a broker is away
            delay = error.delay if isinstance(error, RetryAfter) else _OUTAGE_DELAY
            failure = Postpone(reason, delay, lets_go=True)
        elif isinstance(error, Reject):
            failure = (NoSuchStep if code == "http-404" else Reject)(reason, code=code)
        else:
            failure = Unreached(reason) if _was_not_sent(error) else Undelivered(reason)
    raise failure  # out here, so that no traceback shows the original


def _was_not_sent(error: BaseException) -> bool:
    causes = list(_causes(error))
    return not any(isinstance(each, TimeoutError) for each in causes) and any(
        isinstance(each, _NOT_SENT) or type(each).__name__ in _NOT_SENT_NAMES for each in causes
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Also those that `raise ... from None` hides, as the built-in transports do."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
