"""When a message counts as finished, with what outcome, and waiting for that."""

import asyncio
import random
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from postroom.model.codec import decode_result
from postroom.model.envelope import Outcome
from postroom.model.errors import Failed, NotFound, Reject, Unavailable
from postroom.storage.database import BUS_CLOSED, Database, Wakeup
from postroom.storage.progress import (
    Progress,
    read_below,
    read_downstream,
    read_progress,
    read_with_read_models,
)
from postroom.storage.rows import EndedDelivery, OpenDelivery

# A tree of up to so many messages is walked whole at each look, which takes the fewest round trips.
_SMALL_TREE = 64
_SAMPLE_SIZE = 16


async def progress_of(database: Database, id: str, *, downstream: bool) -> Progress:
    read = read_downstream if downstream else read_progress
    return require(id, (await read(database, [id])).get(id))


def require(id: str, progress: Progress | None) -> Progress:
    if progress is None:
        raise NotFound(f"No message has the id {id!r}.")
    if progress.stage == "pruned":
        raise NotFound(f"The message {id!r} finished long ago, and its outcome was pruned.")
    return progress


def is_finished(progress: Progress) -> bool:
    """Whether a message, and what it caused, is finished.

    Timers, parked deliveries and suspended commands that it caused count as finished.
    """
    return (
        progress.stage not in ("delayed", "unrouted")
        and not any(_unfinished(progress))
        and not any(map(_holds_up_its_causes, progress.caused.values()))
    )


def _holds_up_its_causes(progress: Progress) -> bool:
    states = (each.state for each in _unfinished(progress))
    return progress.stage == "unrouted" or any(state not in ("parked", "suspended") for state in states)


def has_outcome(progress: Progress) -> bool:
    """Whether a message's outcome is settled. An aborted command's is before its code has stopped."""
    return is_finished(progress) or cancellation_of(progress) is not None


def cancellation_of(progress: Progress) -> EndedDelivery | None:
    return next((each for each in progress.ended if each.state == "cancelled"), None)


def _unfinished(progress: Progress) -> Iterator[OpenDelivery]:
    """The deliveries that can still go on: all but dead letters, and those that run after= one."""
    stuck: set[str] = set()
    for delivery in progress.open:
        if delivery.state == "dead" or (delivery.state == "waiting" and not stuck.isdisjoint(delivery.links)):
            stuck.update(delivery.links)
        else:
            yield delivery


def outcome_of(progress: Progress) -> Outcome:
    """The outcome of a finished message."""
    if progress.stage == "cancelled" or cancellation_of(progress):
        return Outcome("cancelled")
    failures = {each.handler: each.error or "" for each in progress.open if each.state == "dead"}
    failures |= {each.handler: each.error or "" for each in progress.ended if each.state == "discarded"}
    rejections = {each.handler: each.error or "" for each in progress.ended if each.state == "rejected"}
    if failures or rejections:
        return Outcome("failed" if failures else "rejected", None, failures | rejections)
    result = result_of(progress)
    return Outcome("done", None if result is None else from_json(result))


def result_of(progress: Progress) -> str | None:
    return progress.ended[0].result if progress.ended else None


def called_result(command: type, id: str, progress: Progress) -> Any:
    """What `Bus.call` returns for a finished command, or raises."""
    outcome = outcome_of(progress)
    if outcome.status == "rejected":
        raise Reject(progress.ended[0].error or "", code=progress.ended[0].code or "")
    if cancellation := cancellation_of(progress):
        raise Failed(f"{command.__name__} {id!r} was cancelled ({cancellation.code}): {cancellation.error}")
    if outcome.status != "done":
        causes = "".join(f" in {handler}: {error}" for handler, error in outcome.errors.items())
        ending = f"failed{causes}" if outcome.status == "failed" else "was cancelled."
        raise Failed(f"{command.__name__} {id!r} {ending}")
    return decode_result(command, result_of(progress))


class _Frontier:
    """The messages of a large tree that were unfinished when last read. The tree is so while any of them is.

    A look reads only a sample. It is random, so whatever their order, most have finished once the sample has,
    and reading them all again then adds up to a cost that is linear in the tree.
    """

    def __init__(self, root: str, progress: Progress) -> None:
        self.root = root
        self.ids: set[str] = set()
        self.sample: set[str] = set()
        self.extend({root: Progress(progress.stage, progress.open, []), **progress.caused})
        self.draw_sample()

    def unfinished(self, ids: Collection[str], found: dict[str, Progress]) -> set[str]:
        return {
            id
            for id in ids
            if id in found
            and (not is_finished(found[id]) if id == self.root else _holds_up_its_causes(found[id]))
        }

    def extend(self, found: dict[str, Progress]) -> None:
        self.ids |= self.unfinished(found, found)

    def draw_sample(self) -> None:
        self.sample = set(random.sample(list(self.ids), min(len(self.ids), _SAMPLE_SIZE)))


