"""eventsourcing. A command is an event with a follower, and a process a chain of four followers.

It has its aggregate cache, reads of 1,000, 4 or 64 threads, and either runner. For one caller on
PostgreSQL it runs with or without its stored function. On SQLite each application has its own file. The
view is batched by hand, 1,000 events to a commit.

The cache keeps its default checks: it reads newer events and hands out copies. Turning those off is
faster, but then a load misses other processes' writes. The latency is that of the multi-threaded runner,
as the other one calls the handler inside the send.
"""

import queue
import time
from collections import Counter
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from uuid import uuid4

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, DomainEvent
from eventsourcing.system import (
    Follower,
    MultiThreadedRunner,
    ProcessApplication,
    SingleThreadedRunner,
    System,
)

from benchmarks import load, sql
from benchmarks.trial import expect

BULK = 3_000
PROCESSES = 500
PAGE = 1_000  # events to a read, and to a commit of the view
RUNNERS = {"single-threaded": SingleThreadedRunner, "multi-threaded": MultiThreadedRunner}


class Count(DomainEvent):
    """A bare event, which costs less than an aggregate."""

    number: int
    steps: int


class Account(Aggregate):
    def __init__(self):
        self.balance = 0

    class Deposited(Aggregate.Event):
        amount: int

        def apply(self, account):
            account.balance += self.amount

    def deposit(self):
        self.trigger_event(self.Deposited, amount=1)


class Sender(Application):
    log_section_size = PAGE


class Step(ProcessApplication):
    log_section_size = pull_section_size = PAGE

    def policy(self, event, processing):
        processing.collect_events(_count(event.number, event.steps + 1))


class First(Step):
    pass


class Second(Step):
    pass


class Third(Step):
    pass


class Handler(Follower):
    pull_section_size = PAGE
    handle = None

    def policy(self, event, processing):
        self.handle(event)


def one_sender(trial, url):
    return _senders(trial, url, 1)


def many_senders(trial, url):
    return _senders(trial, url, trial.tuning["threads"])


def bulk(trial, url):
    return _commands(trial, url, lambda sender: _send_all(sender, trial.count(BULK)))


def sagas(trial, url):
    return _commands(
        trial, url, lambda sender: _send_all(sender, trial.count(PROCESSES)), First, Second, Third
    )


def one_caller(trial, url):
    return _callers(trial, url, 1)


def many_callers(trial, url):
    return _callers(trial, url, trial.tuning["threads"])


def replay(trial, url):
    total, watch = trial.count(load.STREAM), trial.stopwatch()
    ids = _deposit(url, {0: total})
    for _ in range(load.REPLAYS):
        with closing(Sender(_settings(url))) as app, watch:
            account = app.repository.get(ids[0])
        expect("the balance", account.balance, total)
    return watch.figures(total * load.REPLAYS)


def view(trial, url):
    """Batched by hand: its own projections commit each event."""
    total = trial.count(load.LOG)
    ids = _deposit(url, load.shares(total))
    with closing(Sender(_settings(url))) as app, sql.connect(url) as connection:
        connection.execute("CREATE TABLE balances (id text PRIMARY KEY, total integer)")
        connection.execute("CREATE TABLE progress AS SELECT 0 AS position")
        position = 0
        with trial.stopwatch() as watch:
            while page := app.notification_log.select(position + 1, PAGE):
                amounts, position = Counter(), page[-1].id
                for event in map(app.mapper.to_domain_event, page):
                    if isinstance(event, Account.Deposited):
                        amounts[event.originator_id] += event.amount
                _add(connection, "?" if trial.store == "sqlite" else "%s", amounts, position)
        found = dict(connection.execute("SELECT id, total FROM balances").fetchall())
    expect("the balances", {index: found[str(id)] for index, id in ids.items()}, load.shares(total))
    return watch.figures(total)


def latency(trial, url):
    """The single-threaded runner has no worker to wake: it calls the handler inside the send."""
    handled = queue.SimpleQueue()
    with _running(url, MultiThreadedRunner) as runner:
        sender, handler = runner.get(Sender), runner.get(Handler)
        handler.handle = lambda event: handled.put((event.number, time.perf_counter()))
        return load.ping_in_thread(trial, lambda number: sender.save(_count(number)), handled)


