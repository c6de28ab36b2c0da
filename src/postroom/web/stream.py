"""GET /events: the exposed events as server-sent events."""

import asyncio
import logging
from collections.abc import AsyncIterator
from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from postroom.bus import Bus
from postroom.model.cloudevents import event_of
from postroom.model.codec import codec_for
from postroom.model.envelope import Change
from postroom.model.errors import PostroomError
from postroom.model.messages import Event, stored_name
from postroom.storage.log import lost_position, read_extent, read_head
from postroom.web.access import Principal
from postroom.web.disconnects import while_wanted
from postroom.web.http import Problem, invalid_field
from postroom.wiring.wiring import Wiring

logger = logging.getLogger("postroom")


class _EventStream(StreamingResponse):
    """Takes the next event only when the last is sent, so a slow reader holds one page of the log at most."""

    media_type = "text/event-stream"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_chunks() -> None:
            async for chunk in self.body_iterator:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})

        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        if scope["method"] != "HEAD":
            await while_wanted(receive, send_chunks())
        await send({"type": "http.response.body"})


async def get(bus: Bus, request: Request, principal: Principal) -> Response:
    wiring = bus._runtime.wiring
    kinds = {cls for cls in wiring.exposed.values() if issubclass(cls, Event)}
    if not kinds:  # to bus.events, none means all
        raise Problem(404, "No event is exposed.")
    head = await read_head(bus._runtime.database)
    cursor = await _cursor(bus, request, head)
    heartbeat = bus._runtime.database.timings.event_stream_heartbeat
    chunks = _chunks(wiring, bus.events(*kinds, cursor=cursor), head if cursor is None else cursor, heartbeat)
    return _EventStream(chunks, headers={"X-Accel-Buffering": "no"})


async def _cursor(bus: Bus, request: Request, head: int) -> int | None:
    # The header wins over the query, since a browser reconnects to the same URL.
    for name, source in (("Last-Event-ID", request.headers), ("cursor", request.query_params)):
        if text := source.get(name):
            if not (text.isdecimal() and len(text) < 20):
                raise invalid_field(name, f"It must be a position in this log, from 0 to {head}.")
            if (intact_to := (await read_extent(bus._runtime.database, int(text))).intact_to) is not None:
                raise invalid_field(name, str(lost_position(int(text), intact_to)))
            return int(text)
    return None


async def _chunks(
    wiring: Wiring, changes: AsyncIterator[Change], position: int, heartbeat: float
) -> AsyncIterator[bytes]:
    yield b": open\n\n"
    while True:
        try:
            async with asyncio.timeout(heartbeat):
                change = await anext(changes)
        except TimeoutError:
            # The id lets a reader that has had no event yet resume, too.
            yield b": heartbeat\nid: %d\n\n" % position
        except StopAsyncIteration:
            return
        except PostroomError:
            logger.exception("GET /events cannot go on past position %d", position)
            yield b": The next event cannot be read. The server's log has the cause.\n\n"
            return
        else:
            assert change.envelope and change.position
            position, codec, name = (
                change.position,
                codec_for(type(change.event)),
                stored_name(type(change.event)),
            )
            if wiring.exposed.get(name) is codec.kind:  # a subclass may have been imported since the start
                envelope = replace(change.envelope, name=name)
                event = event_of(wiring.app, envelope, codec.version, codec.encode(change.event))
                label = " ".join(name.splitlines()).encode()
                yield b"id: %d\nevent: %s\ndata: %s\n\n" % (position, label, event.encode())
