"""The transport for file://: one file for each message, in a folder that both sides can reach."""

import asyncio
import time
import uuid
from collections.abc import Mapping

from postroom.storage.objects.folder import sync_file, sync_folder
from postroom.transports.folder.address import make_folder, parse_address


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
