"""Names the likely fix, where the departures of a shrunk run show one."""

from collections.abc import Sequence

from postroom.testing.exploring.course import Course, Move
from postroom.testing.exploring.departures import Detour
from postroom.testing.exploring.story import lineage, printable, views_read

_EARLY = ("no_saga", "before its saga", "has not started")


def likely_fixes(course: Course, detours: Sequence[Detour], error: BaseException) -> list[str]:
    moves = {each.name: each for each in course.taken}
    fixes = (_fix(each, course, moves, error) for each in detours)
    return [printable(each) for each in dict.fromkeys(fixes) if each][:2]


def _fix(detour: Detour, course: Course, moves: dict[str, Move], error: BaseException) -> str | None:
    held = detour.move
    if detour.departure.is_crash:
        return (
            f"{held.who} ran twice, and a crash undoes only what it did through ctx. Pass "
            "ctx.idempotency_key to the system that it calls, so that the second call has no effect."
        )
    passing = course.taken[detour.begin : detour.end]
    rival = next((each for each in reversed(passing) if each.kind != "follow"), passing[-1])
    involved = [each for each in course.taken[: detour.end] if each.actor in (held.actor, rival.actor)]
    if early := next((each for each in passing if _is_early(each, error)), None):
        return (
            f"{_name(early)} reached {early.who} before the saga had started. Give its step a `wait=`, as in "
            "@handles(by=..., wait=timedelta(hours=1)), so that it is kept until then."
        )
    if held.kind == "follow":
        return _stale_view(next((each for each in reversed(passing) if views_read(each)), rival), held.who)
    if lost := next(
        (each for each in course.taken if each.outcome == "conflict" and each.actor == held.actor), None
    ):
        return (
            f"{lost.who} ran twice, as what it had read changed before its commit. Pass ctx.idempotency_key "
            f"to the system that it calls, or give {_both(held, rival)} a shared key, so they take turns."
        )
    if reader := next((each for each in involved if each.kind == "load" and views_read(each)), None):
        return _stale_view(reader, views_read(reader)[0])
    line = lineage(rival, moves)
    if sibling := next((each for each in line if _are_siblings(each, held)), None):
        return (
            f"{held.who} and {sibling.who} both handle {_name(held)}, in no order. If {sibling.who} must "
            f'come second, give it after=["{held.who}"].'
        )
    if any(each.kind == "clock" for each in passing):
        return (
            f"A timer can fire while {_name(held)} is on its way, and no key prevents that. Let whichever "
            "comes second check the state, and undo or skip what no longer applies."
        )
    if held.kind in ("load", "commit") and rival.kind != "call" and not held.keys & rival.keys:
        return (
            f"{_both(held, rival)} overlapped. Give them a shared key, as in "
            'keys=lambda message: [f"thing:{message.id}"], so that one commits before the next starts.'
        )
    if held.kind == "call":
        return "Calls that overlap may land in either order. Make the app accept both, or await the first."
    if held.kind == "start" and rival.kind != "call":
        return (
            f"Nothing orders {_both(held, rival)}. A shared key runs them in the order of the log, and in "
            "a chain of handlers each needs that key. Or make the app accept either order."
        )
    return None


def _is_early(move: Move, error: BaseException) -> bool:
    return move.outcome.startswith(("early", "parked")) or any(each in move.outcome for each in _EARLY)


def _stale_view(reader: Move, view: str) -> str:
    return (
        f"{reader.who} relied on {view}, and a read model trails the log, whatever the keys. Decide from an "
        "aggregate, with ctx.load, or put what it needs in the message."
    )


def _are_siblings(one: Move, other: Move) -> bool:
    return bool(one.message) and one.message == other.message and one.actor != other.actor


def _name(move: Move) -> str:
    return move.what.partition("(")[0]


def _both(one: Move, other: Move) -> str:
    return f"the deliveries of {one.who}" if one.who == other.who else f"{one.who} and {other.who}"
