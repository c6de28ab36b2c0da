"""One run: start the bank, inject faults while it works, wait until it is idle, and check."""

import itertools
import random
import signal
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from chaos import checks, evidence, pruned, roles
from chaos.faults import FAULTS
from chaos.journal import Journal
from chaos.processes import CONTEXT, TIMEOUT, ManagedProcess
from chaos.rules import WORKERS
from chaos.stores import ERRORS, open_store

SENDERS = 2
_CONCURRENT_FAULTS = 3  # faults
_POLL_INTERVAL = 0.1  # seconds between looks at the faults and the senders
_MISSES = 30  # faults in a row that find nothing to strike, after which the run gives up
_BACKLOG = 3000  # deliveries; past it the senders wait, so that faults meet all of the work


class Bank:
    def __init__(self, store, folder, seed, messages, lease):
        self.store, self.lease = store, lease
        # Without locks, which a killed process would keep.
        shared = CONTEXT.RawValue("d", 0), CONTEXT.RawArray("q", SENDERS)
        self.setting = roles.Setting(store.url, folder, seed, lease, -(-messages // SENDERS), *shared)
        self.members, self.workers, self.senders, self.readers = [], [], [], []
        self._visitors = itertools.count()

    def open(self):
        """Starts all processes at once, on a database that is not set up yet."""
        for index, release in enumerate(["new", "old", "new"]):
            self.workers.append(self._add(roles.work, f"worker{index}", release))
        for index in range(SENDERS):
            self.senders.append(self._add(roles.send, f"sender{index}", ["old", "new"][index % 2], index))
        self.readers.append(self._add(roles.read, "reader", "new"))
        self.until(lambda: len(self.store.rows("SELECT id FROM postroom.worker_leases")) >= WORKERS, TIMEOUT)

    def close(self):
        for member in self.members:
            member.end(signal.SIGKILL)

    def temporary_process(self, role, release, *arguments):
        return self._add(role, f"holder{next(self._visitors)}", release, *arguments)

    def logs(self):
        return "".join(member.log.read_text(errors="replace") for member in self.members)

    def until(self, condition, timeout):
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            with suppress(*ERRORS):
                if condition():
                    return True
            time.sleep(0.2)
        return False

    def _add(self, role, name, release, *arguments):
        self.members.append(member := ManagedProcess(role, name, release, self.setting, *arguments))
        return member


class Progress:
    """Tells a bank that is slow from one that is stuck, and keeps samples of the leases for the checks."""

    def __init__(self, store, samples, patience):
        self._store, self._samples, self._patience = store, samples, patience
        self._state, self._moved_at, self._looked_at = None, time.monotonic(), 0
        self.backlog = 0
        self.look()

    def is_stuck(self):
        if time.monotonic() - self._looked_at > 0.5:
            with suppress(*ERRORS):
                self.look()
        return time.monotonic() - self._moved_at > self._patience

    def look(self):
        self._looked_at = time.monotonic()
        self._samples.add(evidence.sample(self._store))
        [state] = self._store.rows(evidence.PROGRESS)
        if state != self._state:
            self._state, self._moved_at, self.backlog = state, time.monotonic(), state[0]


def run(store_name, folder, *, seed, messages, faults, lease, patience, kinds=None, disk=None, say=print):
    """Returns the figures of the run, and the violations by check."""
    started = time.monotonic()
    with open_store(store_name, folder, disk) as store, closing(Journal(folder / "samples")) as samples:
        with closing(Bank(store, folder, seed, messages, lease)) as bank:
            bank.open()
            pruned.keep_copies(store)
            progress = Progress(store, samples, patience)
            schedule = _schedule(seed, kinds or list(FAULTS[store_name]))
            struck = _inject_faults(bank, progress, schedule, faults, say)
            _wait_until_idle(bank, progress)
            progress.look()
        found, pruned_outcomes = evidence.gather(store, folder), pruned.count(store)
    violations = checks.check(found)
    violations["stuck"] += [trouble for member in bank.members for trouble in member.troubles]
    if sum(bank.setting.sent) < messages:
        violations["stuck"].append(f"only {sum(bank.setting.sent)} of {messages} messages could be sent")
    if struck.total() < faults:
        violations["stuck"].append(f"only {struck.total()} of {faults} faults could strike")
    figures = {
        "store": store_name,
        "seed": seed,
        "acknowledged": len(found.orders),
        "logged": len(found.log),
        "notices": sum(message.name == "Notified" for message in found.log),
        "due times": sum(message.name == "Beaten" for message in found.log),
        "workflows": dict(Counter(code or state for state, code, _ in found.loans.values())),
        "by version": dict(Counter(m.data["version"] for m in found.log if m.name == "LoanBegan")),
        "pruned outcomes": pruned_outcomes,
        "latecomers": len(checks.latecomers(found)),
        "faults": struck.total(),
        "leases lost": bank.logs().count("This worker lost its lease"),
        "seconds": round(time.monotonic() - started),
        "struck": dict(sorted(struck.items())),
    }
    return figures, violations


def _schedule(seed, kinds):
    """Every kind of fault in turn, shuffled anew for each round, each with its own random generator."""
    rng = random.Random(seed)
    while True:
        for kind in rng.sample(kinds, len(kinds)):
            yield kind, random.Random(rng.random())


def _inject_faults(bank, progress, schedule, faults, say):
    """Lets the senders through their messages in step with the faults, so that each fault meets traffic.

    A fault that finds nothing to strike is tried again, with more messages.
    """
    setting = bank.setting
    portion = setting.share / (faults + 1)
    struck, active, again = Counter(), {}, deque()
    begun = misses = 0
    with ThreadPoolExecutor(_CONCURRENT_FAULTS) as pool:
        while struck.total() < faults and misses < _MISSES and not progress.is_stuck():
            for future in [future for future in active if future.done()]:
                kind, rng = active.pop(future)
                if future.result():
                    struck[kind] += 1
                    misses = 0
                    say(f"{struck.total()}/{faults} {kind}, {sum(setting.sent):,} sent")
                else:
                    misses += 1
                    again.append((kind, rng))
            if progress.backlog < _BACKLOG:
                step = portion * _POLL_INTERVAL * 2 / bank.lease
                setting.allowed.value = min(setting.allowed.value + step, portion * (begun + 1))
            if (
                struck.total() + len(active) < faults
                and len(active) < _CONCURRENT_FAULTS
                and sum(setting.sent) >= portion * (begun + 0.25) * SENDERS
            ):
                kind, rng = again.popleft() if again else next(schedule)
                active[pool.submit(FAULTS[bank.store.name][kind], bank, rng)] = kind, rng
                begun += 1
            time.sleep(_POLL_INTERVAL)
    return struck


def _wait_until_idle(bank, progress):
    """Waits for all work to finish. No process is restarted, and nothing is retried by hand."""
    setting = bank.setting
    setting.allowed.value = max(setting.allowed.value, setting.share)
    closer = None
    while not progress.is_stuck():
        if not closer and min(setting.sent) >= setting.allowed.value:
            closer = bank.temporary_process(roles.end_schedule, "new")
        if closer and closer.exit_code is not None and not evidence.unfinished(bank.store):
            last = bank.store.rows(evidence.LAST_FOLLOWED)[0][0] or 0
            if max((position for position, _ in evidence.seen(setting.folder)), default=0) >= last:
                return
        time.sleep(0.5)
    if closer and closer.exit_code is None:
        closer.troubles.append("the schedule did not catch up")
