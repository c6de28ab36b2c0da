"""Tells a run as numbered lines, in the app's own names."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from postroom.testing.exploring.course import Course, Move
from postroom.testing.exploring.departures import Detour

_TOLD_IN_FULL = 10  # lines; a longer story leaves out those that have no part in a departure
_LISTED = 3
_ERROR_LENGTH = 300


@dataclass(eq=False)
class Scene:
    """One line: what one actor does without a break, or a move that is slow to begin."""

    moves: list[Move] = field(default_factory=list)
    held: Move | None = None  # its next move, if that is held back
    earlier: "Scene | None" = None  # the last scene in which the same actor moved

    @property
    def first(self) -> Move:
        first = self.moves[0] if self.moves else self.held
        assert first
        return first

    @property
    def is_departure(self) -> bool:
        return self.held is not None or self.moves[-1].kind == "crash"


def tell(course: Course, detours: Sequence[Detour], error: BaseException) -> list[str]:
    scenes = _scenes(course, detours)
    told = _worth_telling(scenes, course, detours)
    numbers = {scene: number for number, scene in enumerate((each for each in scenes if each in told), 1)}
    width = len(str(len(told) + 1))
    unfinished = {each.earlier for each in scenes if each.moves and each.first.kind != "start"}
    lines = []
    for is_told, group in groupby(scenes, told.__contains__):
        if not is_told:
            count = len(list(group))
            lines.append(f"{'':{width + 4}}({count:,} other step{'s' * (count > 1)})")
            continue
        for scene in group:
            sentence = _sentence(scene, numbers, scene in unfinished)
            lines.append(f"{'*' if scene.is_departure else ' '} {numbers[scene]:{width}}. {sentence}.")
    lines.append(f"  {len(told) + 1}. The test fails: {describe_error(error)}")
    return [printable(each) for each in lines]


def _scenes(course: Course, detours: Sequence[Detour]) -> list[Scene]:
    holds: dict[int, list[Move]] = {}
    for detour in detours:
        if not detour.departure.is_crash:
            holds.setdefault(detour.begin, []).append(detour.move)
    scenes: list[Scene] = []
    latest: dict[str, Scene] = {}
    for index, move in enumerate(course.taken):
        for held in holds.get(index, ()):
            if held.kind in ("load", "commit") and held.actor in latest:
                latest[held.actor].held = held
            else:
                scenes.append(Scene(held=held))
        scene = latest.get(move.actor)
        if not (scene and scene is scenes[-1] and _continues(scene, move)):
            scene = latest[move.actor] = Scene(earlier=scene)
            scenes.append(scene)
        scene.moves.append(move)
    return scenes


def _continues(scene: Scene, move: Move) -> bool:
    if move.kind in ("clock", "follow"):
        return scene.moves[-1].kind == move.kind
    return move.kind in ("load", "commit", "crash") and scene.moves[-1].kind in ("start", "load")


def _worth_telling(scenes: Sequence[Scene], course: Course, detours: Sequence[Detour]) -> set[Scene]:
    """The departures, what each waited for, what went wrong, what led to these, and what came of them."""
    moves = {each.name: each for each in (*course.taken, *(detour.move for detour in detours))}
    actors = {each.move.actor for each in detours}
    actors |= {course.taken[each.end - 1].actor for each in detours if each.end > each.begin}
    actors |= {each.actor for each in course.taken if each.outcome}
    central = {name for name, each in moves.items() if each.actor in actors and each.kind != "follow"}
    central |= {each.move.name for each in detours}
    names = {ancestor.name for name in central for ancestor in lineage(moves[name], moves)}
    names |= {name for name, each in moves.items() if each.cause in central and each.kind != "follow"}
    actors = {moves[name].actor for name in names if moves[name].kind not in ("follow", "clock")}
    # A read model that keeps up matters only to those who read it.
    is_view_read = any(each.kind == "load" and views_read(each) for each in course.taken)
    if len(scenes) <= _TOLD_IN_FULL:
        return {
            each for each in scenes if each.first.kind != "follow" or is_view_read or each.first.name in names
        }
    return {each for each in scenes if each.first.name in names or each.first.actor in actors} or set(
        scenes[-_TOLD_IN_FULL:]
    )


def lineage(move: Move, moves: dict[str, Move]) -> list[Move]:
    """The move, the one that put it on offer, and so on back to a call of the test."""
    line = [move]
    while (cause := moves.get(line[-1].cause)) and cause is not line[-1]:
        line.append(cause)
    return line


def views_read(move: Move) -> list[str]:
    return sorted(each.split(":")[1] for each in move.reads if each.startswith("view:"))


def _sentence(scene: Scene, numbers: dict[Scene, int], is_unfinished: bool) -> str:
    first = scene.first
    if not scene.moves:
        return _delay(first)
    sent = [message for each in scene.moves for message in each.sent]
    if first.kind == "call":
        return f"The test calls {first.what}" + (f": {listed(sent)}" if sent else "")
    if first.kind == "clock":
        return "Time passes" + (f", and {listed(sent)} comes due" if sent else "")
    if first.kind == "follow":
        return f"{first.who} catches up"
    last = scene.moves[-1]
    if first.kind != "start":
        step = f", from step {numbers[scene.earlier]}," if scene.earlier in numbers else ""
        subject, deeds = f"{first.who}{step}", []
    elif scene.earlier:
        subject, deeds = first.who, [f"runs again on {first.what}"]
    else:
        is_whole = not (is_unfinished or scene.is_departure)
        subject, deeds = first.who, [f"{'handles' if is_whole else 'starts on'} {first.what}"]
    if targets := list(dict.fromkeys(each.target for each in scene.moves if each.target)):
        deeds.append(f"reads {listed(targets)}")
    if scene.held:
        deeds.append(
            "is slow to commit" if scene.held.kind == "commit" else f"is slow to read {scene.held.target}"
        )
    elif last.kind == "crash":
        deeds.append("its worker crashes just before the commit")
    elif last.outcome:
        deeds.append(_ending(last.outcome))
    elif sent:
        deeds.append(f"commits {listed(sent)}")
    elif not deeds:
        deeds.append("commits")
    return f"{subject} {', '.join(deeds[:-1])}{', and ' * (len(deeds) > 1)}{deeds[-1]}"


def _delay(move: Move) -> str:
    if move.kind == "follow":
        return f"{move.who} falls behind the log"
    if move.kind == "call":
        return f"The test's {move.what} is slow to arrive"
    if move.kind == "clock":
        return "A timer is slow to fire"
    return f"{move.who} is slow to start on {move.what}"


def _ending(outcome: str) -> str:
    kind, _, detail = outcome.partition(": ")
    words = {
        "conflict": "cannot commit, as what it read has changed",
        "rejected": "rejects it",
        "retrying": "fails",
        "dead": "fails for good",
        "parked": "parks it, as the saga has not started",
        "skipped": "skips it",
    }.get(kind, f"ends as {kind}")
    return f"{words}: {detail.rstrip('.')}" if detail else words


def listed(items: Sequence[str]) -> str:
    shown = [*items[:_LISTED], f"{len(items) - _LISTED:,} more"] if len(items) > _LISTED + 1 else items
    return f"{', '.join(shown[:-1])}{' and ' * (len(shown) > 1)}{shown[-1]}"


def describe_move(move: Move) -> str:
    if move.kind == "clock":
        return "a jump of the clock"
    if move.kind == "call":
        return printable(f"the test's {move.what}")
    subject = f"the {move.kind} of {move.who} on {move.what}"
    return printable(f"a batch of {move.who}" if move.kind == "follow" else subject)


def describe_error(error: BaseException) -> str:
    """The error on one line."""
    text = str(error).strip().partition("\n")[0]
    text = text if len(text) <= _ERROR_LENGTH else f"{text[:_ERROR_LENGTH]}..."
    if not text and isinstance(error, AssertionError):
        # Outside pytest, a bare `assert` has no message.
        text = "".join(each.line or "" for each in traceback.extract_tb(error.__traceback__)[-1:])
    if isinstance(error, AssertionError) and text:
        return printable(text)
    return printable(f"{type(error).__name__}: {text}" if text else type(error).__name__)


def printable(text: str) -> str:
    """Escapes control characters, which a message's text may hold and a terminal would obey."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
