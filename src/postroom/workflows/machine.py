"""Runs a workflow's function on the entries of its history, one at a time. It does no I/O.

The same entries always give the same steps. So a machine can be thrown away at any time, and made again.
"""

import asyncio
import inspect
import sys
from collections import OrderedDict, deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from contextvars import Context, copy_context
from itertools import islice
from typing import Any, Literal, NamedTuple, NoReturn, TypeVar

from postroom.engine.errors import PermanentFailure, explain
from postroom.engine.outbox import not_a_message
from postroom.model.codec import codec_for, decode_result
from postroom.model.envelope import Envelope
from postroom.model.errors import ConfigurationError, Failed, Reject, describe, storable
from postroom.model.messages import Command, stored_name
from postroom.telemetry.redaction import with_advice
from postroom.workflows import history
from postroom.workflows.awaitables import Awaited, Branch, Cancelled, from_flow, is_from_flow
from postroom.workflows.definition import WorkflowDefinition
from postroom.workflows.foreign import LoopGuard, comes_from_guard, foreign_await, frames_of, traceback_frames
from postroom.workflows.history import Entry, RecordedStep, Turn, envelope_of
from postroom.workflows.steps import (
    Arrival,
    CommandCall,
    EventInbox,
    ExternalStep,
    FlowStep,
    Receive,
    UndoCall,
    WaitStep,
    decoded,
    withdrawn,
)

S = TypeVar("S", bound=FlowStep)

# Code that is halted this often catches BaseException in a loop. Only a step that never ends can stop it.
_MOST_HALTS = 100
_SHOWN_WAITS = 10
_SHOWN_CONTENT = 1500


class Divergence(PermanentFailure):
    """A replay asks for other steps than were recorded.

    `recorded` is the step that it did not find again, or None if it could not read a message of the history.
    `requested` is the step that it asked for in that place. If there is none, `instead` says what it did.
    `reason` and `fix` are the parts of its text that also hold before a deploy, when nothing has failed yet.
    """

    def __init__(
        self,
        reason: str,
        recorded: RecordedStep | None = None,
        requested: RecordedStep | None = None,
        instead: str = "",
        fix: str = "",
    ) -> None:
        self.reason, self.fix = reason, fix
        self.advice = f"Nothing was sent. {fix} Then retry this." if fix else ""
        super().__init__(f"{reason}\n{self.advice}" if fix else reason)
        self.recorded, self.requested, self.instead = recorded, requested, instead


class Restart(BaseException):
    def __init__(self, command: object, payload: str) -> None:
        super().__init__()
        self.command = command
        self.payload = payload


class _Halt(BaseException):
    """Unwinds the code of a machine that has failed or is closed, past its `except Exception`."""


class RunEnding(NamedTuple):
    status: Literal["completed", "rejected", "cancelled", "restarted"]
    value: Any = None  # the result, or the Restart
    reason: str = ""
    code: str = ""


