"""How a slip moves. Each move changes its state and sends the one message that moves it next."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from pydantic_core import to_json

from postroom.engine.outbox import Outbox
from postroom.items.hold import Hold
from postroom.model.messages import stored_name
from postroom.slips.records import (
    Failure,
    FailureKind,
    Route,
    SlipAction,
    SlipCompleted,
    SlipEntry,
    SlipFailed,
)
from postroom.slips.state import (
    SMALL_BYTES,
    Request,
    SendReply,
    SlipState,
    StepCommand,
    Task,
    Undo,
    WithdrawStep,
    name_in_app,
    needs_document,
    step_name,
)
from postroom.slips.uris import is_remote
from postroom.wiring.wiring import Wiring


class UndoPolicy(NamedTuple):
    """When a step is to be undone."""

    if_completed: bool
    if_begun: bool


class SlipStateMachine:
    """Changes a slip's state, and adds its next message to `outbox`. The caller commits the two together."""

    def __init__(self, state: SlipState, outbox: Outbox, now: datetime, wiring: Wiring | None = None) -> None:
        outbox.lineage = state.origin.lineage()
        self.state = state
        self.outbox = outbox
        self.now = now
        self._wiring = wiring

    def record(self, action: SlipAction, actor: str | None = None, detail: str = "") -> None:
        self.state.history.append(SlipEntry(self.now, action, self.state.uri, actor, detail))

    def send(self, task: Task, at: datetime | None = None) -> str:
        """Sends a step to where the slip is, which supersedes the one before."""
        self.state.call = None
        if is_remote(self.state.uri):
            self.state.new_call(self.now)
        return self._send(task, at)

    def take_answer(self) -> None:
        """Sends the step that applies what came to the reply address."""
        self._send("undo" if self.state.stage == "undo" else "run")

    def await_answer(self) -> None:
        """Leave the slip with no step in flight, until a reply, a cancellation or a revision moves it."""
        self.record("sent")
        self.state.status, self.state.step = "undoing" if self.state.stage == "undo" else "running", None

    def reply(self) -> None:
        if self.state.caller and self.state.caller.reply_to:
            self._send_to_app(SendReply(self.state.id), self.state.app)

    def _send_to_app(self, command: SendReply | WithdrawStep, app: str) -> None:
        self.outbox.add(command, {}, name=name_in_app(stored_name(type(command)), app), is_validated=True)

    def _send(self, task: Task, at: datetime | None = None) -> str:
        state, document, uri = self.state, self.state.document, self.state.uri
        name = step_name(uri, state.app_of(uri))
        data = (
            document.data
            if len(to_json(document.data)) <= SMALL_BYTES or self._needs_document(name)
            else None
        )
        command = StepCommand(task, state.id, data, document.kind, document.version)
        options: Mapping[str, Any] = {"at": at} if at else {}
        state.step = self.outbox.add(command, options, name=name, is_validated=True).id
        if task != "deadline":
            state.cause, state.status = state.step, "undoing" if task == "undo" else "running"
        return state.step

    def _needs_document(self, name: str) -> bool:
        handlers = self._wiring and self._wiring.routes.get(name)
        return not handlers or any(map(needs_document, handlers))

    def replan(self, remaining: list[Route], *, keep: int = 0) -> None:
        """Replaces the routes that are not completed, but for the first `keep`."""
        self.state.routes[self.state.done + keep :] = remaining

    def began(self, undo_policy: UndoPolicy) -> None:
        """Record that the step began, if it is to be undone even when it does not complete."""
        if undo_policy.if_begun and self.state.stage in ("forward", "complete"):
            self._to_undo(completed=False)

    def completed(self, undo_policy: UndoPolicy, *, resume: bool = False) -> None:
        state = self.state
        state.item = None
        if state.stage == "undo":
            self.record("undone")
            state.undos.pop()
            self.undo_next()
            return
        request, uri, done = state.request, state.uri, state.done
        state.history.append(SlipEntry(self.now, "resumed" if resume else "done", uri))
        if state.stage != "error" and undo_policy.if_completed:
            self._to_undo(completed=True)
        if state.stage == "forward":
            state.routes[done] = Route(uri, state.routes[done].description, completed_at=self.now)
            if request and request.routes and request.routes[at := request.moved_to].uri == uri:
                # Drop this route from a pending revision, whose author saw it as not completed yet.
                state.request = Request(routes=request.routes[:at] + request.routes[at + 1 :])
        if state.request:
            self.apply_request(uri)
        elif state.stage == "complete":
            self._end()
        elif state.stage == "error" and not resume:
            self.undo_next()
        else:
            state.resumes += resume
            self._forward()

    def hold(self, hold: Hold) -> None:
        self.state.item = hold._open(self.now)
        self.record("held", detail=hold.title)
        self._open()

    def reopen(self, reason: str) -> None:
        item = self.state.item
        assert item
        item.reason = reason
        self.record("reopened", detail=reason)
        self._open()

    def fail(self, kind: FailureKind, reason: str, code: str = "") -> None:
        """Record that one of the slip's routes failed, and go to the error route or start undoing."""
        state = self.state
        self.record("failed", detail=reason)
        state.failure, state.item = Failure(kind, state.uri, reason, code, state.resumes), None
        if state.on_error:
            state.stage = "error"
            self.send("run")
        else:
            self.undo_next()

    def apply_request(self, uri: str | None = None) -> None:
        """Cancel or revise as requested, while no step runs. `uri` names one that has just completed."""
        state, request = self.state, self.state.request
        assert request
        self.stop_timer()
        state.request = state.item = None
        if request.routes is None:
            state.failure = Failure("cancelled", uri or state.uri, request.reason, "", state.resumes)
            self.undo_next()
        else:
            self.replan(request.routes)
            self._forward()

    def stop_timer(self) -> None:
        """Cancel the timer of a work item's deadline, or of a delayed start."""
        state = self.state
        if state.step and (state.status == "held" or state.starts_at):
            self.outbox.cancel(state.step)

    def undo_next(self) -> None:
        self.state.stage = "undo"
        if self.state.undos:
            self.send("undo")
        else:
            self._end()

    def _forward(self) -> None:
        state = self.state
        state.failure = None
        if state.undos and state.undos[-1].call and not state.undos[-1].completed:
            # Undo the remote step that was left, without waiting: that service may well not answer.
            left = state.undos.pop()
            self._send_to_app(
                WithdrawStep(state.id, left.uri, left.call, state.document.data), state.app_of(left.uri)
            )
        state.stage = "forward" if state.done < len(state.routes) else "complete"
        if state.stage == "forward" or state.on_complete:
            self.send("run", state.starts_at)
        else:
            self._end()

    def _open(self) -> None:
        state = self.state
        assert state.item
        state.status, state.step = "held", None
        if state.item.deadline:
            self.send("deadline", state.item.deadline)

    def _to_undo(self, *, completed: bool) -> None:
        """Add the current step to those to undo. One that begins again, as after a Resume, is added once."""
        undos, uri = self.state.undos, self.state.uri
        if undos and undos[-1].uri == uri and not undos[-1].completed:
            undos.pop()
        undos.append(Undo(uri, completed, self.state.call.id if self.state.call else ""))

    def _end(self) -> None:
        state, data = self.state, self.state.document.data
        event = SlipFailed(state.id, data, state.failure) if state.failure else SlipCompleted(state.id, data)
        state.status = "failed" if state.failure else "completed"
        state.stage, state.step, state.call = "ended", None, None
        if state.caller:  # it is one step of another service's slip, so reply and publish nothing
            self.reply()
        else:
            self.outbox.add(event, {}, is_validated=True)
