"""Random use of all the scheduling controls together, with keys, retries, pauses, restarts and deploys."""

import asyncio
import math
from collections import Counter
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from random import Random

from postroom.engine.worker import WorkerSettings
from postroom.storage.progress import read_next_due
from postroom.testing import SyncHarness, harness
from tests.properties.controls.jobs import COMMANDS, HANDLERS, NIGHTLY_DUE, Tick, make_app
from tests.properties.controls.referee import PULSE, START, Job, Referee

STEPS = 30
_SLOTS = (64, 1, 3)
_SCRIPTS = [
    *[[]] * 9,
    ["fail"],
    ["fail", "fail"],
    ["reject"],
    ["defer"],
    ["close"],
    ["fail", "close", "fail"],
]
_WEIGHTS = {
    "send": 6,
    "burst": 5,
    "advance": 5,
    "abort": 2,
    "cancel": 1,
    "pause": 1,
    "resume": 2,
    "restart": 1,
}


class Driver:
    """Tells the referee of each step first, since the harness runs the handlers before its call returns."""

    def __init__(self, url, seed, slots):
        self.url = url
        self.random = Random(seed)
        self.referee = Referee(slots)
        self.stack = ExitStack()
        self.steps = []
        # Each run has its favourites, so that their lines and limits are contested.
        self.handlers = [*HANDLERS, *self.random.sample(list(HANDLERS), 3) * 4]

    def run(self):
        with self.stack:
            self.open(START)
            self.bus.schedules.set("pulse", Tick("pulse"), every=PULSE, missed="all")
            for step in self.random.choices(list(_WEIGHTS), list(_WEIGHTS.values()), k=STEPS):
                self.steps.append((self.referee.now, step))
                getattr(self, step)()
                self.judge()
            self.finish()

    def open(self, now):
        app = make_app(self.referee, self.referee.release)
        self.bus = self.stack.enter_context(SyncHarness(app, url=self.url, allow_failures=True, start=now))

    def judge(self, *, pulses=True):
        referee = self.referee
        referee.move_to(self.bus.now)
        referee.judge_rest()
        if pulses:
            sent, due = referee.ticks["pulse"], list(range(PULSE, int(referee.now) + 1, PULSE))
            # Without overlap, one that waited for a limit is looked at again a second later.
            expected = due[: len(sent)] if referee.has_held_the_pool else due
            referee.require(sent == expected, "schedules", f"pulse sent {sent}")
        assert not referee.violations, "\n".join([*referee.violations, str(self.steps[-5:])])

    def job(self, handler, priority, delay=0):
        pick = self.random.choice
        job = Job(
            id=f"job-{len(self.referee.jobs)}",
            handler=handler,
            tenant=pick("aaabc"),
            keys=self.random.sample("wxyz", pick([0, 0, 0, 1, 1, 2])),
            script=list(pick(_SCRIPTS)),
            priority=HANDLERS[handler].priority if priority is None else priority,
            due=round(self.referee.now + delay, 6),
        )
        return job, COMMANDS[handler](job.id, job.tenant, job.keys)

    def options(self):
        pick = self.random.choice
        # No call falls on the moment of an expiry.
        given = {"priority": pick([None, None, None, -1, 9]), "expires": pick([None, None, None, 0.6, 2.1])}
        return {name: value for name, value in given.items() if value is not None}

    def send(self):
        referee, options, delay = self.referee, self.options(), self.random.choice([0, 0, 0.5, 1, 2])
        if self.random.random() < 0.5:
            timer = self.random.choice("ST")
            earlier = referee.named(timer)
            # One that has waited out its cap is not replaced at once.
            if not earlier or earlier.series_began + 2 > referee.now:
                options |= {"timer": timer, "timer_cap": 2}
        job, command = self.job(self.random.choice(self.handlers), options.get("priority"), delay)
        if "expires" in options:
            options["expires"] += delay
        job.timer, job.expires = options.get("timer"), referee.now + options.get("expires", math.inf)
        referee.send(job, options.get("timer_cap", math.inf))
        self.bus.send(command, id=job.id, delay=delay, **options)

    def burst(self):
        options, commands = self.options(), []
        handlers = self.random.choice([self.random.sample(self.handlers, 2)] * 3 + [["plain", "urgent"]])
        for _ in range(self.random.randint(3, 9)):
            job, command = self.job(self.random.choice(handlers), options.get("priority"))
            job.expires = self.referee.now + options.get("expires", math.inf)
            self.referee.send(job)
            commands.append(command)
        self.referee.note_contenders()
        self.bus.send_all(commands, ids=[each.id for each in commands], **options)

    def advance(self):
        for _ in range(self.random.choice([1, 2, 4, 8])):
            self.bus.advance(0.25)
            self.judge()

    def abort(self):
        jobs = list(self.referee.jobs.values())
        if candidates := [job for job in jobs if not job.status] + jobs[-1:]:
            job = self.random.choice(candidates)
            expected = self.referee.abort(job)
            assert self.bus.abort(job.id) == expected, job

    def cancel(self):
        timer = self.random.choice("ST")
        expected = self.referee.cancel(timer)
        assert self.bus.cancel(timer=timer) == expected

    def pause(self):
        self.referee.paused.add(name := self.random.choice(self.handlers))
        self.bus.admin.pause(name)

    def resume(self):
        if self.referee.paused:
            self.referee.paused.remove(name := self.random.choice(sorted(self.referee.paused)))
            self.referee.note_contenders()
            self.bus.admin.resume(name)

    def restart(self):
        now = self.bus.now + timedelta(seconds=self.random.choice([0, 0.25, 5]))
        self.stack.close()
        self.referee.release = self.random.choice(["old", "new", "new"])
        self.referee.move_to(now)
        self.open(now)

    def finish(self):
        """Left alone, all work ends as the referee saw it end, and the schedules catch up."""
        referee = self.referee
        while referee.paused:
            self.resume()
            self.judge()
        deadline = referee.now + 120
        while not all(job.status for job in referee.jobs.values()) or (
            len(referee.ticks["pulse"]) < referee.now // PULSE
        ):
            assert referee.now < deadline, f"starved: {[j for j in referee.jobs.values() if not j.status]}"
            self.bus.advance(1)
            self.judge()
        self.bus.schedules.delete("pulse")
        self.bus.advance(timedelta(hours=2))
        self.judge(pulses=False)
        assert referee.ticks["nightly"] == [(NIGHTLY_DUE - START).total_seconds()], "schedules"
        for job in referee.jobs.values():
            assert self.bus.outcome(job.id).status == job.status, job
        codes = Counter(code for code in referee.codes if code in ("aborted", "expired"))
        assert codes == Counter(job.code for job in referee.jobs.values() if job.code)


async def run_exactly_until(patience, end, clock, database, worker):
    """The harness would go on through retries and rate limits, so that no step could meet their backlog."""
    while True:
        try:
            await asyncio.wait_for(worker.until_at_rest(retries=False), patience)
        except TimeoutError:
            raise AssertionError("deadlock: the worker does not come to rest") from None
        due = (await read_next_due(database)).at
        if due is None or due > end:
            clock.now = end
            return True
        clock.now = max(clock.now, due)
        database.changed(appended=False)


def drive(url, seed, monkeypatch, *, patience=60):
    slots = _SLOTS[seed % len(_SLOTS)]
    monkeypatch.setattr(harness, "WorkerSettings", partial(WorkerSettings, concurrency=slots))
    monkeypatch.setattr(harness, "run_until", partial(run_exactly_until, patience))
    Driver(url, seed, slots).run()
