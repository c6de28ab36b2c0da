"""The base class of a saga, and the decorators that mark its steps."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, overload

from postroom.engine.early import check_wait
from postroom.model.durations import Duration
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Stored
from postroom.wiring.folds import By
from postroom.wiring.options import check_choice
from postroom.wiring.signatures import Signature

# Kept in an instance's __dict__, where neither a dataclass nor a pydantic model takes them for fields.
ID = "__saga_id__"
COMPLETED = "__completed__"  # None in a copy for reading

F = TypeVar("F", bound=Callable[..., Any])

_NO_METHOD: Any = object()
_MARK = "__saga_step__"


class Saga(Stored):
    """A process with state: derive a dataclass or a pydantic model whose fields all have defaults.

    Register it with `Module.saga`. Its steps, the methods marked with `starts` and `handles`, take one
    message at a time for each instance, in log order, on all workers. The state commits once, with all that
    the step sent; a step that raises changes nothing.

    A step costs one read and one write of the whole state, which may be 4 MiB of JSON. A waiting instance
    costs only its row. It takes the class keywords of a `Message`.
    """

    @property
    def id(self) -> str:
        """The instance's id. It is empty in an object that you made yourself."""
        id: str = self.__dict__.get(ID, "")
        return id

    def complete(self) -> None:
        """Finish the instance when this step commits. Its pending timeouts are withdrawn.

        From then on no message reaches it, and only `starts` with `again=True` can use the id anew.
        Raises `ConfigurationError` on the copy in a `SagaRecord`.
        """
        if self.__dict__.get(COMPLETED, False) is None:
            raise ConfigurationError(
                f"This {type(self).__name__} is a copy for reading, so completing it would change nothing. "
                "Call self.complete() in a step, or use bus.sagas.cancel."
            )
        self.__dict__[COMPLETED] = True


@dataclass(frozen=True, slots=True)
class StepMethod:
    signature: Signature
    by: By | None
    starts: bool
    again: bool | None = None  # this and `wait` are None where the author has not said
    wait: float | None = None
    skips_unmatched: bool = False


@overload
def starts(method: F, /) -> F: ...
@overload
def starts(*, by: By = ..., again: bool = ...) -> Callable[[F], F]: ...
def starts(method: Any = _NO_METHOD, /, *, by: By | None = None, again: bool | None = None) -> Any:
    """Mark a step of a `Saga` that creates the instance, or reaches it if it runs.

    A step is written like a handler, after `self`. Starters that race make one instance.

    For a finished id a command is rejected, and an event is a dead letter that blocks nothing. With
    `again=True` either starts the id afresh, and with `again=False` the event is skipped.

    `by` is a field's name or a function of the message, and the id is `str()` of its value. Without it, the
    id is the `saga_id` given when sending, or else the message's own id.
    """
    if not isinstance(again, bool | None):
        raise ConfigurationError(f"again must be True or False, not {again!r:.80}.")
    return _marking("starts", method, by=by, starts=True, again=again)


@overload
def handles(method: F, /) -> F: ...
@overload
def handles(
    *, by: By = ..., wait: Duration = ..., unmatched: Literal["fail", "skip"] = "fail"
) -> Callable[[F], F]: ...
def handles(
    method: Any = _NO_METHOD,
    /,
    *,
    by: By | None = None,
    wait: Duration | None = None,
    unmatched: Literal["fail", "skip"] = "fail",
) -> Any:
    """Mark a step of a `Saga` that takes a message for a running instance.

    `by` is as for `starts`. Without it, the instance is the `saga_id` given when sending, or else the nearest
    one among the message's causes; `CommandFailed`, `SlipCompleted` and `SlipFailed` then reach only the
    instance whose own step sent that command or began that slip. Any other event with no saga among its
    causes needs `by` or a `saga_id`: without them it is a dead letter, unless `unmatched` is "skip".

    A command that comes before its instance's start is rejected. Such an event is skipped, and becomes a dead
    letter if the instance starts later; with `wait=0` it stays skipped. With a longer `wait`, either is
    parked until the start, and is a dead letter if the wait runs out. None of these dead letters holds a key.
    """
    length = check_wait(wait)
    skips = check_choice(unmatched, "unmatched", ("fail", "skip")) == "skip"
    return _marking("handles", method, by=by, starts=False, wait=length, skips_unmatched=skips)


def _marking(decorator: str, method: Any, **options: Any) -> Any:
    def mark(method: F) -> F:
        if not inspect.isfunction(method):
            raise ConfigurationError(
                f"{decorator} takes a plain method, not {method!r:.80}. Name the message in the annotation "
                f'of its parameter, and give `by` by keyword, as in @{decorator}(by="order_id").'
            )
        if _MARK in vars(method):
            raise ConfigurationError(
                f"{method.__qualname__} is marked twice. Keep one: @starts also reaches a running instance."
            )
        vars(method)[_MARK] = StepMethod(Signature(method), **options)
        return method

    return mark if method is _NO_METHOD else mark(method)


def steps_of(cls: type) -> dict[str, tuple[Callable[..., Any], StepMethod]]:
    """By name, inherited ones too. The function may be a decorator around the one that was marked."""
    marked = inspect.getmembers_static(
        cls, lambda member: inspect.isfunction(member) and hasattr(member, _MARK)
    )
    return {name: (method, getattr(method, _MARK)) for name, method in marked}
