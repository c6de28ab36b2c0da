"""DBOS with workflows that start in the sender's process, which is quicker than its queues.

Workflows run on 8 threads, with 4 or 64 sender threads. It is left out of `bulk`.
"""

import queue
import time
from contextlib import contextmanager

from dbos import DBOS, SQLAlchemyDatasource

from benchmarks import load, sql
from benchmarks.itself import inserts
from benchmarks.trial import expect

PROCESSES = 150
ROWS = 200
THREADS = 8  # unbounded by default, when hundreds would wait for a connection or for SQLite's lock


def one_sender(trial, url):
    return _senders(trial, url, 1)


def many_senders(trial, url):
    return _senders(trial, url, trial.tuning["threads"])


def sagas(trial, url):
    total = trial.count(PROCESSES)

    @DBOS.step()
    def step(steps):
        return steps + 1

    @DBOS.workflow()
    def process(number):
        steps = 0
        for _ in range(load.STEPS):
            steps = step(steps)
        return number, steps

    with _launched(url):
        with trial.stopwatch() as watch:
            handles = [DBOS.start_workflow(process, number) for number in range(total)]
            results = [handle.get_result() for handle in handles]
        _expect_recorded(total)
    load.expect_each_once([number for number, steps in results if steps == load.STEPS], total)
    return watch.figures(total)


def own_sql(trial, url):
    """Each workflow is one datasource transaction that adds an ORM object.

    It runs on 1 or 8 threads, and at read committed on PostgreSQL.
    """
    total = trial.count(ROWS)
    with sql.connect(url), inserts.table(url) as engine:
        source = SQLAlchemyDatasource.create(engine.url.render_as_string(hide_password=False))

        @source.transaction(isolation_level="READ COMMITTED" if trial.store == "postgres" else "SERIALIZABLE")
        def add(number):
            source.sql_session().add(inserts.Reading(number=number))

        @DBOS.workflow()
        def insert(number):
            add(number)

        with _launched(url, trial.tuning["threads"]):
            insert(-1)
            with trial.stopwatch() as watch:
                for handle in [DBOS.start_workflow(insert, number) for number in range(total)]:
                    handle.get_result()
            _expect_recorded(1 + total)
        source.engine.dispose()
        load.expect_each_once([number for number in inserts.numbers(engine) if number >= 0], total)
    return watch.figures(total)


def latency(trial, url):
    handled = queue.SimpleQueue()

    @DBOS.workflow()
    def count(number):
        handled.put((number, time.perf_counter()))

    with _launched(url):
        return load.ping_in_thread(trial, lambda number: DBOS.start_workflow(count, number), handled)


def _senders(trial, url, senders):
    seen, handles = [], []

    @DBOS.workflow()
    def count(number):
        seen.append(number)

    with _launched(url):
        with trial.stopwatch() as watch:
            total = load.call_in_threads(
                trial, senders, lambda _, number: handles.append(DBOS.start_workflow(count, number))
            )
            for handle in handles:
                handle.get_result()
        _expect_recorded(total)
    load.expect_each_once(seen, total)
    return watch.figures(total)


def _expect_recorded(total):
    done = DBOS.list_workflows(status="SUCCESS", load_input=False, load_output=False)
    expect("workflows that succeeded", len(done), load.WARM_UP + total)


@DBOS.workflow()
def _warm_up():
    DBOS.run_step(None, int)


@contextmanager
def _launched(url, threads=THREADS):
    with sql.connect(url):  # leaves SQLite in WAL mode
        pass
    DBOS(
        config={
            "name": "bench",
            "system_database_url": url,
            "max_executor_threads": threads,
            "log_level": "WARNING",
            "enable_otlp": False,
        }
    )
    DBOS.launch()
    try:
        for handle in [DBOS.start_workflow(_warm_up) for _ in range(load.WARM_UP)]:
            handle.get_result()
        yield
    finally:
        DBOS.destroy(workflow_completion_timeout_sec=5)
