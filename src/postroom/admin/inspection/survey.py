"""Reads the status of a bus."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from postroom.admin.inspection.processes import count_unfinished
from postroom.admin.inspection.read_models import survey_read_models
from postroom.admin.status import HandlerStatus, Status, TimerStatus, UnknownMessages, WorkerStatus
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row
from postroom.storage.times import as_time

SQL = load_queries(__name__)
_STATES = ("waiting", "ready", "running", "retrying", "parked", "dead")


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    times: list[datetime] = field(default_factory=list)
    paused: bool = False
    has_worker: bool = False

    def status(self, name: str, now: datetime) -> HandlerStatus:
        return HandlerStatus(
            name=name,
            states={state: self.counts[state] for state in _STATES},
            unrouted=self.counts["unrouted"],
            backlog=self.counts.total() - self.counts["dead"],
            # A sender's clock may be ahead of the database's.
            oldest_age=max((now - min(self.times)).total_seconds(), 0.0) if self.times else None,
            paused=self.paused,
            has_worker=self.has_worker,
        )


async def survey(database: Database, commands: Mapping[str, str]) -> Status:
    """`commands` gives each command's handler, which the database learns only by routing one."""
    sections: defaultdict[str, list[Row]] = defaultdict(list)
    for section, *row in await database.scan(SQL["work"]):
        sections[section].append(row)
    [(*_, unrouted, now)] = sections["unrouted"]
    tallies = await _tally(database, sections["handler"], commands)
    # The library's own handlers are in every app, and show only while there is something to say.
    shown = [
        name
        for name, each in tallies.items()
        if not name.startswith("postroom.") or each.counts or each.paused
    ]
    handlers = [tallies[name].status(name, as_time(now)) for name in sorted(shown)]
    unknown = [
        UnknownMessages(name=name, version=version, count=count, known_version=known)
        for _, name, _, _, version, known, count, _ in sections["unknown"]
    ]
    [(timers, next_due)] = await database.scan(SQL["timers"])
    [(oldest_transaction,)] = await database.fetch(SQL["oldest_transaction"])
    sagas, slips = await count_unfinished(database)
    return Status(
        backlog=unrouted + sum(handler.backlog - handler.unrouted for handler in handlers),
        dead_letters=sum(handler.states["dead"] for handler in handlers),
        handlers=handlers,
        read_models=await survey_read_models(database),
        workers=[_worker(row) for row in await database.fetch(SQL["workers"])],
        timers=TimerStatus(count=timers, next_due=next_due and as_time(next_due)),
        unknown=sorted(unknown, key=lambda each: (each.name, each.version)),
        sagas=sagas,
        slips=slips,
        oldest_transaction_age=oldest_transaction,
    )


async def _tally(database: Database, work: list[Row], commands: Mapping[str, str]) -> dict[str, _Tally]:
    tallies = defaultdict(_Tally, {handler: _Tally() for handler in commands.values()})
    for handler, paused in await database.fetch(SQL["handlers"]):
        tallies[handler].paused |= bool(paused)
    served = {(name, subscriber) for name, subscriber in await database.fetch(SQL["served"])}
    for name, subscriber in served:
        if handler := subscriber or commands.get(name):
            tallies[handler].has_worker = True
    for handler, name, subscriber, state, _, _, count, since in work:
        if handler := handler or commands.get(name):
            tally = tallies[handler]
            tally.counts[state] += count
            tally.has_worker |= (name, subscriber) in served
            if state != "dead":
                tally.times.append(as_time(since))
    return tallies


def _worker(row: Row) -> WorkerStatus:
    id, app, host, pid, concurrency, running, started_at, expires_at, alive = row
    return WorkerStatus(
        id=id,
        app=app,
        host=host,
        pid=pid,
        concurrency=concurrency,
        running=running,
        started_at=as_time(started_at),
        expires_at=as_time(expires_at),
        alive=bool(alive),
    )
