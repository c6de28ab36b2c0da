"""The base classes of messages, and the names and versions under which classes are stored."""

import sys
import time
from dataclasses import dataclass, field
from types import FrameType, GenericAlias, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any, Generic, Literal, get_args, get_origin, get_type_hints

from typing_extensions import TypeVar

from postroom.model.ancestry import Reply
from postroom.model.arguments import check_flag
from postroom.model.errors import ConfigurationError

R = TypeVar("R", default=Any)


class Stored:
    """The base of all that is stored. It has no fields and no metaclass, so it suits dataclasses and models.

    The class keywords `name` (default: the class's own), `aliases` (former names) and `version` say how it is
    stored. A subclass inherits none of them.
    """

    __slots__ = ()

    def __init_subclass__(
        cls,
        *,
        name: str | None = None,
        aliases: list[str] | tuple[str, ...] = (),
        version: int = 1,
        transient: bool = False,
        **keywords: Any,
    ) -> None:
        super().__init_subclass__(**keywords)
        # dataclass(slots=True) makes the class again: with its attributes, but without its keywords.
        if "__stored_as__" not in vars(cls):
            _check_keywords(cls, name, aliases, version)
            _check_transient(cls, transient)
            defined_at = time.perf_counter_ns()
            declared = _StoredAs(name, tuple(aliases), version, defined_at, _capture_types(cls), transient)
            setattr(cls, "__stored_as__", declared)  # noqa: B010 - an annotation would look like a field

    @classmethod
    def upcast(cls, data: dict[str, Any], version: int) -> dict[str, Any]:
        """Override this to turn JSON data stored at `version` into data of `version + 1`.

        It is called once for each version in between, every time that older data is read, so keep it quick
        and free of side effects. It may change `data` in place, and must return the result.
        """
        return data


@dataclass(frozen=True, slots=True)
class _StoredAs:
    """The class keywords of a Stored class, and when and where it was defined."""

    name: str | None = None
    aliases: tuple[str, ...] = ()
    version: int = 1
    defined_at: int = 0
    local_types: dict[str, Any] = field(default_factory=dict)
    transient: bool = False


_UNDECLARED = _StoredAs()


def _capture_types(cls: type) -> dict[str, Any]:
    """The types in the function that is defining `cls`: its quoted annotations may name them later."""
    function = cls.__qualname__.rpartition(".<locals>.")[0]
    frame: FrameType | None = sys._getframe() if function else None
    while frame and frame.f_code.co_qualname != function:
        frame = frame.f_back
    return {
        name: value
        for name, value in (frame.f_locals.items() if frame else ())
        if issubclass(type(value), type | ModuleType) or type(value).__module__ in ("typing", "types")
    }


def _check_keywords(cls: type, name: object, aliases: object, version: object) -> None:
    if not isinstance(aliases, list | tuple):
        raise ConfigurationError(
            f"{cls.__name__}'s aliases must be a list of names, not {aliases!r}. Write aliases=[{aliases!r}]."
        )
    for each in aliases if name is None else [name, *aliases]:
        if not (isinstance(each, str) and each.strip() and each.isprintable() and len(each) <= 255):
            raise ConfigurationError(
                f"{cls.__name__}'s name and aliases must be 1 to 255 printable characters, not {each!r:.80}."
            )
    if type(version) is not int or not 1 <= version < 2**31:
        raise ConfigurationError(f"{cls.__name__}'s version must be a whole number from 1, not {version!r}.")


def _check_transient(cls: type, transient: object) -> None:
    check_flag(transient, f"{cls.__name__}'s transient")
    if transient and not issubclass(cls, Event):
        raise ConfigurationError(
            f"{cls.__name__} has transient=True, which is for events. Remove it: commands, sagas and slips "
            "are pruned without it."
        )


class Message(Stored):
    """The base of `Command` and `Event`. Derive a dataclass or a pydantic model from one of those.

    A message comes back equal and of its declared types, or is refused with `InvalidMessage` when it is sent.
    To make sure, a send writes it as JSON, of 4 MiB at most, and reads that back, so validators run again.

    Three class keywords say how it is stored, and a subclass inherits none of them: `name` (default: the
    class's own, without its module), `aliases` (former names that are still read) and `version` (default: 1;
    see `upcast`).
    """

    __slots__ = ()


if TYPE_CHECKING:

    class _Returning(Generic[R]): ...

else:

    class _Returning:
        # Not Generic at run time: pydantic warns when Generic comes before BaseModel among the bases.
        __slots__ = ()

        def __class_getitem__(cls, result):
            later = getattr(super(), "__class_getitem__", None)
            return later(result) if later and issubclass(cls, Generic) else GenericAlias(cls, result)


class Command(Message, _Returning[R]):
    """A request, with exactly one handler or saga. `Command[R]` declares the type of its result.

    It waits, for however long, until a worker has a handler for it. See `Message` for how it is stored.
    """

    __slots__ = ()


