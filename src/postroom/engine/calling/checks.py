"""Mistakes in a handler's code that show only once it has returned."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from postroom.engine.calling.invocation import Invocation

if TYPE_CHECKING:
    from postroom.engine.calling.attempt import Attempt


def final_checks(attempt: Attempt) -> list[Callable[[], None]]:
    """For `attempt.part`. One that raises fails the attempt, as if the user's function had."""
    return []


class CheckedInvocation(Invocation):
    async def run_with(self, leading: tuple[Any, ...], message: Any, attempt: Attempt) -> Any:
        result = await super().run_with(leading, message, attempt)
        for check in attempt.part(final_checks):
            check()
        return result
