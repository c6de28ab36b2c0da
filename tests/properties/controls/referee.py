"""What the docs allow of the jobs app. They leave the order open, so this judges calls and predicts none.

Times are seconds from START on the virtual clock.
"""

import asyncio
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import timedelta

from postroom import Reject, RetryLater
from tests.properties.controls.jobs import ATTEMPTS, BACKOFF, BOUNDS, HANDLERS, LIMITS, NIGHTLY_DUE

START = NIGHTLY_DUE - timedelta(seconds=4)
DEFERRAL = 1.5
PULSE = 2  # seconds between the due times of the schedule "pulse"
_CALL = 0.002  # real seconds, so that calls which may overlap do


@dataclass(eq=False)
class Job:
    id: str
    handler: str
    tenant: str
    keys: list[str]
    script: list[str]  # what its calls do before one succeeds: fail, reject, defer or close
    priority: int
    due: float  # when it joins its lines, and later when it may run again
    expires: float = math.inf
    timer: str | None = None
    series_began: float = 0
    status: str | None = None  # of its outcome
    attempts: int = 0
    calls: int = 0
    code: str | None = None  # of its CommandFailed
    ready_since: float | None = None  # as seen at rest
    passed_by: Counter = field(default_factory=Counter)  # by tenant

    @property
    def options(self):
        return HANDLERS[self.handler]

    def limit_keys(self, release):
        return {(name, BOUNDS[name].by and self.tenant) for name in self.options.limits_in(release)}


