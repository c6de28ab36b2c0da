"""The listener for file://."""

import asyncio

from postroom.transports.arrivals import Receive, store
from postroom.transports.folder.address import parse_address
from postroom.transports.folder.inbox import Inbox

_POLL_INTERVAL = 0.2  # seconds; a network share tells nobody of a new file


class FolderListener:
    def __init__(self, url: str) -> None:
        self._address = parse_address(url)

    async def run(self, receive: Receive) -> None:
        inbox = Inbox(self._address)
        while True:
            names, idle = iter(await asyncio.to_thread(inbox.names)), True
            while files := await asyncio.to_thread(inbox.read, names):
                reasons = await store(receive, [file.arrival for file in files])
                await asyncio.to_thread(inbox.clear, files, reasons)
                idle = False
            if idle:
                await asyncio.sleep(_POLL_INTERVAL)