class Event(Message):
    """Something that has happened, kept in the log for good. Its publisher need not know who handles it.

    It may have no handler or many, and a handler of a base class also gets its subclasses. See `Message` for
    how it is stored.

    With the class keyword `transient=True` it is pruned like a command, once every handler has finished with
    it. An aggregate, view or projection that applies it is refused. A subclass does not inherit that.
    """

    __slots__ = ()


@dataclass(frozen=True)
class CommandFailed(Event, Reply):
    """Reports a command's rejection, or its end as a dead letter. It commits together with that outcome.

    A command that was aborted or has expired is reported as rejected, once its keys have passed on.

    Handle it like any event. A saga's step without `by` gets only those of commands that its instance sent.
    """

    command_id: str
    """The id of the command."""
    command_name: str
    """The stored name of the command's class."""
    status: Literal["rejected", "failed"]
    """`"failed"` means a dead letter, which an operator may still retry."""
    reason: str
    """That of the `Reject`, or the error of a dead letter."""
    code: str = ""
    """That of the `Reject`, `"aborted"`, `"expired"`, or empty."""


def _stored_as(cls: type) -> _StoredAs:
    declared: _StoredAs = cls.__dict__.get("__stored_as__", _UNDECLARED)
    return declared


def stored_name(cls: type) -> str:
    """The name under which `cls` is stored."""
    return _stored_as(cls).name or cls.__name__


def has_own_name(cls: type) -> bool:
    """Whether its stored name was given with `name=`."""
    return _stored_as(cls).name is not None


def stored_aliases(cls: type) -> tuple[str, ...]:
    """The former names under which `cls` is still read."""
    return _stored_as(cls).aliases


def stored_names(cls: type) -> tuple[str, ...]:
    """All names under which `cls` is read: its stored name, then its former ones."""
    name, aliases = stored_name(cls), stored_aliases(cls)
    return tuple(dict.fromkeys((name, *aliases))) if aliases else (name,)


def stored_version(cls: type) -> int:
    """The version at which `cls` is written."""
    return _stored_as(cls).version


def is_transient(cls: type) -> bool:
    """Whether `cls` is an event that pruning removes."""
    return _stored_as(cls).transient


def local_types(cls: type) -> dict[str, Any]:
    """What the quoted annotations of `cls` may name besides its module's globals."""
    names: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        names.update(_stored_as(base).local_types)
    return {**names, cls.__name__: cls}


def result_type(cls: type) -> Any:
    """The R of the Command[R] that `cls` derives from, or Any."""
    result = _declared_result(cls)
    return Any if isinstance(result, TypeVar) else result


def _declared_result(cls: type) -> Any:
    if cls is Command:
        return R
    for base in vars(cls).get("__orig_bases__", cls.__bases__):
        origin = get_origin(base) or base
        if not (isinstance(origin, type) and issubclass(origin, Command)):
            continue
        result = _declared_result(origin)
        given = tuple(_resolve(each, cls) for each in get_args(base))
        bound = dict(zip(_parameters(origin), given, strict=False))
        if isinstance(result, TypeVar):
            result = bound.get(result, Any)
        elif get_origin(result) and getattr(result, "__parameters__", ()):
            result = result[tuple(bound.get(each, Any) for each in result.__parameters__)]
        if result is not Any:
            return result
    return Any


def _parameters(cls: type) -> tuple[Any, ...]:
    bases = vars(cls).get("__orig_bases__", ())
    found = (each for base in bases for each in getattr(base, "__parameters__", ()))
    return vars(cls).get("__parameters__") or tuple(dict.fromkeys(found))


def _resolve(annotation: object, cls: type) -> Any:
    module = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    holder = SimpleNamespace(__annotations__={"result": annotation})
    try:
        return get_type_hints(holder, module, local_types(cls), include_extras=True)["result"]
    except NameError as error:
        raise ConfigurationError(
            f"The result type of {cls.__name__} cannot be resolved: {error}. "
            f"Define or import it at the top level of {cls.__module__}, or write it without quotes."
        ) from error


def subclasses(base: type) -> list[type]:
    """All live descendants of `base`, in order of definition."""
    found: dict[int, type] = {}  # by id, since a metaclass may change how classes compare or hash
    waiting = [base]
    for parent in waiting:
        direct: list[type] = type.__subclasses__(parent)
        children = {id(child): child for child in direct if id(child) not in found}
        found.update(children)
        waiting.extend(children.values())
    # dataclass(slots=True) leaves its original behind; the later copy shares its table of fields.
    latest = {id(vars(cls).get("__dataclass_fields__", cls)): cls for cls in found.values()}
    return sorted(latest.values(), key=lambda cls: _stored_as(cls).defined_at)
