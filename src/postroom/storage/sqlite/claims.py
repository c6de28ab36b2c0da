"""Chooses the deliveries that a tick gives to its worker, on SQLite."""

from operator import attrgetter

from pydantic_core import to_json

from postroom.storage.queries import load_queries
from postroom.storage.rows import (
    SUSPECT,
    Claim,
)
from postroom.storage.sqlite.connections import Steps, gather, step

SQL = load_queries(__name__)


def claim(worker: str, passed: int, free: int, idle: bool) -> Steps[tuple[list[Claim], bool]]:
    """Claims the oldest ready deliveries past the ticket `passed`, and tells whether there may be more.

    A suspect goes only to an idle worker, alone.
    """
    if not free:
        return [], True
    ready = yield from gather(SQL["ready"], passed=passed, worker=worker, free=free)
    claims = sorted(map(Claim._make, ready), key=attrgetter("ticket"))
    suspect = next((index for index, claim in enumerate(claims) if claim.crashes >= SUSPECT), None)
    if suspect is not None:
        claims = claims[: 1 if suspect == 0 and idle else suspect]
    if claims:
        yield from step(
            SQL["claim"], worker=worker, ids=to_json([claim.delivery for claim in claims]).decode()
        )
    return claims, len(ready) == free or suspect is not None
