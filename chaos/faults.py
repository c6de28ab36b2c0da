"""The faults. Each undoes itself, and returns whether it took effect."""

import errno
import resource
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from chaos import pruned, roles
from chaos.proxy import Cut
from chaos.stores import ERRORS


@contextmanager
def _one_of(members, rng):
    member = rng.choice(members)
    with member.lock:
        yield member


def restart(group, number, bank, rng):
    with _one_of(getattr(bank, group), rng) as member:
        member.end(number)
        time.sleep(rng.random() * bank.lease / 2)
        member.start()
    return True


def freeze_worker(bank, rng):
    """Stops a worker that has work in hand, until the others have ended its lease."""
    with _one_of(bank.workers, rng) as worker:
        its_lease = f"SELECT id FROM postroom.worker_leases WHERE pid = {worker.pid}"
        its_work = (
            f"SELECT 1 FROM postroom.deliveries WHERE state = 'running' AND claimed_by IN ({its_lease})"
        )
        bank.until(lambda: bank.store.rows(its_work), bank.lease)
        try:
            with suppress(*ERRORS), ExitStack() as stack:
                if bank.store.name == "sqlite":  # frozen with the write lock, it would stop the others too
                    stack.enter_context(bank.store.connect()).execute("BEGIN IMMEDIATE")
                worker.signal(signal.SIGSTOP)
            had_work = bank.until(lambda: bank.store.rows(its_work), 0.1)
            return had_work and bank.until(lambda: not bank.store.rows(its_lease), bank.lease * 4)
        finally:
            worker.signal(signal.SIGCONT)


def freeze(group, bank, rng):
    """Stops a process at any moment, so on SQLite perhaps while it holds the write lock."""
    with _one_of(getattr(bank, group), rng) as member:
        member.signal(signal.SIGSTOP)
        time.sleep(bank.lease * rng.uniform(1.1, 2))
        member.signal(signal.SIGCONT)
    return True


def swap_release(bank, rng):
    """Moves a process to the other release.

    The first worker stays new, or new messages would wait for ever.
    """
    with _one_of(bank.workers[1:] + bank.senders, rng) as member:
        _deploy(member, "old" if member.release == "new" else "new")
    return True


def roll_back(bank, rng):
    """Rolls all workers back to the old release for a while. Senders may stay new."""
    with ExitStack() as stack:
        for worker in bank.workers:
            stack.enter_context(worker.lock)
        for worker in bank.workers:
            if worker.release == "new":
                _deploy(worker, "old")
        time.sleep(bank.lease)
        _deploy(bank.workers[0], "new")
    return True


def _deploy(member, release):
    member.end(signal.SIGTERM)
    member.release = release
    member.start()


def hold_send(commits, bank, rng):
    bank.temporary_process(roles.hold, rng.choice(["old", "new"]), commits).wait()
    return True


def pause_handler(bank, rng):
    handler = rng.choice(["notices.phone", "notices.text", "notices.letters", "notices.beat"])
    bank.temporary_process(roles.pause, "new", handler).wait()
    return True


def prune(bank, rng):
    bank.temporary_process(roles.prune, "new").wait()
    return bank.until(lambda: pruned.count(bank.store), 0.1)


def erase_customer(bank, rng):
    """Erases while the bank works. The first try is killed at some moment, and the second goes to its end."""
    eraser = bank.temporary_process(roles.erase, "new")
    time.sleep(bank.lease * rng.random())
    eraser.end(signal.SIGKILL)
    eraser.start()
    eraser.wait()
    return True


def hold_snapshot(bank, rng):
    begin = "BEGIN" if bank.store.name == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ"
    with suppress(*ERRORS), bank.store.connect() as db:
        db.execute(begin)
        db.execute("SELECT count(*) FROM turnover").fetchall()
        time.sleep(bank.lease * 2)
        return True
    return False


def crash_server(bank, rng):
    with bank.store.restarting:
        bank.store.cluster.stop()
        time.sleep(rng.random() * bank.lease * 2)
        bank.store.cluster.start()
    return True


def cut(marker, when, bank, rng):
    return bank.store.proxy.cut(Cut(marker, when, rng.random() * bank.lease), bank.lease * 2)


def fill_disk(bank, rng):
    """Makes writes fail for a while. It counts as a fault only if a process logs a disk error."""
    with bank.store.filling:
        before = _disk_errors(bank)
        with _filler_file(bank.store) if bank.store.has_own_disk else _size_limit(bank.members):
            time.sleep(bank.lease * rng.uniform(1, 2))
        return _disk_errors(bank) > before


def _disk_errors(bank):
    logs = bank.logs()
    return logs.count("disk is full") + logs.count("disk I/O error")


@contextmanager
def _filler_file(store):
    with suppress(*ERRORS):  # or commits would go on in the space that the WAL has already
        store.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    with tempfile.TemporaryFile(dir=store.path.parent, buffering=0) as ballast:
        try:
            while True:
                ballast.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        yield


@contextmanager
def _size_limit(members):
    """Every write far into a file fails. This needs Linux, but no file system of our own."""
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)

    def limit(size):
        for member in members:
            if member.exit_code is None:  # not resource.prlimit, which some builds of Python lack
                command = ["prlimit", f"--pid={member.pid}", f"--fsize={size(member)}:"]
                subprocess.run(command, capture_output=True)  # it fails if the process has just ended

    limit(lambda member: member.log.stat().st_size + (1 << 15))  # it can still tell what happened
    try:
        yield
    finally:
        limit(lambda member: most)


_EVERYWHERE = {
    "kill-worker": partial(restart, "workers", signal.SIGKILL),
    "kill-sender": partial(restart, "senders", signal.SIGKILL),
    "kill-reader": partial(restart, "readers", signal.SIGKILL),
    "terminate-worker": partial(restart, "workers", signal.SIGTERM),
    "expire-worker": freeze_worker,
    "freeze-worker": partial(freeze, "workers"),
    "freeze-sender": partial(freeze, "senders"),
    "swap-release": swap_release,
    "roll-back-release": roll_back,
    "hold-then-commit": partial(hold_send, True),
    "hold-then-roll-back": partial(hold_send, False),
    "pause-handler": pause_handler,
    "erase-customer": erase_customer,
    "prune": prune,
    "hold-snapshot": hold_snapshot,
}
_STATEMENTS = {"batch": b"postroom.commit_", "commit": b"COMMIT\0", "tick": b"postroom.tick_"}
FAULTS = {
    "sqlite": {**_EVERYWHERE, "fill-disk": fill_disk},
    "postgres": {
        **_EVERYWHERE,
        "crash-server": crash_server,
        **{
            f"cut-{when}-{statement}": partial(cut, marker, when)
            for statement, marker in _STATEMENTS.items()
            for when in ("before", "after", "late")
        },
    },
}
