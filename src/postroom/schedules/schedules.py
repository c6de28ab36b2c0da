"""Setting, reading and steering an app's schedules."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Unpack

from postroom.engine.runtime import Runtime
from postroom.model.envelope import Receipt, check_actor
from postroom.model.errors import Conflict, NotFound, nearest
from postroom.model.messages import Message
from postroom.schedules.definition import When, check_schedule_name, define
from postroom.schedules.handler import DeclaredSchedules, check_sendable
from postroom.schedules.state import ScheduleState
from postroom.schedules.store import (
    SCHEDULES,
    ScheduleEdit,
    change_schedule,
    id_prefix,
    live_workers,
    read_state,
)
from postroom.storage.drivers.adapter import Handle
from postroom.wiring.states import check_page


@dataclass(frozen=True, slots=True)
class ScheduleRecord:
    """A schedule as it was when read. Get one from `Schedules.get` or `Schedules.find`."""

    name: str
    next_at: datetime | None
    """Its next due time, in UTC, which is past while it is behind. `None` while it is paused, and once a due
    time has found that no live worker declares it any more."""
    last_at: datetime | None
    """The due time of the last message that it sent."""
    last_id: str | None
    """That message's id, for `Bus.wait` or `Admin.trace`."""
    missed: int
    """The due times that sent nothing. With `cron`, one gap counts for about 1,000 at most."""
    paused: bool


class Schedules:
    """Sets, reads and steers this app's schedules. Get it as `bus.schedules`.

    Nothing here needs a worker. Each change is one read and one commit, and is recorded among what operators
    did. `pause`, `resume` and `trigger` raise `NotFound` for an unknown name.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        services = (each for each in runtime.wiring.services if isinstance(each, DeclaredSchedules))
        self._declared = {name for each in services for name in each.declared}

    async def set(self, name: str, message: Message, *, using: Handle = None, **when: Unpack[When]) -> None:
        """Make or change a schedule at run time, such as one for each customer. It takes `When`.

        Setting the same again changes nothing. A change applies to the due times after it, and ends no pause.
        Raises `InvalidMessage` for a bad message or option, and `Conflict` for a name that is declared. With
        `using` it joins the caller's transaction, as `Bus.send` does.
        """
        check_schedule_name(name)
        definition = define(message, when)
        check_sendable(self._runtime, message)

        async def change(edit: ScheduleEdit) -> None:
            await self._refuse_declared(name, edit, "Change it in the code, or set one with another name.")
            if (old := edit.state) is None or old.declarers is not None:
                edit.state = ScheduleState.starting(definition, edit.now)
                if old:  # it was declared once: its due times ended with that, but not its pause or record
                    edit.state = replace(
                        old, periods=edit.state.periods, declarers=None, blocked_since=None, retry_at=None
                    )
                edit.save("set", new_timer=True)
                return
            old.redefine(definition, edit.now)
            if edit.has_changed:
                edit.save("set")

        await change_schedule(self._runtime, name, change, using)

    async def get(self, name: str) -> ScheduleRecord | None:
        """One schedule, by one read. `None` if there is none, as before a worker has had a declared one."""
        state = (await ScheduleEdit.read(self._runtime, check_schedule_name(name))).state
        return record_of(name, state) if state else None

    async def find(self, *, cursor: str | None = None, limit: int = 100) -> list[ScheduleRecord]:
        """Up to `limit` schedules in the order of their names, past the name `cursor`. It is one read."""
        return [record_of(*each) for each in await find_states(self._runtime, cursor, limit)]

    async def delete(self, name: str, *, using: Handle = None, actor: str | None = None) -> None:
        """Remove a schedule, if there is one. What it has sent goes on.

        Raises `Conflict` while this app or a live worker declares it. `using` is as for `set`.
        """
        _check(name, actor)

        async def change(edit: ScheduleEdit) -> None:
            await self._refuse_declared(name, edit, "Pause it, or remove it from the code first.")
            if edit.state:
                edit.state = None
                edit.save("delete", actor)

        await change_schedule(self._runtime, name, change, using)

    async def pause(self, name: str, *, actor: str | None = None) -> None:
        """Send nothing until `resume`, through any restart or change. What it has sent goes on."""

        def pause(edit: ScheduleEdit, state: ScheduleState) -> None:
            state.pause()
            edit.save("pause", actor)

        await self._steer(name, actor, pause)

    async def resume(self, name: str, *, actor: str | None = None) -> None:
        """Go on from the next due time. Those of the pause count as missed, and none is made up."""

        def resume(edit: ScheduleEdit, state: ScheduleState) -> None:
            state.resume(edit.now)
            edit.save("resume", actor, new_timer=True)  # the old one may be lost, or wait for a retry

        await self._steer(name, actor, resume)

    async def trigger(self, name: str, *, actor: str | None = None) -> Receipt:
        """Send its message now, even if it is paused or its last is unfinished. No due time moves.

        The message has the present as its `scheduled_for`, and is the schedule's last from then on.
        """

        def trigger(edit: ScheduleEdit, state: ScheduleState) -> None:
            edit.send_now(state.definition, actor)
            edit.save("trigger", actor)

        return Receipt((await self._steer(name, actor, trigger)).unit.messages[0].id)

    async def _steer(
        self, name: str, actor: str | None, act: Callable[[ScheduleEdit, ScheduleState], None]
    ) -> ScheduleEdit:
        _check(name, actor)

        async def change(edit: ScheduleEdit) -> None:
            if edit.state:
                return act(edit, edit.state)
            if name in self._declared:
                raise NotFound(f"The schedule {name!r} has not begun, as no worker has had it. Start one.")
            app = self._runtime.wiring.app
            raise NotFound(f"The app {app!r} has no schedule {name!r}.{nearest(name, self._declared)}")

        return await change_schedule(self._runtime, name, change)

    async def _refuse_declared(self, name: str, edit: ScheduleEdit, fix: str) -> None:
        workers = {each.worker for each in (edit.state and edit.state.declarers) or ()}
        if name in self._declared or (
            workers and workers & (await live_workers(self._runtime.database)).keys()
        ):
            raise Conflict(f"The schedule {name!r} is declared with Module.schedule. {fix}")


async def find_states(runtime: Runtime, cursor: str | None, limit: int) -> list[tuple[str, ScheduleState]]:
    prefix = id_prefix(runtime)
    found = await runtime.documents.find(SCHEDULES, cursor=prefix + check_page(cursor, limit), limit=limit)
    own = (each for each in found if each.id.startswith(prefix))
    return [(each.id.removeprefix(prefix), read_state(each.data)) for each in own]


def record_of(name: str, state: ScheduleState) -> ScheduleRecord:
    return ScheduleRecord(name, state.next_at, state.last_at, state.last_id, state.missed, state.paused)


def _check(name: str, actor: str | None) -> None:
    check_schedule_name(name)
    check_actor(actor)
