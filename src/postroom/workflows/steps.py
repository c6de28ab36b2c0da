"""What a workflow can await: its steps, its branches, and groups of those. Nothing here does I/O."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Callable, Coroutine, Generator, Mapping, Sequence
from contextvars import Context
from typing import Any, NamedTuple, Protocol, TypeVar

from pydantic_core import from_json

from postroom.engine.attempt import Attempt
from postroom.engine.errors import DEPLOY_DELAY, Postpone
from postroom.engine.outbox import Outbox
from postroom.model.codec import codec_for, digest
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.messages import stored_aliases, stored_name
from postroom.storage.rows import from_microseconds
from postroom.workflows.history import Entry, RecordedStep, StepKind
from postroom.workflows.signals import StepAddress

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
    """What steps need of the machine that runs them."""

    inbox: EventInbox

    @property
    def turn(self) -> int: ...

    @property
    def is_halted(self) -> bool: ...

    def running(self) -> Branch: ...

    def before_waiting(self) -> None: ...

    def make_ready(self, branch: Branch) -> None: ...

    def on_withdrawn(self, step: WaitStep) -> None: ...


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


class FlowStep(Awaited):
    """Something that is recorded in the history."""

    __slots__ = ("began", "id", "number")

    kind: StepKind

    def __init__(self, machine: Scheduler) -> None:
        super().__init__(machine)
        self.number = -1
        self.id = ""  # of its message, timer or work item, once that is sent
        self.began = 0  # in microseconds

    @property
    def names(self) -> Sequence[str]:
        """Its name, then those under which it may have been recorded."""
        return ("",)

    def matches(self, recorded: RecordedStep, version: int, content: str) -> bool:
        """Whether it is the recorded step, though its own content or version is not the same."""
        return False

    def mark_sent(self, id: str) -> None:
        self.id = id

    def describe(self) -> str:
        return self.kind


class Publication(FlowStep):
    __slots__ = ("cls", "message", "options")

    kind: StepKind = "publish"

    def __init__(self, machine: Scheduler, message: object, options: Mapping[str, Any]) -> None:
        super().__init__(machine)
        self.cls = type(message)
        self.message: object = message  # until it is sent
        self.options = options

    @property
    def names(self) -> Sequence[str]:
        return (stored_name(self.cls), *stored_aliases(self.cls))

    def matches(self, recorded: RecordedStep, version: int, content: str) -> bool:
        codec = codec_for(self.cls)
        try:
            earlier = decoded(self.cls, recorded.content, recorded.version)
            return earlier == codec.decode(content, version) or digest(codec.encode(earlier)) == digest(
                content
            )
        except InvalidMessage:
            return False

    def mark_sent(self, id: str) -> None:
        self.id, self.message = id, None

    def describe(self) -> str:
        return stored_name(self.cls)


class CommandCall(Publication):
    __slots__ = ("child", "order", "undo")

    kind: StepKind = "call"

    def __init__(
        self,
        machine: Scheduler,
        command: object,
        options: Mapping[str, Any],
        undo: Callable[[Any], object] | None = None,
    ) -> None:
        super().__init__(machine, command, options)
        self.undo = undo
        self.order = 0  # among the run's steps, as the present code begins them
        self.child: tuple[str, str] | None = None  # the workflow and the id of the run that it has begun


class UndoCall(CommandCall):
    __slots__ = ()

    kind: StepKind = "undo"


class WaitStep(FlowStep):
    """A step that does no work, and so can be withdrawn. `due` is when its timer is, in microseconds."""

    __slots__ = ("due",)

    def __init__(self, machine: Scheduler, due: int | None = None) -> None:
        super().__init__(machine)
        self.due = due

    def on_due(self) -> None:
        self.end()

    def withdraw(self) -> None:
        if self.ended is None:
            self.is_withdrawn = True
            self.machine.on_withdrawn(self)
            self.end(error=withdrawn(f"flow.{self.kind}"))


class Sleep(WaitStep):
    __slots__ = ()

    kind: StepKind = "sleep"

    def describe(self) -> str:
        assert self.due is not None
        return f"the end of a sleep, at {_time(self.due)}"


class Arrival(NamedTuple):
    turn: int
    entry: Entry
    event: object


class Receive(WaitStep):
    """It takes an event as soon as there is one, and puts that back if it is withdrawn before it is read."""

    __slots__ = ("kinds",)

    kind: StepKind = "receive"

    def __init__(self, machine: Scheduler, kinds: tuple[type, ...], due: int | None) -> None:
        super().__init__(machine, due)
        self.kinds = kinds

    def matches(self, recorded: RecordedStep, version: int, content: str) -> bool:
        today = {alias: stored_name(kind) for kind in self.kinds for alias in stored_aliases(kind)}
        earlier, asked = from_json(recorded.content), from_json(content)
        return bool({**earlier, "of": sorted(today.get(name, name) for name in earlier["of"])} == asked)

    def describe(self) -> str:
        until = "" if self.due is None else f", until {_time(self.due)}"
        return f"the event {self._wanted}{until}"

    @property
    def _wanted(self) -> str:
        return " or ".join(map(stored_name, self.kinds))

    def on_due(self) -> None:
        self.machine.inbox.forget(self)
        self.end(error=from_flow(TimeoutError(f"No {self._wanted} came in time.")))

    def result(self) -> Any:
        self.machine.inbox.unread.pop(self, None)
        return super().result()

    def withdraw(self) -> None:
        inbox = self.machine.inbox
        if self.ended is None:
            inbox.forget(self)
            super().withdraw()
        elif arrival := inbox.unread.pop(self, None):
            self.is_withdrawn, self.value, self.error = True, None, withdrawn("flow.receive")
            inbox.add(arrival)


class ExternalStep(WaitStep):
    """A wait that something outside the run ends, by sending it the signal "look"."""

    __slots__ = ()

    kind: StepKind = "ask"

    def start(self, attempt: Attempt, outbox: Outbox, address: StepAddress) -> str:
        """Add what opens it to the outbox, and return the id to record. A replay does not call this."""
        raise NotImplementedError

    async def look(self, attempt: Attempt, outbox: Outbox) -> str | None:
        """The JSON to record as its end, or None if it is still open."""
        raise NotImplementedError

    def decode(self, text: str) -> object:
        """The value that `look` found. It may raise Reject."""
        raise NotImplementedError

    async def close(self, attempt: Attempt, outbox: Outbox) -> None:
        """Add what withdraws it to the outbox."""
        raise NotImplementedError


class EventInbox:
    """Pairs a run's events with its receives, the oldest of each first."""

    def __init__(self, on_taken: Callable[[Receive], None]) -> None:
        self._on_taken = on_taken
        self._events: dict[type, deque[Arrival]] = {}
        self._receives: dict[tuple[type, ...], OrderedDict[Receive, int]] = {}
        self._asked = 0
        self.unread: dict[Receive, Arrival] = {}  # taken by receives that have not been awaited

    def add(self, arrival: Arrival) -> None:
        firsts = [
            next(iter(line.items()))
            for kinds, line in self._receives.items()
            if line and isinstance(arrival.event, kinds)
        ]
        if firsts:
            receive = min(firsts, key=lambda first: first[1])[0]
            self.forget(receive)
            self._give(receive, arrival)
            return
        line = self._events.setdefault(type(arrival.event), deque())
        if not line or line[-1].turn < arrival.turn:
            line.append(arrival)
        else:  # it is put back
            line.insert(next(at for at, each in enumerate(line) if each.turn > arrival.turn), arrival)

    def ask(self, receive: Receive) -> None:
        if lines := [line for cls, line in self._events.items() if line and issubclass(cls, receive.kinds)]:
            self._give(receive, min(lines, key=lambda line: line[0].turn).popleft())
        else:
            self._asked += 1
            self._receives.setdefault(receive.kinds, OrderedDict())[receive] = self._asked

    def forget(self, receive: Receive) -> None:
        del self._receives[receive.kinds][receive]

    def left(self) -> list[Entry]:
        """The events that the workflow's code never got, in log order."""
        arrivals = [*self.unread.values(), *(each for line in self._events.values() for each in line)]
        return [each.entry for each in sorted(arrivals, key=lambda each: each.turn)]

    def _give(self, receive: Receive, arrival: Arrival) -> None:
        self.unread[receive] = arrival
        self._on_taken(receive)
        receive.end(arrival.event, turn=arrival.turn)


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
        self.waits: list[WaitStep] = []  # those that it has begun, to withdraw if it is cancelled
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


def decoded(cls: type, payload: str, version: int) -> Any:
    """A message of the history, as today's class. One that is newer than that waits for another worker."""
    codec: Any = codec_for(cls)
    if version > codec.version:
        raise Postpone(
            f"The run has a {codec.stored_name} of version {version}, and this worker knows {codec.version}.",
            DEPLOY_DELAY,
        )
    return codec.decode(payload, version)


def withdrawn(what: str) -> ConfigurationError:
    return ConfigurationError(
        f"This {what} was withdrawn, because it lost a flow.first or its branch was cancelled. Begin a new "
        "one. To keep one deadline in a loop, give each the same datetime."
    )


def _time(microseconds: int) -> str:
    return from_microseconds(microseconds).isoformat(" ", "seconds")
