import os
import signal
from pathlib import Path

from django.db import connection, transaction

from mail.api import task
from mail.models import Letter
from postroom import Reject, RetryLater
from tests.support.waiting import wait_until


class Bounced(Exception):
    pass


@task
def echo(*args, **kwargs):
    return args, kwargs


@task
def write(text):
    Letter.objects.create(text=text)


@task
async def write_async(text):
    await Letter.objects.acreate(text=text)
    return (await write.aenqueue(f"after {text}")).id


@task
def read_then_write():
    with transaction.atomic():
        Letter.objects.create(text=str(Letter.objects.count()))


@task
def read_pragmas(*names):
    with connection.cursor() as cursor:
        return [cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in names]


@task(takes_context=True)
def bounce(context, times):
    if context.attempt <= times:
        raise Bounced(f"attempt {context.attempt}")
    return context.task_result.id, context.task_result.status, len(context.task_result.errors)


@task
def misbehave(how):
    if how == "exit":
        raise SystemExit(3)
    if how == "reject":
        raise Reject("no such address")
    return {"object": object(), "nan": float("nan")}[how]


@task(takes_context=True)
def wait_for(context, file):
    wait_until(Path(file).exists)
    return context.attempt


@task
def defer_until(file):
    if not Path(file).exists():
        raise RetryLater(60)


@task(takes_context=True)
def crash_once(context):
    if context.attempt == 1:
        os.kill(os.getpid(), signal.SIGKILL)


@task(backend="immediate")
def usually_immediate():
    return os.getpid()


def not_a_task():
    Letter.objects.create(text="never")
