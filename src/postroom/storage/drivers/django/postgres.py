"""Django's connection as a handle, on PostgreSQL."""

from collections.abc import Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

from psycopg.conninfo import conninfo_to_dict

from postroom.storage.drivers.django.adapter import DjangoAdapter
from postroom.storage.drivers.postgres import Connection, SyncAdapter

_ADDRESS = {"service": "", "host": "", "hostaddr": "", "port": "5432", "dbname": ""}


class DjangoPostgresAdapter(DjangoAdapter, SyncAdapter):
    def _is_ours(self, wrapper: Any) -> bool:
        ours = _address(conninfo_to_dict(self._database.server.conninfo))
        return wrapper.vendor == "postgresql" and _address(wrapper.get_connection_params()) == ours

    def _rig(self, wrapper: Any) -> None:
        connect = partial(Connection.connect, self._database.server.conninfo)  # with our keepalives
        wrapper.Database = SimpleNamespace(**{**vars(wrapper.Database), "connect": connect})

    def _new_connection(self) -> Any:
        connection = self._connect_django()
        connection.autocommit = False
        return connection


def _address(parameters: Mapping[str, Any]) -> list[str]:
    return [str(parameters.get(name) or default) for name, default in _ADDRESS.items()]
