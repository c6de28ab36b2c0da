"""The Storage protocol, its implementation for folders and buckets, and safe calls to any Storage."""

import asyncio
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeVar, runtime_checkable

from pydantic import TypeAdapter, ValidationError

from postroom.model.errors import ConfigurationError, Conflict, PostroomError, Unavailable
from postroom.model.timings import DEFAULT_TIMINGS, Timings
from postroom.storage.objects import COMMIT, STREAMS, ObjectContainer, commit_key, snapshot_key, stream_prefix
from postroom.streams.journal import Snapshot

T = TypeVar("T")

# What one read holds at most, unless a single commit is larger.
_COMMITS = 250
_BYTES = 8 * 1024 * 1024
_SNAPSHOT = TypeAdapter(Snapshot)


@runtime_checkable
class Storage(Protocol):
    """A back end of your own for `open_store`: anything with an atomic create-if-absent write.

    You open and close it. It keeps no snapshots. A stream's name holds an id as the user gave it, so escape
    it before it becomes a path. The store keeps its own records in the stream `manifest`. An exception that
    is not postroom's counts as an outage.
    """

    async def read(self, stream: str, first_version: int) -> Sequence[bytes]:
        """Return the stream's commits whose first version is this one or later, in order and byte for byte.

        To bound memory it may stop after one or more: it is called again until it returns none.
        """

    async def append(self, stream: str, first_version: int, commit: bytes) -> None:
        """Store a commit atomically and durably, or raise `Conflict` if the stream has one at this version.

        After any other error the store looks for the commit, and sends it again if it is absent.
        """


class ObjectStorage:
    """The Storage of a folder or a bucket, which keeps snapshots too."""

    def __init__(self, container: ObjectContainer) -> None:
        self._container = container
        self._threads = ThreadPoolExecutor(32, "postroom objects")
        self._closed = False
        self._pid = os.getpid()

    async def read(self, stream: str, first_version: int) -> Sequence[bytes]:
        keys = await self._run(self._next_keys, stream, first_version)
        share = len(keys) // self._container.parallel_reads + 1
        parts = await asyncio.gather(
            *(self._run(self._get_all, keys[at : at + share]) for at in range(0, len(keys), share))
        )
        return [commit for part in parts for commit in part]

    async def append(self, stream: str, first_version: int, commit: bytes) -> None:
        if not await self._run(self._container.create, commit_key(stream, first_version), commit):
            raise Conflict(f"The stream {stream!r} already has a version {first_version}.")

    async def has_streams(self) -> bool:
        return await self._run(
            lambda: any(COMMIT.fullmatch(key) for key, _ in self._container.list(STREAMS, ""))
        )

    async def read_snapshot(self, stream: str) -> Snapshot | None:
        data = await self._run(self._container.get, snapshot_key(stream))
        try:
            return _SNAPSHOT.validate_json(data) if data else None
        except ValidationError:  # a damaged snapshot is a cache miss
            return None

    async def write_snapshot(self, stream: str, snapshot: Snapshot) -> None:
        await self._run(self._container.replace, snapshot_key(stream), _SNAPSHOT.dump_json(snapshot))

    async def close(self) -> None:
        """Waits for the calls in flight, so that nothing is written afterwards."""
        self._closed = True
        if os.getpid() == self._pid:  # a fork has none of the threads
            await asyncio.to_thread(self._threads.shutdown)

    def _next_keys(self, stream: str, first_version: int) -> list[str]:
        keys: list[str] = []
        total = 0
        for key, size in self._container.list(stream_prefix(stream), commit_key(stream, first_version - 1)):
            if COMMIT.fullmatch(key):  # file managers and editors leave files of their own
                total += size
                if keys and (total > _BYTES or len(keys) == _COMMITS):
                    break
                keys.append(key)
        return keys

    def _get_all(self, keys: list[str]) -> list[bytes]:
        return [self._container.get(key) or b"" for key in keys]

    async def _run(self, function: Callable[..., T], *args: Any) -> T:
        if self._closed:
            raise Unavailable("The store is closed. Use it inside its `async with` block.")
        if os.getpid() != self._pid:
            raise ConfigurationError(
                "This store was opened before a fork, by the parent. Open stores only after forking."
            )
        return await asyncio.get_running_loop().run_in_executor(self._threads, function, *args)


async def read(storage: Storage, stream: str, first_version: int) -> list[bytes]:
    with _as_outage(storage, "read"):
        commits = await storage.read(stream, first_version)
    try:
        return [bytes(memoryview(commit)) for commit in commits]
    except TypeError as error:
        raise ConfigurationError(
            f"{type(storage).__name__}.read must return a list of bytes, empty for a new stream: {error}"
        ) from None


async def append(storage: Storage, stream: str, first_version: int, commit: bytes) -> bool:
    """Tries once to append. Returns False if the version is taken."""
    with suppress(Conflict), _as_outage(storage, "append"):
        await storage.append(stream, first_version, commit)
        return True
    return False


async def append_once(
    storage: Storage, stream: str, first_version: int, commit: bytes, timings: Timings = DEFAULT_TIMINGS
) -> bytes:
    """Appends, retrying in an outage. Returns the commit that is stored at the version: ours or another's.

    The version is read back even after a Conflict, since a client that lost a reply and retried conflicts
    with itself. A commit's random ids tell whose it is.
    """
    pause, deadline = 0.01, None
    while True:
        cause = None
        try:
            if await append(storage, stream, first_version, commit):
                return commit
        except Unavailable as error:
            cause = error
        try:
            if found := await read(storage, stream, first_version):
                return found[0]
        except Unavailable as error:
            cause = cause or error
        deadline = deadline or time.monotonic() + timings.sender_timeout
        if time.monotonic() >= deadline:
            raise Unavailable(
                f"Version {first_version} of the stream {stream!r} may or may not have been saved; load it "
                f"to see. {cause or 'The storage calls that version taken, but does not return it.'}"
            ) from cause
        await asyncio.sleep(pause * random.uniform(0.5, 1))
        pause = min(pause * 2, 1)


@contextmanager
def _as_outage(storage: Storage, method: str) -> Iterator[None]:
    """Turns any foreign exception into Unavailable: a user's Storage raises whatever its driver does."""
    try:
        yield
    except PostroomError:
        raise
    except Exception as error:
        raise Unavailable(f"{type(storage).__name__}.{method} raised {type(error).__name__}.") from error
