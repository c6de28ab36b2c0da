"""Keeps one read model up with the log."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from postroom.engine.errors import is_interruption, original
from postroom.engine.logs import about
from postroom.engine.runtime import Runtime
from postroom.model.codec import Codec, codec_for
from postroom.model.errors import ConfigurationError, describe, storable
from postroom.storage.database import Wakeup
from postroom.storage.log import LogEntry, read_entries, read_messages
from postroom.storage.rows import StoredMessage
from postroom.views.checkpoints import Batch, Checkpoint, Checkpoints, ReadModel, Superseded, delete_retired
from postroom.views.followed import FollowedEvents
from postroom.views.indexing import Indexer

logger = logging.getLogger("postroom")

BATCH = 10_000
# Each wake-up that finds no work lengthens the pause before the next read: by this step, up to this limit.
_IDLE_PAUSES = (0.0005, 0.05)


class Follower:
    """The worker's service that feeds one read model from the log."""

    def __init__(self, model: ReadModel, indexer: Indexer | None = None) -> None:
        self.model = model
        self._indexer = indexer
        self.name, self.accepts, self.signature = model.name, model.accepts, model.signature

    def codecs(self, runtime: Runtime) -> dict[str, Codec[Any]]:
        """The codecs of the events that it applies, by stored name and by alias."""
        types = runtime.wiring.types
        return {name: codec_for(cls) for name, cls in types.items() if issubclass(cls, self.accepts)}

    async def join(self, runtime: Runtime, worker: str | None) -> None:
        followed = FollowedEvents(runtime.database, self.model, self.codecs(runtime))
        indexes = self._indexer.definitions if self._indexer else ()
        checkpoints = Checkpoints(runtime.database, self.model, followed.methods, indexes)
        await _join(checkpoints, followed, worker)
        # Declare new indexes before the first step, so that a `drain` from now on waits for them.
        if worker and self._indexer and indexes:
            for each in await checkpoints.read(worker):
                if each.is_current and each.is_free and each.needs_indexing:
                    await self._indexer.declare(runtime.database, each)

    def reader(self, runtime: Runtime, worker: str) -> "ModelReader":
        return ModelReader(runtime, worker, self.model, self.codecs(runtime), self._indexer)

    async def run(self, runtime: Runtime, worker: str) -> None:
        reader = self.reader(runtime, worker)
        pause = 0.0
        with runtime.database.progress.notifying(Wakeup()) as wakeup:
            while True:
                if await reader.step():
                    pause = 0.0
                else:
                    await asyncio.sleep(pause)
                    was_woken = await wakeup.wait(runtime.database.timings.poll_interval)
                    pause = min(pause + _IDLE_PAUSES[0], _IDLE_PAUSES[1]) if was_woken else 0.0


async def _join(checkpoints: Checkpoints, followed: FollowedEvents, worker: str | None) -> None:
    """Gives the read model a generation that follows this process's events, and registers the worker."""
    stored = await followed.read()
    changes = await followed.changes(stored, working=bool(worker))
    if worker:
        await checkpoints.add_worker(worker)
    if not stored:
        await checkpoints.begin(working=bool(worker))
    await followed.record(stored, changes)


def is_failure(runtime: Runtime, error: BaseException) -> bool:
    """Whether the error stops the read model, unlike an outage of its own database or a shutdown."""
    return not (runtime.database.is_outage(error) or is_interruption(error))


class _Stopped(Exception):
    """The read model has stopped at an error, which its checkpoint now records."""


