"""Works out the lane of a delivery. A tick takes turns between lanes, and never looks inside a closed one."""

import hashlib
import logging
from functools import lru_cache
from typing import Any, NamedTuple

from postroom.engine.errors import LacksLimits
from postroom.model.envelope import Envelope
from postroom.model.errors import describe
from postroom.storage.bounds import LANE_BITS
from postroom.storage.rows import Claim, StoredMessage
from postroom.wiring.handlers import Handler
from postroom.wiring.limits import BY_SEPARATOR

logger = logging.getLogger("postroom")


class Lane(NamedTuple):
    """The last fields of a PlannedDelivery."""

    id: int
    priority: int
    fair: int
    limits: tuple[str, ...] | None


def needs_message(handler: Handler) -> bool:
    """Whether the lane depends on the content of the message."""
    return handler.fair_by is not None or bool(handler.limits)


def lane_of(handler: Handler, stored: StoredMessage, message: Any, envelope: Envelope | None) -> Lane:
    """Raises no error of the user's code. `message` is None if it was not, or could not be, decoded."""
    priority = envelope and envelope._ancestry.priority
    value = ""
    limits: tuple[str, ...] = ()
    if message is not None and envelope and needs_message(handler):
        try:
            limits = handler.limit_keys(message)
            value = handler.fair_value(message)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # if a limit is missing, the attempt fails the same way
            if limits or not handler.limits:
                logger.warning(
                    "The fair_by of %s failed on %s %r, which shares the turns of those with no value: %s",
                    *(handler.name, stored.name, stored.id, describe(error)),
                )
    own = handler.priority if priority is None else priority
    return _lane(handler.name, stored.name, stored.version, own, value, limits, handler.batch is not None)


def require_limits(handler: Handler, claim: Claim, message: Any) -> None:
    """Raises LacksLimits if the claim was not admitted under all of the handler's limits, as after a deploy.

    Only names are compared, so a `by` that gives another value each time cannot keep the delivery moving.
    """
    had = {key.partition(BY_SEPARATOR)[:2] for key in claim.limits or ()}
    if all((limit.name, "" if limit.by is None else BY_SEPARATOR) in had for limit in handler.limits):
        return
    if keys := handler.limit_keys(message):
        # Those of another release stay, or two releases would hand the delivery back and forth.
        limits = tuple(sorted({*keys, *(claim.limits or ())}))
        raise LacksLimits(_digest(claim.lane, limits), limits)


@lru_cache(maxsize=4096)
def _lane(
    handler: str, name: str, version: int, priority: int, value: str, limits: tuple[str, ...], has_kin: bool
) -> Lane:
    id = _digest(handler, name, version, priority, value, limits)
    if has_kin:  # lanes that differ only in the message's class may share a run, and are found side by side
        id = (_digest(handler, priority, value, limits) >> LANE_BITS << LANE_BITS) | id % (1 << LANE_BITS)
    return Lane(id, priority, _digest(value) if value else 0, limits or None)


def _digest(*parts: object) -> int:
    """62 bits. Negative lanes are left to the stores, for deliveries that no router made."""
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest()) >> 2