def _count(number, steps=0):
    return Count(uuid4(), 1, Count.create_timestamp(), number, steps)


def _send_all(sender, total):
    for batch in load.batches(total):
        sender.save(*map(_count, batch))
    return total


def _senders(trial, url, senders):
    def send(sender):
        return load.call_in_threads(trial, senders, lambda _, number: sender.save(_count(number)))

    return _commands(trial, url, send)


def _commands(trial, url, send, *steps):
    seen = []

    def finish(total):
        load.wait_until(lambda: len(seen) >= total)
        end = last.recorder.max_notification_id()
        load.wait_until(lambda: handler.recorder.max_tracking_id(last.name) == end)

    with _running(url, RUNNERS[trial.tuning["runner"]], *steps) as runner:
        sender, last, handler = map(runner.get, (Sender, (Sender, *steps)[-1], Handler))
        handler.handle = seen.append
        _send_all(sender, load.WARM_UP)
        finish(load.WARM_UP)
        seen.clear()
        with trial.stopwatch() as watch:
            total = send(sender)
            finish(total)
    load.expect_each_once([event.number for event in seen if event.steps == len(steps)], total)
    return watch.figures(total)


def _callers(trial, url, callers):
    rounds, sent = load.own_aggregates(callers), Counter()

    def deposit(caller, _):
        index = next(rounds[caller])
        account = app.repository.get(ids[index])
        account.deposit()
        app.save(account)
        sent[index] += 1

    ids = _deposit(url, dict.fromkeys(range(load.AGGREGATES), 1))
    cached = {**_settings(url), "AGGREGATE_CACHE_MAXSIZE": "1000"}
    if trial.tuning.get("append") == "function":
        cached["POSTGRES_ENABLE_DB_FUNCTIONS"] = "y"
    with closing(Sender(cached)) as app, trial.stopwatch() as watch:
        total = load.call_in_threads(trial, callers, deposit)
    with closing(Sender(_settings(url))) as app:
        expect("the balances", {index: app.repository.get(ids[index]).balance - 1 for index in sent}, sent)
    return watch.figures(total)


def _deposit(url, counts):
    accounts = {index: Account() for index in counts}
    with closing(Sender(_settings(url))) as app:
        for portions in load.rounds(counts):
            for index, count in portions.items():
                for _ in range(count):
                    accounts[index].deposit()
            app.save(*accounts.values())
    return {index: account.id for index, account in accounts.items()}


def _add(connection, mark, amounts, position):
    connection.execute("BEGIN")
    if amounts:
        connection.execute(
            f"INSERT INTO balances VALUES {', '.join([f'({mark}, {mark})'] * len(amounts))}"
            " ON CONFLICT (id) DO UPDATE SET total = balances.total + excluded.total",
            list(chain.from_iterable((str(id), amount) for id, amount in amounts.items())),
        )
    connection.execute(f"UPDATE progress SET position = {mark}", [position])
    connection.execute("COMMIT")


@contextmanager
def _running(url, runner_class, *steps):
    runner = runner_class(System([[Sender, *steps, Handler]]), _settings(url))
    runner.start()
    try:
        yield runner
    finally:
        runner.stop()


def _settings(url):
    if url.startswith("sqlite"):  # its applications cannot share a file
        folder = Path(sql.sqlite_path(url)).parent
        names = [each.name for each in (Sender, First, Second, Third, Handler)]
        files = {f"{name.upper()}_SQLITE_DBNAME": str(folder / f"{name}.db") for name in names}
        return {"PERSISTENCE_MODULE": "eventsourcing.sqlite", **files}
    with sql.connect(url) as connection:
        info = connection.info
        return {
            "PERSISTENCE_MODULE": "eventsourcing.postgres",
            "POSTGRES_DBNAME": info.dbname,
            "POSTGRES_HOST": info.host,
            "POSTGRES_PORT": str(info.port),
            "POSTGRES_USER": info.user,
            "POSTGRES_PASSWORD": info.password or "unused",
        }
