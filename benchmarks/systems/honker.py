"""honker with `synchronous=FULL`, and a worker that is batched by hand: 500 jobs to a claim and to an ack.

That setting is not its default, so each trial checks it.
"""

from contextlib import closing

import honker

from benchmarks import load, sql
from benchmarks.trial import expect

BULK = 20_000
WORKER = "bench"


def bulk(trial, url):
    total = trial.count(BULK)
    with closing(honker.open(sql.sqlite_path(url))) as database:
        _make_durable(database)
        queue = database.queue("bench")
        _work_off(database, queue, load.WARM_UP)
        with trial.stopwatch() as watch:
            seen = _work_off(database, queue, total)
        with database.transaction() as transaction:
            expect("its writer's setting", transaction.query("PRAGMA synchronous"), [{"synchronous": 2}])
    load.expect_each_once(seen, total)
    return watch.figures(total)


def _make_durable(database):
    """Its one writer has synchronous=NORMAL, and is reached only in a transaction, which forbids a change."""
    with database.transaction() as transaction:
        for statement in "COMMIT", "PRAGMA synchronous = FULL", "BEGIN IMMEDIATE":
            transaction.execute(statement)


def _work_off(database, queue, total):
    seen = []
    for batch in load.batches(total):
        with database.transaction() as transaction:
            for number in batch:
                queue.enqueue({"number": number}, tx=transaction)
    while jobs := queue.claim_batch(WORKER, load.BATCH):
        seen += [job.payload["number"] for job in jobs]
        expect("jobs acknowledged", queue.ack_batch([job.id for job in jobs], WORKER), len(jobs))
    return seen
