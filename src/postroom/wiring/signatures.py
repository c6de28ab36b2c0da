"""Reading a user's function: how it must be called, and what its annotations name."""

import inspect
import sys
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import CodeType, FrameType, SimpleNamespace, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from postroom.model.annotations import signature_of
from postroom.model.messages import Command, Event, Message

EMPTY = inspect.Parameter.empty


@dataclass(frozen=True, slots=True)
class Parameter:
    """A parameter with its annotation evaluated or, with `error`, still as it was written."""

    name: str
    kind: inspect._ParameterKind
    default: Any
    annotation: Any
    error: str | None = None

    @property
    def positional(self) -> bool:
        return self.kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD


class Signature:
    """A function, method, partial, class or callable object that the user declared.

    Make it inside the decorator: postponed annotations can name the locals of a running function.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        layers = list(_layers(function))
        self.name = name_of(function)
        self.is_async = is_async(function)
        # These look through decorators, which may well return what the function within returns.
        self.wraps_async = any(
            inspect.iscoroutinefunction(layer) or inspect.isasyncgenfunction(layer) for layer in layers
        )
        self.is_generator = any(
            inspect.isgeneratorfunction(layer) or inspect.isasyncgenfunction(layer) for layer in layers
        )
        self._bound = {name for layer in layers if isinstance(layer, partial) for name in layer.keywords}
        self._written = layers[-1]
        self._globals: dict[str, Any] = getattr(self._written, "__globals__", {})
        if isinstance(function, type) and not self._globals:
            self._globals = getattr(sys.modules.get(function.__module__), "__dict__", {})
        self.module = str(self._globals.get("__name__", ""))
        self._frames = self._enclosing_frames()
        self._parameters = [self._evaluated(parameter) for parameter in self._declared()]
        self._returned = self._evaluated(self._declared_return())
        if not any(parameter.error for parameter in self._parameters):
            self._frames = []

    @property
    def place(self) -> str:
        """The file and line of the function, to tell apart two of one name."""
        code = getattr(self._written, "__code__", None)
        return f"{code.co_filename}:{code.co_firstlineno}" if code else repr(self.function)

    def parameters(self) -> list[Parameter]:
        """All but *args and **kwargs. Names that were unknown at the decorator are looked up again."""
        return [self._evaluated(each) if each.error else each for each in self._parameters]

    def returns(self, **fallback: Any) -> Any:
        """The evaluated return annotation, or EMPTY. `fallback` has names that its file may lack."""
        returned = self._evaluated(self._returned, fallback) if self._returned.error else self._returned
        return EMPTY if returned.error else returned.annotation

    def _declared_return(self) -> Parameter:
        try:
            annotation = signature_of(self.function).return_annotation
        except ValueError:  # builtins such as dict have no signature
            annotation = EMPTY
        return Parameter("return", inspect.Parameter.POSITIONAL_ONLY, EMPTY, annotation)

    def _declared(self) -> list[Parameter]:
        try:
            parameters = signature_of(self.function).parameters.values()
        except ValueError:  # builtins such as dict have no signature
            return []
        return [
            Parameter(each.name, each.kind, each.default, each.annotation)
            for each in parameters
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD) and each.name not in self._bound
        ]

    def _enclosing_frames(self) -> list[FrameType]:
        qualified = getattr(self._written, "__qualname__", "")
        frames = []
        frame = inspect.currentframe() if "." in qualified else None
        while frame:
            if frame.f_globals is self._globals and qualified.startswith(f"{frame.f_code.co_qualname}."):
                frames.append(frame)
            frame = frame.f_back
        return frames

    def _evaluated(self, parameter: Parameter, fallback: dict[str, Any] | None = None) -> Parameter:
        annotation, error = parameter.annotation, None
        if annotation is not EMPTY:
            names: Mapping[str, Any] = ChainMap(*(frame.f_locals for frame in self._frames), fallback or {})
            holder = SimpleNamespace(__annotations__={"it": annotation})
            try:
                annotation = get_type_hints(holder, self._globals, names, include_extras=True)["it"]
            except Exception as cause:  # an annotation is any expression
                error = str(cause)
        return Parameter(parameter.name, parameter.kind, parameter.default, annotation, error)


def _layers(function: Any) -> Iterator[Any]:
    """`function`, then what it wraps, down to the one that the user wrote."""
    for _ in range(100):  # a mock wraps without end
        yield function
        if isinstance(function, partial):
            function = function.func
        elif isinstance(function, type):
            function = inspect.getattr_static(function, "__init__")
        elif hasattr(function, "__wrapped__"):
            function = function.__wrapped__
        elif not inspect.isroutine(function) and callable(function):
            function = type(function).__call__
        else:
            return


def name_of(function: Any) -> str:
    """What the user calls a function, a partial or a callable object."""
    while isinstance(function, partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def is_async(function: Any) -> bool:
    """Whether calling `function` merely makes a coroutine."""
    while isinstance(function, partial):
        function = function.func
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def takes(function: Callable[..., Any], count: int) -> bool:
    """Whether `function` can be called with `count` positional arguments, as far as one can tell."""
    try:
        signature_of(function, follow_wrapped=False).bind(*range(count))
    except TypeError:
        return False
    except ValueError:
        pass
    return True


def alternatives(annotation: Any) -> list[Any]:
    """The members of a union, or the one type, without Annotated and type aliases."""
    origin = get_origin(annotation)
    if origin is Annotated:
        return alternatives(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return [each for member in get_args(annotation) for each in alternatives(member)]
    if type(annotation).__name__ == "TypeAliasType":  # typing and typing_extensions each have one
        return alternatives(annotation.__value__)
    return [annotation]


def spelled(annotation: Any) -> str:
    """An annotation as it is usually written."""
    if get_origin(annotation) is None and hasattr(annotation, "__name__"):
        return str(annotation.__name__)
    return repr(annotation)


def unresolved(owner: str, parameter: Parameter) -> str:
    """The mistake of an annotation that cannot be evaluated."""
    return (
        f"The annotation {parameter.annotation!r} of parameter {parameter.name!r} of {owner} cannot be "
        f"resolved: {parameter.error}. Define or import it at the top level of its file, outside "
        "`if TYPE_CHECKING`."
    )


def accepted(
    name: str, signature: Signature, mistakes: list[str], *, position: int = 0, is_batch: bool = False
) -> tuple[type[Message], ...]:
    """The message classes that the parameter at `position` names: for a batch, as the items of a list."""
    parameters = signature.parameters()[position:]
    sample = "commands: list[PlaceOrder]" if is_batch else "command: PlaceOrder"
    example = f"as in `def {signature.name}({'self, ' if position else ''}{sample})`"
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
    items = _items(first.annotation)
    if is_batch and items is None:
        mistakes.append(
            f"{name} has batch=, so its parameter {first.name!r} must be a list of messages, {example}."
        )
        return ()
    if items is not None and not is_batch:
        mistakes.append(
            f"Parameter {first.name!r} of {name} is a list, which only a batch handler gets. Name one "
            "message's class, or register the function with handler(batch=100)."
        )
        return ()
    classes: dict[type[Message], None] = {}
    for member in alternatives(first.annotation if items is None else items):
        cls = get_origin(member) or member
        if isinstance(cls, type) and issubclass(cls, Command | Event):
            classes[cls] = None
        else:
            mistakes.append(
                f"Parameter {first.name!r} of {name} names {spelled(member)}, which is neither a Command "
                "nor an Event. The message comes first, and its class derives from one of the two."
            )
    return tuple(classes)


def _items(annotation: Any) -> Any:
    """The M of `list[M]` or `Sequence[M]`, or None."""
    first, *others = alternatives(annotation)
    is_list = not others and get_origin(first) in (list, Sequence) and len(get_args(first)) == 1
    return get_args(first)[0] if is_list else None


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from code_objects(each)


def names_used(method: Any) -> set[str]:
    """The attributes and globals that a function names. One that wraps a built-in names none."""
    code = getattr(inspect.unwrap(method), "__code__", None)
    return {name for block in code_objects(code) for name in block.co_names} if code else set()
