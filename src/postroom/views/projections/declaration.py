"""Checks a projection: its functions when the app is wired, and its handles when the store is known."""

from dataclasses import dataclass

from postroom.engine.runtime import Runtime
from postroom.engine.wiring.declarations import Declarations
from postroom.engine.wiring.injection import Injector
from postroom.engine.wiring.signatures import Signature
from postroom.model.errors import ConfigurationError
from postroom.views.follower import Follower
from postroom.views.projections.functions import Function
from postroom.views.projections.projection import Projection
from postroom.views.projections.tables import Tables


@dataclass(frozen=True, slots=True)
class ProjectionDeclaration:
    projection: Projection

    def service(self, module: Declarations, injector: Injector) -> Follower:
        name, applying, resetting = self.projection.name, self.projection._on, self.projection._reset
        on = [Function(name, each, module, injector, takes_event=True) for each in applying]
        reset = [Function(name, resetting, module, injector, takes_event=False)] if resetting else []
        if not on:
            injector.mistakes.append(
                f"The projection {name} applies no event. Mark a function with its `on`."
            )
        if not reset:
            injector.mistakes.append(
                f"The projection {name} has no reset, so a rebuild would apply every event a second time. "
                "Mark a function that creates or empties its tables with its `reset`."
            )
        if on and not any(each.takes_handle for each in on):
            injector.mistakes.append(
                f"No `on` function of the projection {name} takes a database handle, so nothing would commit "
                "with its checkpoint. Add a parameter such as `db: sqlite3.Connection` or "
                "`db: psycopg.Connection`."
            )
        return _Follower(Tables(name, applying[0] if applying else Signature(Projection), on, reset))


class _Follower(Follower):
    model: Tables

    async def join(self, runtime: Runtime, worker: str | None) -> None:
        dialect, on = runtime.database.dialect, self.model.on
        mistakes = [text for each in (*on, *self.model.resets) if (text := each.unsuited(dialect))]
        users = {kind.name: each.name for each in on if (kind := each.kind(dialect))}
        if len(users) > 1:
            mistakes.append(
                f"{' and '.join(f'{user} asks for a {kind}' for kind, user in users.items())}, but the `on` "
                "functions of a projection share a transaction. Make them all `def` or all `async def`."
            )
        if mistakes:
            raise ConfigurationError("\n".join(mistakes))
        await super().join(runtime, worker)
