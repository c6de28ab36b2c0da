"""Runs postroom's own statements on a handle's PostgreSQL connection, from the event loop.

libpq never blocks here, so even a synchronous connection needs no thread. Going to one and back would
cost more than the statement.
"""

import asyncio
from collections.abc import Sequence

import psycopg
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGconn, PGresult


async def exchange(connection: PGconn, sql: bytes, parameters: Sequence[bytes], encoding: str) -> PGresult:
    """Returns the last result, or raises psycopg's error. With parameters, `sql` is one statement.

    The caller holds the connection's lock. If this is cancelled, the connection is fit only to be closed.
    """
    if parameters:
        connection.send_query_params(sql, parameters)
    else:
        connection.send_query(sql)
    while connection.flush():
        await _until_ready(connection.socket, to_write=True)
        connection.consume_input()
    results: list[PGresult] = []
    try:
        while result := await _next_result(connection):
            results.append(result)
    except psycopg.Error:
        if not any(map(_is_error, results)):  # otherwise the server has said why it hung up
            raise
    if failure := next(filter(_is_error, results), None):
        raise error_from_result(failure, encoding=encoding)
    return results[-1]


def _is_error(result: PGresult) -> bool:
    return result.status == ExecStatus.FATAL_ERROR


async def _next_result(connection: PGconn) -> PGresult | None:
    while connection.is_busy():
        await _until_ready(connection.socket)
        connection.consume_input()
    return connection.get_result()


async def _until_ready(socket: int, *, to_write: bool = False) -> None:
    """Waits until the socket can be read or, with `to_write`, written."""
    loop = asyncio.get_running_loop()
    ready: asyncio.Future[None] = loop.create_future()

    def wake() -> None:
        if not ready.done():
            ready.set_result(None)

    loop.add_reader(socket, wake)
    try:
        if to_write:
            loop.add_writer(socket, wake)
        await ready
    finally:
        loop.remove_reader(socket)
        if to_write:
            loop.remove_writer(socket)
