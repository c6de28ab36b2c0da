"""How often, and after how long, a failed delivery runs again."""

import math
import random

from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError
from postroom.model.timings import DEFAULT_TIMINGS, Timings


class Retry:
    """Up to `attempts` runs in all; then the delivery is a dead letter. `Retry(1)` never retries.

    The defaults wait 0.5, 2, 8 and 32 seconds, and jitter shortens each wait by up to a quarter. A delivery
    keeps its keys while it waits, so those behind it wait too, but it takes no place in a worker's
    `concurrency`. Outages, conflicts and shutdowns use no attempt.
    """

    __slots__ = ("attempts", "delay", "factor", "max_delay")

    attempts: int
    """Runs in all, the first included."""
    delay: float
    """Seconds before the first retry."""
    factor: float
    """How many times longer each wait is than the one before."""
    max_delay: float
    """Seconds that a wait takes at most."""

    def __init__(
        self, attempts: int = 5, *, delay: Duration = 0.5, factor: float = 4, max_delay: Duration = 300
    ) -> None:
        if type(attempts) is not int or attempts < 1:
            raise ConfigurationError(
                f"Retry's attempts must be a whole number from 1, not {attempts!r}. Retry(1) never retries."
            )
        if isinstance(factor, bool) or not isinstance(factor, int | float) or not 1 <= factor < math.inf:
            raise ConfigurationError(
                f"Retry's factor must be a number from 1, not {factor!r}. With 1 the delay stays the same."
            )
        self.attempts = attempts
        self.delay = seconds(delay, "Retry's delay")
        self.factor = factor
        self.max_delay = seconds(max_delay, "Retry's max_delay")

    def __repr__(self) -> str:
        return (
            f"Retry({self.attempts}, delay={self.delay:g}, factor={self.factor:g}, "
            f"max_delay={self.max_delay:g})"
        )


def backoff(retry: Retry, failures: int, *, jitter: bool = True, timings: Timings = DEFAULT_TIMINGS) -> float:
    """Seconds to wait after so many failures, from 1."""
    try:
        wait = retry.delay * math.pow(retry.factor, max(failures - 1, 0))
    except OverflowError:
        wait = math.inf if retry.delay else 0.0
    wait = min(wait, retry.max_delay, timings.longest_backoff)
    return wait * (1 - random.random() / 4) if jitter else wait
