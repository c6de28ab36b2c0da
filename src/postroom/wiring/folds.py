"""The methods that fold events into state."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, overload

from postroom.model.errors import ConfigurationError, nearest
from postroom.model.messages import (
    Event,
    Message,
    is_transient,
    stored_names,
    subclasses,
)
from postroom.wiring.signatures import Signature, accepted, is_async, takes

F = TypeVar("F", bound=Callable[..., Any])
Fold = Callable[[Any, Any], object]
By = str | Callable[[Any], object]
"""The name of a field of the message, or a function of the message. The id is `str()` of its value."""

_NO_METHOD: Any = object()


@overload
def applies(method: F, /) -> F: ...
@overload
def applies(*, by: By) -> Callable[[F], F]: ...
def applies(method: Any = _NO_METHOD, /, *, by: By | None = None) -> Any:
    """Mark a method of an `Aggregate` or a `View` that folds an event into its state.

    The annotation of its parameter names the event: a class, a union or a base class. It runs again at every
    load or rebuild, so it must be a plain `def` that only changes the fields, and never refuses. `by` is for
    views: it says which document to change. Without it, that is the one with the emitting aggregate's id.

    If a public method takes an event but lacks this mark, the view's app cannot connect, and the aggregate
    can neither emit nor load that event.
    """

    def mark(method: F) -> F:
        if isinstance(method, type) or not callable(method):
            raise ConfigurationError(
                f"applies takes a method, not {method!r:.80}. Name the event in the annotation of its "
                'parameter, and give `by` by keyword, as in @applies(by="order_id").'
            )
        vars(method).update(__applies__=Signature(method), __applies_by__=by)
        return method

    return mark if method is _NO_METHOD else mark(method)


def picked_by(method: Fold) -> By | None:
    by: By | None = vars(method)["__applies_by__"]
    return by


def check_by(label: str, by: object, message: type) -> Iterator[str]:
    """The mistakes in the `by` of the method `label`, which takes `message`."""
    if isinstance(by, str):
        if lacks_field(message, by):
            yield no_such_field(label, "by", by, message)
    elif by is not None and not (callable(by) and takes(by, 1) and not is_async(by)):
        yield f"The `by` of {label} must be a field's name or a `def` of the message, not {by!r:.80}."


def no_such_field(owner: str, option: str, name: str, cls: type) -> str:
    """The mistake of an option that names a field which `cls` lacks."""
    fields = field_names(cls)
    return (
        f"{owner} has {option}={name!r}, but {cls.__name__} has no such field.{nearest(name, fields)} "
        f"Its fields are {', '.join(fields) or 'none'}."
    )


def field_names(cls: type) -> list[str]:
    return list(getattr(cls, "__dataclass_fields__", getattr(cls, "__pydantic_fields__", {})))


def lacks_field(cls: type, name: str) -> bool:
    """Whether no instance can have it. A base class may leave a field to its subclasses."""
    return name not in field_names(cls) and not hasattr(cls, name) and not subclasses(cls)


def check_lasting(label: str, accepts: type) -> Iterator[str]:
    """The transient events that `label`, which needs its events again, would get through this class.

    `Event` itself reaches all classes in the process, so pruning keeps what is applied through that.
    """
    for cls in () if accepts is Event else (accepts, *subclasses(accepts)):
        if is_transient(cls):
            yield (
                f"{label} applies {cls.__name__}, which is transient, so a later load or rebuild would miss "
                "it. Remove transient=True, or take the event in a handler."
            )


class Folds:
    """The `applies` methods of one class."""

    def __init__(self, kind: type) -> None:
        self.methods: dict[type[Message], Fold] = {}
        self._nearest: dict[type, Fold | None] = {}
        self._named: dict[str, type] = {}
        mistakes: list[str] = []
        for name, method in inspect.getmembers_static(kind, lambda member: hasattr(member, "__applies__")):
            label, signature = f"{kind.__name__}.{name}", method.__applies__
            if signature.is_async:
                mistakes.append(f"{label} is async. Make it a plain `def` that only changes the fields.")
            for cls in accepted(label, signature, mistakes, position=1):
                if not issubclass(cls, Event):
                    mistakes.append(f"{label} applies the command {cls.__name__}. Only events are applied.")
                elif self.methods.setdefault(cls, method) is not method:
                    mistakes.append(f"{kind.__name__} applies {cls.__name__} in two methods. Keep one.")
                else:
                    mistakes.extend(check_lasting(label, cls))
        if mistakes:
            raise ConfigurationError("\n".join(mistakes))

    def method(self, cls: type) -> Fold | None:
        """That of the event's class, or of its nearest base class."""
        if cls not in self._nearest:
            self._nearest[cls] = next(
                (self.methods[base] for base in cls.__mro__ if base in self.methods), None
            )
        return self._nearest[cls]

    def event_class(self, name: str) -> type | None:
        """The class stored under `name`: one that is applied, else any event that this process knows."""
        if name not in self._named:
            known = [cls for cls in subclasses(Event) if name in stored_names(cls)]
            if not known:
                return None
            self._named[name] = max(
                reversed(known), key=lambda cls: (cls in self.methods, bool(self.method(cls)))
            )
        return self._named[name]


def folds_of(kind: type) -> Folds:
    folds: Folds | None = vars(kind).get("__folds__")
    if folds is None:
        folds = Folds(kind)
        setattr(kind, "__folds__", folds)  # noqa: B010 - the class is the user's
    return folds
