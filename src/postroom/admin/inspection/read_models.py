"""Reads how far views and projections are."""

from dataclasses import replace

from postroom.admin.status import ReadModelStatus
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.storage.times import as_time

SQL = load_queries(__name__)


async def survey_read_models(database: Database) -> list[ReadModelStatus]:
    found: dict[tuple[str, int], ReadModelStatus] = {}
    for row in await database.scan(SQL["survey"]):
        name, kind, version, serving, position, lag, since, paused, has_worker, error, now = row
        if served := found.get((name, version)):
            found[name, version] = replace(
                served, rebuilding=True, rebuild_lag=lag, rebuild_error=error, error=error or served.error
            )
            continue
        found[name, version] = ReadModelStatus(
            name=name,
            kind=kind,
            version=version,
            position=position,
            lag=lag,
            oldest_age=since and max((as_time(now) - as_time(since)).total_seconds(), 0.0),
            rebuilding=not serving,
            rebuild_lag=None if serving else lag,
            rebuild_error=None if serving else error,
            paused=bool(paused),
            has_worker=bool(has_worker),
            error=error,
        )
    return list(found.values())
