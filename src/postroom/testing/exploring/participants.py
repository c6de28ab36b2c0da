"""Holds deliveries and the test's calls between their moves, and tells when all of them have stopped."""

import asyncio
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from postroom.storage.database import Wakeup
from postroom.testing.exploring.course import Move

# Seconds until a look at one that has not stopped: first for a wait that only another participant can end,
# and in the end to let the others go on whatever it waits for.
_FIRST_LOOK, _PATIENCE = 0.001, 2.0
# Turns of the loop in which a task that was woken gets to its next call, through any `gather` or `wait_for`.
_TURNS = 12
_LIBRARIES = (str(Path(__file__).parents[2]), sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))


class Participant:
    """A delivery or a call. It runs until it waits for its next move, or ends."""

    def __init__(self, participants: "Participants") -> None:
        self.name = ""
        self.task = asyncio.current_task()
        self.is_overdue = False  # it has run for so long that the others go on beside it
        self._participants = participants
        self._offers: Sequence[Move] = ()
        self._gate: asyncio.Future[Move | None] | None = None

    @property
    def is_held(self) -> bool:
        return self._gate is not None and not self._gate.done()

    @property
    def offers(self) -> Sequence[Move]:
        return self._offers if self.is_held else ()

    async def hold(self, *offers: Move) -> Move | None:
        """Waits to be released, and returns the move that was taken. None: it is to go on without one."""
        self.release()  # a task that it has left behind
        if self._participants.is_dismissed:
            return None
        self._offers, self.is_overdue = offers, False
        self._gate = asyncio.get_running_loop().create_future()
        self._participants.changed.notify()
        return await self._gate

    async def until_released(self) -> None:
        """For another task of a participant that is held."""
        assert self._gate
        await asyncio.wait([self._gate])

    def release(self, move: Move | None = None) -> None:
        if self._gate and not self._gate.done():
            self._gate.set_result(move)


class Participants:
    """The participants of one Harness."""

    def __init__(self) -> None:
        self.changed = Wakeup()  # a participant has come, stopped or gone
        self.is_dismissed = False  # nothing is held any more
        self.expects_calls = False  # the test has been running, and more of its tasks may be about to call
        self._all: dict[Participant, None] = {}

    def add(self, participant: Participant) -> None:
        self._all[participant] = None
        self.changed.notify()

    def remove(self, participant: Participant) -> None:
        participant.release()
        del self._all[participant]
        self.changed.notify()

    def dismiss(self) -> None:
        self.is_dismissed = True
        for participant in self._all:
            participant.release()

    async def until_stopped(self) -> None:
        """Returns when no participant runs. Afterwards `changed` says whether that still holds."""
        pause = _FIRST_LOOK
        while True:
            if self.expects_calls:
                self.expects_calls = False
                await _take_turns()
                continue
            await self.changed.wait(0)
            if not self._running():
                return
            if await self.changed.wait(pause):
                continue
            await _take_turns()  # the time may have gone by while the loop was busy
            if self.changed.is_notified:
                continue
            if all(_waits_for_peer(each.task) for each in self._running()):
                return
            if pause >= _PATIENCE / 2:  # the pauses so far add up to twice the last
                for participant in self._running():
                    participant.is_overdue = True
            pause *= 2

    def _running(self) -> list[Participant]:
        return [each for each in self._all if not (each.is_held or each.is_overdue)]


async def _take_turns() -> None:
    """Lets other tasks run. It stops early on asyncio's own loop, which shows when none is ready to."""
    loop = asyncio.get_running_loop()
    for _ in range(_TURNS):
        await asyncio.sleep(0)
        if not getattr(loop, "_ready", True):
            return


def _waits_for_peer(task: asyncio.Task[Any] | None) -> bool:
    """Whether the user's own code waits for what a held one may do.

    That is an asyncio lock, event or queue, or a sleep so long that it stands for work to be interrupted.
    """
    caller, awaited = "", task.get_coro() if task else None
    while frame := getattr(awaited, "cr_frame", None):
        module, awaited = frame.f_globals.get("__name__"), getattr(awaited, "cr_await", None)
        if module in ("asyncio.locks", "asyncio.queues"):
            return not caller.startswith(_LIBRARIES)
        if module != "asyncio.tasks":
            caller = frame.f_code.co_filename
        elif frame.f_code is asyncio.sleep.__code__:
            return frame.f_locals["delay"] >= _PATIENCE and not caller.startswith(_LIBRARIES)
        elif isinstance(inner := frame.f_locals.get("fut"), asyncio.Task):  # `wait_for`, before Python 3.12
            awaited = inner.get_coro()
    return False
