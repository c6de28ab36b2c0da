"""What is checked before a delivery's handler runs. Each check raises the error that ends its attempt."""

from collections.abc import Iterable, Mapping
from typing import Any

from postroom.engine.errors import PermanentFailure, Postpone, Skip
from postroom.engine.lanes import require_limits
from postroom.model.errors import describe
from postroom.storage.bounds import SUSPECT
from postroom.storage.rows import Claim, StoredMessage
from postroom.telemetry.redaction import with_advice
from postroom.wiring.handlers import Handler
from postroom.wiring.wiring import Wiring

_KEYS_ADVICE = 'Its keys function failed. It must return a list of str, such as [f"order:{message.id}"].'


def prepare(wiring: Wiring, handler: Handler, claim: Claim, stored: StoredMessage) -> Any:
    """Decode the message. Raises if the delivery kills its workers, or lacks its keys or its limits."""
    if claim.crashes > SUSPECT and claim.attempts >= handler.retry.attempts:
        raise PermanentFailure(
            f"Its worker died or froze {claim.crashes} times while running it, and the last "
            f"{claim.crashes - SUSPECT} with nothing else running."
        )
    try:
        message = wiring.decode(stored)
        if claim.routed:
            if handler.limits:
                require_limits(handler, claim, message)
            return message
        keys = handler.keys_for(message, stored.envelope())
    except (Postpone, PermanentFailure):
        raise
    except Exception as error:
        failure = PermanentFailure(describe(error))
        # A TypeError comes from the keys function, as decoding raises only InvalidMessage.
        if isinstance(error, TypeError) and handler.has_keys_function and not claim.routed:
            with_advice(failure, _KEYS_ADVICE)
        raise failure from error
    if keys is None:
        raise Skip("It does not concern this handler.")
    raise Postpone("Its keys could not be computed at first.", 0, releases_keys=True, keys=keys)


def check_predecessors(
    handler: Handler, handlers: Mapping[str, Handler], siblings: Iterable[tuple[str, str, bool]]
) -> None:
    """Skip or postpone a delivery unless the handlers that it runs after= have done theirs.

    `siblings` are the deliveries of its message, as `read_siblings` gives them.
    """
    predecessors = [handlers[name] for name in handler.after]
    names = {name for first in predecessors for name in (first.name, *first.aliases)}
    for name, state, behind in siblings:
        if name in names and state in ("rejected", "skipped", "discarded"):
            # The retry of an early event finds these by their first words: see follows_early_letter.
            raise Skip(f"It runs after {name}, whose delivery was {state}.")
        if name in names and state != "done":  # routed apart, as when after= was added by a deploy
            # If that one waits further back, it may be waiting for this one's keys.
            reason = f"It runs after {name}, which has not finished."
            raise Postpone(reason, 0 if behind else 1, releases_keys=behind)
