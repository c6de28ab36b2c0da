"""The state of one schedule, and which due times it sends. It does no I/O."""

from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from postroom.schedules.definition import Definition

# How late a due time may be and still be on time: missed="skip" sends it, and `status` does not report it.
GRACE = timedelta(minutes=1)
# What one commit sends at most, in messages and in characters of payload.
_BATCH, _BATCH_SIZE = 100, 8 * 1024 * 1024
# Between looks at an unfinished last message. The pause is an eighth of the wait so far, within these.
_SHORTEST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=1), timedelta(minutes=10)


@dataclass(slots=True)
class Period:
    """A definition, and its due times that are not dealt with yet: those from `next_at` up to `until`."""

    definition: Definition
    next_at: datetime
    until: datetime | None = None  # when it was replaced


@dataclass(frozen=True, slots=True)
class Declarer:
    """A worker whose code has the schedule."""

    worker: str
    started_at: datetime
    definition: Definition


@dataclass(slots=True)
class ScheduleState:
    periods: list[Period]  # the last is in force; any before it still have due times from before a change
    declarers: list[Declarer] | None = None  # in the order of their start; None if it was set at run time
    paused: bool = False
    missed: int = 0
    last_at: datetime | None = None
    last_id: str | None = None
    last_sent_at: datetime | None = None
    blocked_since: datetime | None = None  # the first due time that found the last message unfinished
    retry_at: datetime | None = None  # when to look at that message again
    timer: str | None = field(default=None, compare=False)  # the id of the one timer that counts

    @classmethod
    def starting(cls, definition: Definition, now: datetime) -> "ScheduleState":
        return cls([Period(definition, definition.recurrence.after(now))])

    @property
    def definition(self) -> Definition:
        return self.periods[-1].definition

    @property
    def next_at(self) -> datetime | None:
        """The first due time that is not dealt with. None while it is paused, or no worker declares it."""
        return None if self.paused or self.declarers == [] else self.periods[0].next_at

    @property
    def wakes_at(self) -> datetime | None:
        return self.next_at and (self.retry_at or self.next_at)

    def redefine(self, definition: Definition, now: datetime) -> None:
        """The due times up to `now` stay with the definition that they had."""
        current = self.periods[-1]
        if definition == current.definition:
            return
        now = max(now, self.last_at or now)  # this machine's clock may be behind that of the last sender
        if definition.recurrence != current.definition.recurrence:
            next_at = definition.recurrence.after(now)
        else:
            next_at = max(current.next_at, definition.recurrence.after(now, current.next_at))
        if self.paused or current.next_at > now:
            self.periods.pop()
        else:
            current.until = now
        self.periods.append(Period(definition, next_at))
        self.retry_at = None

    def follow_declarers(self, live: Container[str], now: datetime, joining: Declarer | None = None) -> None:
        """Takes the definition of the live worker that started last."""
        declarers = [each for each in self.declarers or () if each.worker in live]
        if joining and joining not in declarers:
            declarers.append(joining)
        self.declarers = sorted(declarers, key=lambda each: each.started_at)
        if declarers:
            self.redefine(self.declarers[-1].definition, now)

    def pause(self) -> None:
        self.paused, self.blocked_since, self.retry_at = True, None, None
        del self.periods[:-1]

    def resume(self, now: datetime) -> None:
        """Goes on with the first due time after `now`."""
        if self.paused:
            self.paused = False
            if self.periods[0].next_at <= now:
                self._drop_through(now)

    def note_sent(self, id: str, due: datetime, now: datetime) -> None:
        self.last_id, self.last_at, self.last_sent_at = id, due, now

    def take_due(self, now: datetime, *, is_busy: bool) -> list[tuple[Definition, datetime]]:
        """Advances past the due times that can be dealt with, and returns those that send a message.

        `is_busy` says that the last message is unfinished.
        """
        taken: list[tuple[Definition, datetime]] = []
        size, self.retry_at = 0, None
        if not is_busy:
            self.blocked_since = None
        while (period := self.periods[0]).next_at <= now and len(taken) < _BATCH and size < _BATCH_SIZE:
            definition, due = period.definition, period.next_at
            if not definition.overlap and (is_busy or taken):
                if taken:  # the next timer looks at it
                    break
                self.blocked_since = self.blocked_since or due
                if definition.missed == "skip":
                    self._drop_through(now)
                    continue
                break
            if definition.missed != "all":
                due, passed = definition.recurrence.latest(due, min(now, period.until or now))
                self.missed += passed
            self._advance_past(due)
            is_superseded = definition.missed != "all" and self.periods[0].next_at <= now
            if is_superseded or (definition.missed == "skip" and now - due > GRACE):
                self.missed += 1
            else:
                taken.append((definition, due))
                size, self.blocked_since = size + len(definition.payload), None
        if self.blocked_since:
            # One that skips looks again too, so that it stops counting as blocked before its next due time.
            pause = min(max((now - self.blocked_since) / 8, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            following = period.next_at
            if following <= now:
                following = period.definition.recurrence.after(now, following)
            self.retry_at = min(now + pause, following)
        return taken

    def awaits_last(self, now: datetime) -> bool:
        """Whether a due time has come that must wait for the last message to finish."""
        period = self.periods[0]
        return period.next_at <= now and not period.definition.overlap

    def _drop_through(self, now: datetime) -> None:
        """Counts as missed all that the first period has up to `now`."""
        period = self.periods[0]
        due, passed = period.definition.recurrence.latest(period.next_at, min(now, period.until or now))
        self.missed += passed + 1
        self._advance_past(due)

    def _advance_past(self, due: datetime) -> None:
        period = self.periods[0]
        period.next_at = period.definition.recurrence.after(due)
        if period.until and period.next_at > period.until:
            del self.periods[0]
