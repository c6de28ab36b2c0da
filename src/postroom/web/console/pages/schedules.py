"""Schedules, with their next and last runs, and pause, resume and trigger."""

from datetime import datetime

from starlette.responses import Response

from postroom.engine.waiting import has_outcome, outcome_of
from postroom.schedules.definition import check_schedule_name
from postroom.schedules.schedules import find_states
from postroom.schedules.state import ScheduleState
from postroom.schedules.store import ScheduleEdit, id_prefix
from postroom.storage.progress import read_progress
from postroom.web.console.requests import ConsoleRequest, action, page

_PAGE = 50


async def show(request: ConsoleRequest) -> Response:
    runtime = request.runtime
    if only := request.query.get("name"):
        edit = await ScheduleEdit.read(runtime, check_schedule_name(only))
        found = [(only, edit.state)] if edit.state else []
    else:
        found = await find_states(runtime, request.query.get("cursor") or None, _PAGE + 1)
    sent = await read_progress(runtime.database, [state.last_id for _, state in found if state.last_id])
    stalled, prefix = (await request.status_cache.status()).stalled_schedules, id_prefix(runtime)
    return request.render(
        "schedules.html",
        schedules=[
            (name, state, _after_next(state), stalled.get(prefix + name)) for name, state in found[:_PAGE]
        ],
        outcomes={
            id: "pruned"
            if each.stage == "pruned"
            else outcome_of(each).status
            if has_outcome(each)
            else "unfinished"
            for id, each in sent.items()
        },
        cursor=found[_PAGE - 1][0] if found[_PAGE:] else None,
    )


def _after_next(state: ScheduleState) -> datetime | None:
    is_plain = state.next_at and len(state.periods) == 1
    return state.definition.recurrence.after(state.periods[0].next_at) if is_plain else None


async def pause(request: ConsoleRequest) -> Response:
    name, schedules = request.query.get("schedule", ""), request.bus.schedules
    if (record := await schedules.get(name)) and record.paused:
        return request.redirect(_back(request), warning=f"{name} was already paused. Nothing changed.")
    await schedules.pause(name, actor=request.actor)
    return request.redirect(_back(request), f"Paused {name}. What it has sent goes on.")


async def resume(request: ConsoleRequest) -> Response:
    name, schedules = request.query.get("schedule", ""), request.bus.schedules
    if (record := await schedules.get(name)) and not record.paused:
        return request.redirect(_back(request), warning=f"{name} was already resumed. Nothing changed.")
    await schedules.resume(name, actor=request.actor)
    return request.redirect(_back(request), f"Resumed {name}. It goes on from its next due time.")


async def trigger(request: ConsoleRequest) -> Response:
    name = request.query.get("schedule", "")
    await request.bus.schedules.trigger(name, actor=request.actor)
    return request.redirect(_back(request), f"Sent the message of {name}. No due time has moved.")


def _back(request: ConsoleRequest) -> str:
    return request.link("schedules", name=request.query.get("name"), cursor=request.query.get("cursor"))


routes = [
    page("/schedules", show),
    action("/schedules/pause", pause),
    action("/schedules/resume", resume),
    action("/schedules/trigger", trigger),
]
