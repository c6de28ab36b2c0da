"""Attempts that share a task and a commit, and yet keep their context variables and their spans apart."""

import types
from collections.abc import Callable, Coroutine, Generator
from contextvars import Context
from typing import Any, TypeVar

from postroom.engine.attempt import Attempt
from postroom.engine.observation import Observation

T = TypeVar("T")


class OpenStep:
    """An attempt that is not committed yet. Its span stays open, in `context`, until `close`."""

    __slots__ = ("_context", "observation")

    def __init__(self, attempt: Attempt, context: Context) -> None:
        self._context = context
        self.observation = Observation(attempt)
        context.run(self.observation.__enter__)

    def close(self) -> None:
        self._context.run(self.observation.__exit__, None, None, None)

    @types.coroutine
    def run(self, coroutine: Coroutine[Any, Any, T]) -> Generator[Any, Any, T]:
        """Awaits a coroutine in its context variables, as a task would at several times the cost."""
        context = self._context
        resume: Callable[[Any], Any] = coroutine.send
        value: Any = None
        while True:
            try:
                awaited = context.run(resume, value)
            except StopIteration as end:
                result: T = end.value
                return result
            try:
                resume, value = coroutine.send, (yield awaited)
            except GeneratorExit:
                context.run(coroutine.close)
                raise
            except BaseException as error:
                resume, value = coroutine.throw, error
