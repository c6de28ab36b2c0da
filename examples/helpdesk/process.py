"""One saga for each incident, from its first update until it is closed."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from postroom import App, Context, Event, Saga, handles, starts

# By priority, how long the desk may work on an incident. Time spent waiting or resolved does not count.
ALLOWED = {1: timedelta(hours=4), 2: timedelta(hours=8), 3: timedelta(days=2), 4: timedelta(days=5)}
REMIND_EVERY = timedelta(days=3)

app = App("helpdesk")


class Status(StrEnum):
    OPEN = "open"
    AWAITING_CALLER = "awaiting caller"
    AWAITING_OTHERS = "awaiting others"
    RESOLVED = "resolved"
    CLOSED = "closed"


@dataclass
class IncidentUpdated(Event):
    number: str
    status: Status
    priority: int
    group: str | None = None  # None: as before


@dataclass
class DeadlinePassed(Event):
    pass


@dataclass
class ReminderDue(Event):
    pass


@dataclass
class IncidentEscalated(Event):
    number: str
    group: str | None


@dataclass
class CallerReminded(Event):
    number: str


@app.saga
@dataclass
class Incident(Saga):
    status: Status = Status.OPEN
    group: str | None = None
    reassignments: int = 0
    reopenings: int = 0
    reminders: int = 0
    worked: timedelta = timedelta(0)
    updated_at: datetime | None = None
    escalated_at: datetime | None = None
    deadline: str | None = None  # this and the next are the ids of timeouts
    reminder: str | None = None

    @starts(by="number", again=False)
    async def updated(self, event: IncidentUpdated, ctx: Context) -> None:
        if self.status is Status.OPEN and self.updated_at:
            self.worked += ctx.now - self.updated_at
        if self.status is Status.RESOLVED and event.status not in (Status.RESOLVED, Status.CLOSED):
            self.reopenings += 1
        if event.group:
            self.reassignments += self.group not in (None, event.group)
            self.group = event.group
        self.status, self.updated_at = event.status, ctx.now
        self._set_deadline(ALLOWED[event.priority] - self.worked, ctx)
        self._set_reminder(ctx)
        if self.status is Status.CLOSED:
            self.complete()  # later updates are skipped

    @handles
    async def overdue(self, event: DeadlinePassed, ctx: Context) -> None:
        self._escalate(ctx)

    @handles
    async def remind(self, event: ReminderDue, ctx: Context) -> None:
        self.reminders += 1
        ctx.publish(CallerReminded(self.id))
        self.reminder = ctx.timeout(ReminderDue(), delay=REMIND_EVERY)

    def _set_deadline(self, left: timedelta, ctx: Context) -> None:
        if self.deadline:
            ctx.cancel(self.deadline)
            self.deadline = None
        if self.status is Status.OPEN and not self.escalated_at:
            if left > timedelta(0):
                self.deadline = ctx.timeout(DeadlinePassed(), delay=left)
            else:  # its priority was raised
                self._escalate(ctx)

    def _set_reminder(self, ctx: Context) -> None:
        if self.status is Status.AWAITING_CALLER:
            self.reminder = self.reminder or ctx.timeout(ReminderDue(), delay=REMIND_EVERY)
        elif self.reminder:
            ctx.cancel(self.reminder)
            self.reminder = None

    def _escalate(self, ctx: Context) -> None:
        self.escalated_at = ctx.now
        ctx.publish(IncidentEscalated(self.id, self.group))
