"""Run by test_tasks.py, under pytest-django."""

import json
import os
import pickle
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta

import django
import pytest
from asgiref.sync import async_to_sync
from django.core import checks
from django.db import connection, transaction
from django.db.models import TextChoices
from django.utils import timezone
from mail import tasks, views
from mail.api import exceptions, signals, task
from mail.api import tasks as api
from mail.handlers import Draft
from mail.models import Letter

from postroom import ConfigurationError, Failed, Reject
from postroom.django import bus, disconnect, testing
from postroom.django.settings import project_app
from postroom.django.tasks import PostroomBackend
from postroom.django.tasks.results import command_class
from tests.support.waiting import wait_until

InvalidTask = getattr(exceptions, "InvalidTask", None) or exceptions.InvalidTaskError


@pytest.fixture
def harness(transactional_db):
    with testing.harness(allow_failures=True) as harness:
        yield harness


@pytest.fixture
def heard():
    """The signals that were sent, each with its result and the error being handled."""
    heard = []
    names = {getattr(signals, f"task_{name}"): name for name in ("enqueued", "started", "finished")}

    def receive(signal, sender, task_result, **_):
        assert sender is PostroomBackend
        heard.append((names[signal], task_result, sys.exception()))

    for each in names:
        each.connect(receive)
    yield heard
    for each in names:
        each.disconnect(receive)


