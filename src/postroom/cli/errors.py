"""Turns an ordinary mistake into one line and an exit code."""

import io
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from postroom.cli.output import plain, plain_lines, without_passwords
from postroom.model.errors import PostroomError

INTERRUPTED = 130
PIPE_CLOSED = 141


@contextmanager
def reported() -> Iterator[None]:
    """Exits on a mistake. Any other exception is a bug, and keeps its traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            yield
        finally:
            _flush()
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.UsageError as error:
        hint = f" See '{error.ctx.command_path} --help'." if error.ctx else ""
        _fail(error.format_message() + hint, error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (KeyboardInterrupt, click.Abort):
        _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        _fail("The output was closed before all of it was written.", PIPE_CLOSED)
    except PostroomError as error:
        _fail(str(error) or type(error).__name__)
    except OSError as error:  # TimeoutError too
        cause = error.strerror or str(error) or type(error).__name__
        _fail(f"{error.filename}: {cause}." if error.filename else cause)
    except Exception:
        click.echo(plain_lines(without_passwords(traceback.format_exc())), err=True)
        sys.exit(1)


def one_line(message: str) -> str:
    """`message` as it may be shown: on one line, with no passwords and no terminal escapes."""
    return plain(" ".join(line.strip() for line in without_passwords(message).split("\n")))


def _fail(message: str, code: int = 1) -> NoReturn:
    with suppress(OSError):
        click.echo(f"Error: {one_line(message)}", err=True)
    sys.exit(code)


def _flush() -> None:
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        # Python flushes again when it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
