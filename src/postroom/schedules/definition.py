"""What a schedule sends and when: the checks of both, and the arithmetic of due times."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, Required, TypedDict
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from postroom.engine.outbox import not_a_message
from postroom.model.arguments import check_flag
from postroom.model.codec import codec_for
from postroom.model.durations import Duration, seconds
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, InvalidMessage, nearest
from postroom.model.messages import Command, Event, stored_name

# The most due times of a cron expression that one gap adds to `missed`. Each must be computed to be counted.
MOST_COUNTED = 1000
_EVERY_RANGE = (0.01, 100 * 365 * 86400)
_CRON_EXAMPLE = (
    'Write minute, hour, day of month, month and day of week, as in cron="30 2 * * MON-FRI" for 02:30 on '
    "weekdays."
)


class When(TypedDict, total=False):
    """The keyword options of a schedule. Give `missed`, and either `cron` or `every`."""

    cron: str
    """Five fields, as in `"30 2 * * *"`. A daily time that daylight saving skips or repeats runs once."""
    tz: str
    """The time zone of `cron`, as in `"Europe/Berlin"`. Default: `"UTC"`."""
    every: Duration
    """Counted from due time to due time, so it does not drift. The first is this long after the start."""
    missed: Required[Literal["all", "latest", "skip"]]
    """Which to send of the due times that passed unserved: each in order, only the latest, or none."""
    overlap: bool
    """Default: `False`, and a due time is unserved while the last message is unfinished."""


@dataclass(frozen=True, slots=True)
class Recurrence:
    """A series of due times, all in UTC: those of `cron` in `tz`, or else one `every` so many seconds."""

    cron: str = ""
    tz: str = "UTC"
    every: float = 0

    def after(self, moment: datetime, due: datetime | None = None) -> datetime:
        """The first due time past `moment`. An interval counts from `due`, one of its due times, if given."""
        if self.every:
            start, step = due or moment, timedelta(seconds=self.every)
            return start + ((moment - start) // step + 1) * step
        times = (each.astimezone(UTC) for each in CronSim(self.cron, moment.astimezone(ZoneInfo(self.tz))))
        # In an hour that is repeated, cronsim gives a daily time's first occurrence, which may be past.
        return next(each for each in times if each > moment)

    def latest(self, due: datetime, moment: datetime) -> tuple[datetime, int]:
        """The last due time up to `moment`, and how many come before it from `due` on.

        The work is bounded however long the gap is, so cron's count stops at MOST_COUNTED.
        """
        if self.every:
            step = timedelta(seconds=self.every)
            count = (moment - due) // step
            return due + count * step, count
        for count in range(MOST_COUNTED):
            if (following := self.after(due)) > moment:
                return due, count
            due = following
        low, high = due - timedelta(seconds=1), moment  # bisect: a due time follows low, and none high
        while high - low > timedelta(seconds=1):
            middle = low + (high - low) / 2
            low, high = (middle, high) if self.after(middle) <= moment else (low, middle)
        return self.after(low), MOST_COUNTED

    def __str__(self) -> str:
        return f"every {self.every:,.15g} s" if self.every else f"{self.cron} {self.tz}"


@dataclass(frozen=True, slots=True)
class Definition:
    """A schedule's options, and its message as JSON, so that a worker which lacks the class can send it."""

    recurrence: Recurrence
    missed: Literal["all", "latest", "skip"]
    overlap: bool
    message: str  # the stored name
    version: int
    kind: Literal["command", "event"]
    payload: str


def check_schedule_name(name: object) -> str:
    return check_text("A schedule's name", name)


def define(message: object, when: Mapping[str, Any]) -> Definition:
    """Raises InvalidMessage, with an example of what to write, for a bad message or option."""
    if not isinstance(message, Command | Event):
        raise not_a_message("A schedule sends a command or an event", message)
    known = When.__annotations__
    for option in when.keys() - known.keys():
        raise InvalidMessage(
            f"A schedule has no option {option!r}.{nearest(option, known)} It takes {', '.join(known)}."
        )
    recurrence = _recurrence(when)
    missed, overlap = when.get("missed"), when.get("overlap", False)
    if missed not in ("all", "latest", "skip"):
        raise InvalidMessage(
            "Say which to send of the due times that pass unserved, as while no worker runs: write "
            'missed="all", missed="latest" or missed="skip"'
            + (f", not {missed!r:.80}." if "missed" in when else ".")
        )
    check_flag(overlap, "overlap", InvalidMessage)
    codec = codec_for(type(message))
    return Definition(
        recurrence,
        missed,
        overlap,
        stored_name(type(message)),
        codec.version,
        "command" if isinstance(message, Command) else "event",
        codec.encode(message),
    )


def _recurrence(when: Mapping[str, Any]) -> Recurrence:
    if ("cron" in when) == ("every" in when):
        raise InvalidMessage('Give a schedule either cron or every, as in cron="30 2 * * *" or every=600.')
    if "cron" in when:
        return Recurrence(_cron(when["cron"]), _zone(when.get("tz", "UTC")))
    if "tz" in when:
        raise InvalidMessage(
            "every counts elapsed time, so it takes no tz. For a local time of day, write as in "
            'cron="30 2 * * *", tz="Europe/Berlin".'
        )
    example = "Write as in every=600 or every=timedelta(minutes=10)."
    try:
        every = seconds(when["every"], "every")
    except ConfigurationError as error:
        raise InvalidMessage(f"{error} {example}") from None
    if not _EVERY_RANGE[0] <= every <= _EVERY_RANGE[1]:
        raise InvalidMessage(f"every must be from 0.01 seconds to 100 years, not {every:g} s. {example}")
    return Recurrence(every=every)


def _cron(given: object) -> str:
    if not isinstance(given, str) or len(fields := given.split()) != 5:
        raise InvalidMessage(f"cron must be a str of five fields, not {given!r:.80}. {_CRON_EXAMPLE}")
    expression = check_text("cron", " ".join(fields))
    try:
        next(CronSim(expression, datetime.now(UTC)))
    except (CronSimError, ValueError, TypeError) as error:
        cause = str(error).lower() if isinstance(error, CronSimError) else "bad field"
        raise InvalidMessage(f"cron={given!r:.80} cannot be read: {cause}. {_CRON_EXAMPLE}") from None
    except StopIteration:
        raise InvalidMessage(f"cron={given!r:.80} is never due. {_CRON_EXAMPLE}") from None
    return expression


def _zone(given: Any) -> str:
    try:
        return ZoneInfo(given).key
    except (KeyError, ValueError, TypeError, OSError):
        known = available_timezones()
        hint = nearest(str(given)[:80], known) if known else " This machine has none: pip install tzdata."
        raise InvalidMessage(
            f'There is no time zone {given!r:.80}.{hint} Write its IANA name, as in tz="Europe/Berlin".'
        ) from None
