"""What a fork and the interpreter's exit do to the blocking buses of a process."""

import atexit
import os
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Protocol
from weakref import WeakSet

from postroom.blocking.connection import BusThread
from postroom.model.errors import ConfigurationError
from postroom.storage.urls import parse_url


class Member(Protocol):
    def close(self) -> None: ...
    def before_fork(self) -> None: ...
    def after_fork_in_parent(self) -> None: ...
    def after_fork_in_child(self) -> BusThread | None: ...


class ProcessHooks:
    """SQLite keeps one record of a file's locks for a whole process. A child inherits the record but not
    the locks, so even a new connection there would go unprotected and could lose commits. Hence a file is
    closed before a fork, or refused in the child. Other connections stay open, for the parent alone.
    """

    def __init__(self) -> None:
        self._members: WeakSet[Member] = WeakSet()
        self._lock = threading.RLock()
        self._inherited_files: set[str] = set()
        self._is_hooked = False

    def add(self, member: Member) -> None:
        with self._lock:
            self._members.add(member)
            if not self._is_hooked:
                self._is_hooked = True
                atexit.register(self._each, lambda member: member.close())
                if hasattr(os, "register_at_fork"):
                    os.register_at_fork(
                        before=lambda: self._each(lambda member: member.before_fork()),
                        after_in_parent=lambda: self._each(lambda member: member.after_fork_in_parent()),
                        after_in_child=self._disown,
                    )

    def require_usable(self, url: str) -> None:
        dialect, path = parse_url(url)
        if dialect == "sqlite" and os.path.realpath(path) in self._inherited_files:
            raise ConfigurationError(
                f"This process was forked while its parent was using {path}, so SQLite cannot lock it here. "
                "Fork outside handlers, waits, `edit`, `events` and `observe`, or start processes with "
                'multiprocessing.get_context("spawn").'
            )

    def _each(self, act: Callable[[Member], None]) -> None:
        with self._lock:
            members = sorted(self._members, key=id)  # in one order, as two threads may fork at once
        with ExitStack() as stack:  # one that raises does not stop the others
            for member in members:
                stack.callback(act, member)

    def _disown(self) -> None:
        self._lock = threading.RLock()
        for member in list(self._members):
            if connection := member.after_fork_in_child():
                import ctypes

                # Never collected, even at exit: its finalizers would close what the parent is using.
                ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))
                if connection.file:
                    self._inherited_files.add(connection.file)


process = ProcessHooks()
