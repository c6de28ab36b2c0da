"""Names the likely fix, where the departures of a shrunk run show one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from postroom.testing.exploring.course import Course, Move
from postroom.testing.exploring.departures import Detour
from postroom.testing.exploring.story import lineage, view_read

_SHOWN = 2
_CLASS = re.compile(r"\b[A-Z]\w*(?=\()")
_FIELD = re.compile(r"(\w+)=('[^']*'|\d+)[,)]")  # in a message's repr


class Advice(NamedTuple):
    text: str
    code: str = ""


def likely_fixes(course: Course, detours: Sequence[Detour]) -> list[Advice]:
    crashed = {each.move.actor for each in detours if each.departure.is_crash}
    fixes = [_for_crash(each, course) for each in detours if each.departure.is_crash]
    # A delivery that is held before its crash only sets the time of that crash.
    holds = [each for each in detours if each.move.actor not in crashed]
    fixes += filter(None, (_for_sign(each, course) or _for_order(each, course) for each in holds))
    return list(dict.fromkeys(fixes))[:_SHOWN]


def _for_crash(detour: Detour, course: Course) -> Advice:
    lost, later = detour.move, course.taken[detour.end + 1 :]
    again = [each for each in later if each.actor == lost.actor]
    between = later[: later.index(again[-1])] if again else []
    if again and again[-1].refusal == "slip_moved_on":
        return Advice(
            f"{lost.who} took effect outside, but never committed, so the slip did not undo it. Undo it in "
            "that case too:",
            "@activity.undo(even_if_failed=True)",
        )
    if again and again[0].what != lost.what:
        return Advice(
            f"The batch of {lost.who} came back with other messages in it. Give the system that it calls an "
            "idempotency key for each message, and not one for the batch:",
            "ctx.of(message).idempotency_key",
        )
    read = {name for each in again for name in each.reads if name.startswith("stream:")}
    if any(each.actor != lost.actor and each.writes & read for each in between):
        return Advice(
            f"{lost.who} ran twice, and read other data the second time. Let it only decide, and send a "
            "command with the values. Call the other system in that command's handler, with "
            "ctx.idempotency_key."
        )
    text = (
        f"{lost.who} ran twice, and a crash undoes only what it did through ctx. Pass ctx.idempotency_key "
        "to the system that it calls, or otherwise make it safe to run again."
    )
    if sibling := next((each for each in between if _are_siblings(each, lost)), None):
        return Advice(f"{text} If {sibling.who} must not run in between, give it:", f'after=["{lost.who}"]')
    if again and not (again[-1].sent or again[-1].outcome) and lost.has_messages:
        return Advice(
            f"{lost.who} ran twice, and sent nothing the second time. Let it destroy nothing that it needs "
            "to run again: clean up in a handler of the message that it sends."
        )
    return Advice(text)


def _for_sign(detour: Detour, course: Course) -> Advice | None:
    """For a hold that something in the run explains. The surest signs come first."""
    held, passing, rival = detour.move, course.taken[detour.begin : detour.end], _rival(detour, course)
    since = course.taken[detour.begin :]
    involved = [each for each in course.taken if each.actor in (held.actor, rival.actor)]
    delayed = {_kind(held.what), *(_kind(sent) for m in involved if m.actor == held.actor for sent in m.sent)}
    if early := next((each for each in since if each.refusal == "not_started"), None):
        return Advice(
            f"{_kind(early.what)} reached {early.who} before its start. Give the saga's step, or the "
            "workflow, a wait, so that the message is kept until then:",
            "wait=timedelta(hours=1)",
        )
    refused = [each for each in since if each.refusal and _kind(each.what) in delayed]
    if late := next((each for each in refused if each.refusal == "saga_finished"), None):
        return Advice(
            f"{_kind(late.what)} reached {late.who} after that saga had finished. Put off complete() while "
            "it can still come, and let its step make up for being late."
        )
    if late := next((each for each in refused if each.refusal == "run_finished"), None):
        return Advice(
            f"{_kind(late.what)} reached {late.who} after that run had finished. Let the workflow wait for "
            "it while it can still come, or give it a handler that makes up for its being late."
        )
    if held.kind == "follow":
        readers = (each for each in reversed(passing) if view_read(each) == held.who)
        return _for_stale_read(next(readers, rival), held.who)
    if reader := next((each for each in involved if view_read(each)), None):
        return _for_stale_read(reader, f"the view {view_read(reader)}")
    if any(each.kind == "clock" for each in passing):
        return Advice(
            f"A timer can come due while {_kind(held.what)} is on its way, and no key prevents that. Let "
            "whichever comes second check the state, and undo or skip what no longer applies."
        )
    if loser := next((each for each in involved if each.outcome == "conflict"), None):
        return Advice(
            f"{loser.who} ran twice, as what it had read changed before its commit. Pass ctx.idempotency_key "
            "to the system that it calls, so that the second call has no effect. A key that both deliveries "
            "share makes such reruns rare."
        )
    if any(each.cancels_run for each in involved):
        return Advice(
            "A workflow can be cancelled at any await, also that of a call which has taken effect. Give that "
            "call an undo=, or make it inside the try that cleans up."
        )
    if rival.what.startswith("[") and held.who != rival.who:
        return Advice(
            f"Where a batch of {rival.who} ends depends on timing. Make it give the same result however its "
            "messages are divided."
        )
    return None


def _for_order(detour: Detour, course: Course) -> Advice | None:
    """For a hold that only changes the order of two calls or deliveries."""
    held, rival = detour.move, _rival(detour, course)
    if held.kind == "call":
        return Advice(
            "Calls that overlap land in either order. Make the app accept both, or await the first."
        )
    if held.keys & rival.keys or not (held.message and rival.message):
        return None
    both = f"Two deliveries to {held.who}" if held.who == rival.who else f"{held.who} and {rival.who}"
    if held.kind != "start":
        return Advice(f"{both} ran at once. Give them a shared key, so they take turns:", _keys(held, rival))
    line = lineage(rival, {each.name: each for each in course.taken})
    if sibling := next((each for each in line if _are_siblings(each, held)), None):
        return Advice(
            f"{held.who} and {sibling.who} both handle {_kind(held.what)}, in no order. If {sibling.who} "
            "must come second, give it:",
            f'after=["{held.who}"]',
        )
    is_awaited = any(each.reported & {held.message, rival.message} for each in course.taken)
    if is_awaited and any({held.what, rival.what} <= set(each.sent) for each in course.taken):
        return Advice(
            f"Calls that a workflow makes together run in either order. Await {_kind(held.what)} before it "
            f"calls {_kind(rival.what)}."
        )
    return Advice(
        f"{both} share no key, so they run in either order. Make the app accept both orders, or give them a "
        "key, which keeps the order of the log. Each handler in a chain needs it:",
        _keys(held, rival),
    )


def _rival(detour: Detour, course: Course) -> Move:
    """The move that a hold waited for. Shrinking ends a hold as early as it can, so that is the last."""
    passing = course.taken[detour.begin : detour.end]
    return next((each for each in reversed(passing) if each.kind != "follow"), passing[-1])


def _for_stale_read(reader: Move, model: str) -> Advice:
    return Advice(
        f"{reader.who} relied on {model}, which trails the log, whatever the keys. Decide from an aggregate, "
        "with ctx.load, or put what it needs in the message."
    )


def _are_siblings(one: Move, other: Move) -> bool:
    return bool(one.message) and one.message == other.message and one.actor != other.actor


def _kind(words: str) -> str:
    """The class of the first message that the words name."""
    match = _CLASS.search(words)
    return match[0] if match else words


def _keys(one: Move, other: Move) -> str:
    """Code for a key, from the first field that has one value in both messages."""
    theirs = _FIELD.findall(other.what)
    name = next((name for name, value in _FIELD.findall(one.what) if (name, value) in theirs), None)
    if name is None:
        return 'keys=["name-of-what-they-share"]'
    prefix = name.removesuffix("_id")
    return f'keys=lambda message: [f"{prefix}:{{message.{name}}}"]'
