"""The one blocking bus of a Django process."""

from typing import Any, cast

from postroom.blocking.bus import SyncBus
from postroom.django.settings import app_spec, database_url, project_app
from postroom.django.transactions import follow_transactions


class SharedBus:
    """Passes everything on to a SyncBus for the settings as they are now. Tests change them."""

    def __init__(self) -> None:
        self._buses: dict[tuple[str | None, str], SyncBus] = {}
        self._stand_in: SyncBus | None = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # pytest and mock probe whatever a module holds
            raise AttributeError(name)
        return getattr(self._stand_in or self._for_settings(), name)

    def _for_settings(self) -> SyncBus:
        key = app_spec(), database_url()
        if known := self._buses.get(key):
            return known
        new = project_app().connect_sync(key[1])
        follow_transactions(new)
        # No lock, which a fork could leave held: the loser of a race has not connected, and is dropped.
        return self._buses.setdefault(key, new)


shared = SharedBus()
bus = cast(SyncBus, shared)
"""The process's `SyncBus` for `POSTROOM_APP` on Django's database. All threads may share it.

It reads the settings when it is used, connects on first use and runs no worker. It needs no `with`.

Inside `atomic()`, each method that takes `using` joins that transaction by itself. Other writes, and `call`,
`wait` and `drain`, raise `ConfigurationError` there.
"""


def disconnect() -> None:
    """Close the connections of `bus`, as is needed before you drop its database.

    Its next use connects again. Django's own connections are left as they are.
    """
    while shared._buses:
        shared._buses.popitem()[1].close()
