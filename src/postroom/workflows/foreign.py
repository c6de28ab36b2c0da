"""Catches a workflow's use of the event loop, which no replay could repeat, and says what to write."""

import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, NoReturn

from postroom.model.errors import ConfigurationError
from postroom.telemetry.redaction import with_advice

_SLEEP = "Write `await flow.sleep(seconds)`."
_ALL = "Write `await flow.all([...])`, which takes steps and coroutines."
_FIRST = "Write `await flow.first(step, flow.sleep(seconds))`."
_IO = "Move that work into a command's handler, and write `await flow.call(command)`."
_INSTEAD = {
    "sleep": _SLEEP,
    **dict.fromkeys(("gather", "create_task", "ensure_future", "as_completed", "shield"), _ALL),
    **dict.fromkeys(("wait", "wait_for", "timeout", "timeout_at"), _FIRST),
}
_MODULES = {"asyncio.tasks", "asyncio.timeouts"}


class LoopGuard:
    """Stands in for the running loop while a workflow's code runs. `refuse` gets the error for any use."""

    def __init__(self, workflow: str, refuse: Callable[[Exception], NoReturn]) -> None:
        self._workflow = workflow
        self._refuse = refuse

    def get_debug(self) -> bool:
        return False

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        frames = []
        frame: FrameType | None = sys._getframe(1)
        while frame and not _module(frame).startswith("postroom.workflows."):
            frames.append(frame)
            frame = frame.f_back
        self._refuse(foreign_await(self._workflow, reversed(frames)))


def frames_of(coroutine: Any) -> Iterable[FrameType]:
    """Those of a suspended coroutine and of what it awaits, outermost first."""
    while frame := getattr(coroutine, "cr_frame", None) or getattr(coroutine, "gi_frame", None):
        yield frame
        coroutine = getattr(coroutine, "cr_await", None) or getattr(coroutine, "gi_yieldfrom", None)


def foreign_await(workflow: str, frames: Iterable[FrameType]) -> ConfigurationError:
    """The error for code with these frames, outermost first."""
    what, instead, place = "something that does not come from flow", _IO, ""
    own = None
    for frame in frames:
        module, function = _module(frame), frame.f_code.co_name
        own = own or module
        if module == own:
            place = f" at {frame.f_code.co_filename}:{frame.f_lineno}"
        elif module == "asyncio.taskgroups":
            what, instead = "asyncio.TaskGroup", _ALL
            break
        elif module in _MODULES and function in _INSTEAD:
            what, instead = f"asyncio.{function}", _INSTEAD[function]
            break
        elif module.partition(".")[0] in ("asyncio", "postroom"):
            break
    return with_advice(
        ConfigurationError(
            f"The workflow {workflow} awaits {what}{place}, which cannot be replayed. {instead}"
        )
    )


def traceback_frames(error: BaseException) -> list[FrameType]:
    """Those below the machine's own, outermost first."""
    frames, traceback = [], error.__traceback__
    while traceback:
        if not _module(traceback.tb_frame).startswith("postroom.workflows."):
            frames.append(traceback.tb_frame)
        traceback = traceback.tb_next
    return frames


def comes_from_guard(error: BaseException) -> bool:
    """Whether it is a complaint about the stand-in: a TaskGroup finds no task, and a bus not its own loop."""
    frames = traceback_frames(error) if type(error) in (RuntimeError, ConfigurationError) else []
    return bool(frames) and (
        _module(frames[-1]) in ("asyncio.taskgroups", "asyncio.timeouts")
        or frames[-1].f_code.co_name == "require_own_loop"
    )


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", ""))
