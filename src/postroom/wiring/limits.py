"""A `Limit`: a named bound on how many deliveries run at once, and on how often they start."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from postroom.model.arguments import check_count, check_name
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError
from postroom.wiring.folds import By
from postroom.wiring.signatures import is_async, takes

BY_SEPARATOR = "\t"  # in a limit's key, between its name and its `by` value

_MAX_COUNT = 1_000_000_000
_MAX_PER = 366 * 86400


class Limit:
    """Bounds the starts of all handlers that name it in `limits`, on all workers, by the database's clock.

    At most `concurrency` run at once, and at most `rate` start in any span of `per`, evenly paced. With `by`,
    each value of it has these bounds to itself. A limit delays and never drops, and every rerun counts.

    Work that waits for a limit keeps its keys, holds no slot and no other limit, and uses no attempt. Freed
    room is kept for the oldest waiter of the highest priority, so one that needs two limits does not starve.
    As with keys, a thread that hangs keeps its place, and a worker that has lost its lease may overlap the
    next. A bad argument raises `ConfigurationError`.
    """

    __slots__ = ("by", "concurrency", "name", "per", "rate")

    name: str
    """What its use is counted under. Names are one namespace for the whole database."""
    concurrency: int | None
    """How many may run at once."""
    rate: int | None
    """How many may start in any span of `per`."""
    per: float
    """That span, in seconds."""
    by: By | None
    """A field's name or a quick function of the message, such as for the tenant."""

    def __init__(
        self,
        name: str,
        *,
        concurrency: int | None = None,
        rate: int | None = None,
        per: Duration = 1,
        by: By | None = None,
    ) -> None:
        self.name = check_name(name, "A Limit's name")
        label = f"the limit {self.name!r}"
        if concurrency is None and rate is None:
            raise ConfigurationError(
                f"Give {label} a concurrency, a rate or both, as in Limit({self.name!r}, rate=20, per=1)."
            )
        self.concurrency = _count(concurrency, f"The concurrency of {label}")
        self.rate = _count(rate, f"The rate of {label}", " For under one a second, write rate=1, per=10.")
        self.per = seconds(per, f"The `per` of {label}")
        if not 0 < self.per <= _MAX_PER:
            raise ConfigurationError(
                f"The `per` of {label} must be more than 0 seconds and at most 366 days, not {self.per:g} s."
            )
        if rate is None and self.per != 1:
            raise ConfigurationError(f"Give {label} a rate, or leave out `per`, which is the span of a rate.")
        self.by = None if by is None else check_by_option(by, f"The `by` of {label}")

    def _definition(self) -> tuple[object, ...]:
        return self.name, self.concurrency, self.rate, self.per, self.by

    def __eq__(self, other: object) -> bool:
        return self._definition() == other._definition() if isinstance(other, Limit) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        parts = [repr(self.name)]
        if self.concurrency is not None:
            parts.append(f"concurrency={self.concurrency}")
        if self.rate is not None:
            parts.append(f"rate={self.rate}, per={self.per:g}")
        if self.by is not None:
            parts.append(f"by={getattr(self.by, '__name__', None) or repr(self.by)}")
        return f"Limit({', '.join(parts)})"


def _count(value: object, subject: str, advice: str = "") -> int | None:
    return None if value is None else check_count(value, subject, _MAX_COUNT, advice)


def check_by_option(value: object, option: str) -> By:
    """`value` if it is a field's name or a plain function of one argument."""
    if isinstance(value, str) and value:
        return value
    if callable(value) and takes(value, 1) and not is_async(value):
        return value
    raise ConfigurationError(
        f'{option} must be a field\'s name, such as "tenant", or a plain `def` of the message, '
        f"not {value!r:.80}."
    )


def check_definitions(uses: Iterable[tuple[str, Limit]]) -> Iterator[str]:
    """The mistakes of limits that share a name and differ. Each comes with the name of its handler."""
    definitions: dict[str, dict[Limit, str]] = defaultdict(dict)
    for handler, limit in uses:
        definitions[limit.name].setdefault(limit, handler)
    for name, users in definitions.items():
        if len(users) > 1:
            listed = ", and ".join(f"{handler} has {limit!r}" for limit, handler in users.items())
            yield (
                f"The limit {name!r} has {len(users)} definitions: {listed}. Make one Limit and give it to "
                "all of them, or give each its own name."
            )
