"""Names the likely fix, where the departures of a shrunk run show one."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from postroom.testing.exploring.course import Course, Move
from postroom.testing.exploring.departures import Detour
from postroom.testing.exploring.story import lineage, view_read

_SHOWN = 2
_FIELD = re.compile(r"(\w+)=('[^']*'|\d+)[,)]")  # in a message's repr


class Advice(NamedTuple):
    text: str
    code: str = ""


def likely_fixes(course: Course, detours: Sequence[Detour]) -> list[Advice]:
    moves = {each.name: each for each in course.taken}
    fixes = (
        _for_crash(each.move) if each.departure.is_crash else _for_hold(each, course, moves)
        for each in detours
    )
    return [each for each in dict.fromkeys(fixes) if each][:_SHOWN]


def _for_crash(commit: Move) -> Advice:
    return Advice(
        f"{commit.who} ran twice, and a crash undoes only what it did through ctx. Pass ctx.idempotency_key "
        "to the system that it calls, so that the second call has no effect."
    )


def _for_hold(detour: Detour, course: Course, moves: Mapping[str, Move]) -> Advice | None:
    """The first that fits, from the surest sign to the vaguest."""
    held, passing, since = detour.move, course.taken[detour.begin : detour.end], course.taken[detour.begin :]
    rival = next((each for each in reversed(passing) if each.kind != "follow"), passing[-1])
    if early := next((each for each in since if _is_early(each)), None):
        return Advice(
            f"{_kind(early)} reached {early.who} before that saga had started. Give its step a wait, so that "
            "it is kept until the start:",
            "@handles(by=..., wait=timedelta(hours=1))",
        )
    if held.kind == "follow":
        readers = (each for each in reversed(passing) if view_read(each) == held.who)
        return _for_stale_read(next(readers, rival), held.who)
    involved = [each for each in course.taken if each.actor in (held.actor, rival.actor)]
    if reader := next((each for each in involved if view_read(each)), None):
        return _for_stale_read(reader, f"the view {view_read(reader)}")
    if any(each.kind == "clock" for each in passing):
        return Advice(
            f"A timer can come due while {_kind(held)} is on its way, and no key prevents that. Let "
            "whichever comes second check the state, and undo or skip what no longer applies."
        )
    if held.kind == "call" or rival.kind == "call":
        return Advice(
            "Calls that overlap land in either order. Make the app accept both, or await the first."
        )
    if sibling := next((each for each in lineage(rival, moves) if _are_siblings(each, held)), None):
        return Advice(
            f"{held.who} and {sibling.who} both handle {_kind(held)}, in no order. If {sibling.who} must "
            "come second, give it:",
            f'after=["{held.who}"]',
        )
    if held.keys & rival.keys or not (held.message and rival.message):
        return None
    both = f"Two deliveries to {held.who}" if held.who == rival.who else f"{held.who} and {rival.who}"
    if loser := next((each for each in involved if each.outcome == "conflict"), None):
        return Advice(
            f"{loser.who} ran twice, as what it had read changed before its commit. Pass ctx.idempotency_key "
            "to the system that it calls, so that the second call has no effect. A key that both deliveries "
            "share makes such reruns rare."
        )
    if held.kind == "start":
        return Advice(
            f"{both} share no key, so they run in either order. Make the app accept both orders, or give "
            "them a key, which keeps the order of the log. Each handler in a chain needs it:",
            _keys(held, rival),
        )
    return Advice(f"{both} ran at once. Give them a shared key, so that they take turns:", _keys(held, rival))


def _for_stale_read(reader: Move, model: str) -> Advice:
    return Advice(
        f"{reader.who} relied on {model}, which trails the log, whatever the keys. Decide from an aggregate, "
        "with ctx.load, or put what it needs in the message."
    )


def _is_early(move: Move) -> bool:
    return move.outcome.startswith(("skipped", "rejected")) and move.outcome.endswith(" has not started.")


def _are_siblings(one: Move, other: Move) -> bool:
    return bool(one.message) and one.message == other.message and one.actor != other.actor


def _kind(move: Move) -> str:
    """The class of a delivery's message, or a call's method."""
    return move.what.partition("(")[0].lstrip("[")


def _keys(one: Move, other: Move) -> str:
    """Code for a key, from the first field that has one value in both messages."""
    theirs = _FIELD.findall(other.what)
    name = next((name for name, value in _FIELD.findall(one.what) if (name, value) in theirs), None)
    if name is None:
        return 'keys=["name-of-what-they-share"]'
    prefix = name.removesuffix("_id")
    return f'keys=lambda message: [f"{prefix}:{{message.{name}}}"]'
