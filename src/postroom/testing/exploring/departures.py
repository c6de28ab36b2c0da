"""Describes any course by how it departs from the plain one, and writes that as a line for `replay=`."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from postroom.model.errors import ConfigurationError
from postroom.testing.exploring.course import Course, Move

PLAIN = "plain"
_WRITTEN = re.compile(r"c(?P<crash>[0-9a-f]{10})|h(?P<hold>[0-9a-f]{10})(?:-(?P<until>[0-9a-f]{10}))?")


@dataclass(frozen=True)
class Departure:
    """A move that is held back, or a commit in whose place the worker crashes. Moves are given by `tag`."""

    move: str
    until: str = ""  # the move that a hold waits for; with none, it lasts while anything else can run
    is_crash: bool = False

    def __str__(self) -> str:
        return f"c{self.move}" if self.is_crash else f"h{self.move}-{self.until}".rstrip("-")


Plan = tuple[Departure, ...]


def tag(move: Move) -> str:
    """A short name for a move, which is the same in every process."""
    return _digest(move.name)


@lru_cache(maxsize=16384)
def _digest(name: str) -> str:
    return hashlib.blake2b(name.encode(errors="backslashreplace"), digest_size=5).hexdigest()


def format_plan(plan: Plan) -> str:
    return ".".join(map(str, plan)) or PLAIN


def parse_plan(line: object) -> Plan:
    if isinstance(line, str):
        if line.strip() == PLAIN:
            return ()
        parts = [_WRITTEN.fullmatch(each) for each in line.strip().split(".")]
        if all(parts):
            return tuple(
                Departure(each["crash"] or each["hold"], each["until"] or "", bool(each["crash"]))
                for each in parts
                if each
            )
    raise ConfigurationError(
        f"replay takes the `choices` of a Counterexample, as its report prints them, not {line!r:.80}."
    )


def crash_beside(commit: Move, moves: Iterable[Move]) -> Move | None:
    """The crash that is on offer in place of this move, if any."""
    if commit.kind != "commit":
        return None
    return next((each for each in moves if each.kind == "crash" and each.actor == commit.actor), None)


def in_place_of(move: Move, moves: Iterable[Move]) -> Move:
    """The commit that a crash replaces. Any other move stands for itself."""
    if move.kind != "crash":
        return move
    return next(each for each in moves if each.kind == "commit" and each.actor == move.actor)


class PlanChooser:
    """Takes the plain run's choice among the moves that a plan does not hold back."""

    def __init__(self, plan: Plan) -> None:
        self._holds = {each.move: each.until for each in plan if not each.is_crash}
        self._crashes = {each.move for each in plan if each.is_crash}
        self._taken: set[str] = set()

    def __call__(self, moves: Sequence[Move]) -> Move:
        steps = [each for each in moves if each.kind != "crash"] or moves
        move = next((each for each in steps if not self._is_held(tag(each))), steps[0])
        self._taken.add(tag(move))
        return (tag(move) in self._crashes and crash_beside(move, moves)) or move

    def _is_held(self, move: str) -> bool:
        return move in self._holds and self._holds[move] not in self._taken


@dataclass(frozen=True)
class Detour:
    """A departure as it happened in one run. `begin` and `end` are indexes into the moves taken."""

    departure: Departure
    move: Move
    begin: int  # when the plain choice was first passed over
    end: int  # when the move was taken after all, or the length of the run if it never was


def steps_of(course: Course) -> list[Move]:
    """The moves taken, with each crash under the name of the commit that it replaced."""
    return [in_place_of(move, moves) for move, moves in zip(course.taken, course.offered, strict=True)]


def find_detours(course: Course) -> list[Detour]:
    """The departures of a run, in order. A PlanChooser that is given them takes the same course."""
    steps = steps_of(course)
    taken_at = {move.name: index for index, move in enumerate(steps)}
    held: set[str] = set()
    detours = []
    for index, (step, moves) in enumerate(zip(steps, course.offered, strict=True)):
        for move in moves:
            if move is step:
                break
            if move.kind != "crash" and move.name not in held:
                held.add(move.name)
                end = taken_at.get(move.name, len(steps))
                detours.append(Detour(Departure(tag(move), tag(steps[end - 1])), move, index, end))
        if course.taken[index].kind == "crash":
            detours.append(Detour(Departure(tag(step), is_crash=True), step, index, index))
    return detours


def plan_of(course: Course) -> Plan:
    return tuple(each.departure for each in find_detours(course))
