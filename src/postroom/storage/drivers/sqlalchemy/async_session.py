"""A SQLAlchemy AsyncSession as a handle."""

from collections.abc import Awaitable, Callable
from typing import Any

from sqlalchemy import Engine
from sqlalchemy.ext import asyncio as sqlalchemy_asyncio
from sqlalchemy.util import greenlet_spawn

from postroom.storage.drivers.sqlalchemy.session import ENGINE_OPTIONS, SessionAdapter


class AsyncSession(sqlalchemy_asyncio.AsyncSession):
    async def __aexit__(self, kind: object, *exception: object) -> None:
        if kind is None:
            await self.close()


class AsyncSessionAdapter(SessionAdapter):
    _lent: AsyncSession | None = None

    @property
    def lent(self) -> Any:
        return self._lent

    async def close(self) -> None:
        try:
            await super().close()
        finally:  # SQLAlchemy warns of an async connection that is left to the garbage collector
            await self._in_orm(self._close_session)

    def _in_orm(self, function: Callable[[], None]) -> Awaitable[None]:
        return greenlet_spawn(function)

    def _new_engine(self) -> Engine:
        return sqlalchemy_asyncio.create_async_engine(
            self._url, async_creator=self._driver, **ENGINE_OPTIONS
        ).sync_engine

    async def _driver(self) -> Any:
        return self.handle

    def _open_session(self) -> None:
        super()._open_session()
        made: Any = lambda **options: self._session  # noqa: E731
        self._lent = AsyncSession(sync_session_class=made)