@contextmanager
def worker(*options):
    env = {**os.environ, "DATABASE": json.dumps(connection.settings_dict)}
    with subprocess.Popen(
        [sys.executable, "-m", "django", "postroom", "worker", *options], env=env
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def fresh(result):
    result.refresh()
    return result


def finished(result):
    wait_until(lambda: fresh(result).is_finished)
    return result


def texts():
    return list(Letter.objects.order_by("id").values_list("text", flat=True))


def classes(result):
    return [each.exception_class for each in fresh(result).errors]


def test_worker_processes_run_tasks_and_outlive_a_crash(transactional_db, tmp_path, request):
    request.addfinalizer(disconnect)
    with pytest.raises(exceptions.TaskResultDoesNotExist):
        tasks.write.get_result("before postroom has tables")
    for text in "lost", "kept":
        with transaction.atomic():
            Letter.objects.create(text=f"row {text}")
            last = tasks.write.enqueue(text)
            assert fresh(last).status == "READY"
            transaction.set_rollback(text == "lost")
        if text == "lost":
            with pytest.raises(exceptions.TaskResultDoesNotExist):
                last.refresh()

    crash = tasks.crash_once.using(queue_name="bulk").enqueue()
    with worker("--queue", "bulk", "--lease", "1") as first:
        assert first.wait() == -signal.SIGKILL
    assert (fresh(last).status, fresh(crash).attempts) == ("READY", 1)

    with worker("--processes", "1"):
        assert finished(last).return_value is None
        held = tasks.wait_for.enqueue(str(tmp_path / "go"))
        wait_until(lambda: fresh(held).status == "RUNNING")
        assert (held.attempts, held.finished_at, held.started_at) == (1, None, held.last_attempted_at)

        chained = finished(async_to_sync(tasks.write_async.aenqueue)("async")).return_value
        finished(async_to_sync(tasks.write.aget_result)(chained))
        assert texts() == ["row kept", "kept", "async", "after async"]
        with transaction.atomic():
            crowd = [tasks.read_then_write.enqueue() for _ in range(20)]
        assert [finished(each).errors for each in crowd] == [[]] * 20
        assert finished(views.beside_a_view.enqueue()).return_value == "found"
        assert (
            finished(tasks.usually_immediate.using(backend="default").enqueue()).return_value != os.getpid()
        )
        assert classes(finished(tasks.misbehave.enqueue("exit"))) == [SystemExit]

        (tmp_path / "go").touch()
        assert finished(held).return_value == 1
        assert held.enqueued_at <= held.started_at <= held.finished_at <= timezone.now()
        assert (finished(crash).status, crash.errors, len(set(crash.worker_ids))) == ("SUCCESSFUL", [], 2)
        assert crash.started_at < crash.last_attempted_at


def test_values_come_back_as_json_data(harness):
    colour = TextChoices("Colour", "RED")
    result = tasks.echo.enqueue((1, 2.5), b"bytes", "\0'%s", colour.RED, by={1: None})
    expected = [[[1, 2.5], "bytes", "\0'%s", "RED"], {"by": {"1": None}}]
    harness.drain()
    stored = tasks.echo.get_result(result.id)
    assert [result.args, result.kwargs] == [stored.args, stored.kwargs] == stored.return_value == expected
    assert stored.task == result.task == tasks.echo
    if django.VERSION >= (6, 1):
        assert pickle.loads(pickle.dumps(stored)).return_value == expected

    for value, error in (datetime.now(), TypeError), (b"\xff", ValueError), (float("inf"), ValueError):
        with pytest.raises(error):
            tasks.echo.enqueue(value)
    results = [tasks.misbehave.enqueue(how) for how in ("object", "nan", "reject")]
    harness.drain()
    assert list(map(classes, results)) == [[TypeError], [ValueError], [Reject]]
    assert {each.status for each in results} == {"FAILED"}


if connection.vendor == "sqlite":

    def test_a_tasks_connection_has_options_that_yield_to_the_settings(transactional_db, monkeypatch):
        given = {"timeout": 7, "init_command": "PRAGMA cache_size = 123"}
        monkeypatch.setitem(connection.settings_dict, "OPTIONS", dict(given))
        with testing.harness():
            result = tasks.read_pragmas.enqueue("wal_autocheckpoint", "busy_timeout", "cache_size")
            assert fresh(result).return_value == [0, 7000, 123]
        assert connection.settings_dict["OPTIONS"] == given


def test_an_exception_fails_the_task_until_an_operator_retries_it(harness, heard):
    with transaction.atomic():  # or the harness would run it before enqueue returns
        result = tasks.bounce.enqueue(1)
    harness.drain()
    assert (classes(result), result.status, result.attempts) == ([tasks.Bounced], "FAILED", 1)
    assert result.errors[0].traceback.endswith("mail.tasks.Bounced: attempt 1\n")
    assert result.finished_at
    assert [(name, each.status, type(error)) for name, each, error in heard] == [
        ("enqueued", "FAILED", type(None)),  # the one that was refreshed
        ("started", "RUNNING", type(None)),
        ("finished", "FAILED", tasks.Bounced),
    ]
    assert heard[-1][1].errors == result.errors

    [letter] = harness.admin.dead_letters()
    assert letter.error == "mail.tasks.Bounced in mail.tasks.bounce: attempt 1"
    harness.admin.retry(letter.id)
    harness.drain()
    assert (fresh(result).return_value, result.attempts) == ([result.id, "RUNNING", 1], 2)
    assert heard[-1][1].return_value == result.return_value


def test_a_receiver_that_raises_does_not_fail_the_task(harness):
    def receive(**_):
        raise RuntimeError

    signals.task_started.connect(receive)
    signals.task_finished.connect(receive)
    result = tasks.write.enqueue("once")
    harness.drain()
    assert signals.task_started.disconnect(receive) and signals.task_finished.disconnect(receive)
    assert (fresh(result).status, texts()) == ("SUCCESSFUL", ["once"])


def test_each_backend_has_its_own_options_queues_and_results(harness, heard, tmp_path):
    with transaction.atomic():
        retried = tasks.bounce.using(backend="patient", queue_name="any name").enqueue(2)
    harness.drain()
    assert (classes(retried), retried.status, retried.attempts) == ([tasks.Bounced] * 2, "SUCCESSFUL", 3)
    assert [name for name, *_ in heard] == ["enqueued", "started", "started", "started", "finished"]
    assert api.task_backends["patient"].get_result(retried.id).task.queue_name == "any name"

    slow = tasks.wait_for.using(backend="hasty").enqueue(str(tmp_path / "go"))
    harness.drain()
    (tmp_path / "go").touch()
    assert classes(slow) == [TimeoutError]
    assert heard[-1][1].status == "FAILED"

    for id in retried.id, "", "\0", "x" * 300, None, bus.send(Draft("a command")).id:
        with pytest.raises(exceptions.TaskResultDoesNotExist):
            api.default_task_backend.get_result(id)
    with pytest.raises(exceptions.TaskResultMismatch):
        tasks.write.using(backend="patient").get_result(retried.id)


def test_priorities_order_the_queue(transactional_db, request):
    request.addfinalizer(disconnect)
    results = [tasks.write.using(priority=each).enqueue(str(each)) for each in (-100, 0, 100, 5.0)]
    with worker("--concurrency", "1"):
        assert [finished(each).task.priority for each in results] == [-100, 0, 100, 5]
    assert texts() == ["100", "5.0", "0", "-100"]


@pytest.mark.parametrize("use_tz", [True, False])
def test_run_after_defers_and_cancel_withdraws(transactional_db, settings, use_tz):
    settings.USE_TZ, settings.TIME_ZONE = use_tz, "Asia/Tokyo"
    with testing.harness(start=datetime.now().astimezone()) as harness:
        due = timezone.now() + timedelta(hours=1)
        kept, withdrawn = (tasks.write.using(run_after=due).enqueue(text) for text in ("kept", "withdrawn"))
        harness.cancel(withdrawn.id)
        harness.advance(3500)
        assert fresh(kept).status == "READY"
        harness.advance(200)
        assert tasks.write.get_result(kept.id).task.run_after == due <= fresh(kept).started_at
        assert (classes(withdrawn), withdrawn.status, texts()) == ([Failed], "FAILED", ["kept"])


def test_a_deferral_is_no_attempt(harness, tmp_path):
    result = tasks.defer_until.enqueue(str(tmp_path / "go"))
    harness.drain()
    harness.advance(130)
    assert (fresh(result).status, result.attempts) == ("READY", 0)
    (tmp_path / "go").touch()
    harness.advance(60)
    assert (fresh(result).status, result.attempts) == ("SUCCESSFUL", 1)


def test_only_declared_tasks_run_and_others_wait_for_a_deploy(harness, heard, monkeypatch):
    monkeypatch.setattr("postroom.django.tasks.handlers._UNDECLARED_DELAY", 1000)
    paths = ["mail.tasks.not_a_task", "this.s", "mail.tasks.deployed_later"]
    kind = command_class("default", "default")
    ids = [bus.send(kind(path, [], {}, "default", "default", 0, None)).id for path in paths]
    harness.drain()
    results = [api.default_task_backend.get_result(id) for id in ids]
    assert [(each.task.module_path, each.status) for each in results] == [(path, "READY") for path in paths]

    exec("@task\ndef deployed_later(): return 'new'", vars(tasks))
    harness.advance(3601)
    assert [fresh(each).status for each in results] == ["FAILED", "FAILED", "SUCCESSFUL"]
    assert (classes(results[0]), results[0].attempts) == ([Failed], 0)
    assert "No task is declared as mail.tasks.not_a_task" in results[0].errors[0].traceback
    assert sorted(each.id for name, each, _ in heard if name == "finished") == sorted(ids)
    assert (texts(), "this" in sys.modules) == ([], False)


def test_another_projects_task_waits_for_its_worker(harness, monkeypatch):
    monkeypatch.setattr("postroom.django.tasks.handlers._UNDECLARED_DELAY", 1000)
    exec("@task\ndef theirs(): return 'done'", vars(tasks))
    monkeypatch.setattr("postroom.django.tasks.backend.app_spec", lambda: "other.handlers:app")
    with monkeypatch.context() as lacking:
        for name in "find_task", "discover_task":
            lacking.setattr(f"postroom.django.tasks.handlers.{name}", lambda path: None)
        result = tasks.theirs.enqueue()
        harness.advance(7200)
        assert fresh(result).status == "READY"
    harness.advance(1000)
    assert fresh(result).return_value == "done"


def twin(): ...


first_twin = task(twin)


def twin(): ...


nameless = task(lambda: None)


def test_invalid_tasks_are_refused():
    for invalid in nameless.enqueue, task(twin).enqueue:
        with pytest.raises(InvalidTask, match="name of its own"):
            invalid()
    for options in {"queue_name": "other"}, {"priority": 101}, {"run_after": datetime.now()}:
        with pytest.raises(InvalidTask):
            replace(tasks.write, **options)


def test_an_app_that_is_added_later_gets_the_tasks_beside_its_handlers(transactional_db, settings, request):
    request.addfinalizer(disconnect)
    tasks.write.enqueue("before")
    settings.POSTROOM_APP = "mail.handlers:app"
    bus.send(Draft("bad"))
    bus.send(Draft("good"))
    bus.drain()
    assert sorted(texts()) == ["before", "good"]


def test_pruning_removes_all_of_a_finished_task_and_nothing_of_a_dead_letter(harness):
    done, dead = tasks.write.enqueue("done"), tasks.bounce.enqueue(1)
    harness.drain()
    harness.advance(86400)
    harness.admin.prune(older_than=60)
    with pytest.raises(exceptions.TaskResultDoesNotExist):
        done.refresh()
    assert (classes(dead), dead.attempts) == ([tasks.Bounced], 1)
    table = "postroom.process_states" if connection.vendor == "postgresql" else "postroom_process_states"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT id FROM {table}")
        assert cursor.fetchall() == [(dead.id,)]


def test_system_checks_name_each_mistake(settings, monkeypatch):
    def found():
        return {each.id: each.msg for each in checks.run_checks() if each.id.startswith("postroom.")}

    assert list(found()) == (["postroom.W001"] if connection.vendor == "sqlite" else [])
    monkeypatch.setattr(connection, "vendor", "mysql")
    assert list(found()) == ["postroom.E003"]
    settings.INSTALLED_APPS = settings.INSTALLED_APPS[1:]
    settings.TASKS = {"default": {"BACKEND": settings.BACKEND, "OPTIONS": {"retries": 3}}}
    assert list(found()) == ["postroom.E001", "postroom.E002"]
    assert "TASKS['default']: There is no option 'retries'" in found()["postroom.E002"]
    with pytest.raises(ConfigurationError, match="retries"):
        project_app()
