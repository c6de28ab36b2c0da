"""How a listener stores what arrives: in order, in batches, and waiting out the database."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from postroom.model import cloudevents
from postroom.model.errors import Conflict, InvalidMessage, NotFound, Reject, Unavailable
from postroom.model.limits import MAX_BYTES
from postroom.model.text import describe
from postroom.storage.database import POLL_INTERVAL

logger = logging.getLogger("postroom")

Receive = Callable[[bytes, Mapping[str, str]], Awaitable[object]]

BATCH = 100
BATCHED = {"content-type": cloudevents.BATCH}


class Arrival(NamedTuple):
    body: bytes
    headers: Mapping[str, str]


def outline(body: bytes) -> object:
    """The JSON with its numbers left as text. Raises ValueError."""
    try:
        return json.loads(body.decode("utf-8"), parse_int=str, parse_float=str)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


async def store(receive: Receive, arrivals: Sequence[Arrival]) -> list[str | None]:
    """For each arrival, None once it is stored, or why it is refused. No fault of storage is a refusal."""
    reasons: list[str | None] = []
    for group in _groups(arrivals):
        if len(group) > 1:
            batch = Arrival(b"[%b]" % b",".join(each.body for each in group), BATCHED)
            if await _offer(receive, batch) is None:
                reasons += [None] * len(group)
                continue
        reasons += [await _offer(receive, each) for each in group]
    return reasons


def _groups(arrivals: Sequence[Arrival]) -> Iterator[list[Arrival]]:
    group: list[Arrival] = []
    size = 0
    for arrival in arrivals:
        # Only whole objects are joined: two broken bodies could add up to valid JSON.
        weight = len(arrival.body) if _is_one_event(arrival) else MAX_BYTES
        if group and size + weight > MAX_BYTES:
            yield group
            group, size = [], 0
        group.append(arrival)
        size += weight
    yield group


def _is_one_event(arrival: Arrival) -> bool:
    if arrival.headers != cloudevents.HEADERS or len(arrival.body) > MAX_BYTES:
        return False
    try:
        return isinstance(outline(arrival.body), dict)
    except ValueError:
        return False


async def _offer(receive: Receive, arrival: Arrival) -> str | None:
    """Waits here, since a broker may count each redelivery and drop the message at a limit."""
    warned = False
    while True:
        try:
            await receive(*arrival)
        except (InvalidMessage, NotFound, Conflict, Reject) as error:
            return describe(error)
        except Unavailable as error:
            if not warned:
                logger.warning("A listener waits, and loses nothing: %s", error)
            warned = True
            await asyncio.sleep(POLL_INTERVAL)
        else:
            return None
