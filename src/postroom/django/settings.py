"""The app and the database that Django's settings name. Both are read when asked for, never on import."""

from collections.abc import Awaitable, Callable
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, Error, connections

from postroom.app import App
from postroom.cli.target import load_app
from postroom.context import Call
from postroom.model.errors import ConfigurationError, nearest
from postroom.storage.drivers.django import recycle_connections, url_of


def database_url() -> str:
    """The URL of the database that `POSTROOM_DATABASE` names ("default"), for `App.connect` or `App.run`.

    In tests it is that of the test database. It holds the password if the settings do, and it does not
    connect. Raises `ConfigurationError` for an unknown alias, or a database that postroom cannot share.
    """
    return url_of(connections[database_alias()])


def database_alias() -> str:
    alias = str(getattr(settings, "POSTROOM_DATABASE", DEFAULT_DB_ALIAS))
    if alias not in connections:
        raise ConfigurationError(
            f"POSTROOM_DATABASE is {alias!r}, which is not a key of DATABASES.{nearest(alias, connections)}"
        )
    return alias


def app_spec() -> str:
    spec = getattr(settings, "POSTROOM_APP", None)
    if not isinstance(spec, str):
        raise ConfigurationError(
            f'The setting POSTROOM_APP must name your App, as in "shop.handlers:app". It is {spec!r:.80}.'
        )
    return spec


def project_app() -> App:
    app = load_app(app_spec())
    if _reconnect not in app._declared.behaviors:
        app.behavior(_reconnect)
    return app


async def _reconnect(call: Call, call_next: Callable[[], Awaitable[Any]]) -> Any:
    """The async ORM runs on a thread of asgiref's, where nothing else would replace a broken connection."""
    try:
        return await call_next()
    except Error:
        await sync_to_async(recycle_connections)()
        raise
