"""The log of a command that keeps running."""

import logging

import click

from postroom.cli.text import plain_lines, without_passwords
from postroom.engine.telemetry.logs import FIELDS, LogFilter

log = logging.getLogger("postroom.cli")

log_level_option = click.option(
    "--log-level",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="info",
    help="The least that is logged. Default: info. It is ignored if the app sets up logging itself.",
)


class _Formatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        fields = [f"{name}={value!r}" for name in FIELDS if (value := getattr(record, name, None))]
        return super().formatMessage(record) + (f" [{' '.join(fields)}]" if fields else "")

    def format(self, record: logging.LogRecord) -> str:
        return plain_lines(without_passwords(super().format(record)))


def log_to_stderr(level: str) -> None:
    """Does nothing if logging is set up already, so call it after the app is imported."""
    handler = logging.StreamHandler()
    handler.addFilter(LogFilter())
    # httpx2 logs each request's URL, and a reply address or a query may be a credential.
    handler.addFilter(lambda record: record.name != "httpx2" or record.levelno > logging.INFO)
    handler.setFormatter(_Formatter("%(asctime)s [%(process)d] %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=level.upper(), handlers=[handler])
