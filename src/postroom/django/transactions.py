"""What a call on Django's bus does while its thread has a transaction open."""

from typing import Any, cast

from django.db import connections

from postroom.blocking.bus import SyncBus
from postroom.blocking.deriving import Derived
from postroom.django.settings import database_alias
from postroom.model.errors import ConfigurationError

# The methods that write nothing and wait for no worker. Any other must join the transaction, or is refused.
_READS = {"dead_letters", "events", "find", "get", "history", "load", "observe", "outcome", "status", "trace"}
_WAITS = {"advance", "call", "drain", "wait"}
_OUTSIDE = "outside atomic(); under ATOMIC_REQUESTS, mark the view with @transaction.non_atomic_requests."


def follow_transactions(bus: SyncBus) -> None:
    """Makes each call on `bus`, and on its parts, heed the calling thread's transaction."""
    cast(Derived, bus)._connection.open_transaction = _open_transaction


def _open_transaction(method: str, can_join: bool) -> Any:
    """The connection to the bus's database, if it is in a transaction.

    Raises if the call would commit ahead of a transaction, or wait for work that this may hold up.
    """
    open_ones = {each.alias: each for each in connections.all(initialized_only=True) if _is_open(each)}
    if not open_ones:
        return None
    alias, name = database_alias(), method.rpartition(".")[2]
    if name in _READS or (can_join and alias in open_ones):
        return open_ones.get(alias)
    if name in _WAITS:
        raise ConfigurationError(
            f"bus.{method} cannot wait inside a transaction: no worker sees its messages and rows, or gets "
            f"its locks, until it commits. Use bus.send, or make this call {_OUTSIDE}"
        )
    if can_join:
        other = next(iter(open_ones))
        raise ConfigurationError(
            f"bus.{method} would commit ahead of the transaction on the database {other!r}, since the bus is "
            f"on {alias!r}. Call it from transaction.on_commit(..., using={other!r}), or pass "
            f"using=connections[{alias!r}] if it should commit at once."
        )
    instead = "Use bus.streams.edit, which can, or call" if name == "update" else "Call"
    raise ConfigurationError(
        f"bus.{method} cannot join a transaction, so it would commit ahead of yours and outlast a rollback. "
        f"{instead} it from transaction.on_commit, or {_OUTSIDE}"
    )


def _is_open(wrapper: Any) -> bool:
    """Whether its writes wait for a commit: inside `atomic()`, or with autocommit off."""
    if wrapper.connection is None:
        return bool(wrapper.in_atomic_block or not wrapper.settings_dict["AUTOCOMMIT"])
    return bool(wrapper.in_atomic_block or not wrapper.autocommit)
