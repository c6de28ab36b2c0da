"""SyncBus and its parts. Their types are in bus.pyi, which `make stubs` writes."""

from typing import Self

from postroom.admin import Admin
from postroom.blocking.connection import SyncConnection
from postroom.blocking.deriving import Derived
from postroom.bus import Bus
from postroom.sagas.instances import Sagas
from postroom.schedules.schedules import Schedules
from postroom.slips.queries import Slips
from postroom.streams.store import EventStore
from postroom.views.view import Views
from postroom.workflows.workflows import Workflows
from postroom.worklist import Worklist


class SyncEventStore(Derived, of=EventStore):
    """`EventStore` with blocking methods. Get it as `streams` of a `SyncBus`."""


class SyncViews(Derived, of=Views):
    """`Views` with blocking methods. Get it as `views` of a `SyncBus`."""


class SyncSagas(Derived, of=Sagas):
    """`Sagas` with blocking methods. Get it as `sagas` of a `SyncBus`."""


class SyncSlips(Derived, of=Slips):
    """`Slips` with blocking methods. Get it as `slips` of a `SyncBus`."""


class SyncWorklist(Derived, of=Worklist):
    """`Worklist` with blocking methods. Get it as `worklist` of a `SyncBus`."""


class SyncSchedules(Derived, of=Schedules):
    """`Schedules` with blocking methods. Get it as `schedules` of a `SyncBus`."""


class SyncWorkflows(Derived, of=Workflows):
    """`Workflows` with blocking methods. Get it as `workflows` of a `SyncBus`."""


class SyncAdmin(Derived, of=Admin):
    """`Admin` with blocking methods. Get it as `admin` of a `SyncBus`."""


class SyncBus(Derived, of=Bus):
    """`Bus` and its parts with blocking methods. Get one from `App.connect_sync` or `App.run_sync`.

    The arguments and guarantees are the same. `async with` becomes `with`, and `async for` becomes `for`.

    Open it in a `with` block, or keep it in a global: then the first call connects, and it closes at exit.
    Threads may share it, and a forked process gets connections of its own.

    It costs a thread, and each call a hop to that thread and back. Ctrl-C
    interrupts a call, and leaves the bus usable.
    """

    def __init__(self, connection: SyncConnection) -> None:
        super().__init__(connection)
        self.streams = SyncEventStore(connection, "streams")
        self.views = SyncViews(connection, "views")
        self.sagas = SyncSagas(connection, "sagas")
        self.slips = SyncSlips(connection, "slips")
        self.worklist = SyncWorklist(connection, "worklist")
        self.schedules = SyncSchedules(connection, "schedules")
        self.workflows = SyncWorkflows(connection, "workflows")
        self.admin = SyncAdmin(connection, "admin")

    def __enter__(self) -> Self:
        """Connect now. The end of the outermost block closes the bus."""
        self._connection.enter()
        return self

    def __exit__(self, *exc: object) -> None:
        self._connection.exit()

    def close(self) -> None:
        """Disconnect. With a worker, it first waits up to 10 seconds for running handlers.

        Calls then raise `Unavailable`, until a new `with`. Closing again does nothing.
        """
        self._connection.close()
