"""What the processes do: work, send, hold a transaction open, or read the log live."""

import asyncio
import logging
import os
import random
import signal
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import psycopg

from chaos import orders
from chaos.bank import accounts, books, customers, loans, new, notices, old, payments, wires
from chaos.control_checks import NOTICES
from chaos.journal import Journal
from postroom import Unavailable

RELEASES = {"old": old, "new": new}
_NOTICE_CLASSES = {"phone": notices.Phone, "text": notices.Text, "letter": notices.Letter}
_SEND_OPTIONS = ("priority", "timer", "timer_cap", "delay", "expires")


class Setting(NamedTuple):
    url: str
    folder: Path
    seed: int
    lease: float
    share: int  # the messages that each sender has to send, at least
    allowed: Any  # shared memory: how many of them it may have sent by now
    sent: Any  # shared memory: how many each has sent


def main(role, name, release, setting, *arguments):
    log = os.open(setting.folder / f"{name}.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    os.dup2(log, 2)
    logging.basicConfig(format=f"%(asctime)s {release} %(process)d %(message)s")
    asyncio.run(_restart_on_outage(role, name, release, setting, *arguments))


async def _restart_on_outage(role, *arguments):
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    while not stop.is_set():
        try:
            return await role(stop, *arguments)
        except Unavailable as error:  # any other error ends the process, and fails the run
            logging.warning("Starting again: %s", error)
            await asyncio.sleep(0.1)
    return None


async def work(stop, name, release, setting):
    async with RELEASES[release].app.run(setting.url, lease=setting.lease):
        await stop.wait()


async def send(stop, name, release, setting, index):
    with (
        closing(Journal(setting.folder / f"{name}.sent")) as journal,
        closing(Journal(setting.folder / f"{name}.aborted")) as aborted,
    ):
        tried = [record for record in journal.earlier if record["is"] == "tried"]
        pending = tried.pop() if journal.earlier and journal.earlier[-1]["is"] == "tried" else None
        if pending:  # an id must be sent again with the same content
            release = pending["release"]
        number = len(tried)
        setting.sent[index] = sum(len(record["orders"]) for record in tried)
        async with RELEASES[release].app.connect(setting.url) as bus:
            while not stop.is_set():
                if not pending and setting.sent[index] >= setting.allowed.value:
                    await asyncio.sleep(0.03)
                    continue
                batch = orders.batch(setting.seed, name, number, max(150, setting.share // 10))
                if not pending:
                    journal.add({"is": "tried", "release": release, "orders": batch})
                for _ in range(2 if number % 10 == 3 else 1):  # a client that missed the answer
                    if batch[0]["kind"] in NOTICES:
                        await _submit_notices(bus, batch, aborted)
                    else:
                        await _submit(bus, release, batch)
                journal.add({"is": "acknowledged"})
                setting.sent[index] += len(batch)
                number, pending = number + 1, None


async def hold(stop, name, release, setting, commits):
    """Sends in a transaction of its own, and keeps that open for longer than a lease."""
    batch = [
        {"kind": "deposit", "ref": f"{name}.0", "target": "a0", "cents": random.Random(name).randint(1, 99)},
        {"kind": "post", "ref": f"{name}.1", "source": "a0", "target": "a1", "cents": 7},
        {"kind": "approve", "ref": f"{name}.2"},
        {"kind": "pay", "ref": f"{name}.2", "approval": "early"},
    ]
    async with RELEASES[release].app.connect(setting.url) as bus:
        with closing(Journal(setting.folder / f"{name}.sent")) as journal:
            if not journal.earlier:
                journal.add({"is": "tried", "release": release, "orders": batch})
            try:
                with closing(_connect(setting.url)) as db:
                    await _submit(bus, release, batch, db)
                    await asyncio.sleep(setting.lease * 1.25)
                    db.commit() if commits else db.rollback()
            except (psycopg.OperationalError, sqlite3.OperationalError) as error:
                raise Unavailable(str(error)) from error
            journal.add({"is": "acknowledged" if commits else "rolled back"})


async def pause(stop, name, release, setting, handler):
    async with RELEASES[release].app.connect(setting.url) as bus:
        await bus.admin.pause(handler)
        await asyncio.sleep(setting.lease / 2)
        await bus.admin.resume(handler)


async def prune(stop, name, release, setting):
    """Prunes all that it may, again and again, for half a lease."""
    async with RELEASES[release].app.connect(setting.url) as bus:
        for _ in range(3):
            await bus.admin.prune(older_than=0)
            await asyncio.sleep(setting.lease / 6)


async def erase(stop, name, release, setting):
    """Signs two customers up, and erases one of them."""
    async with RELEASES[release].app.connect(setting.url) as bus:
        for id in (f"{name}.kept", f"{name}.erased"):
            await bus.send(customers.SignUp(id, f"{id}@bank.example"), id=f"sign-up:{id}")
        await bus.admin.erase("customer", f"{name}.erased")


async def end_schedule(stop, name, release, setting):
    """Pauses the schedule once it has caught up, so that the bank can come to rest."""
    now = datetime.now(UTC)
    async with RELEASES[release].app.connect(setting.url) as bus:
        while not stop.is_set():
            record = await bus.schedules.get("beat")
            if record.paused or (record.last_at and record.next_at and record.next_at > now):
                return await bus.schedules.pause("beat")
            await asyncio.sleep(0.1)
    return None


async def read(stop, name, release, setting):
    async def follow(bus, journal):
        cursor = journal.earlier[-1][0] if journal.earlier else 0
        async for change in bus.events(books.Posted, payments.Approved, payments.PaymentEnded, cursor=cursor):
            journal.add([change.position, change.envelope.id])

    with closing(Journal(setting.folder / f"{name}.seen")) as journal:
        async with RELEASES[release].app.connect(setting.url) as bus:
            following = asyncio.create_task(follow(bus, journal))
            following.add_done_callback(lambda _: stop.set())
            await stop.wait()
            following.cancel()
            with suppress(asyncio.CancelledError):
                await following


def _connect(url):
    if url.startswith("sqlite"):
        return sqlite3.connect(url.removeprefix("sqlite:///"))
    return psycopg.connect(url)


async def _submit_notices(bus, batch, aborted):
    for order in batch:
        id, kind = orders.message_id(order), _NOTICE_CLASSES[order["kind"]]
        notice = kind(order["ref"], order["branch"], order["customers"], order["trouble"])
        await bus.send(notice, id=id, **{name: order[name] for name in _SEND_OPTIONS if name in order})
        if "abort" in order:
            await asyncio.sleep(order["abort"])
            if await bus.abort(id):
                aborted.add(id)


async def _submit(bus, release, batch, using=None):
    bank = RELEASES[release]
    makers = {
        "transfer": bank.make_transfer,
        "charge": bank.make_charge,
        "deposit": accounts.Deposit,
        "post": books.Post,
        "pay": payments.Pay,
        "approve": payments.Approved,
        "wire": wires.Wire,
        "lend": loans.Lend,
        "sign": loans.Signed,
        "call_off": loans.CallOff,
    }
    made = [makers[order["kind"]](**{k: v for k, v in order.items() if k != "kind"}) for order in batch]
    ids = [orders.message_id(order) for order in batch]
    if batch[0]["kind"] == "wire":
        await bus.slips.start(made[0], wires.ROUTES, id=ids[0], using=using)
    else:
        await bus.send_all(made, ids=ids, using=using)
