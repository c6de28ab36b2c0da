"""The transport and the listener for file://: one file for each message, in a shared folder."""

import asyncio
import codecs
import logging
import math
import os
import re
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from postroom.model.cloudevents import HEADERS, MAX_BODY
from postroom.model.errors import ConfigurationError
from postroom.storage.objects import parse_folder_url
from postroom.storage.objects.folder import sync_file, sync_folder
from postroom.transports.listening import BATCH, BATCHED, IncomingMessage, Receive, parse_json, store

logger = logging.getLogger("postroom")

_SAFE_OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)

_POLL_INTERVAL = 0.2  # seconds; a network share tells nobody of a new file


class FolderAddress(NamedTuple):
    path: Path
    settle: float  # seconds for which a listener lets a file stay incomplete and unchanged


def parse_address(address: str) -> FolderAddress:
    url, _, option = address.partition("?")
    name, _, value = (option or "settle=60").partition("=")
    try:
        settle = float(value)
    except ValueError:
        settle = math.nan
    if name != "settle" or not 0 < settle < math.inf:
        raise ConfigurationError(f"A folder's only option is ?settle=SECONDS, above 0, not {option!r}.")
    return FolderAddress(parse_folder_url(url), settle)


def make_folder(path: Path) -> None:
    """Creates the folder, but not its parents.

    Where those are missing, the address is wrong or a share is not mounted.
    """
    if not path.is_dir():
        try:
            path.mkdir(exist_ok=True)
        except (FileNotFoundError, FileExistsError, NotADirectoryError, PermissionError) as error:
            raise ConfigurationError(
                f"{str(path)!r} is not a folder and cannot be made one ({error.strerror}). "
                "Create or mount it, or correct the address."
            ) from None
        sync_folder(path.parent)


class File(NamedTuple):
    name: str
    content: bytes
    incoming: IncomingMessage


class Inbox:
    """A listener's folder.

    It takes no locks: if two listeners read one file, the second copy is a duplicate.
    """

    def __init__(self, address: FolderAddress) -> None:
        self._folder, self._settle = address
        self._incomplete: dict[str, tuple[tuple[int, ...], float]] = {}  # how each looked, and since when

    def names(self) -> list[str]:
        """The files' names in order.

        It lists twice, as one listing may miss a new file and show a later one.
        """
        make_folder(self._folder)
        last = max(self._list(), default=None)
        names = sorted(name for name in self._list() if name <= last) if last else []
        self._incomplete = {name: self._incomplete[name] for name in self._incomplete.keys() & names}
        return names

    def read(self, names: Iterator[str]) -> list[File]:
        """The next batch of complete files."""
        files: list[File] = []
        size = 0
        for name in names:
            with suppress(FileNotFoundError):
                if file := self._read(name):
                    files.append(file)
                    size += len(file.content)
            if len(files) == BATCH or size >= MAX_BODY:
                break
        return files

    def clear(self, files: list[File], reasons: list[str | None]) -> None:
        """Deletes the files that were stored, and moves those that were refused to `rejected`."""
        for file, reason in zip(files, reasons, strict=True):
            with suppress(FileNotFoundError):
                # A writer may have reused the name. Rename the file first, so that the one compared is the
                # one removed.
                taken = (self._folder / file.name).rename(self._folder / _unique(file.name))
                if _content(taken) != file.content:
                    continue
                if reason is None:
                    taken.unlink()
                else:
                    self._move_to_rejected(taken, file.name, reason)

    def _list(self) -> list[str]:
        with os.scandir(self._folder) as entries:
            return [
                entry.name
                for entry in entries
                if entry.name.lower().endswith(".json")
                and not entry.name.startswith((".", "~"))
                and entry.is_file(follow_symlinks=False)
            ]

    def _read(self, name: str) -> File | None:
        path = self._folder / name
        status = path.lstat()
        if status.st_size > MAX_BODY:
            self._move_to_rejected(
                path, name, f"The file has {status.st_size:,} bytes. The limit is {MAX_BODY:,}."
            )
            return None
        try:
            content = _content(path)
            body = content.removeprefix(codecs.BOM_UTF8)
            is_batch = isinstance(parse_json(body), list)
        except PermissionError:
            reason = "The listener's user may not read the file."
        except ValueError as error:
            reason = f"The file is not one complete JSON document in UTF-8: {error}"
        else:
            return File(name, content, IncomingMessage(body, BATCHED if is_batch else HEADERS))
        # Timed by this process, since the clock of a file server may be off.
        signature, now = (status.st_ino, status.st_size, status.st_mtime_ns), time.monotonic()
        before, since = self._incomplete.get(name, (None, now))
        if signature != before:
            self._incomplete[name] = (signature, now)
        elif now - since >= self._settle:
            self._move_to_rejected(path, name, reason)
        return None

    def _move_to_rejected(self, path: Path, name: str, reason: str) -> None:
        kept = self._folder / "rejected" / _unique(name)
        make_folder(kept.parent)
        note = kept.with_suffix(".reason.txt")
        note.write_text(f"{reason}\n", encoding="utf-8")  # first, so that no crash leaves a file without one
        try:
            path.rename(kept)
        except OSError:
            note.unlink()
            raise
        logger.warning("The file %r was refused. It is now %r, beside the reason.", name, str(kept))


def _content(path: Path) -> bytes:
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _SAFE_OPEN_FLAGS)) as file:
        return file.read(MAX_BODY + 1)


def _unique(name: str) -> str:
    """A name that sorts where `name` does, is short enough, and is safe to print."""
    stem = re.sub(r"(\.[0-9a-f]{12})?\.json$", "", name, flags=re.IGNORECASE)
    stem = re.sub(r"[^\w.-]", "_", stem).encode()[:200].decode(errors="ignore")
    return f"{stem}.{uuid.uuid4().hex[:12]}.json"


class FolderListener:
    def __init__(self, url: str) -> None:
        self._address = parse_address(url)

    async def run(self, receive: Receive) -> None:
        inbox = Inbox(self._address)
        while True:
            names, idle = iter(await asyncio.to_thread(inbox.names)), True
            while files := await asyncio.to_thread(inbox.read, names):
                reasons = await store(receive, [file.incoming for file in files])
                await asyncio.to_thread(inbox.clear, files, reasons)
                idle = False
            if idle:
                await asyncio.sleep(_POLL_INTERVAL)


class FolderTransport:
    """The default transport for file://. Names sort in the order of sending, and quote no message."""

    def __init__(self) -> None:
        self._last_timestamp = 0

    async def send(self, address: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Returns once the file is on disk, after two syncs. No reader sees a part of it."""
        self._last_timestamp = max(self._last_timestamp + 1, time.time_ns())
        await asyncio.to_thread(_write, address, f"{self._last_timestamp:020}-{uuid.uuid4().hex}.json", body)


def _write(address: str, name: str, body: bytes) -> None:
    folder = parse_address(address).path
    make_folder(folder)
    temp = folder / f".{name}.draft"
    try:
        with temp.open("xb") as file:
            file.write(body)
            file.flush()
            sync_file(file.fileno())
        temp.rename(folder / name)
    finally:
        temp.unlink(missing_ok=True)
    sync_folder(folder)
