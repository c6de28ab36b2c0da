"""Turning a function marked with Module.handler into a Handler."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_origin

from postroom.model.envelope import Envelope
from postroom.model.messages import Command, Event, Message
from postroom.wiring.declarations import Declarations
from postroom.wiring.handlers import Handler, not_keys
from postroom.wiring.injection import Injector
from postroom.wiring.signatures import EMPTY, Signature, alternatives, spelled, takes, unresolved

_AS_GIVEN = ("retry", "timeout", "queue", "hold_keys", "after", "start")


@dataclass(frozen=True, slots=True)
class HandlerFunction:
    """A function and its options, as check_options returned them."""

    signature: Signature
    options: Mapping[str, Any]

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler]:
        name = self.options.get("name") or f"{module.name}.{self.signature.name}"
        accepts = accepted(name, self.signature, injector.mistakes)
        yield function_handler(name, accepts, self.signature, self.options, module, injector)


def function_handler(
    name: str,
    accepts: tuple[type[Message], ...],
    signature: Signature,
    options: Mapping[str, Any],
    module: Declarations,
    injector: Injector,
) -> Handler:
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
    return Handler(
        name=name,
        aliases=tuple(alias for alias in options.get("aliases", ()) if alias != name),
        accepts=accepts,
        run=injector.bind(name, signature, module, behaviors=options.get("behaviors", ())).run,
        fixed_keys=() if callable(keys) else keys,
        compute_keys=computed_keys(name, keys, mistakes) if callable(keys) else None,
        **{option: options[option] for option in _AS_GIVEN if option in options},
    )


def accepted(
    name: str, signature: Signature, mistakes: list[str], *, position: int = 0
) -> tuple[type[Message], ...]:
    """The message classes that the parameter at `position` names."""
    parameters = signature.parameters()[position:]
    example = f"as in `def {signature.name}({'self, ' if position else ''}command: PlaceOrder)`"
    if not parameters or not parameters[0].positional:
        mistakes.append(f"{name} has no positional parameter for the message. Add one, {example}.")
        return ()
    first = parameters[0]
    if first.annotation is EMPTY:
        fix = (
            "Register the method of an instance, as in `module.handler(service.method)`. In a saga, mark it "
            "with @starts or @handles instead"
            if first.name in ("self", "cls")
            else f"Annotate it with the message's class, {example}"
        )
        mistakes.append(f"Parameter {first.name!r} of {name} has no annotation. {fix}.")
        return ()
    if first.error:
        mistakes.append(unresolved(name, first))
        return ()
    classes: dict[type[Message], None] = {}
    for member in alternatives(first.annotation):
        cls = get_origin(member) or member
        if isinstance(cls, type) and issubclass(cls, Command | Event):
            classes[cls] = None
        else:
            mistakes.append(
                f"Parameter {first.name!r} of {name} names {spelled(member)}, which is neither a Command "
                "nor an Event. The message comes first, and its class derives from one of the two."
            )
    return tuple(classes)


def computed_keys(
    name: str, function: Callable[[Any], Any], mistakes: list[str]
) -> Callable[[Any, Envelope], Iterable[str]]:
    """The user's keys function as a Handler's compute_keys."""
    signature = Signature(function)
    if signature.is_async or signature.wraps_async:
        mistakes.append(
            f"The keys function of {name} is async. Make it a plain `def` that only reads the message."
        )
    elif not takes(function, 1):
        mistakes.append(
            f"The keys function of {name} must take one argument, as in `keys=lambda message: [message.id]`."
        )

    def compute(message: Any, envelope: Envelope) -> Iterable[str]:
        keys: Iterable[str] | None = function(message)
        if keys is None:  # a forgotten `return` must not drop the message
            raise not_keys(name, keys)
        return keys

    return compute
