"""What the database knows of the apps that have connected: who owns each handler, and their classes' shapes.

`Registry.read` and `refusals` write nothing. Only `record` does, and only what is new.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic_core import from_json, to_json

from postroom.model.errors import ConfigurationError
from postroom.model.messages import Message, stored_aliases, stored_name, stored_version
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import ClassShape
from postroom.wiring.shapes import Shape, renamed_fields
from postroom.wiring.wiring import Wiring

SQL = load_queries(__name__)


class Registry:
    """The records that concern one app. `recorded` has the shapes by stored name, oldest first."""

    def __init__(
        self, wiring: Wiring, owners: Mapping[str, str], recorded: Mapping[str, Sequence[ClassShape]]
    ) -> None:
        self._wiring = wiring
        self._owners = owners
        self._recorded = recorded

    @classmethod
    async def read(cls, database: Database, wiring: Wiring) -> Self:
        handlers = list(wiring.handler_modules)
        classes = [name for shape in wiring.shapes for name in _names(shape.cls)]
        owners: dict[str, str] = {}
        recorded: dict[str, list[ClassShape]] = {}
        rows = (
            await database.fetch(SQL["read"], handlers=handlers, classes=classes)
            if handlers or classes
            else []
        )
        for id, name, app, version, fields in rows:
            if id:
                recorded.setdefault(name, []).append(ClassShape(name, app, version, fields))
            else:
                owners[name] = app
        return cls(wiring, owners, recorded)

    def refusals(self) -> list[str]:
        """Why the app may not connect, each with its fix."""
        # Another app's class of the same name would look like a rename too, so that is said alone.
        return list(self._taken(self._owners)) or [
            text for shape in self._new_shapes() if (text := self._rename(shape))
        ]

    async def record(self, database: Database) -> None:
        """Raises ConfigurationError if another app has taken one of the names since the read."""
        wiring = self._wiring
        if names := [name for name in wiring.handler_modules if name not in self._owners]:
            rows = await database.execute(SQL["claim"], app=wiring.app, names=names)
            if taken := list(self._taken({row[0]: row[1] for row in rows})):
                raise ConfigurationError("\n".join(taken))
        # A known shape is recorded again after a rollback, so that the next change is compared with it.
        if shapes := [self._row(shape) for shape in wiring.shapes if not self._is_latest(shape)]:
            await database.execute(SQL["record"], shapes=to_json(shapes).decode())

    def _taken(self, owners: Mapping[str, str]) -> Iterator[str]:
        wiring = self._wiring
        taken: dict[str, list[str]] = {}
        for name, owner in sorted(owners.items()):
            if owner not in wiring.app_names and wiring.handler_modules[name] not in wiring.shared:
                taken.setdefault(owner, []).append(name)
        for owner, names in taken.items():
            yield (
                f"The app {wiring.app!r} has {', '.join(names)}, and so has the app {owner!r} in this "
                "database. They would split the messages and share the state.\n"
                "- If these are different things, give the module, class or projection another name.\n"
                "- If both apps have one module on purpose, or it has moved here, write "
                "app.include(module, shared=True).\n"
                f"- If this app was called {owner!r}, write App({wiring.app!r}, aliases=[{owner!r}]).\n"
                f"- If {owner!r} has it no more, run with that app: postroom forget MODULE:APP {names[0]}"
            )

    def _new_shapes(self) -> Iterator[Shape]:
        for shape in self._wiring.shapes:
            row = self._row(shape)
            if not any(each[2:] == row[2:] and self._is_own(each) for each in self._history(shape, row.name)):
                yield shape

    def _is_latest(self, shape: Shape) -> bool:
        row = self._row(shape)
        own = [each.fields for each in self._history(shape, row.name) if self._is_own(each)]
        return own[-1:] == [row.fields]

    def _rename(self, shape: Shape) -> str | None:
        """Compares a new shape with the app's latest of that version, under its name or else a former one."""
        cls, version = shape.cls, stored_version(shape.cls)
        history = [each for name in reversed(_names(cls)) for each in self._history(shape, name)]
        own = [each.fields for each in history if self._is_own(each)]
        if not own or self._row(shape).fields in own:
            return None
        others = [from_json(each.fields) for each in history if not self._is_own(each)]
        gone, came = renamed_fields(from_json(own[-1]), shape.fields, others)
        if not gone:
            return None
        return (
            f"{cls.__name__} has lost {', '.join(gone)} and gained {', '.join(came)}, but is still at "
            f"version {version}. If that is a rename, the stored values would be lost. Write "
            f"`class {cls.__name__}(..., version={version + 1})`, with an `upcast` that moves them. If the "
            "fields are unrelated, the new version alone confirms it."
        )

    def _history(self, shape: Shape, name: str) -> list[ClassShape]:
        """The shapes that were recorded for this kind of class under `name`, at its version."""
        version, is_message = stored_version(shape.cls), issubclass(shape.cls, Message)
        return [
            each
            for each in self._recorded.get(name, ())
            if each.version == version and bool(each.app) == is_message
        ]

    def _is_own(self, recorded: ClassShape) -> bool:
        return not recorded.app or recorded.app in self._wiring.app_names

    def _row(self, shape: Shape) -> ClassShape:
        cls = shape.cls
        app = self._wiring.app if issubclass(cls, Message) else ""
        return ClassShape(stored_name(cls), app, stored_version(cls), to_json(shape.fields).decode())


async def release_name(database: Database, name: str, *, is_read_model: bool) -> None:
    """Frees the name of a handler or read model that was forgotten, for any app to take."""
    await database.execute(SQL["release"], name=name, is_read_model=is_read_model)


def _names(cls: type) -> tuple[str, ...]:
    """Its stored name, then its former ones from the latest back."""
    return (stored_name(cls), *reversed(stored_aliases(cls)))
