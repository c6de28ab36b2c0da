"""Lengths of time, given as seconds or as a timedelta."""

import math
from datetime import timedelta

from postroom.model.errors import ConfigurationError

Duration = float | timedelta
"""A length of time. A number is seconds."""

MICROSECONDS = 1_000_000  # in a second


def seconds(value: Duration, option: str) -> float:
    """`value` in seconds. Raises ConfigurationError, naming `option`, unless it is zero or more."""
    if isinstance(value, timedelta):
        length = value.total_seconds()
    elif isinstance(value, int | float) and not isinstance(value, bool):
        try:
            length = float(value)
        except OverflowError:
            length = math.inf if value > 0 else -math.inf
    else:
        raise ConfigurationError(f"{option} must be a number of seconds or a timedelta, not {value!r:.80}.")
    if not length >= 0:
        raise ConfigurationError(f"{option} must be zero or more seconds, not {length:g}.")
    return length


def whole_microseconds(span: float) -> int:
    """A span of seconds, in the unit in which the stores calculate with times."""
    return round(span * MICROSECONDS)
