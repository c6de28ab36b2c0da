"""What workers do for schedules: the built-in handler of their timers, and the upkeep of declared ones."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from postroom.engine.attempt import Attempt, HandlerStep
from postroom.engine.functions import FunctionStep
from postroom.engine.outbox import check_routes
from postroom.engine.runtime import Runtime
from postroom.model.envelope import Envelope
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.messages import Message, stored_name
from postroom.model.retry import Retry
from postroom.schedules.definition import Definition, check_schedule_name, define
from postroom.schedules.stalls import LostTimers, is_blocked
from postroom.schedules.state import Declarer, ScheduleState
from postroom.schedules.store import (
    ScheduleEdit,
    change_schedule,
    live_workers,
    timer_class,
)
from postroom.storage.database import Database
from postroom.storage.progress import read_progress
from postroom.wiring.declarations import Declarations
from postroom.wiring.handlers import Handler, namespace
from postroom.wiring.injection import Injector
from postroom.wiring.signatures import Signature

_LONG_RETRY = Retry(300, factor=2)  # about a day


async def serve(command: Any, attempt: Attempt) -> None:
    """Send what is due, advance the schedule and set its next timer, all in the delivery's commit.

    It never waits for the last message, which may need its slot. That message's end, or a timer, wakes it.
    """
    database = attempt.runtime.database
    edit = await attempt.read(ScheduleEdit.read(attempt.runtime, command.schedule))
    state = edit.state
    if state is None or state.wakes_at is None:
        return
    # The clock that fired the timer, or that of the last message's sender, may be ahead of this one.
    if state.timer == attempt.envelope.id:
        edit.now = max(edit.now, state.wakes_at)
    elif state.last_id == command.ended and state.last_sent_at:
        edit.now = max(edit.now, state.last_sent_at)
    else:  # the schedule has moved on since this was sent
        return
    if state.declarers is not None:
        state.follow_declarers(await attempt.read(live_workers(database, attempt.worker)), edit.now)
    if state.next_at:
        taken = state.take_due(edit.now, is_busy=await attempt.read(is_blocked(database, state)))
        for each in taken:
            edit.send_due(*each, is_awaited=each is taken[-1] and state.awaits_last(edit.now))
    if ids := [each.id for each in edit.unit.messages]:
        # An earlier schedule of this name may have sent one, and other content under its id would be refused.
        sent = await attempt.read(read_progress(database, ids))
        edit.unit.messages = [each for each in edit.unit.messages if each.id not in sent]
    saved, unit = edit.save(new_timer=True), attempt.outbox.unit
    unit.messages += saved.messages
    unit.writes += saved.writes
    if command.ended:
        unit.cancels += saved.cancels


_SERVE = Signature(serve)


def check_sendable(runtime: Runtime, message: Message) -> None:
    """Refuse now what a send of this message would."""
    envelope = Envelope("", stored_name(type(message)), runtime.database.now(), None, "")
    check_routes(runtime.wiring, message, envelope)


class ScheduleDeclaration:
    """One call of `Module.schedule`. It has no handler of its own: `schedule_module` gathers them all."""

    def __init__(self, name: str, message: Message, when: Mapping[str, Any]) -> None:
        try:
            self.name = check_schedule_name(name)
            self.definition: Definition = define(message, when)
        except InvalidMessage as error:
            raise ConfigurationError(f"The schedule {name!r:.80}: {error}") from None
        self.message = message

    @property
    def signature(self) -> Signature:
        return _SERVE

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler[HandlerStep]]:
        return iter(())


class DeclaredSchedules:
    """The service that records a worker's declared schedules. An app that declares none does not have it."""

    name = "postroom.schedules"
    accepts: tuple[type[Message], ...] = ()

    def __init__(self, declared: Sequence[ScheduleDeclaration]) -> None:
        self.declared = {each.name: each for each in declared}
        self.signature = _SERVE
        self._started_at: datetime | None = None  # of its first lease: losing one makes a worker no newer

    def service(self, module: Declarations, injector: Injector) -> "DeclaredSchedules":
        return self

    async def join(self, runtime: Runtime, worker: str | None) -> None:
        for each in self.declared.values():
            check_sendable(runtime, each.message)
        if worker:
            await self._declare_all(runtime, worker)

    async def run(self, runtime: Runtime, worker: str) -> None:
        """Puts this worker's definitions back in force once the workers that started later have gone."""
        while True:
            await asyncio.sleep(runtime.database.timings.schedule_interval)
            await self._declare_all(runtime, worker)

    async def _declare_all(self, runtime: Runtime, worker: str) -> None:
        edits = await asyncio.gather(*(ScheduleEdit.read(runtime, name) for name in self.declared))
        live = await live_workers(runtime.database, worker)
        if worker not in live:  # it has lost its lease, and joins again under the next
            return
        self._started_at = self._started_at or live[worker]
        for edit, each in zip(edits, self.declared.values(), strict=True):
            declarer = Declarer(worker, self._started_at, each.definition)
            _follow(edit, declarer, live)
            if edit.has_changed:
                await change_schedule(runtime, each.name, partial(_declare, runtime.database, declarer))


def _follow(edit: ScheduleEdit, declarer: Declarer, live: Collection[str]) -> None:
    edit.state = edit.state or ScheduleState.starting(declarer.definition, edit.now)
    edit.state.follow_declarers(live, edit.now, declarer)


async def _declare(database: Database, declarer: Declarer, edit: ScheduleEdit) -> None:
    _follow(edit, declarer, await live_workers(database, declarer.worker))
    if edit.has_changed:
        edit.save()


@dataclass(frozen=True, slots=True)
class _TimerDeclaration:
    kind: type[Message]
    mistakes: Sequence[str]  # of the app's declared schedules

    @property
    def signature(self) -> Signature:
        return _SERVE

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler[HandlerStep]]:
        injector.mistakes.extend(self.mistakes)
        step = partial(FunctionStep, serve)
        yield Handler(stored_name(self.kind), (), (self.kind,), step, retry=_LONG_RETRY)


def schedule_module(
    app_names: tuple[str, ...], modules: Sequence[Declarations], shared: Collection[Declarations]
) -> Declarations:
    """Every app gets this, as any of its processes may set a schedule at run time."""
    declared = [(m, each) for m in modules for each in m.handlers if isinstance(each, ScheduleDeclaration)]
    mistakes = [
        f"{count} schedules are called {name!r}. Give each its own name, as its progress is stored by it."
        for name, count in Counter(each.name for _, each in declared).items()
        if count > 1
    ]
    mistakes += [
        f"The shared module {module.name!r} has the schedule {each.name!r}, which each of its apps would "
        "send. Declare it on one app, with app.schedule."
        for module, each in declared
        if module in shared
    ]
    own = Declarations("postroom.schedules", is_built_in=True)
    own.handlers.append(_TimerDeclaration(timer_class(namespace(app_names)), mistakes))
    own.services.append(LostTimers(_SERVE))
    if declared:
        own.services.append(DeclaredSchedules([each for _, each in declared]))
    return own
