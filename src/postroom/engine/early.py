"""The rules for a message that comes before the saga instance or the workflow run that it is for."""

from postroom.engine.attempt import Attempt
from postroom.engine.errors import Early, Park, PermanentFailure, Skip
from postroom.model.durations import Duration, seconds
from postroom.model.errors import ConfigurationError

_LONGEST_WAIT = 36_500 * 86_400


def check_wait(wait: Duration | None) -> float | None:
    """The option `wait` in seconds, or None if it was not given."""
    length = None if wait is None else seconds(wait, "wait")
    if length and length > _LONGEST_WAIT:
        raise ConfigurationError(f"wait must be at most 36,500 days, not {wait!r:.80}.")
    return length


def before_start(
    attempt: Attempt, message: object, wait: float | None, *, label: str, target: str, owner: str
) -> Exception:
    """What to raise for the message, by the `wait` that its author gave.

    `label` names what has not started, and `target` does so without its id, as in "run of trips.book".
    `owner` is what takes the option `wait`.
    """
    reason = f"{label} has not started."
    if wait is None:
        return Early(
            reason,
            f"{type(message).__name__} came before its {target} had started. Retry this to deliver it now. "
            f"Give {owner} a wait= to hold such events until the start, as in wait=3600, or wait=0 to skip "
            "them.",
        )
    if not wait:
        return Skip(reason, "not_started")
    if attempt.claim.overdue:  # it releases the key, which the starting message needs
        return PermanentFailure(f"{label} did not start within {wait:g} s.", releases_keys=True)
    return Park(reason, wait)
