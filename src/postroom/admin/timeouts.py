"""Waits with a time limit. One that runs out says what it was waiting for, such as a missing handler."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager, suppress

from postroom.admin import Admin
from postroom.admin.records import TracedMessage, consumer_of, nearest_handled
from postroom.admin.status import HandlerStatus, waits_of
from postroom.admin.trace import trace_each
from postroom.engine.runtime import Runtime
from postroom.engine.waiting import has_outcome, is_finished, progress_of
from postroom.model.errors import PostroomError, Unavailable
from postroom.storage.progress import (
    Progress,
    has_worker,
    read_trailing,
    read_unknown_commands,
)
from postroom.storage.rows import LaggingReadModel

logger = logging.getLogger("postroom")

_NAMES_SHOWN = 10

_SHOWN = 3
_DIAGNOSIS_TIMEOUT = 2.0  # seconds to find the reasons in, as the database itself may be the reason
_UNFINISHED = ("waiting", "ready", "running", "retrying", "deferred", "parked", "suspended")
_NO_WORKER = (
    " The database {} has no worker: start one with `postroom worker`, open the bus with app.run, or call "
    "bus.drain."
)


class Unhandled:
    """Warns of commands and routes that no live worker handles. `names` are those that it has warned of."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.names: set[str] = set()

    async def warn(self) -> None:
        """Warns once of each name. Call it while the app's worker is alive."""
        with suppress(Unavailable):
            found = await read_unknown_commands(self._runtime.database)
            if new := sorted(found - self.names - self._runtime.wiring.routes.keys()):
                self.names.update(new)
                more = f" And {len(new) - _NAMES_SHOWN:,} more." if len(new) > _NAMES_SHOWN else ""
                advice = "".join(map(self.advice, new[:_NAMES_SHOWN]))
                logger.warning("Work is left waiting, as no live worker knows it.%s%s", advice, more)

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """Looks for such names now and then, for as long as the block runs."""

        async def watch() -> None:
            while True:
                await asyncio.sleep(self._runtime.database.timings.unhandled_interval)
                with suppress(PostroomError):  # the worker reports what is wrong with the database
                    await self.warn()

        task = asyncio.create_task(watch(), name="postroom unhandled commands")
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    def advice(self, name: str) -> str:
        """The advice for a command or a route that this app lacks."""
        return (
            f" This app has no {consumer_of(name)} for {name}: register one, or include the module that has "
            f"it, unless it is another app's.{nearest_handled(name, self._runtime.wiring.routes)}"
        )


