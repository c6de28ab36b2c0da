"""Checks the options of handlers at the decorator, so that an error points to the line that has it."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from postroom.model.arguments import check_count, check_flag, check_name
from postroom.model.durations import Duration, seconds
from postroom.model.envelope import check_priority
from postroom.model.errors import ConfigurationError, nearest
from postroom.model.limits import MAX_KEYS
from postroom.model.retry import Retry
from postroom.storage.bounds import MAX_RUN
from postroom.wiring.invocation import AnyBehavior
from postroom.wiring.limits import Limit, check_by_option

Names = list[str] | tuple[str, ...]
"""A list or a tuple of names. A bare `str` is refused."""
Keys = Names | Callable[[Any], Iterable[str]]
"""Fixed keys, or a quick function of the message alone that returns up to 10,000 of them."""

_MAX_BATCH_WAIT = 366 * 86400


def check_options(options: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """`options` with durations in seconds and lists as tuples, or a ConfigurationError."""
    for option in options:
        if option not in known:
            raise ConfigurationError(
                f"There is no option {option!r}.{nearest(option, known)} The options are {', '.join(known)}."
            )
    if "batch_wait" in options and "batch" not in options:
        raise ConfigurationError("batch_wait is how long a batch waits to fill. Give batch= too.")
    return {option: _CHECKS[option](value, option) for option, value in options.items()}


def check_names(value: object, option: str) -> tuple[str, ...]:
    """A list of names, without repeats."""
    names = _listed(value, option, "a list of names")
    return tuple(dict.fromkeys(check_name(name, f"Each name in {option}") for name in names))


def _listed(value: object, option: str, expected: str) -> tuple[Any, ...]:
    if isinstance(value, list | tuple):
        return tuple(value)
    fix = f" Write {option}=[{value!r:.80}]." if isinstance(value, str) else ""
    raise ConfigurationError(
        f"{option} must be {expected}, not the {type(value).__name__} {value!r:.80}.{fix}"
    )


def _keys(value: object, option: str) -> object:
    if callable(value):
        return value
    keys = _listed(value, option, "a list of str or a function of the message")
    for key in keys:
        if not isinstance(key, str):
            raise ConfigurationError(f"Each of {option} must be a str, not {key!r:.80}.")
    distinct = tuple(dict.fromkeys(keys))
    if len(distinct) > MAX_KEYS:
        raise ConfigurationError(f"{option} has {len(distinct):,} keys, and the limit is {MAX_KEYS:,}.")
    return distinct


def _retry(value: object, option: str) -> Retry:
    if not isinstance(value, Retry):
        attempts = value if type(value) is int and value > 0 else 5
        raise ConfigurationError(
            f"{option} must be a Retry, not {value!r:.80}. Write {option}=Retry(attempts={attempts})."
        )
    return value


def _timeout(value: Duration | None, option: str) -> float | None:
    length = math.inf if value is None else seconds(value, option)
    if length == 0:
        raise ConfigurationError(f"{option} must be more than 0 seconds. Leave it out for no limit.")
    return None if length == math.inf else length


def _behaviors(value: object, option: str) -> tuple[AnyBehavior, ...]:
    if isinstance(value, str) or not isinstance(value, Sequence) or not all(map(callable, value)):
        raise ConfigurationError(
            f"{option} must be a list of async functions, not {value!r:.80}. Write {option}=[first, second]."
        )
    return tuple(value)


def _limits(value: object, option: str) -> tuple[Limit, ...]:
    if not (isinstance(value, Sequence) and all(isinstance(each, Limit) for each in value)) or value == "":
        raise ConfigurationError(
            f"{option} must be a list of Limit, not {value!r:.80}. "
            f"Write {option}=[{value if isinstance(value, Limit) else Limit('bank', rate=20)!r}]."
        )
    return tuple(dict.fromkeys(value))


def _batch_wait(value: Duration, option: str) -> float:
    length = seconds(value, option)
    if length > _MAX_BATCH_WAIT:
        raise ConfigurationError(f"{option} must be at most 366 days, not {length:g} s.")
    return length


def check_choice(value: object, option: str, choices: Sequence[str]) -> str:
    """`value` if it is one of `choices`."""
    if not (isinstance(value, str) and value in choices):
        raise ConfigurationError(
            f"{option} must be {' or '.join(map(repr, choices))}, not {value!r:.80}."
            f"{nearest(str(value), choices)}"
        )
    return value


_CHECKS: Mapping[str, Callable[[Any, str], object]] = {
    "retry": _retry,
    "timeout": _timeout,
    "queue": check_name,
    "behaviors": _behaviors,
    "hold_keys": check_flag,
    "priority": lambda value, option: check_priority(value, ConfigurationError),
    "fair_by": check_by_option,
    "limits": _limits,
    "pure": check_flag,
    "keys": _keys,
    "after": check_names,
    "start": lambda value, option: check_choice(value, option, ("now", "beginning")),
    "name": check_name,
    "aliases": check_names,
    "batch": partial(check_count, most=MAX_RUN),
    "batch_wait": _batch_wait,
}
