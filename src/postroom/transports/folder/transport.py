"""The transport for file://: one file for each message, in a folder that both sides can reach."""

import asyncio
import math
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from postroom.model.errors import ConfigurationError
from postroom.storage.objects.folder import sync_file, sync_folder
from postroom.storage.objects.urls import parse_folder_url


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
    """Not its parents: where those are missing, the address is wrong or a share is not mounted."""
    if not path.is_dir():
        try:
            path.mkdir(exist_ok=True)
        except (FileNotFoundError, FileExistsError, NotADirectoryError, PermissionError) as error:
            raise ConfigurationError(
                f"{str(path)!r} is not a folder and cannot be made one ({error.strerror}). "
                "Create or mount it, or correct the address."
            ) from None
        sync_folder(path.parent)


class FolderTransport:
    """The default for file. Names sort in the order of sending, and hold nothing from the message."""

    def __init__(self) -> None:
        self._stamp = 0

    async def send(self, address: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Returns once the file is on disk, after two syncs. No reader sees a part of it."""
        self._stamp = max(self._stamp + 1, time.time_ns())
        await asyncio.to_thread(_write, address, f"{self._stamp:020}-{uuid.uuid4().hex}.json", body)


def _write(address: str, name: str, body: bytes) -> None:
    folder = parse_address(address).path
    make_folder(folder)
    draft = folder / f".{name}.draft"
    try:
        with draft.open("xb") as file:
            file.write(body)
            file.flush()
            sync_file(file.fileno())
        draft.rename(folder / name)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(folder)
