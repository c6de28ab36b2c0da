"""`postroom serve`: the HTTP API and the console, with a worker."""

import asyncio
from contextlib import suppress

import click

from postroom.cli.logs import log_level_option, log_to_stderr
from postroom.cli.options import target_options
from postroom.cli.serve import bind, read_credentials, require_web, serve_app
from postroom.cli.target import Target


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

    Tokens come from $POSTROOM_TOKENS (actor:secret,...) and admins from $POSTROOM_ADMINS (actor,...).
    With no tokens set, it makes up an admin's and prints it.
    """
    require_web("postroom serve")
    if not host.strip():  # as from an unset variable; a socket takes it for every interface
        raise click.BadParameter("it is empty.", param_hint="'--host'")
    credentials = read_credentials()
    url = target.url  # imports the app: before a loop runs, and before logging is set up
    log_to_stderr(log_level)
    with bind(host, port) as listener, suppress(asyncio.CancelledError):
        asyncio.run(serve_app(target.app, url, listener, credentials, no_worker=no_worker))
