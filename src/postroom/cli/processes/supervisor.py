"""Keeps a number of processes running, none of which outlives this one."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import click

from postroom.cli.errors import reported
from postroom.cli.logs import log
from postroom.cli.processes.signals import stop_signals
from postroom.model.errors import PostroomError

_POLL = 0.05
# Seconds before a restart. The wait doubles while a process keeps ending within `_STEADY` of its start.
_FIRST_WAIT = 0.1
_LONGEST_WAIT = 10.0
_STEADY = 30.0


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

    def tell(self, failure: str | None) -> None:
        """Says why this process cannot go on or, with None, that it has started."""
        with suppress(OSError):
            self._pipe.send(failure)

    def _listen(self) -> None:
        # The word to stop is not a signal: Ctrl-C and systemd signal the children too, which would make two.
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
            parent.tell(str(error))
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
        # Not fork: each process imports the app anew, and shares no connection or thread.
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

    def listen(self) -> None:
        with suppress(EOFError, OSError):
            while self._pipe.poll():
                self.failure = self._pipe.recv()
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


def supervise(work: Callable[[Parent], None], count: int) -> None:
    """Runs `work`, which must pickle, in `count` processes until a signal comes. One that ends is replaced.

    A PostroomError before any of them has started is a mistake that all would repeat, so it ends the run.
    """
    children: list[Child] = []
    stopping = False

    def stop() -> None:
        nonlocal stopping
        stopping = True

    def abort() -> None:
        for child in children:
            child.process.kill()

    with stop_signals(stop, abort):
        try:
            children.extend(Child(work) for _ in range(count))
            while not stopping:
                for child in [child for child in children if child.has_ended()]:
                    if child.failure and not any(each.has_run for each in children):
                        raise click.ClickException(child.failure)
                    child.restart_when_due()
                time.sleep(_POLL)
        finally:
            for child in children:
                child.ask_to_stop()
            for child in children:
                child.join()
