# Written by `make stubs` from the async classes. Do not edit.

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from postroom.app import App
from postroom.blocking.bus import SyncBus
from postroom.model.durations import Duration
from postroom.model.messages import Event
from postroom.streams.aggregate import EventSource
from postroom.testing.harness import M

class SyncHarness(SyncBus):
    """`Harness` with blocking methods, and the same arguments. It opens in `with` or on first use, once."""

    def __init__(
        self,
        app: App,
        *,
        url: str | None = None,
        provide: Mapping[Any, object] | None = None,
        allow_failures: bool = False,
        start: datetime | None = None,
    ) -> None: ...
    @property
    def now(self) -> datetime:
        """The virtual time, in UTC. Delays and `Context.now` follow it, and `datetime.now` does not."""

    def messages(self, kind: type[M]) -> list[M]:
        """What was sent, published or emitted of this class and its subclasses, in log order.

        A delayed message counts once it is due. It reads memory, so it also works after the `with` block.
        """

    def given(self, kind: type[EventSource], id: str, *events: Event) -> None:
        """Add history to an aggregate's stream, all or none, stamped with the virtual time.

        It counts as handled long ago: handlers, sagas and `messages` do not see it. Views and projections do,
        as they show the whole log. An event that the aggregate cannot apply raises here.
        """

    def advance(self, duration: Duration) -> None:
        """Move the clock on. Timers fire in order, each at its own time, also those set on the way.

        The app comes to rest between them, so the cost follows their number and not the duration. The clock
        ends later than asked if a retry, a rate limit or a batch is still waiting then. At the end it prunes
        what is older than the app's `retention`.
        """

    def drain(self, *, timeout: Duration = ...) -> None:
        """Run the app to rest. Only a commit made elsewhere, as on another connection, calls for this.

        Raises `TimeoutError` after `timeout`, which passes in real time.
        """