class Machine:
    """One run. After `replay` or `feed` has raised, it is closed.

    `feed` leaves what the turn asks for in `begun`, `withdrawn` and `stopped`, which the caller empties.
    It may leave the end of `begun` for later turns, since a replay begins those steps again.
    `new_flow` makes the function's second argument.
    """

    def __init__(
        self,
        definition: WorkflowDefinition,
        types: Mapping[str, type],
        id: str,
        version: int,
        new_flow: Callable[["Machine"], object],
    ) -> None:
        self.definition = definition
        self.id = id
        self.version = version
        self.command: Any = None
        self.envelope: Envelope
        self.now = 0  # in microseconds
        self.turn = 0
        self.size = 0  # of the history, as the caller has measured it, and of the steps begun since
        self.inbox = EventInbox(self.on_withdrawn)
        self.begun: deque[tuple[FlowStep, RecordedStep]] = deque()  # steps that the history lacks
        self.withdrawn: list[WaitStep] = []  # whose timers and work items are no longer needed
        self.stopped: list[CommandCall] = []  # to withdraw if they have not started, or to cancel
        self.open: dict[int, FlowStep] = {}  # the steps that an entry can end, by number
        self.calls: dict[str, dict[str, int]] = {}
        self.ending: RunEnding | None = None
        self._has_ended = False
        self._types = types
        self._new_flow = new_flow
        self._recorded: dict[tuple[str, str, str, int], tuple[int, RecordedStep]] = {}  # not yet asked for
        self._numbered = 0
        self._asked = 0
        self._pending_calls = 0
        self._waits: OrderedDict[WaitStep, None] = OrderedDict()
        self._branches: dict[Branch, None] = {}  # the live ones
        self._ready: OrderedDict[Branch, None] = OrderedDict()
        self._root: Branch | None = None
        self._current: Branch | None = None
        self._failures: list[CommandCall | ExternalStep | Branch] = []
        self._undos: list[tuple[int, object]] = []
        self._is_undoing = False
        self.cancel_reason: str | None = None
        self.is_stopping = False  # it is cancelled, and waits for its calls before it raises that
        self.cancellations: list[int] = []  # when each has raised Cancelled, in microseconds
        self._fault: BaseException | None = None
        self._outer_error: BaseException | None = None  # what the caller is handling
        self._is_closed = False
        self._halts = 0  # of the branch that is being unwound
        self._guard: Any = LoopGuard(definition.name, self._refuse)

    # For the handler

    def can_follow(self, turns: Sequence[Turn]) -> bool:
        """Whether the steps of these later turns begin with those that it has left unsent."""
        recorded = (step for turn in turns for step in turn.steps)
        return all(step[:-1] == asked[:-1] for step, (_, asked) in zip(recorded, self.begun, strict=False))

    def replay(self, turns: Sequence[Turn]) -> Iterator[None]:
        """Feeds recorded turns, and yields after each. They are the first, or some that it `can_follow`."""
        for turn in turns:
            for step in turn.steps:
                if self.begun:
                    self.begun.popleft()[0].mark_sent(step.id)
                else:
                    self._recorded[step[:4]] = self._numbered, step
                    self._numbered += 1
        for turn in turns:
            new = len(self.begun)
            self.feed(turn.entry, turn.at)
            for step in turn.steps:
                if step[:4] in self._recorded:
                    error = self._passed_over(step, new)
                    self.close()
                    raise error
            self.withdrawn.clear()
            self.stopped.clear()
            yield

    def feed(self, entry: Entry, at: int) -> None:
        """Takes one entry, and runs the workflow's code until all its branches wait."""
        self.turn += 1
        self.now = max(self.now, at)
        self._outer_error = sys.exception()
        loop = asyncio._get_running_loop()
        asyncio._set_running_loop(self._guard)
        try:
            self._take(entry)
            self._advance()
        except BaseException as error:
            self.close()
            if isinstance(error, Reject):  # from no branch, so it must not become the message's outcome
                raise PermanentFailure(f"An undo= function raised {describe(error)}") from error
            if self._fault is None or self._fault is error:
                raise
            fault = self._fault
        else:
            return
        finally:
            self._outer_error = None
            asyncio._set_running_loop(loop)
        raise fault

    def close(self) -> None:
        """Unwinds the workflow's code. Whatever its `finally` blocks ask for is refused."""
        self._is_closed, self._current = True, None
        loop = asyncio._get_running_loop()
        asyncio._set_running_loop(self._guard)
        try:
            while self._branches:
                branch, self._halts = self._branches.popitem()[0], 0
                with suppress(Exception, _Halt, Cancelled, Restart):
                    branch.context.run(branch.coroutine.close)
        finally:
            asyncio._set_running_loop(loop)

    @property
    def is_over(self) -> bool:
        return self._has_ended and not self.begun

    @property
    def can_cancel(self) -> bool:
        return not (self.is_stopping or self._is_undoing or self._has_ended)

    @property
    def status(self) -> str:
        ending = self.ending
        if ending and self.is_over:
            return ending.status
        return "undoing" if ending and ending.status in ("rejected", "cancelled") else "running"

    def waiting_for(self) -> list[str]:
        pending = ((name, counts["pending"]) for name, counts in self.calls.items() if counts["pending"])
        words = [
            f"the call {name}" if count == 1 else f"{count:,} calls of {name}" for name, count in pending
        ]
        words += (wait.describe() for wait in islice(self._waits, _SHOWN_WAITS))
        if (more := len(self._waits) - _SHOWN_WAITS) > 0:
            words.append(f"{more:,} more sleeps, events or answers")
        return words

    def unseen_failures(self) -> list[str]:
        return [
            f"{'the undo ' if isinstance(each, UndoCall) else ''}{each.describe()}"
            f"{f' {each.id!r}' if isinstance(each, FlowStep) else ''} failed with {describe(each.error)}"
            for each in self._failures
            if each.error and not (each.is_seen or each.is_excused)
        ]

    # For the flow and its steps

    @property
    def is_halted(self) -> bool:
        return self._is_closed or self._fault is not None

    def running(self) -> Branch:
        if self.is_halted:
            self._halts += 1
            if self._halts > _MOST_HALTS and self._root:
                return self._root
            raise _Halt
        if self._current is None:
            raise ConfigurationError(
                f"The flow of {self.definition.name} {self.id!r} was used outside that run's own code. "
                "Use it, and await its steps, only in the workflow's function and in what that awaits."
            )
        return self._current

    def before_waiting(self) -> None:
        """Fails the turn if a bug is in flight, as in a `finally`, so that nothing is recorded."""
        error = None if self.is_halted else sys.exception()
        if error is not None and error is not self._outer_error and _is_bug(error):
            with suppress(Exception):
                error.add_note(
                    "The workflow awaited a step while this was being handled, so nothing was recorded. If "
                    "the error is expected, await the step after the `except` block, or raise Reject."
                )
            self._fail(error)

    def begin(self, step: S, version: int, content: str, branch: Branch | None = None) -> S:
        """Gives the step its place in the history: the one that was recorded for it, or else a new one."""
        branch = branch or self.running()
        if self.is_halted:
            return step
        kind, names = step.kind, step.names
        ordinal = branch.counts[kind, names[0]] = branch.counts.get((kind, names[0]), 0) + 1
        asked = RecordedStep(branch.path, kind, names[0], ordinal, version, content, "")
        step.began = self.now
        for name in names if self._recorded else ():
            if found := self._recorded.pop((branch.path, kind, name, ordinal), None):
                step.number, recorded = found
                self._require_same(step, recorded, asked)
                step.mark_sent(recorded.id)
                break
        else:
            self.size += len(content)
            if kind != "undo":
                self._require_room()
            step.number = self._numbered
            self._numbered += 1
            self.begun.append((step, asked))
        self._open(step, branch)
        return step

    def awaited(self, awaitable: Awaitable[Any]) -> Awaited:
        """A step as it is, or a new branch that awaits anything else."""
        if isinstance(awaitable, Awaited):
            awaitable.machine.running()
            return awaitable
        parent = self.running()
        parent.branches += 1
        path = f"{parent.path}.{parent.branches}" if parent.path else str(parent.branches)
        branch = self._branch(path, awaitable, copy_context())
        branch.is_cleanup = parent.is_cleanup or (parent.is_withdrawn and parent is not self._root)
        return branch

    def make_ready(self, branch: Branch) -> None:
        self._ready[branch] = None

    def on_withdrawn(self, step: WaitStep) -> None:
        self._close_step(step)
        self.withdrawn.append(step)

    # Entries

    def _take(self, entry: Entry) -> None:
        kind, step = entry.kind, self.open.get(entry.step)
        if isinstance(step, CommandCall):
            if kind == "child":
                step.child = entry.name, entry.id
                if self.is_stopping:
                    self.stopped.append(step)
            else:
                self._end_call(step, entry)
        elif isinstance(step, ExternalStep):
            self._close_step(step)
            try:
                value = step.decode(entry.payload or "null")
            except Reject as rejection:
                self._failures.append(step)
                step.end(error=rejection)
            else:
                step.end(value)
        elif isinstance(step, WaitStep):
            self._close_step(step)
            step.on_due()
        elif kind == "event":
            self.inbox.add(Arrival(self.turn, entry, self._message(entry)))
        elif kind == "start":
            self.command, self.envelope = self._message(entry), envelope_of(entry)
            code = self.definition.function(self._message(entry), self._new_flow(self))
            self._root = self._branch("", code, Context())
        elif kind == "cancel" and self.can_cancel:
            self.cancel_reason, self.is_stopping = entry.payload or "", True
            self.stopped += (each for each in self.open.values() if isinstance(each, CommandCall))
            if self.ending and self.ending.status != "rejected":
                self.ending = RunEnding("cancelled", None, self.cancel_reason, "cancelled")

    def _message(self, entry: Entry) -> Any:
        if entry.name not in self._types:
            raise Divergence(
                f"The run {self.id!r} of {self.definition.name} has a {entry.name} in its history, which the "
                "app no longer takes. Put it back, or give its successor that name among its aliases."
            )
        return decoded(self._types[entry.name], entry.payload or "", entry.version)

    def _end_call(self, call: CommandCall, entry: Entry) -> None:
        del self.open[call.number]
        self._pending_calls -= 1
        counts = self.calls[stored_name(call.cls)]
        counts["pending"] -= 1
        counts["done" if entry.kind == "done" else "rejected"] += 1
        if entry.kind == "done":
            result = decode_result(call.cls, entry.payload)
            if call.undo:  # made now, before a loop moves on the variables that it reads
                if not isinstance(undo := call.undo(result), Command):
                    raise not_a_message(f"The undo of {call.describe()} must return a Command", undo)
                self._undos.append((call.order, undo))
            call.end(result)
            return
        reason = entry.payload or ""
        if not (self.is_stopping and entry.code in ("withdrawn", "cancelled")):
            self._failures.append(call)
        call.end(
            error=Reject(reason, code=entry.code) if entry.kind == "rejected" else from_flow(Failed(reason))
        )

    # Branches

    def _branch(self, path: str, awaitable: Awaitable[Any], context: Context) -> Branch:
        coroutine = awaitable if inspect.iscoroutine(awaitable) else _awaiting(awaitable)
        branch = Branch(self, path, coroutine, context)
        self._branches[branch] = self._ready[branch] = None
        return branch

    def _advance(self) -> None:
        if self.is_stopping:
            if self._pending_calls:
                return
            self.is_stopping = False
            self.cancellations.append(self.now)
            for branch in self._branches:
                if branch.awaiting:
                    branch.awaiting.excuse()
            self._cancel_branches(self._branches, self.cancel_reason or "")
        while self._ready:
            self._resume(self._ready.popitem(last=False)[0])
        if self.ending and not (self._branches or self._has_ended):
            self._wind_up(self.ending)

    def _cancel_branches(self, live: Iterable[Branch], reason: str) -> None:
        """Inner ones come first. Each gets its reason before any group could give it another."""
        branches = [each for each in reversed(list(live)) if not each.interruption]
        for branch in branches:
            branch.interrupt(reason)
        for branch in branches:
            branch.withdraw_awaited()

    def _resume(self, branch: Branch) -> None:
        if branch.ended is not None:
            return
        branch.stop_waiting()
        coroutine = branch.coroutine
        if branch.interruption and inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED:
            coroutine.close()
            self._end_branch(branch, None, branch.interruption)
            return
        self._current = branch
        value = failure = None
        try:
            awaited = branch.context.run(coroutine.send, None)
        except StopIteration as stop:
            value = stop.value
        except BaseException as error:
            if comes_from_guard(error):
                self._refuse(foreign_await(self.definition.name, traceback_frames(error)))
            if _is_bug(error):
                raise
            failure = error
        else:
            if self._fault:
                raise _Halt
            if not isinstance(awaited, Awaited):
                self._refuse(foreign_await(self.definition.name, frames_of(coroutine)))
            if not branch.interruption:  # or else it is ready already
                branch.awaiting = awaited
                awaited.waiters[branch] = None
            return
        finally:
            self._current = None
        if self._fault:
            raise _Halt
        self._end_branch(branch, value, failure)

    def _end_branch(self, branch: Branch, value: object, error: BaseException | None) -> None:
        del self._branches[branch]
        waits, branch.waits = branch.waits, []
        if isinstance(error, Restart) or branch is self._root:
            if self.ending is None:
                self.ending = ending = _ending(value, error)
                if ending.status != "completed":  # a second Cancelled would cut a `finally` short
                    live = (each for each in self._branches if not (each.is_withdrawn or each.is_cleanup))
                    self._cancel_branches(live, ending.reason or "The workflow restarts.")
        elif isinstance(error, Cancelled) and branch.is_withdrawn:
            error = error if self.cancel_reason is not None else withdrawn("coroutine")
        elif error is not None:
            self._failures.append(branch)
        branch.end(value, error)
        for wait in waits if branch.is_withdrawn else ():
            wait.withdraw_if_unwanted()

    def _wind_up(self, ending: RunEnding) -> None:
        """Once the code has ended: waits for the calls, and then undoes them if it has not succeeded."""
        while self._waits:
            next(iter(self._waits)).withdraw()
        if self._pending_calls:
            return
        if ending.status in ("completed", "restarted") or not self._undos:
            self._has_ended = True
            return
        if not self._is_undoing:
            self._is_undoing = True
            self._undos.sort(key=lambda undo: undo[0])
        command = self._undos.pop()[1]
        codec = codec_for(type(command))
        self.begin(UndoCall(self, command, {}), codec.version, codec.encode(command), self._root)

    # Steps

    def _open(self, step: FlowStep, branch: Branch) -> None:
        if isinstance(step, CommandCall):
            self._asked = step.order = self._asked + 1
            self._pending_calls += 1
            self.open[step.number] = step
            name = stored_name(step.cls)
            if name not in self.calls:
                self.calls[name] = {"done": 0, "rejected": 0, "pending": 0}
            self.calls[name]["pending"] += 1
        elif isinstance(step, WaitStep):
            self.open[step.number] = step
            self._waits[step] = None
            if branch is not self._root:
                branch.waits.append(step)
            if isinstance(step, Receive):
                self.inbox.ask(step)

    def _close_step(self, step: WaitStep) -> None:
        del self.open[step.number], self._waits[step]

    def _require_same(self, step: FlowStep, recorded: RecordedStep, asked: RecordedStep) -> None:
        if recorded.content == asked.content and recorded.version == asked.version:
            return
        try:
            is_same = step.matches(recorded, asked.version, asked.content)
        except Exception as error:
            self._fail(error)
        if not is_same:
            self._fail(self._divergence(recorded, asked))

    def _require_room(self) -> None:
        if self._numbered >= history.MAX_STEPS:
            limit = f"{history.MAX_STEPS:,} steps"
        elif self.size > history.MAX_HISTORY_BYTES:
            limit = f"{history.MAX_HISTORY_BYTES // 2**20} MiB of history"
        else:
            return
        self._fail(
            with_advice(
                PermanentFailure(
                    f"A run of {self.definition.name} has reached the limit of {limit}. Call "
                    "flow.restart(command) to go on with an empty history, or give parts of the work to "
                    "child workflows. Then retry this."
                )
            )
        )

    def _passed_over(self, recorded: RecordedStep, first_new: int) -> Divergence:
        begun = [asked for _, asked in self.begun]
        new = [*begun[first_new:], *reversed(begun[:first_new])]
        if asked := next((each for each in new if each.branch == recorded.branch), new[0] if new else None):
            return self._divergence(recorded, asked)
        if self.ending:
            return self._divergence(recorded, None, f"the function has ended as {self.ending.status}")
        return self._divergence(recorded, None, f"it waits for {', '.join(self.waiting_for())}")

    def _divergence(
        self, recorded: RecordedStep, asked: RecordedStep | None, instead: str = ""
    ) -> Divergence:
        requested = _shown(asked) if asked else f"nothing: {instead}"
        error = Divergence(
            f"The run {self.id!r} of {self.definition.name} differs from its history.\n"
            f"  recorded:  {_shown(recorded)}\n  requested: {requested}",
            recorded,
            asked,
            instead,
            "Roll the code back, or keep the old steps for old runs: raise the workflow's version, and put "
            f"the change under `if flow.version >= {self.version + 1}`. If a value differs from one replay "
            "to the next, use flow.now, or get it from a command.",
        )
        return with_advice(error, f"A run of {self.definition.name} differs from its history. {error.advice}")

    def _refuse(self, mistake: Exception) -> NoReturn:
        """Fails the turn for a mistake that no retry would mend."""
        failure = with_advice(PermanentFailure(describe(mistake)))
        failure.__cause__ = mistake
        self._fail(failure)

    def _fail(self, error: BaseException) -> NoReturn:
        """Fails the turn, whatever the workflow's code catches."""
        if self._fault is None and not self._is_closed:
            self._fault = error
        raise _Halt


async def _awaiting(awaitable: Awaitable[Any]) -> Any:
    return await awaitable


def _is_bug(error: BaseException) -> bool:
    return not (isinstance(error, Reject | Cancelled | Restart) or is_from_flow(error))


def _ending(value: object, error: BaseException | None) -> RunEnding:
    if error is None:
        return RunEnding("completed", value)
    if isinstance(error, Restart):
        return RunEnding("restarted", error)
    if isinstance(error, Cancelled):
        return RunEnding("cancelled", None, storable(str(error.reason)), "cancelled")
    if isinstance(error, Reject):
        return RunEnding("rejected", None, *explain(error))
    return RunEnding(
        "rejected", None, storable(str(error)), "failed" if isinstance(error, Failed) else "timeout"
    )


def _shown(step: RecordedStep) -> str:
    what = f"{step.kind} {step.name}".strip()
    return f"{what} {storable(step.content, _SHOWN_CONTENT)} ({step.place_in_words()})"
