"""Starts, replaces and stops the processes of a command that keeps running."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Self

import click

from postroom.cli.errors import reported
from postroom.cli.output import log
from postroom.model.errors import PostroomError, require_extra
from postroom.storage.migrations import FormatChanged

_POLL = 0.05
# Seconds before a restart. The wait doubles while a process keeps ending within `_STEADY` of its start.
_FIRST_WAIT = 0.1
_LONGEST_WAIT = 10.0
_STEADY = 30.0
_DEFAULT_HANDLERS: dict[int, Any] = {
    signal.SIGTERM: signal.SIG_DFL,
    signal.SIGINT: signal.default_int_handler,
}


class ForkSignals:
    """Gives a forked child the default signal handlers. Ours would only ask a worker that it lacks to stop.

    The signals are blocked across the fork, since Python drops one that a child gets before it is set up.
    """

    def __init__(self) -> None:
        self.is_needed = False
        self._forking = threading.local()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._block, after_in_parent=self._unblock, after_in_child=self._reset)

    def _block(self) -> None:
        if self.is_needed:
            self._forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, _DEFAULT_HANDLERS)

    def _unblock(self) -> None:
        if (mask := vars(self._forking).pop("mask", None)) is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _reset(self) -> None:
        if self.is_needed:
            self.is_needed = False
            for number, handler in _DEFAULT_HANDLERS.items():
                signal.signal(number, handler)
        self._unblock()


_fork_signals = ForkSignals()


@contextmanager
def stop_signals(stop: Callable[[], object], abort: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Calls `stop` at the first signal. At the second it calls `abort`, and ends the process.

    Both interrupt the main thread wherever it is. An event loop's own signal handlers would not do:
    a handler that blocks the loop would block the second signal too.
    """
    asked = False

    def on_signal(number: int, _: object) -> None:
        nonlocal asked
        if asked:
            abort()
            os._exit(128 + number)
        asked = True
        stop()

    previous = {number: signal.signal(number, on_signal) for number in _DEFAULT_HANDLERS}
    was_needed, _fork_signals.is_needed = _fork_signals.is_needed, True
    try:
        yield
    finally:
        _fork_signals.is_needed = was_needed
        for number, handler in previous.items():
            signal.signal(number, handler)


class Parent:
    """The supervisor, as a child sees it."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._stop_asked = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()

    def on_stop(self, stop: Callable[[], object]) -> None:
        """Calls `stop` from another thread when the supervisor asks, or has asked already."""

        def relay() -> None:
            self._stop_asked.wait()
            stop()

        threading.Thread(target=relay, daemon=True).start()

    def tell(self, failure: str | None, *, is_final: bool = False) -> None:
        """Says why this process cannot go on or, with None, that it has started.

        A failure `is_final` if no other process of this release could go on either.
        """
        with suppress(OSError):
            self._pipe.send((failure, is_final))

    def _listen(self) -> None:
        # The stop request comes by pipe. Ctrl-C and systemd signal the children too, and two signals abort.
        with suppress(EOFError, OSError):
            while True:
                self._pipe.recv()
                self._stop_asked.set()
        os._exit(1)  # the supervisor has died


def _child(work: Callable[[Parent], None], pipe: Connection) -> None:
    parent = Parent(pipe)
    with reported():
        try:
            work(parent)
        except PostroomError as error:
            parent.tell(str(error), is_final=isinstance(error, FormatChanged))
            raise SystemExit(1) from None


class Child:
    """One process at a time, and when to start the next."""

    def __init__(self, work: Callable[[Parent], None]) -> None:
        self._work = work
        self._wait = 0.0
        self._due: float | None = None
        self.has_run = False
        self._start()

    def _start(self) -> None:
        # Spawn, so that each process imports the app anew and shares no connection or thread.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.process: BaseProcess = context.Process(target=_child, args=(self._work, theirs))
        # The child inherits "ignore", so that Ctrl-C does not break into its imports with a traceback.
        previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, previous)
            theirs.close()
        self._started, self._due = time.monotonic(), None
        self.failure: str | None = None
        self.is_final = False

    def listen(self) -> None:
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                self.failure, self.is_final = self._pipe.recv()
                self.has_run |= self.failure is None

    def has_ended(self) -> bool:
        ended = not self.process.is_alive()
        self.listen()
        return ended

    def restart_when_due(self) -> None:
        now = time.monotonic()
        if self._due is None:
            steady = now - self._started > _STEADY
            self._wait = _FIRST_WAIT if steady else min(max(2 * self._wait, _FIRST_WAIT), _LONGEST_WAIT)
            self._due = now + self._wait
            log.warning("Process %s %s. Another starts in %g s.", self.process.pid, self.ending(), self._wait)
        elif now >= self._due:
            self._pipe.close()
            self._start()

    def ending(self) -> str:
        code = self.process.exitcode or 0
        if self.failure:
            return f"failed: {self.failure.removesuffix('.')}"
        return (
            f"was ended by signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exited with {code}"
        )

    def ask_to_stop(self) -> None:
        with suppress(OSError):
            self._pipe.send("stop")

    def join(self) -> None:
        while not self.has_ended():
            self.process.join(_POLL)
        self._pipe.close()


class Supervisor:
    """Runs `work`, which must pickle, in `count` processes, and stops them gracefully when its block ends."""

    def __init__(self, work: Callable[[Parent], None], count: int) -> None:
        self._work, self._count = work, count
        self._children: list[Child] = []

    def __enter__(self) -> Self:
        try:
            self._children.extend(Child(self._work) for _ in range(self._count))
        except BaseException:
            _stop(self._children)
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        _stop(self._children)

    def replace_ended(self) -> None:
        """Restart the processes that have ended. Call it often.

        It raises if all would repeat a failure: the database has a later format, or one failed with a
        PostroomError before any had started.
        """
        for child in [child for child in self._children if child.has_ended()]:
            if child.failure and (child.is_final or not any(each.has_run for each in self._children)):
                raise click.ClickException(child.failure)
            child.restart_when_due()

    def kill(self) -> None:
        for child in self._children:
            child.process.kill()


def _stop(children: Sequence[Child]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.join()


def supervise(work: Callable[[Parent], None], count: int) -> None:
    """Runs a Supervisor until a signal comes."""
    supervisor, stopping = Supervisor(work, count), False

    def stop() -> None:
        nonlocal stopping
        stopping = True

    with stop_signals(stop, supervisor.kill), supervisor:
        while not stopping:
            supervisor.replace_ended()
            time.sleep(_POLL)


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
                    _stop(children or ())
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
            _stop(children or ())
