"""The limit: what the database does through its Python driver alone, on one connection."""

import json

from benchmarks import load, sql
from benchmarks.trial import expect

PAYLOAD = json.dumps({"number": 12345})


def commits(trial, url):
    """Inserts one row in each commit."""
    return _insert(trial, url, 1)


def rows(trial, url):
    """Inserts 500 rows in each commit."""
    return _insert(trial, url, load.BATCH)


def own_sql(trial, url):
    """Adds and commits one ORM object at a time on one Session, for a second."""
    from benchmarks.itself import inserts

    with sql.connect(url), inserts.table(url) as engine:  # the first puts SQLite in WAL mode
        inserts.commit_each(engine, range(load.WARM_UP))
        with trial.stopwatch() as watch:
            total = inserts.commit_each(engine, load.for_a_while(trial))
        expect("rows", inserts.count(engine), load.WARM_UP + total)
    return watch.figures(total)


def _insert(trial, url, size):
    mark = "?" if trial.store == "sqlite" else "%s"
    insert = "INSERT INTO raw VALUES " + ", ".join([f"({mark}, {mark})"] * size)
    if trial.store == "postgres" and size > 1:  # far quicker than a thousand parameters
        insert = "INSERT INTO raw SELECT * FROM json_to_recordset(%s) AS given (number integer, payload text)"

    def parameters(numbers):
        if "json_to_recordset" in insert:
            return [json.dumps([{"number": number, "payload": PAYLOAD} for number in numbers])]
        return [value for number in numbers for value in (number, PAYLOAD)]

    total = 0
    with sql.connect(url) as connection:
        connection.execute("CREATE TABLE raw (number integer PRIMARY KEY, payload text)")
        watch = trial.stopwatch()
        with watch:
            for _ in load.for_a_while(trial):
                connection.execute(insert, parameters(range(total, total + size)))
                total += size
        expect("rows", connection.execute("SELECT count(*) FROM raw").fetchone()[0], total)
    return watch.figures(total)
