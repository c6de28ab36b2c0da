"""A SQLAlchemy Session as a handle, on top of a guarded driver connection."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, ClassVar, NoReturn

from sqlalchemy import Connection, Engine, RootTransaction, StaticPool, create_engine, orm
from sqlalchemy.exc import SQLAlchemyError

from postroom.model.errors import PostroomError
from postroom.storage.drivers.adapter import Adapter, Guarded, misuse

# Nothing may roll back as a connection goes to and from the pool.
ENGINE_OPTIONS: dict[str, Any] = {"poolclass": StaticPool, "pool_reset_on_return": None}
_MOST_FLUSHES = 100


class Session(Guarded, orm.Session):
    def begin(self, nested: bool = False) -> orm.SessionTransaction:
        if not nested:
            self.refuse("called begin() on its database handle, which is in a transaction already")
        return super().begin(nested=True)

    def reset(self) -> NoReturn:
        self.refuse("called reset() on its database handle")

    def invalidate(self) -> NoReturn:
        self.refuse("called invalidate() on its database handle")


class SessionAdapter(Adapter):
    """Goes before a driver's adapter, which begins and ends the transaction. Each has a new Session."""

    _url: ClassVar[str]
    _engine: Engine | None = None
    _root: RootTransaction | None = None
    _session: Session | None = None

    @property
    def lent(self) -> Any:
        return self._session

    async def begin(self, idle_timeout: float) -> None:
        await super().begin(idle_timeout)  # type: ignore[safe-super]
        try:
            await self._in_orm(self._open_session)
        except SQLAlchemyError as error:
            raise self.fault(error) or error from error.__cause__

    async def flush(self) -> None:
        await self._in_orm(self._flush)

    async def commit(self) -> None:
        await self._in_orm(self._close_session)
        await super().commit()  # type: ignore[safe-super]

    def fault(self, error: Exception | None) -> PostroomError | None:
        if self._session and self._session.refused:
            return self._session.refused
        fault: PostroomError | None = super().fault(error)  # type: ignore[safe-super]
        if fault or error or not (self._root and self._session):
            return fault
        if self._root.is_active and self._session.is_active and not self._root.connection.invalidated:
            return None
        return misuse("went on after its Session had been rolled back, as it is when a flush fails")

    def _in_orm(self, function: Callable[[], None]) -> Awaitable[None]:
        return self.in_thread(function)

    def _new_engine(self) -> Engine:
        return create_engine(self._url, creator=lambda: self.handle, **ENGINE_OPTIONS)

    def _connect_orm(self) -> Connection:
        if self._engine is None:
            self._engine = self._new_engine()
            dialect: Any = self._engine.dialect
            # The connection is the adapter's to end. `fault` finds out about a rollback.
            dialect.do_rollback = dialect.do_close = dialect.do_terminate = lambda connection: None
            dialect.do_commit = lambda connection: self.handle.commit()  # which refuses
        return self._engine.connect()

    def _open_session(self) -> None:
        connection = self._connect_orm()
        self._root = connection.begin()
        self._session = Session(connection, join_transaction_mode="rollback_only")

    def _flush(self) -> None:
        """All that Session.commit would write."""
        session = self._session
        assert session
        while savepoint := session.get_nested_transaction():
            savepoint.commit()
        for _ in range(_MOST_FLUSHES):
            if not (session.new or session.deleted or session.dirty):
                return
            session.flush()
        raise orm.exc.FlushError(f"The Session still has changes after {_MOST_FLUSHES} flushes.")

    def _close_session(self) -> None:
        session, root, self._session, self._root = self._session, self._root, None, None
        if session and root:
            with suppress(SQLAlchemyError):  # a savepoint cannot be undone on a lost connection
                orm.Session.close(session)
            root.connection.close()
