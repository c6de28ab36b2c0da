"""Holds an app's code against a database before a deploy. Nothing here writes.

It calls no stored function either, since those of a new release may not be installed yet.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing

from postroom.admin.check.events import check_events
from postroom.admin.check.messages import check_messages, check_schedules
from postroom.admin.check.ownership import Ownership
from postroom.admin.check.report import CheckReport, OnProgress
from postroom.admin.check.states import check_sagas, check_slips, check_views
from postroom.admin.check.workflows import check_workflows
from postroom.engine.registry import Registry
from postroom.engine.runtime import Runtime
from postroom.engine.subscriptions import suspected_renames
from postroom.model.errors import ConfigurationError, PostroomError
from postroom.schedules.handler import DeclaredSchedules
from postroom.storage.database import Database
from postroom.storage.progress import read_cursors
from postroom.views.followed import FollowedEvents
from postroom.views.follower import Follower
from postroom.wiring.wiring import Wiring


async def check_app(
    database: Database, wiring: Wiring, omissions: Sequence[str], on_progress: OnProgress
) -> CheckReport:
    """`omissions` are what the app's file defines in vain, for which connecting is refused too."""
    report = CheckReport(on_progress)
    async with aclosing(Runtime(database, wiring)) as runtime:
        for refusal in [*omissions, *[each async for each in _refusals(runtime)]]:
            report.refuse(refusal)
        ownership = await Ownership.read(database, wiring)
        states = check_sagas, check_slips, check_views, check_workflows
        for part in check_messages, check_schedules, *states, check_events:
            await part(runtime, ownership, report)
    return report


async def _refusals(runtime: Runtime) -> AsyncIterator[str]:
    """Why a worker of this app would not start."""
    database, wiring = runtime.database, runtime.wiring
    registry = await Registry.read(database, wiring)
    for refusal in (*registry.refusals(), *suspected_renames(wiring, await read_cursors(database)).values()):
        yield refusal
    for service in wiring.services:
        if isinstance(service, Follower):
            followed = FollowedEvents(database, service.model, service.codecs(runtime))
            try:
                await followed.changes(await followed.read(), working=True)
            except ConfigurationError as error:
                yield str(error)
        elif isinstance(service, DeclaredSchedules):
            try:
                await service.join(runtime, None)  # without a worker, it only checks the messages
            except PostroomError as error:
                yield str(error)
