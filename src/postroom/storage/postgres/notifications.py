"""Wake-ups between processes. They may be lost: polling is the guarantee."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

import psycopg

from postroom.model.errors import PostroomError
from postroom.storage.postgres.connections import Server

CHANNEL = "postroom"
# NOTIFY holds a server-wide lock through its commit, so a process sends at most one in this time.
_SPACING = 0.005
_NO_MESSAGES = "-"


class Notifications:
    def __init__(
        self,
        server: Server,
        notify: Callable[[str], Awaitable[object]],
        on_notification: Callable[[bool], None],
    ) -> None:
        self._server = server
        self._notify = notify
        self._on_notification = on_notification
        self._sender_id = secrets.token_hex(8)
        self._pending = False
        self._appended = False
        self._sending: asyncio.Task[None] | None = None
        self._listening: asyncio.Task[None] | None = None

    def send(self, *, appended: bool) -> None:
        """Wakes other processes. Only if messages were `appended` do workers read the log before a tick."""
        self._pending = True
        self._appended |= appended
        if self._sending is None:
            self._sending = asyncio.create_task(self._send(), name="postroom notifications")

    def listen(self) -> None:
        if self._listening is None:
            self._listening = asyncio.create_task(self._listen(), name="postroom listener")

    async def close(self) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])
        if sending := self._sending:  # a short-lived sender's last notification still goes out
            await asyncio.wait([sending], timeout=1)
            sending.cancel()
            await asyncio.wait([sending])

    async def _send(self) -> None:
        try:
            while self._pending:
                payload = self._sender_id + ("" if self._appended else _NO_MESSAGES)
                self._pending = self._appended = False
                with suppress(PostroomError):
                    await self._notify(payload)
                await asyncio.sleep(_SPACING)
        finally:
            self._sending = None

    async def _listen(self) -> None:
        while True:
            with suppress(PostroomError, psycopg.Error):
                connection = await self._server.connect()
                try:
                    # A pooler would keep the LISTEN, and pass notifications to the session's later clients.
                    if not connection.is_direct:
                        return
                    await connection.execute(f"LISTEN {CHANNEL}")
                    self._on_notification(True)  # for whatever was missed while away
                    async for notice in connection.notifies():
                        if not notice.payload.startswith(self._sender_id):
                            self._on_notification(not notice.payload.endswith(_NO_MESSAGES))
                finally:
                    await connection.close()
            await asyncio.sleep(0.5)
