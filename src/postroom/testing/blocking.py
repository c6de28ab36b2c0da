"""SyncHarness. Its types are in blocking.pyi, which `make stubs` writes."""

import functools
from datetime import datetime
from typing import Any

from postroom.blocking.bus import SyncBus
from postroom.blocking.connection import SyncConnection
from postroom.model.errors import ConfigurationError
from postroom.testing.harness import Harness, M


class SyncHarness(SyncBus, of=Harness):
    """`Harness` with blocking methods, and the same arguments. It opens in `with` or on first use, once."""

    @functools.wraps(Harness.__init__, assigned=())
    def __init__(self, *args: Any, **options: Any) -> None:
        harness = self._harness = Harness(*args, **options)

        def url() -> str:
            if harness._closing:
                raise ConfigurationError("A SyncHarness opens once. Make a new one for each `with` block.")
            return harness._url

        super().__init__(SyncConnection(lambda _: harness, url, once=True))

    @property
    def now(self) -> datetime:
        """The virtual time, in UTC. Delays and `Context.now` follow it, and `datetime.now` does not."""
        return self._harness.now

    def messages(self, kind: type[M]) -> list[M]:
        """What was sent, published or emitted of this class and its subclasses, in log order.

        A delayed message counts once it is due. It reads memory, so it also works after the `with` block.
        """
        if not self._harness._closing:
            self._connection.caller()[0].release()
        return self._harness.messages(kind)
