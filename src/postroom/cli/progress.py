"""Shows how far a long command is, on stderr."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from postroom.cli.output import note

LINE_INTERVAL = 5.0  # seconds between two lines of progress outside a terminal

Show = Callable[[int, int], None]


@contextmanager
def progress_bar(counted: str) -> Iterator[Show]:
    """Gives a function of the number done and the total. Outside a terminal it prints lines."""
    console = Console(stderr=True)
    if console.is_terminal:
        columns = counted.capitalize(), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        with Progress(*columns, console=console, transient=True) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    next_line = 0.0

    def show(done: int, total: int) -> None:
        nonlocal next_line
        if total and (done == total or time.monotonic() >= next_line):
            note(f"{done:,} of {total:,} {counted}")
            next_line = time.monotonic() + LINE_INTERVAL

    yield show
