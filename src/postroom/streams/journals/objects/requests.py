"""Calls to a Storage, with their failures sorted out."""

import asyncio
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from postroom.model.errors import ConfigurationError, Conflict, PostroomError, Unavailable
from postroom.storage.committer import SENDER_TIMEOUT
from postroom.streams.journals.objects.storage import Storage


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
    """One attempt. False if the version is taken."""
    with suppress(Conflict), _as_outage(storage, "append"):
        await storage.append(stream, first_version, commit)
        return True
    return False


async def append_once(storage: Storage, stream: str, first_version: int, commit: bytes) -> bytes:
    """Returns the commit that holds the version: this one, which its random ids tell apart, or a rival.

    Even a Conflict is read back, as a client that lost a reply and tried again conflicts with itself.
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
        deadline = deadline or time.monotonic() + SENDER_TIMEOUT
        if time.monotonic() >= deadline:
            raise Unavailable(
                f"Version {first_version} of the stream {stream!r} may or may not have been saved; load it "
                f"to see. {cause or 'The storage calls that version taken, but does not return it.'}"
            ) from cause
        await asyncio.sleep(pause * random.uniform(0.5, 1))
        pause = min(pause * 2, 1)


@contextmanager
def _as_outage(storage: Storage, method: str) -> Iterator[None]:
    """A user's back end raises whatever its driver does."""
    try:
        yield
    except PostroomError:
        raise
    except Exception as error:
        raise Unavailable(f"{type(storage).__name__}.{method} raised {type(error).__name__}.") from error
