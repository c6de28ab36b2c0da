"""The app and the database that Django's settings name. Both are read when asked for, never on import."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.signals import connection_created
from django.utils.module_loading import import_string

from postroom.app import App
from postroom.cli.target import load_app
from postroom.context import Call
from postroom.model.errors import ConfigurationError, nearest
from postroom.module import Module
from postroom.storage.drivers.django import recycle_connections, url_of

# Django's connections on all threads, by id. Unlike a WeakSet, it can be listed while a thread adds one.
_connected: WeakValueDictionary[int, Any] = WeakValueDictionary()

_tasks = Module("django.tasks")
_tasks_only = App("django")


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


def app_spec() -> str | None:
    """None in a project that has only tasks."""
    spec = getattr(settings, "POSTROOM_APP", None)
    if spec is None and task_backends():
        return None
    if not isinstance(spec, str):
        raise ConfigurationError(
            f'The setting POSTROOM_APP must name your App, as in "shop.handlers:app". It is {spec!r:.80}.'
        )
    return spec


def task_backends() -> list[Any]:
    """The PostroomBackends in TASKS. They are known by a method, as their class needs the task API."""
    configured = getattr(settings, "TASKS", None)
    found = []
    for alias, params in configured.items() if isinstance(configured, dict) else ():
        # Before Django 6, a setting of this name may be the project's own.
        if isinstance(params, dict) and isinstance(params.get("BACKEND"), str):
            with suppress(ImportError):  # Django reports it
                if hasattr(backend := import_string(params["BACKEND"]), "_task_queues"):
                    found.append(backend(alias=alias, params=params))
    return found


def project_app() -> App:
    spec = app_spec()
    app = _tasks_only if spec is None else load_app(spec)
    _tasks._declared.handlers = [queue for each in task_backends() for queue in each._task_queues()]
    if _tasks._declared.handlers and _tasks not in app._included:
        app.include(_tasks, shared=True)  # so that they pass to an App that the project adds later
    if _reconnect not in app._declared.behaviors:
        app.behavior(_reconnect)
        connection_created.connect(_note_connection)
    return app


async def _reconnect(call: Call, call_next: Callable[[], Awaitable[Any]]) -> Any:
    """Replaces a broken connection of the async ORM, whose thread is asgiref's and so gets no upkeep.

    It goes by Django's own record of errors, since a handler may have wrapped or swallowed the exception.
    """
    if failed := [each for ref in _connected.valuerefs() if (each := ref()) and each.errors_occurred]:
        await sync_to_async(_recycle)(failed)
    return await call_next()


def _recycle(failed: list[Any]) -> None:
    recycle_connections()
    own = connections.all(initialized_only=True)
    for each in failed:
        if each not in own or each.connection is None:
            _connected.pop(id(each), None)


def _note_connection(connection: Any, **_: object) -> None:
    _connected[id(connection)] = connection
