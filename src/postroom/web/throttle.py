"""Slows down the guessing of tokens, by the client's address.

Refusing only the wrong tokens would slow nobody down, as a right guess would still stand out at once.
Refusing all would lock out whoever shares the address. So at an address with many failures, tokens wait their
turn to be checked, except those that have been accepted from it before. The wait has a limit and a right
token is never refused, so a flood locks nobody out. Each of its guesses holds a connection for that long.
"""

import asyncio
import ipaddress
import logging
import time
from dataclasses import dataclass
from typing import TypeVar

from starlette.requests import Request

from postroom.model.timings import Timings
from postroom.web.http import Problem

logger = logging.getLogger("postroom")

K = TypeVar("K")
V = TypeVar("V")

FREE_FAILURES = 10
_LONGEST_WAIT = 40  # turns
_MOST_REMEMBERED = 10_000
_TOO_MANY = "That token is not valid, and too many wrong ones have come from your address."


@dataclass(slots=True)
class _Failures:
    count: int = 0
    last_at: float = 0.0
    next_turn: float = 0.0


class Throttle:
    """What one process has seen of each address."""

    def __init__(self, timings: Timings) -> None:
        self._timings = timings
        self._failures: dict[str, _Failures] = {}
        self._accepted: dict[tuple[str, str], None] = {}  # addresses, each with an actor

    async def admit(self, request: Request, actor: str | None) -> None:
        """Count a try of `actor`'s token, or of a wrong one. It may wait, and raise 429 for a wrong one."""
        address = _address(request)
        if actor is None or (address, actor) not in self._accepted:
            now, failures = time.monotonic(), self._failures.get(address)
            if failures is None or now - failures.last_at > self._timings.throttle_memory:
                failures = _Failures()
            is_throttled = failures.count >= FREE_FAILURES
            if actor is None:
                failures.count, failures.last_at = failures.count + 1, now
                _remember(self._failures, address, failures)
                if failures.count == FREE_FAILURES:
                    logger.warning("%r has sent %d wrong tokens, and is throttled.", address, FREE_FAILURES)
            if is_throttled:
                await self._wait_turn(failures, now)
                if actor is None:
                    raise Problem(429, _TOO_MANY, headers={"Retry-After": "1"})
        if actor is not None:
            _remember(self._accepted, (address, actor), None)

    async def _wait_turn(self, failures: _Failures, now: float) -> None:
        interval = self._timings.throttle_interval
        wait = min(max(0, failures.next_turn - now) + interval, _LONGEST_WAIT * interval)
        failures.next_turn = now + wait
        await asyncio.sleep(wait)


def _address(request: Request) -> str:
    """The client's address. An IPv6 client has a whole /64 to choose from, so that counts as one."""
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def _remember(recent: dict[K, V], key: K, value: V) -> None:
    """Store it as the newest entry, and forget the oldest if there are too many."""
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > _MOST_REMEMBERED:
        del recent[next(iter(recent))]
