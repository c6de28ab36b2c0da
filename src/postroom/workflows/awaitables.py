"""The base of all that a workflow can await, its branches, and the groups of `all` and `first`."""

from __future__ import annotations

from collections.abc import Coroutine, Generator, Sequence
from contextvars import Context
from typing import Any, Protocol, TypeVar

X = TypeVar("X", bound=BaseException)

_FROM_FLOW = "_postroom_from_flow"


class Cancelled(BaseException):
    """Raised at an `await` in a workflow that is cancelled, and in a coroutine that loses `Flow.first`.

    Like asyncio's, it passes `except Exception`. A `finally` may go on to call commands. If it leaves the
    workflow, the run's calls are undone.
    """

    reason: str
    """The one that was given to `Workflows.cancel`."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
        super().__init__(reason)


def from_flow(error: X) -> X:
    """Marks an error as the outcome of a step, and so as no bug."""
    vars(error)[_FROM_FLOW] = True
    return error


def is_from_flow(error: BaseException) -> bool:
    return _FROM_FLOW in vars(error)


class Scheduler(Protocol):
    """What anything that is awaited needs of the machine that runs it."""

    @property
    def turn(self) -> int: ...

    @property
    def is_halted(self) -> bool: ...

    def running(self) -> Branch: ...

    def before_waiting(self) -> None: ...

    def make_ready(self, branch: Branch) -> None: ...


class Awaited:
    """Something that ends once, with a value or an error, and that may be awaited any number of times."""

    __slots__ = ("ended", "error", "is_excused", "is_seen", "is_withdrawn", "machine", "value", "waiters")

    def __init__(self, machine: Scheduler) -> None:
        self.machine = machine
        self.ended: int | None = None  # the number of the turn that decided it
        self.value: Any = None
        self.error: BaseException | None = None
        self.is_seen = False  # the workflow's code has got its outcome
        self.is_excused = False
        self.is_withdrawn = False
        self.waiters: dict[Awaited, None] = {}

    def __await__(self) -> Generator[Awaited, None, Any]:
        branch = self.machine.running()
        if self.ended is None or self.machine.is_halted:
            self.machine.before_waiting()
            yield self
        if interruption := branch.interruption:
            branch.interruption = None
            raise interruption
        return self.result()

    def result(self) -> Any:
        self.is_seen = True
        if self.error is not None:
            raise self.error.with_traceback(None)
        return self.value

    @property
    def has_failed(self) -> bool:
        return self.error is not None

    def end(self, value: Any = None, error: BaseException | None = None, turn: int | None = None) -> None:
        self.value, self.error, self.ended = value, error, self.machine.turn if turn is None else turn
        for waiter in list(self.waiters):
            waiter.on_ended(self)

    def on_ended(self, member: Awaited) -> None:
        """Something that it waits for has ended."""

    def withdraw_if_unwanted(self) -> None:
        if not (self.is_seen or self.is_withdrawn) and all(waiter.is_gone for waiter in self.waiters):
            self.withdraw()

    @property
    def is_gone(self) -> bool:
        """Whether it no longer needs what it waits for."""
        return self.is_withdrawn

    def withdraw(self) -> None:
        """Stop it, if it is of a kind that can be stopped."""

    def excuse(self) -> None:
        """Count its failure as awaited, though the workflow's code does not get it."""
        self.is_excused = True


class Branch(Awaited):
    """The workflow's function, or a coroutine that was given to `all` or `first`."""

    __slots__ = (
        "awaiting",
        "branches",
        "context",
        "coroutine",
        "counts",
        "interruption",
        "is_cleanup",
        "path",
        "waits",
    )

    def __init__(
        self, machine: Scheduler, path: str, coroutine: Coroutine[Any, Any, Any], context: Context
    ) -> None:
        super().__init__(machine)
        self.path = path  # "" for the function, "2" for its second branch, "2.1" for the first of that
        self.coroutine = coroutine
        self.context = context
        self.branches = 0
        self.counts: dict[tuple[str, str], int] = {}  # of its steps, by kind and name
        self.waits: list[Awaited] = []  # its sleeps, receives and asks, to withdraw if it is cancelled
        self.awaiting: Awaited | None = None
        self.interruption: Cancelled | None = None  # to raise at its await
        self.is_cleanup = False  # a coroutine that has had Cancelled began it

    @property
    def is_gone(self) -> bool:
        return False  # it leaves the waiters when it stops waiting

    def on_ended(self, member: Awaited) -> None:
        self.machine.make_ready(self)

    def withdraw(self) -> None:
        if self.ended is None:
            self.interrupt("Another step of flow.first ended first.")
            self.withdraw_awaited()

    def interrupt(self, reason: str) -> None:
        self.is_withdrawn, self.interruption = True, Cancelled(reason)
        self.machine.make_ready(self)

    def withdraw_awaited(self) -> None:
        if awaiting := self.stop_waiting():
            awaiting.withdraw_if_unwanted()

    def stop_waiting(self) -> Awaited | None:
        awaiting, self.awaiting = self.awaiting, None
        if awaiting:
            del awaiting.waiters[self]
        return awaiting

    def describe(self) -> str:
        return f"the coroutine {getattr(self.coroutine, '__name__', '')}"


class StepGroup(Awaited):
    __slots__ = ("members",)

    def __init__(self, machine: Scheduler, members: Sequence[Awaited]) -> None:
        super().__init__(machine)
        self.members = members
        for member in members:
            member.waiters[self] = None

    @property
    def has_failed(self) -> bool:
        return any(member.has_failed for member in self.members)

    def withdraw(self) -> None:
        self.is_withdrawn = True
        for member in self.members:
            member.withdraw_if_unwanted()

    def excuse(self) -> None:
        for member in self.members:
            member.excuse()


class AllOf(StepGroup):
    __slots__ = ("_failed", "_left")

    def __init__(self, machine: Scheduler, members: Sequence[Awaited]) -> None:
        super().__init__(machine, members)
        self._failed: Awaited | None = None
        self._left = len({member for member in members if member.ended is None})
        if not self._left:
            self.end(turn=max((member.ended or 0 for member in members), default=0))

    def on_ended(self, member: Awaited) -> None:
        self._left -= 1
        if not self._left:
            self.end()

    def result(self) -> Any:
        self.is_seen = True
        self._failed = self._failed or next((member for member in self.members if member.has_failed), None)
        if self._failed:
            self.excuse()
            self.withdraw()  # the workflow gets none of its events, so they can be received again
            self._failed.result()
        return [member.result() for member in self.members]


class FirstOf(StepGroup):
    """Once it has ended, the winner is its only member."""

    __slots__ = ()

    def __init__(self, machine: Scheduler, members: Sequence[Awaited]) -> None:
        super().__init__(machine, members)
        if ended := [member for member in members if member.ended is not None]:
            self.on_ended(min(ended, key=lambda member: member.ended or 0))

    def on_ended(self, member: Awaited) -> None:
        if self.ended is not None:
            return
        losers, self.members = dict.fromkeys(self.members), [member]
        del losers[member]
        for loser in losers:
            del loser.waiters[self]
        self.end(turn=member.ended)
        for loser in losers:
            loser.withdraw_if_unwanted()

    def result(self) -> Any:
        self.is_seen = True
        return self.members[0].result()