class Referee:
    def __init__(self, slots):
        self.slots = slots
        self.release = "old"
        self.now = 0
        self.jobs = {}
        self.paused = set()
        self.codes = []
        self.ticks = defaultdict(list)  # the due times that each schedule has sent
        self.violations = []
        self._delayed = []
        self._line = []  # the unfinished jobs that are due, in the order of the log
        self._running = set()
        self._used = Counter()
        self._last_start = {}
        self._last_booking = {}  # also of starts that no handler saw under that limit
        self._closed = {}  # by limit key: from when, and until when
        self._contenders = []
        self._pool_held_at = -math.inf

    @property
    def has_held_the_pool(self):
        """Whether the schedules' messages may have had to wait, of late."""
        return self.now <= self._pool_held_at + 2 * PULSE

    def require(self, condition, rule, detail):
        if not condition:
            self.violations.append(f"{rule}: at {self.now}, {detail}")

    # What the test does

    def move_to(self, moment):
        self.now = max(self.now, round((moment - START).total_seconds(), 6))
        for job in sorted(self._delayed, key=lambda job: job.due):
            if job.due <= self.now:
                self._delayed.remove(job)
                self._line.append(job)
        for job in [*self._delayed, *self._line]:
            if not job.calls and job.expires <= self.now:
                self._end(job, "cancelled", "expired")
                self._note_booking(job)  # a worker may claim it before it finds that out

    def send(self, job, cap=math.inf):
        job.series_began = self.now
        if earlier := self.named(job.timer):
            job.series_began = earlier.series_began
            self._end(earlier, "cancelled")
        job.due = max(min(job.due, job.series_began + cap), self.now)
        self.jobs[job.id] = job
        (self._delayed if job.due > self.now else self._line).append(job)

    def named(self, timer):
        unstarted = (job for job in self.jobs.values() if not (job.calls or job.status))
        return next((job for job in unstarted if timer and job.timer == timer), None)

    def cancel(self, timer):
        if job := self.named(timer):
            self._end(job, "cancelled")
        return bool(job)

    def abort(self, job):
        if is_unfinished := not job.status:
            self._end(job, "cancelled", "aborted")
        return is_unfinished

    def note_contenders(self):
        """The jobs that become ready in one commit. With one slot, their order is fixed."""
        self._contenders = [job for job in self._line if self._is_ready(job) and _is_simple(job)]

    # What handlers do

    async def call(self, ids, attempts, moment):
        self.move_to(moment)
        jobs = [self.jobs[id] for id in ids]
        for index, (job, attempt) in enumerate(zip(jobs, attempts, strict=True)):
            self._judge_start(job, jobs[:index])
            self.require(attempt == job.attempts + 1, "attempts", f"{job} is at attempt {attempt}")
        self._judge_batch(jobs)
        self._judge_turn(jobs[0])
        for job in jobs:
            job.calls += 1
            job.ready_since = None
        self._note_booking(jobs[0])  # it keeps the limits of the release that routed it
        self._running.update(jobs)
        await self._occupy(jobs[0].limit_keys(self.release), ids)
        self._running.difference_update(jobs)
        self._conclude(jobs)

    async def tick(self, schedule, ctx):
        self.move_to(ctx.now)
        due = round((ctx.envelope.scheduled_for - START).total_seconds(), 6)
        self.require(due <= self.now, "schedules", f"{schedule} ran before {due}")
        self.ticks[schedule].append(due)
        await self._occupy({("pool", None)}, schedule)

    async def _occupy(self, keys, who):
        for key in keys:
            bounds = BOUNDS[key[0]]
            self._used[key] += 1
            self.require(
                self._used[key] <= (bounds.concurrency or math.inf), "concurrency", f"{who} on {key}"
            )
            self.require(_paced_until(key, self._last_start) <= self.now, "rate", f"{who} on {key}")
            since, until = self._closed.get(key, (0, 0))
            self.require(not since < self.now < until, "closed limit", f"{who} on {key}")
            self._last_start[key] = self.now
        await asyncio.sleep(_CALL)
        self._used.subtract(keys)

    def _conclude(self, jobs):
        culprit = next((job for job in jobs if job.script), None)
        if not culprit:
            for job in jobs:
                self._end(job, "done")
            return
        action = culprit.script[0]
        if action in ("defer", "close"):
            culprit.script.pop(0)
            raise self._defer(jobs, closes=action == "close")
        if len(jobs) == 1:  # a larger batch is split, and that costs nothing
            culprit.script.pop(0)
            culprit.attempts += 1
            culprit.due = round(self.now + BACKOFF, 6)
            if action == "reject":
                self._end(culprit, "rejected")
            elif culprit.attempts == ATTEMPTS:
                self._end(culprit, "failed")
        raise Reject("no") if action == "reject" else RuntimeError("not yet")

    def _defer(self, jobs, *, closes):
        until = round(self.now + DEFERRAL, 6)
        for job in jobs:
            job.due = until
        key = max(jobs[0].limit_keys(self.release), default=None) if closes else None
        if key:
            self._closed[key] = self.now, until
        return RetryLater(DEFERRAL, limit=key and LIMITS[key[0]])

    def _note_booking(self, job):
        self._last_booking.update(dict.fromkeys(job.limit_keys("new"), self.now))

    def _end(self, job, status, code=None):
        job.status, job.code = status, code
        for place in (self._delayed, self._line):
            if job in place:
                place.remove(job)

    # The rules

    def _judge_start(self, job, earlier_in_batch):
        self.require(not job.status, "ended", f"{job} ran")
        self.require(job not in self._running, "once", f"{job} runs twice")
        self.require(job.due <= self.now, "early", job)
        self.require(job.handler not in self.paused, "paused", job)
        if job in self._line:
            ahead = [each.id for each in self._ahead_of(job) if each not in earlier_in_batch]
            self.require(not ahead, "keys", f"{job} overtook {ahead}")

    def _judge_batch(self, jobs):
        first = jobs[0]
        self.require(len(jobs) <= first.options.batch, "batch", f"{len(jobs)} in one call")
        self.require(len({(job.tenant, job.priority) for job in jobs}) == 1, "batch", f"{jobs} are mixed")
        self.require(jobs == [job for job in self._line if job in jobs], "batch", f"{jobs} are out of order")

    def _judge_turn(self, job):
        """Compares it with those that have waited for the same limits, or for the only slot."""
        if self.slots == 1 and job in self._contenders:
            self._contenders.remove(job)
            rivals = self._contenders
        elif job.handler == "paced":
            rivals = [
                each
                for each in self._line
                if each.handler == "paced" and each is not job and each.ready_since is not None
            ]
        else:
            return
        for rival in filter(self._is_ready, rivals):
            self.require(rival.priority <= job.priority, "priority", f"{job} ran before {rival}")
            if (rival.handler, rival.priority) != (job.handler, job.priority) or not job.options.is_fair:
                continue
            if rival.tenant == job.tenant:
                rival.passed_by.clear()
            else:
                rival.passed_by[job.tenant] += 1
                self.require(rival.passed_by[job.tenant] <= 2, "turns", f"{job} ran before {rival}")

    def judge_rest(self):
        """Nothing runs now, so each unfinished job needs a reason to wait."""
        self._contenders = []
        ready = [job for job in self._line if self._is_ready(job)]
        for job in self._line:
            if job not in ready:
                job.ready_since = None
                job.passed_by.clear()
            elif job.ready_since is None:
                job.ready_since = self.now
        if self.is_held({("pool", None)}):
            self._pool_held_at = self.now
        for job in ready:
            fills = self.now < job.ready_since + job.options.batch_wait
            self.require(fills or self.is_held(job.limit_keys("new")), "stuck", job)

    def is_held(self, keys):
        """Whether one of these limits is closed, or may keep its room for a job that waits for another."""
        waiting = [job.limit_keys("new") for job in self._line if self._is_ready(job)]
        sharing = keys.union(*(each for each in waiting if each & keys))
        return any(
            max(_paced_until(key, self._last_booking), self._closed.get(key, (0, 0))[1]) > self.now
            for key in sharing
        )

    def _is_ready(self, job):
        return not (job.status or job.due > self.now or job.handler in self.paused or self._ahead_of(job))

    def _ahead_of(self, job):
        return [each for each in self._line[: self._line.index(job)] if set(each.keys) & set(job.keys)]


def _paced_until(key, last_starts):
    rate = BOUNDS[key[0]].rate
    return round(last_starts[key] + 1 / rate, 6) if rate and key in last_starts else 0


def _is_simple(job):
    return job.handler in ("plain", "urgent") and not job.keys
