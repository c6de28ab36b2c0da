"""What is wrong with a bus, as the clauses of the overview's first sentence."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from postroom.admin.records import counted
from postroom.admin.status import HandlerStatus, Status
from postroom.web.console.rendering import duration

_LONG_WAIT = 300  # seconds

Link = Callable[..., str]


class Concern(NamedTuple):
    tone: Literal["bad", "warn"]  # bad: it stays until someone acts
    text: str
    address: str


def concerns(status: Status, stuck_sagas: int, diverged: int, link: Link) -> list[Concern]:
    """The worst first. All is well if there are none."""
    return [*_faults(status, stuck_sagas, diverged, link), *_delays(status, link)]


def stuck_runs(status: Status) -> int:
    return sum(counts.get("stuck", 0) for counts in status.workflows.values())


def _faults(status: Status, stuck_sagas: int, diverged: int, link: Link) -> Iterator[Concern]:
    if not any(worker.alive for worker in status.workers):
        yield Concern("bad", "no worker is running", "#workers")
    for kind in ("view", "projection"):
        if names := sorted({each.name for each in status.read_models if each.error and each.kind == kind}):
            yield Concern("bad", f"{_named(kind, names, 'has', 'have')} stopped", _handlers(link, names))
    if names := list(status.stalled_schedules):
        yield Concern("bad", f"{_named('schedule', names, 'is', 'are')} stalled", "#stalled")
    runs = link("workflows", status="stuck")
    for count, noun, verbs, state, address in (
        (stuck_sagas, "saga", ("is", "are"), "stuck", link("sagas", status="stuck")),
        (diverged, "workflow run", ("has", "have"), "diverged", runs),
        (stuck_runs(status) - diverged, "workflow run", ("is", "are"), "stuck", runs),
        (status.slips.get("stuck", 0), "slip", ("is", "are"), "stuck", link("slips", status="stuck")),
        (status.dead_letters, "dead letter", ("waits", "wait"), "for a decision", link("dead-letters")),
    ):
        if count > 0:
            yield Concern("bad", f"{_some(count, noun, *verbs)} {state}", address)


def _delays(status: Status, link: Link) -> Iterator[Concern]:
    if names := sorted({each.name for each in status.handlers if each.paused} | _paused_models(status)):
        yield Concern(
            "warn", f"{_named('handler', names, 'is', 'are', bare=True)} paused", _handlers(link, names)
        )
    if not any(worker.alive for worker in status.workers):
        return  # that explains all the rest
    if count := sum(each.count for each in status.unknown):
        yield Concern("warn", f"{_some(count, 'message', 'is', 'are')} unknown to every worker", "#unknown")
    unserved = {each.name for each in status.handlers if each.backlog and not each.has_worker}
    unserved |= {each.name for each in status.read_models if each.lag and not each.has_worker}
    if names := sorted(unserved):
        text = f"{_named('handler', names, 'has', 'have', bare=True)} work but no worker"
        yield Concern("warn", text, _handlers(link, names))
    if names := [each.name for each in status.handlers if each.states["retrying"]]:
        text = f"{_named('handler', names, 'is', 'are', bare=True)} retrying"
        yield Concern("warn", text, _handlers(link, names))
    ages = {each.name: each.oldest_age or 0 for each in status.handlers if _could_go_on(each)}
    for model in status.read_models:
        if model.has_worker and not (model.paused or model.error or model.rebuilding):
            ages[model.name] = max(model.oldest_age or 0, ages.get(model.name, 0))
    if names := [name for name, age in ages.items() if age >= _LONG_WAIT]:
        behind = f"{'up to ' if names[1:] else ''}{duration(max(ages.values()))} behind"
        yield Concern(
            "warn", f"{_named('handler', names, 'is', 'are', bare=True)} {behind}", _handlers(link, names)
        )


def _paused_models(status: Status) -> set[str]:
    return {each.name for each in status.read_models if each.paused}


def _could_go_on(handler: HandlerStatus) -> bool:
    """Whether nothing that was asked for, or that another clause reports, explains its oldest work's wait."""
    on_purpose = any(handler.states[each] for each in ("deferred", "parked", "retrying", "dead"))
    return handler.has_worker and not (on_purpose or handler.paused or handler.limited or handler.filling)


def _handlers(link: Link, names: Sequence[str]) -> str:
    return link("handlers", name=None if names[1:] else names[0])


def _some(count: int, noun: str, singular: str, plural: str) -> str:
    return f"{counted(count, noun)} {singular if count == 1 else plural}"


def _named(noun: str, names: Sequence[str], singular: str, plural: str, *, bare: bool = False) -> str:
    """As "the view Sales has" or "2 views have". If `bare`, one is called by its name alone."""
    if names[1:]:
        return _some(len(names), noun, singular, plural)
    return f"{'' if bare else f'the {noun} '}{names[0]} {singular}"
