"""When a message counts as finished, and with what outcome."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from postroom.model.codec import decode_result
from postroom.model.envelope import Outcome
from postroom.model.errors import Failed, NotFound, Reject
from postroom.storage.database import Database
from postroom.storage.progress import OpenDelivery, Progress, read_downstream, read_progress


async def progress_of(database: Database, id: str, *, downstream: bool) -> Progress:
    read = read_downstream if downstream else read_progress
    return require(id, (await read(database, [id])).get(id))


def require(id: str, progress: Progress | None) -> Progress:
    if progress is None:
        raise NotFound(f"No message has the id {id!r}.")
    if progress.stage == "pruned":
        raise NotFound(f"The message {id!r} finished long ago, and its outcome was pruned.")
    return progress


def is_finished(progress: Progress) -> bool:
    """What it caused need not wait for timers, or for a saga to start."""
    return (
        progress.stage not in ("delayed", "unrouted")
        and not any(_unfinished(progress))
        and all(
            each.stage != "unrouted" and all(delivery.state == "parked" for delivery in _unfinished(each))
            for each in progress.caused
        )
    )


def _unfinished(progress: Progress) -> Iterator[OpenDelivery]:
    """All but the dead letters, and those that run after= one."""
    stuck: set[str] = set()
    for delivery in progress.open:
        if delivery.state == "dead" or (delivery.state == "waiting" and not stuck.isdisjoint(delivery.links)):
            stuck.update(delivery.links)
        else:
            yield delivery


def outcome_of(progress: Progress) -> Outcome:
    """Of a finished message."""
    if progress.stage == "cancelled":
        return Outcome("cancelled")
    failures = {each.handler: each.error or "" for each in progress.open if each.state == "dead"}
    failures |= {each.handler: each.error or "" for each in progress.ended if each.state == "discarded"}
    rejections = {each.handler: each.error or "" for each in progress.ended if each.state == "rejected"}
    if failures or rejections:
        return Outcome("failed" if failures else "rejected", None, failures | rejections)
    result = result_of(progress)
    return Outcome("done", None if result is None else from_json(result))


def result_of(progress: Progress) -> str | None:
    return progress.ended[0].result if progress.ended else None


def called_result(command: type, id: str, progress: Progress) -> Any:
    """What `Bus.call` returns for a finished command, or raises."""
    outcome = outcome_of(progress)
    if outcome.status == "rejected":
        raise Reject(progress.ended[0].error or "", code=progress.ended[0].code or "")
    if outcome.status != "done":
        causes = "".join(f" in {handler}: {error}" for handler, error in outcome.errors.items())
        ending = f"failed{causes}" if outcome.status == "failed" else "was cancelled."
        raise Failed(f"{command.__name__} {id!r} {ending}")
    return decode_result(command, result_of(progress))
