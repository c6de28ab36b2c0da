"""`postroom serve`: the HTTP API and the console, with a worker."""

import asyncio
import os
import secrets
import socket
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass

import click

from postroom.app import App
from postroom.cli.output import log, log_level_option, log_to_stderr
from postroom.cli.processes import stop_signals
from postroom.cli.target import Target, target_options
from postroom.model.errors import ConfigurationError, require_extra
from postroom.slips.remote_wire import ReplyAddresses
from postroom.storage.loops import run_on_new_loop
from postroom.storage.urls import full_url

_GRACE = 5  # seconds for open requests at a shutdown


@dataclass(frozen=True)
class Credentials:
    tokens: dict[str, str]
    admins: list[str]
    groups: dict[str, list[str]]
    made_up: bool


async def serve_app(
    app: App,
    url: str,
    listener: socket.socket,
    credentials: Credentials,
    *,
    no_worker: bool,
    beside: Callable[[], Coroutine[None, None, None]] | None = None,
) -> None:
    """Serve until a signal comes, or until `beside`, which runs meanwhile, ends."""
    import uvicorn

    from postroom.web import create_app

    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    server: uvicorn.Server | None = None

    def stop() -> None:
        if server:
            server.should_exit = True
        elif task:  # it may be waiting for the database
            task.cancel()

    # uvicorn takes the signals while it serves, and raises them again when it has stopped.
    with stop_signals(lambda: loop.call_soon_threadsafe(stop)):
        async with app.connect(url) if no_worker else app.run(url) as bus:
            bus._runtime.part(ReplyAddresses).served = _address(listener)
            api = create_app(
                bus, tokens=credentials.tokens, admins=credentials.admins, groups=credentials.groups
            )
            # Keep no access log: it would hold reply addresses, which are credentials.
            config = uvicorn.Config(
                api,
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                timeout_graceful_shutdown=_GRACE,
            )
            server = uvicorn.Server(config)
            log.info("%s is on %s, with %s worker.", app.name, full_url(url), "no" if no_worker else "a")
            if credentials.made_up:
                [actor] = credentials.admins
                secret = credentials.tokens[actor]
                click.echo(
                    f"POSTROOM_TOKENS is not set. The token of the admin {actor!r}, for this run: {secret}"
                )
            click.echo(f"Serving {app.name} at {_address(listener)}")
            click.echo(f"The console is at {_address(listener)}/console/")
            other = asyncio.create_task(beside() if beside else asyncio.Event().wait())
            other.add_done_callback(lambda _: stop())
            try:
                await server.serve([listener])
            finally:
                other.cancel()
                with suppress(asyncio.CancelledError):
                    await other
    log.info("Stopped.")


def require_web(feature: str) -> None:
    for package in ("starlette", "uvicorn", "jinja2"):
        require_extra(feature, package, "web")


def read_credentials(default_admin: str = "admin") -> Credentials:
    admins, groups = _entries("POSTROOM_ADMINS"), _read_groups()
    tokens: dict[str, str] = {}
    for number, entry in enumerate(_entries("POSTROOM_TOKENS"), 1):
        actor, _, secret = (part.strip() for part in entry.partition(":"))
        if not (actor and secret):  # the entry itself may be a secret
            raise ConfigurationError(f"Entry {number} of POSTROOM_TOKENS is not of the form actor:secret.")
        if tokens.setdefault(actor, secret) != secret:
            raise ConfigurationError(f"POSTROOM_TOKENS gives {actor!r} two secrets. An actor has one.")
    if tokens:
        return Credentials(tokens, admins, groups, made_up=False)
    admin = admins[0] if admins else default_admin
    return Credentials({admin: secrets.token_urlsafe(32)}, [admin], groups, made_up=True)


def _read_groups() -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for number, entry in enumerate(_entries("POSTROOM_GROUPS"), 1):
        group, _, listed = (part.strip() for part in entry.partition(":"))
        members = [member.strip() for member in listed.split("+")]
        if not (group and all(members)):
            raise ConfigurationError(
                f"Entry {number} of POSTROOM_GROUPS is not of the form group:actor+actor."
            )
        groups.setdefault(group, []).extend(members)
    return groups


def _entries(variable: str) -> list[str]:
    return [entry.strip() for entry in os.environ.get(variable, "").split(",") if entry.strip()]


def bind(host: str, port: int) -> socket.socket:
    """Listen on the port. Call it before the worker starts, so that a port in use is a plain error."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Give another --port."
        ) from error
    # Turn off Nagle's algorithm for every connection, or each body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@click.command()
@target_options
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    help="Where to listen. Default: 127.0.0.1, this machine only.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8000,
    help="The port to listen on. Default: 8000. 0 picks a free one.",
)
@click.option("--no-worker", is_flag=True, help="Only store messages, for workers elsewhere.")
@log_level_option
def serve(target: Target, host: str, port: int, no_worker: bool, log_level: str) -> None:
    """Serve the HTTP API and the console, and run the app's handlers.

    Tokens come from $POSTROOM_TOKENS (actor:secret,...), admins from $POSTROOM_ADMINS (actor,...) and groups
    from $POSTROOM_GROUPS (group:actor+actor,...). With no tokens set, it makes up an admin's and prints it.
    """
    require_web("postroom serve")
    if not host.strip():  # as from an unset variable; a socket takes it for every interface
        raise click.BadParameter("it is empty.", param_hint="'--host'")
    credentials = read_credentials()
    url = target.url  # imports the app: before a loop runs, and before logging is set up
    log_to_stderr(log_level)
    with bind(host, port) as listener, suppress(asyncio.CancelledError):
        run_on_new_loop(url, serve_app(target.app, url, listener, credentials, no_worker=no_worker))
