"""The first page: how the bus is doing, and what needs a person."""

from collections.abc import Iterator, Sequence
from itertools import count

from starlette.responses import Response

from postroom.admin.status import index_note
from postroom.web.console.health import concerns, stuck_runs
from postroom.web.console.requests import ConsoleRequest, page
from postroom.web.http import invalid_field

# The label, and the seconds of one step.
_SPANS = {"5m": ("5 min", 5), "1h": ("1 hour", 60), "6h": ("6 hours", 360), "24h": ("24 hours", 1440)}


def ceiling(values: Sequence[int]) -> int:
    """The top of the axis: a round number whose half is whole."""
    tops: Iterator[int] = (top * 10**power for power in count() for top in (2, 4, 6, 10))
    return next(top for top in tops if top >= max(values))


def line_points(values: Sequence[int], top: int) -> str:
    """The points of a polyline through the middle of each step."""
    width = 100 / len(values)
    return " ".join(f"{(n + 0.5) * width:.2f},{100 - 100 * each / top:.2f}" for n, each in enumerate(values))


async def _show(request: ConsoleRequest) -> Response:
    if request.visible_to:  # not an admin
        return request.redirect(request.link("worklist"))
    span = request.query.get("span", "1h")
    if span not in _SPANS:
        raise invalid_field("span", f"It must be one of {', '.join(_SPANS)}.")
    status = await request.status_cache.status()
    alive = [worker for worker in status.workers if worker.alive]
    stuck_sagas = len(await request.status_cache.stuck_sagas()) if status.dead_letters else 0
    diverged = await request.status_cache.diverged_runs(status) if stuck_runs(status) else 0
    return request.render(
        "overview.html",
        status=status,
        concerns=concerns(status, stuck_sagas, min(diverged, stuck_runs(status)), request.link),
        stuck_sagas=stuck_sagas,
        stuck_runs=stuck_runs(status),
        open_runs=sum(sum(counts.values()) for counts in status.workflows.values()),
        index_note=index_note,
        history=await request.status_cache.history(_SPANS[span][1]),
        alive=alive,
        # With no worker at all, the page says that instead of these two.
        unknown=status.unknown if alive else [],
        orphans=[handler for handler in status.handlers if alive and not handler.has_worker],
        spans=_SPANS,
        span=span,
        ceiling=ceiling,
        line_points=line_points,
    )


routes = [page("/", _show, admin=False)]
