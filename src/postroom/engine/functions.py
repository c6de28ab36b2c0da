"""The plainest handler: one function, marked with Module.handler."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from postroom.engine.attempt import Attempt, HandlerStep
from postroom.engine.batches import BatchStep
from postroom.model.messages import Event, Message
from postroom.wiring.declarations import Declarations
from postroom.wiring.handlers import Handler, check_by_fields, computed_keys
from postroom.wiring.injection import Injector
from postroom.wiring.signatures import Signature, accepted

_AS_GIVEN = (
    "retry",
    "timeout",
    "queue",
    "hold_keys",
    "after",
    "start",
    "priority",
    "fair_by",
    "limits",
    "pure",
    "batch",
    "batch_wait",
)


class FunctionStep(HandlerStep):
    """Calls `function(message, attempt)`, and commits what it did as it is."""

    def __init__(self, function: Callable[[Any, Attempt], Awaitable[Any]]) -> None:
        self._function = function

    def run(self, message: Any, attempt: Attempt) -> Awaitable[Any]:
        return self._function(message, attempt)


@dataclass(frozen=True, slots=True)
class HandlerFunction:
    """A function and its options, as check_options returned them."""

    signature: Signature
    options: Mapping[str, Any]

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler[HandlerStep]]:
        name = self.options.get("name") or f"{module.name}.{self.signature.name}"
        is_batch = "batch" in self.options
        accepts = accepted(name, self.signature, injector.mistakes, is_batch=is_batch)
        step = BatchStep if is_batch else FunctionStep
        yield function_handler(name, accepts, self.signature, self.options, module, injector, step)


def function_handler(
    name: str,
    accepts: tuple[type[Message], ...],
    signature: Signature,
    options: Mapping[str, Any],
    module: Declarations,
    injector: Injector,
    step: Callable[[Any], HandlerStep] = FunctionStep,
) -> Handler[HandlerStep]:
    mistakes = injector.mistakes
    if accepts and not any(issubclass(cls, Event) for cls in accepts):
        mistakes.extend(
            f"{name} has {option}=, which is for events, but handles the command {accepts[0].__name__}. {fix}"
            for option, fix in (
                ("after", "Remove it, and order commands with keys=."),
                ("start", "Remove it: a command waits for its handler, however old it is."),
            )
            if options.get(option)
        )
    keys = options.get("keys", ())
    invocation = injector.bind(name, signature, module, behaviors=options.get("behaviors", ()))
    handler = Handler(
        name=name,
        aliases=tuple(alias for alias in options.get("aliases", ()) if alias != name),
        accepts=accepts,
        new_step=partial(step, invocation.run),
        fixed_keys=() if callable(keys) else keys,
        compute_keys=computed_keys(name, keys, mistakes) if callable(keys) else None,
        has_keys_function=callable(keys),
        **{option: options[option] for option in _AS_GIVEN if option in options},
    )
    mistakes.extend(check_by_fields(handler, accepts))
    return handler
