"""Starts processes anew whenever the code changes."""

import logging
import os
import threading
from collections.abc import Callable

from postroom.cli.logs import log
from postroom.cli.processes.signals import stop_signals
from postroom.cli.processes.supervisor import Child, Parent
from postroom.model.extras import require_extra


def reload(work: Callable[[Parent], None], count: int = 1) -> None:
    """Runs `work`, which must pickle, in `count` processes until a signal comes.

    When a Python file under the current folder changes, they stop gracefully and others start. One that
    fails, as on a syntax error, is reported and waits for the next change.
    """
    require_extra("--reload", "watchfiles", "reload")
    from watchfiles import PythonFilter, watch

    logging.getLogger("watchfiles").setLevel(logging.WARNING)
    folder, stopping = os.getcwd(), threading.Event()
    children: list[Child] | None = None

    def abort() -> None:
        for child in children or ():
            child.process.kill()

    def stop_children() -> None:
        for child in children or ():
            child.ask_to_stop()
        for child in children or ():
            child.join()

    log.info("Watching the Python files in %s.", folder)
    with stop_signals(stopping.set, abort):
        try:
            # The first processes start inside the loop, so that no change comes before the watch.
            for changes in watch(
                folder,
                watch_filter=PythonFilter(),
                stop_event=stopping,
                rust_timeout=200,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                if changes:
                    log.info("%s changed. Reloading.", os.path.relpath(min(path for _, path in changes)))
                    stop_children()
                if stopping.is_set():
                    break
                if changes or children is None:
                    children = []
                    children.extend(Child(work) for _ in range(count))
                for child in [child for child in children if child.has_ended()]:
                    log.error("Process %s %s. Waiting for a change.", child.process.pid, child.ending())
                    child.join()
                    children.remove(child)
        finally:
            stop_children()