class Timeouts:
    """Implements the timeouts of a bus's waits, and explains one that runs out."""

    def __init__(self, runtime: Runtime, admin: Admin) -> None:
        self._runtime = runtime
        self._admin = admin
        self._unhandled = runtime.part(Unhandled)
        self.is_alone = False  # whether no other app's worker will ever come, as in a test

    async def finished(self, id: str, downstream: bool, timeout: float) -> Progress:
        if self.is_alone and self._unhandled.names:
            messages = await self._awaited(id, downstream)
            if self._unhandled_command(messages):
                why = await self._why_unfinished(messages, downstream)
                raise TimeoutError(f"The message {id!r} can never finish here: {why}")
        with suppress(TimeoutError):
            async with asyncio.timeout(_limit(timeout)):
                return await self._runtime.waiter.wait(id, downstream=downstream)
        try:
            async with asyncio.timeout(_DIAGNOSIS_TIMEOUT):
                last = await progress_of(self._runtime.database, id, downstream=downstream)
                if is_finished(last) if downstream else has_outcome(last):
                    return last
                messages = await self._awaited(id, downstream)
                past_pruned = last.caused.keys() - {each.envelope.id for each in messages}
                messages += (await trace_each(self._runtime.database, past_pruned)).values()
                why = await self._why_unfinished(messages, downstream)
        except (Unavailable, TimeoutError) as error:
            why = _outage(error)
        raise TimeoutError(f"The message {id!r} has not finished after {timeout:g} s: {why}")

    async def at_rest(self, resting: Awaitable[None], timeout: float) -> None:
        with suppress(TimeoutError):
            return await asyncio.wait_for(resting, _limit(timeout))
        try:
            async with asyncio.timeout(_DIAGNOSIS_TIMEOUT):
                why = await self._work_left()
        except (Unavailable, TimeoutError) as error:
            why = _outage(error)
        raise TimeoutError(f"There is still work after {timeout:g} s: {why}")

    async def _awaited(self, id: str, downstream: bool) -> list[TracedMessage]:
        tree = await self._admin._tree(id)
        return [each for _, each in tree.walk()] if downstream else [tree]

    async def _why_unfinished(self, messages: list[TracedMessage], downstream: bool) -> str:
        reasons = [reason for message in messages for reason in _reasons(message)]
        if downstream:
            trailing = await read_trailing(self._runtime.database, [each.envelope.id for each in messages])
            reasons += dict.fromkeys(map(_describe_lag, trailing))
        return _listed(reasons or ["it is about to"]) + await self._advice(messages)

    async def _advice(self, messages: list[TracedMessage]) -> str:
        database, name = self._runtime.database, self._unhandled_command(messages)
        advice = self._unhandled.advice(name) if name else ""
        if any(map(_is_unknown, messages)) and not await has_worker(database):
            advice += _NO_WORKER.format(database.url)
        return advice

    def _unhandled_command(self, messages: list[TracedMessage]) -> str | None:
        """The name of the first command that neither this app nor a live worker knows."""
        names = (each.envelope.name for each in messages if each.kind == "command" and _is_unknown(each))
        return next((name for name in names if name not in self._runtime.wiring.routes), None)

    async def _work_left(self) -> str:
        status = await self._admin.status()
        left = [_describe_backlog(each) for each in status.handlers if each.backlog]
        lags = ((each.name, max(each.lag, each.rebuild_lag or 0)) for each in status.read_models)
        left += [f"{lag} for {name}" for name, lag in lags if lag]
        return _listed(left or ["it was just ending"])


def _is_unknown(message: TracedMessage) -> bool:
    return any(wait.reason == "unknown" for wait in message.waits)


def _limit(timeout: float) -> float | None:
    return None if timeout == math.inf else timeout


def _outage(error: Exception) -> str:
    return _listed([str(error) or "the database does not answer"])


def _reasons(message: TracedMessage) -> Iterator[str]:
    name = message.envelope.name
    for wait in message.waits:
        yield f"{name} waits, as {wait.text}" if wait.reason == "unknown" else f"{name} {wait.text}"
    for delivery in message.deliveries:
        record = delivery.record
        if record.status in _UNFINISHED or (record.status == "cancelled" and delivery.waits):
            waits = "".join(f", {wait.text}" for wait in delivery.waits[:_SHOWN])
            cause = f", after {record.error:.500}" if record.status == "retrying" and record.error else ""
            if record.status == "deferred":
                cause = f", with the reason: {record.error:.500}"
            yield f"{name} is {record.status} for {record.handler}{waits}{cause}"


def _describe_backlog(handler: HandlerStatus) -> str:
    waits = ", ".join(waits_of(handler))
    return f"{handler.backlog} for {handler.name}{waits and f' ({waits})'}"


def _describe_lag(model: LaggingReadModel) -> str:
    causes = {
        f"has stopped {model.error}": model.error,
        "is paused": model.paused,
        "no live worker has (if it was removed, use `postroom forget`)": not model.has_worker,
        "is being built": model.rebuilding,
    }
    cause = next((text for text, applies in causes.items() if applies), "is catching up")
    return f"{model.event} waits for the {model.kind} {model.model}, which {cause}"


def _listed(reasons: list[str]) -> str:
    more = len(reasons) - _SHOWN
    shown = "; ".join(reason.rstrip(".") for reason in reasons[:_SHOWN])
    return f"{shown}; and {more} more." if more > 0 else f"{shown}."