class ModelReader:
    """One worker's progress on the generations of one read model."""

    def __init__(
        self,
        runtime: Runtime,
        worker: str,
        model: ReadModel,
        codecs: Mapping[str, Codec[Any]],
        indexer: Indexer | None,
    ) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._worker = worker
        self._model = model
        self._codecs = codecs
        self._followed = FollowedEvents(runtime.database, model, codecs)
        self._indexer = indexer
        indexes = indexer.definitions if indexer else ()
        self._checkpoints = Checkpoints(runtime.database, model, self._followed.methods, indexes)
        self._retries: dict[int, tuple[float, float]] = {}  # by generation: when, and after what delay

    async def is_behind(self) -> bool:
        """Whether a generation that has not stopped at an error has a batch for this worker."""
        return any(
            each.is_current and each.is_due and each.error is None and (each.is_owned or each.is_free)
            for each in await self._checkpoints.read(self._worker)
        )

    async def step(self) -> bool:
        """Applies one batch to each generation, and returns whether there was anything to do.

        They take turns so that a rebuild does not hold up the generation that is served.
        """
        worked = False
        checkpoints = await self._checkpoints.read(self._worker)
        current = [each for each in checkpoints if each.is_current]
        if not current:  # another release has dropped the generation
            await _join(self._checkpoints, self._followed, self._worker)
        elif not current[0].follows_own:  # a worker of another release has come or gone
            stored = await self._followed.read()
            await self._followed.record(stored, await self._followed.changes(stored, working=True))
        for checkpoint in checkpoints:
            if checkpoint.state == "retired":
                await delete_retired(self._database, checkpoint.generation)
            elif checkpoint.is_replaced:
                await self._checkpoints.retire_replaced()
            elif await self._try_claim(checkpoint):
                await self._process_batch(checkpoint)
            else:
                continue
            worked = True
            self._database.announce()
        return worked

    async def _try_claim(self, checkpoint: Checkpoint) -> bool:
        """Whether this worker should work on the generation now. It claims one that is free."""
        if not (checkpoint.is_current and checkpoint.is_due):
            return False
        if checkpoint.error is None:
            self._retries.pop(checkpoint.generation, None)
        elif time.monotonic() < self._retries.get(checkpoint.generation, (0, 0))[0]:
            return False
        if checkpoint.is_owned:
            return True
        return checkpoint.is_free and await self._checkpoints.claim(checkpoint, self._worker)

    async def _process_batch(self, checkpoint: Checkpoint) -> None:
        try:
            if checkpoint.state == "new":
                await self._reset(checkpoint)
                return
            if checkpoint.needs_indexing and self._indexer:
                await self._indexer.step(self._runtime, checkpoint)
            limit = 1 if checkpoint.error else BATCH
            methods, head = await self._followed.read_with_head()
            entries, is_last = await read_entries(
                self._database, list(methods), checkpoint.position, head, limit
            )
            own = self._before_foreign(entries, methods)
            if own:
                checkpoint = await self._apply(checkpoint, own)
            if len(own) < len(entries):
                await self._leave(checkpoint, entries[len(own)], methods)
                return
            if is_last and checkpoint.state == "building":
                await self._checkpoints.serve(checkpoint)
        except Superseded:
            pass
        except _Stopped:
            _, delay = self._retries.get(checkpoint.generation, (0, 0))
            timings = self._database.timings
            delay = min(max(2 * delay, timings.first_read_model_retry), timings.longest_read_model_retry)
            self._retries[checkpoint.generation] = (time.monotonic() + delay, delay)

    def _before_foreign(self, entries: Sequence[LogEntry], methods: Mapping[str, int]) -> Sequence[LogEntry]:
        """The entries up to the first that this worker does not apply as the read model should."""
        foreign = {name for name, count in methods.items() if self._followed.methods.get(name) != count}
        return list(takewhile(lambda entry: entry[2] not in foreign, entries)) if foreign else entries

    async def _leave(self, checkpoint: Checkpoint, entry: LogEntry, methods: Mapping[str, int]) -> None:
        """Leaves an event to a worker that applies it, or else stops there."""
        name = entry[2]
        if await self._followed.hand_over(checkpoint, name, methods[name]):
            return
        # The last such worker may have gone just now, and then the next step drops the method.
        changes = await self._followed.changes(await self._followed.read(), working=True)
        if methods[name] and name not in self._codecs and all(each.name != name for each in changes):
            await self._apply(checkpoint, [entry])

    async def _reset(self, checkpoint: Checkpoint) -> None:
        try:
            await self._model.reset(self._runtime, checkpoint.advance(0))
        except Superseded:
            raise
        except BaseException as error:
            if not is_failure(self._runtime, error):
                raise
            raise await self._stop(checkpoint, "its reset", error) from error

    async def _apply(self, checkpoint: Checkpoint, entries: Sequence[LogEntry]) -> Checkpoint:
        """Applies the entries.

        On an error it bisects them, applies those before the failing one, and stops.
        """
        position, seq, name, *_ = entries[-1]
        try:
            if len(entries) == 1 and name not in self._codecs:
                raise ConfigurationError(
                    f"It has applied {name} before, but no live worker does. Import that class, or restore "
                    f"its function. If it is gone, run: postroom rebuild MODULE:APP {self._model.name}"
                )
            await self._model.apply(self._runtime, Batch(entries, self._codecs, checkpoint.advance(position)))
            return checkpoint._replace(position=position, error=None)
        except Superseded:
            raise
        except BaseException as error:
            if not is_failure(self._runtime, error):
                raise
            if len(entries) == 1:
                [event] = await read_messages(self._database, [seq])
                where = f"{name} {event.id!r} (position {position})"
                raise await self._stop(checkpoint, where, error, event) from error
        half = len(entries) // 2
        return await self._apply(await self._apply(checkpoint, entries[:half]), entries[half:])

    async def _stop(
        self, checkpoint: Checkpoint, where: str, error: BaseException, event: StoredMessage | None = None
    ) -> _Stopped:
        error = original(error)
        reason = storable(f"at {where}: {describe(error)}")
        if reason != checkpoint.error:
            logger.error(
                "The %s %s has stopped at %s: %s",
                self._model.kind,
                self._model.name,
                where,
                error,
                exc_info=error,
                extra=about(event, self._model.name),
            )
            await self._checkpoints.stop(checkpoint, reason)
        return _Stopped()