async def _advance(database: Database, frontiers: Collection[_Frontier]) -> None:
    """Where a frontier's sample has finished, replaces all that has by the unfinished work below it."""
    sampled = {id for each in frontiers for id in each.sample}
    found = await read_with_read_models(database, sampled)
    for each in frontiers:
        each.sample = each.unfinished(each.sample, found)
    if not (due := [each for each in frontiers if not each.sample]):
        return
    if unread := {id for each in due for id in each.ids} - sampled:
        found |= await read_with_read_models(database, unread)
    finished = {each: each.ids - each.unfinished(each.ids, found) for each in due}
    below = await read_below(database, {id for ids in finished.values() for id in ids})
    for each, ids in finished.items():
        each.ids -= ids
        for id in ids & below.keys():
            each.extend(below[id])
        each.draw_sample()


class Waiter:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[asyncio.Future[Progress], tuple[str, bool]] = {}
        self._frontiers: dict[str, _Frontier] = {}  # by the id that is waited for
        self._wakeup = Wakeup()
        self._polling: asyncio.Task[None] | None = None
        self._closed = False

    async def wait(self, id: str, *, downstream: bool) -> Progress:
        """Wait, through any outage, until a message is finished. Raises NotFound for an unknown id."""
        if self._closed:
            raise Unavailable(BUS_CLOSED)
        self._database.listen()
        future: asyncio.Future[Progress] = asyncio.get_running_loop().create_future()
        self._waiting[future] = (id, downstream)
        self._wakeup.notify()
        if self._polling is None:
            self._polling = asyncio.create_task(self._poll(), name="postroom waiter")
        try:
            return await future
        finally:
            del self._waiting[future]

    async def close(self) -> None:
        self._closed = True
        if self._polling:
            self._polling.cancel()
            await asyncio.wait([self._polling])
        self._fail(Unavailable("The bus was closed during the wait."))

    async def _poll(self) -> None:
        try:
            with self._database.progress.notifying(self._wakeup):
                while self._waiting:
                    await self._wakeup.wait(self._database.timings.poll_interval)
                    started = time.monotonic()
                    with suppress(Unavailable):
                        await self._look(downstream=False)
                        await self._look(downstream=True)
                    # Pause for as long as the query took, so that waiters leave time for the work.
                    spent = time.monotonic() - started
                    await asyncio.sleep(
                        min(spent, self._database.timings.poll_interval) if spent > 0.002 else 0
                    )
        except Exception as error:
            self._fail(error)
        finally:
            self._polling = None
            self._frontiers.clear()

    async def _look(self, *, downstream: bool) -> None:
        asked = {future: id for future, (id, deep) in self._waiting.items() if deep == downstream}
        if downstream and self._frontiers:
            await self._follow_frontiers(set(asked.values()))
            asked = {future: id for future, id in asked.items() if id not in self._frontiers}
        if not asked:
            return
        found = await (read_downstream if downstream else read_progress)(self._database, set(asked.values()))
        is_over = is_finished if downstream else has_outcome
        for future, id in asked.items():
            if not future.done():
                try:
                    if is_over(progress := require(id, found.get(id))):
                        future.set_result(progress)
                    elif progress.walked > _SMALL_TREE and id not in self._frontiers:
                        self._frontiers[id] = _Frontier(id, progress)
                except NotFound as error:
                    future.set_exception(error)

    async def _follow_frontiers(self, awaited: set[str]) -> None:
        """Drops each frontier that is used up. Only a walk of the whole tree, in one snapshot, ends a wait.

        That walk also finds work that has come back, such as a dead letter that was retried.
        """
        frontiers = [each for id, each in self._frontiers.items() if id in awaited]
        if frontiers:
            await _advance(self._database, frontiers)
        self._frontiers = {each.root: each for each in frontiers if each.ids}

    def _fail(self, error: Exception) -> None:
        for future in self._waiting:
            if not future.done():
                future.set_exception(error)
