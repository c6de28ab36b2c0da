"""Streams: their events, and the state at any version."""

import asyncio

from starlette.responses import Response

from postroom.admin.streams import find_streams, read_events, state_at
from postroom.model.errors import NotFound, describe, storable
from postroom.web.console.requests import ConsoleRequest, page, whole_number

_PAGE = 50
_REPLAY_TIMEOUT = 10  # seconds for a replay


async def find(request: ConsoleRequest) -> Response:
    prefix, start = (storable(request.query.get(name, "")) for name in ("prefix", "cursor"))
    heads = await find_streams(request.runtime.database, prefix.strip(), start, _PAGE + 1)
    cursor = heads[_PAGE].stream if heads[_PAGE:] else None
    return request.render("streams.html", heads=heads[:_PAGE], cursor=cursor)


async def show(request: ConsoleRequest) -> Response:
    runtime, stream = request.runtime, storable(request.path["stream"])
    heads = await find_streams(runtime.database, stream, stream, 1)
    if not heads or heads[0].stream != stream:
        raise NotFound(f"No stream has the name {stream!r}.")
    last = heads[0].version
    version = whole_number(request, "version", last)
    # The page of events that holds the version, counted from the newest.
    until = last - (last - max(version, 1)) // _PAGE * _PAGE
    events = await read_events(runtime.database, stream, until, _PAGE)
    state = problem = None
    try:
        async with asyncio.timeout(_REPLAY_TIMEOUT):
            state = await state_at(request.bus.streams, stream, version, runtime.wiring.types.values())
    except TimeoutError:
        problem = f"Replaying it takes over {_REPLAY_TIMEOUT} s. Load it in code, with bus.streams.load."
    except NotFound as error:
        problem = str(error)
    except Exception as error:  # the events matter most when the app's own code fails on them
        problem = describe(error)
    return request.render(
        "stream.html",
        stream=stream,
        last=last,
        version=version,
        state=state,
        problem=problem,
        events=[(each, each.envelope()) for each in events],
        newer=until + 1 if until < last else None,
        older=until - _PAGE if until > _PAGE else None,
    )


routes = [page("/streams", find), page("/streams/{stream:path}", show)]
