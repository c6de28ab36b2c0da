"""Hands an erasure over to the workers, and tells how far they are."""

from datetime import datetime
from typing import NamedTuple

from postroom.admin.erasure import requests
from postroom.engine.runtime import Runtime
from postroom.model.envelope import check_text
from postroom.model.errors import NotFound, nearest
from postroom.model.personal import known_kinds
from postroom.model.random_bits import random_bits
from postroom.storage.queries import load_queries
from postroom.storage.rows import StoredDocument, as_time, time_text

SQL = load_queries(__name__)


class ErasureProgress(NamedTuple):
    kind: str
    id: str
    actor: str | None
    at: datetime  # when it was last asked for or worked on
    is_pending: bool
    waits_for_work: bool  # unfinished work still needs some of the values


async def request_erasure(runtime: Runtime, kind: str, id: str, actor: str) -> None:
    """Records what `Admin.erase` does when it begins, as due now. It is durable on return."""
    if check_text("kind", kind) not in known_kinds():
        raise NotFound(f"Nothing is marked Personal({kind!r}).{nearest(kind, known_kinds())}")
    subject, now = check_text("A subject's id", id), time_text(runtime.database.now())
    await requests._begin(
        runtime, requests._Request(runtime.wiring.app, kind, subject, actor, random_bits(), now)
    )


async def read_erasure(runtime: Runtime, kind: str, id: str) -> ErasureProgress | None:
    """That of the last erasure of this subject, if there was one."""
    kind, id = check_text("kind", kind), check_text("A subject's id", id)
    asked = await runtime.database.fetch(SQL["last"], subject=f"{kind}/{id}")
    if row := await runtime.documents.get(requests.ERASURES, requests._document_id(runtime, kind, id)):
        return _pending(row)
    if not asked:
        return None
    [(actor, at)] = asked
    return ErasureProgress(kind, id, actor, as_time(at), is_pending=False, waits_for_work=False)


async def pending_erasures(runtime: Runtime, limit: int) -> list[ErasureProgress]:
    """Up to `limit`, of all apps."""
    return list(map(_pending, await runtime.documents.find(requests.ERASURES, limit=limit)))


def _pending(row: StoredDocument) -> ErasureProgress:
    request = requests._Request.read(row)
    at = as_time(row.updated_at)
    return ErasureProgress(request.kind, request.id, request.actor, at, True, bool(request.waits_for))
