"""A commit on SQLite. It needs the write lock, and checks everything before it writes anything."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic_core import to_json

from postroom.storage.queries import load_queries
from postroom.storage.rows import FINAL_STATES, Finish, NewMessage, Refusal, Unit, Write, time_text
from postroom.storage.sqlite.connections import Steps, for_rows, step

SQL = load_queries(__name__)


def commit(units: Sequence[Unit], now: datetime) -> Steps[frozenset[str]]:
    messages = [message for unit in units for message in unit.messages]
    finishes = [unit.finish for unit in units if unit.finish]

    keyed = dict((yield from for_rows(SQL["claims"], [finish[:3] for finish in finishes])))
    if len(keyed) < len(finishes):
        raise Refusal("fenced", [str(finish.delivery) for finish in finishes if finish.delivery not in keyed])
    versions = [(m.stream, m.stream_version, m.id) for m in messages if m.stream]
    if stale := (yield from for_rows(SQL["taken_versions"], versions)):
        raise Refusal("stale", stale)
    witnessed = {m.id for unit in units if unit.writes and not unit.finish for m in unit.messages}
    chosen = [(m.id, m.name, m.digest, m.payload, m.nonce) for m in messages if m.digest or m.id in witnessed]
    existing = yield from for_rows(SQL["existing"], chosen)
    if reused := [id for id, _, same in existing if not same]:
        raise Refusal("reused", reused)

    stored = {id for id, _, _ in existing}
    writes = yield from _due_writes(units)

    if writes:
        yield from _write(writes, time_text(now))
    yield from _append([m for m in messages if m.id not in stored] if stored else messages, now)
    yield from for_rows(SQL["cancel"], [(id,) for unit in units for id in unit.cancels])
    if finishes:
        yield from _finish(finishes, keyed, now)
    return frozenset(id for id, ours, _ in existing if not ours)


def _due_writes(units: Sequence[Unit]) -> Steps[list[Write]]:
    """All but those that were made before. Raises Refusal if one is stale."""
    wanted = [
        (*w[:2], w.revision, w.action, w.written_with) for unit in units for w in unit.repeatable_writes()
    ]
    standing = dict((yield from for_rows(SQL["revisions"], wanted)))
    writes = [write for unit in units for write in unit.writes if write.revision in standing]
    if stale := [str(w.revision) for w in writes if standing[w.revision] not in (w.read, w.revision)]:
        raise Refusal("stale", stale)
    return writes


def _write(writes: list[Write], moment: str) -> Steps[None]:
    yield from for_rows(SQL["put"], [(*w[:2], *w[3:8], moment) for w in writes if w.data is not None])
    yield from for_rows(SQL["delete"], [w[:2] for w in writes if w.data is None])
    actions = [(w.action, f"{w.collection}/{w.id}", w.actor, moment, w.revision) for w in writes if w.action]
    yield from for_rows(SQL["record_actions"], actions)


def _later(now: datetime, delay: float | None) -> str | None:
    return None if delay is None else time_text(now + timedelta(seconds=delay))


def _append(messages: list[NewMessage], now: datetime) -> Steps[None]:
    rows = [(*m[:17], m.at or _later(now, m.delay), m.sender) for m in messages]
    yield from for_rows(SQL["add_messages"], rows)
    delayed = sum(row[17] is not None for row in rows)
    if delayed < len(rows):
        yield from step(SQL["log_messages"], len(rows))
    if delayed:
        yield from step(SQL["delay_messages"], len(rows))


def _finish(finishes: list[Finish], keyed: dict[int, bool], now: datetime) -> Steps[None]:
    moment = time_text(now)
    ended = [f for f in finishes if f.state in FINAL_STATES]
    kept = [f for f in finishes if f.state not in FINAL_STATES]

    leaving = [(f.delivery, 1, int(f.wake)) for f in ended if keyed[f.delivery]]
    leaving += [(f.delivery, 0, 0) for f in kept if f.releases_keys and keyed[f.delivery]]
    yield from for_rows(SQL["vacate"], leaving)
    if ended:
        outcomes = [(f.delivery, f.state, f.attempts, f.error, f.code, f.result, moment) for f in ended]
        yield from for_rows(SQL["record"], outcomes)
        yield from step(SQL["remove"], to_json([f.delivery for f in ended]).decode())
    if kept:
        failures = [(f.delivery, f.attempts, f.error, f.traceback, moment) for f in kept if f.traceback]
        yield from for_rows(SQL["record_failures"], failures)
        changes = [
            (f.delivery, f.state, f.attempts, f.error, f.releases_keys, _later(now, f.delay), _keys(f))
            for f in kept
        ]
        yield from for_rows(SQL["keep"], changes)


def _keys(finish: Finish) -> str | None:
    return None if finish.keys is None else to_json(finish.keys).decode()
