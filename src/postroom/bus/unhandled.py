"""Commands and steps that wait because nothing handles them, which is no error and would go unnoticed."""

import logging
from contextlib import suppress

from postroom.admin.wording import consumer_of, nearest_handled
from postroom.engine.runtime import Runtime
from postroom.model.errors import Unavailable
from postroom.storage.progress import read_unknown_commands

logger = logging.getLogger("postroom")

_NAMES_SHOWN = 10


class Unhandled:
    """A part of a bus. `names` are those that it has warned of."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.names: set[str] = set()

    async def warn(self) -> None:
        """Of each name once. Call it at rest, while this app's worker is alive."""
        with suppress(Unavailable):
            found = await read_unknown_commands(self._runtime.database)
            if new := sorted(found - self.names - self._runtime.wiring.routes.keys()):
                self.names.update(new)
                more = f" And {len(new) - _NAMES_SHOWN:,} more." if len(new) > _NAMES_SHOWN else ""
                advice = "".join(map(self.advice, new[:_NAMES_SHOWN]))
                logger.warning("Work is left waiting, as no live worker knows it.%s%s", advice, more)

    def advice(self, name: str) -> str:
        """For a command or a route that this app lacks."""
        return (
            f" This app has no {consumer_of(name)} for {name}: register one, or include the module that has it, "
            f"unless it is another app's.{nearest_handled(name, self._runtime.wiring.routes)}"
        )
