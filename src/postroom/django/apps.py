"""What INSTALLED_APPS finds."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.apps import AppConfig
from django.db import connections

from postroom.django.settings import database_alias
from postroom.django.shared import disconnect
from postroom.model.errors import ConfigurationError


class PostroomConfig(AppConfig):  # type: ignore[misc, unused-ignore]
    name = "postroom.django"
    label = "postroom"

    def ready(self) -> None:
        """Close the bus before a test database is dropped, which PostgreSQL refuses while it is in use.

        Django sends no signal for that, so this wraps the method that test runners call.
        """
        with suppress(ConfigurationError):  # the first use of the bus reports it
            creation: Any = connections[database_alias()].creation
            creation.destroy_test_db = partial(_after_disconnecting, creation.destroy_test_db)


def _after_disconnecting(destroy: Callable[..., None], *args: Any, **options: Any) -> None:
    disconnect()
    destroy(*args, **options)
