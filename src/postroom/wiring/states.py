"""The rules for a class whose fields are its stored state, and whose instances are picked by an id."""

import inspect
import logging
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from types import CodeType, FunctionType

from postroom.model.codec import codec_for
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, InvalidMessage, describe
from postroom.model.messages import Command, Event, subclasses
from postroom.model.values import fields_of
from postroom.wiring.signatures import Signature, accepted

logger = logging.getLogger("postroom")


def check_state(cls: type[object], base: type) -> Iterator[str]:
    """The mistakes in the fields of `cls`, a subclass of `base`. Raises if it cannot be stored."""
    name, codec = cls.__name__, codec_for(cls)
    for field in getattr(cls, "__dataclass_fields__", getattr(cls, "__pydantic_fields__", ())):
        if field in vars(base):
            yield f"{name} has a field {field!r}, which hides {base.__name__}.{field}. Remove or rename it."
            return
    try:
        blank = cls()
    except Exception as error:
        yield f"Give every field of {name} a default: {describe(error)}"
        return
    codec.encode(blank)
    try:
        for field, value in list((fields_of(blank) or {}).items()):
            setattr(blank, field, value)
    except (AttributeError, ValueError):
        yield f"{name} is frozen, so no event can change it. Remove frozen=True."


def require_only_fields(state: object) -> None:
    """Anything else would be lost without a word."""
    if others := vars(state).keys() - (fields_of(state) or ()):
        raise ConfigurationError(
            f"{type(state).__name__} holds {min(others)!r}, which is not a field and would not be stored. "
            "Make it a field or a plain property."
        )


def id_text(picked: object, noun: str, owner: str) -> str:
    """What a `by` gave, as the id of one `noun` of `owner`."""
    if picked is None:
        raise InvalidMessage(f"`by` gave None, which picks no {noun} of {owner}.")
    if isinstance(picked, list | set | frozenset | dict):
        raise InvalidMessage(
            f"`by` gave a {type(picked).__name__}, but a message goes to one {noun} of {owner}. Give one id."
        )
    return check_text(f"The {noun}'s id", str(picked.value if isinstance(picked, Enum) else picked))


def check_page(cursor: object, limit: object) -> str:
    """The id past which a `find` starts."""
    if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise InvalidMessage(f"limit must be a whole number from 1, not {limit!r:.80}.")
    return "" if cursor in (None, "") else check_text("cursor", cursor)


def warn_of_unmarked(cls: type, taken: Collection[type], kind: type, marks: str) -> None:
    """For each public method that takes a message of `kind` which no marked method has `taken`."""
    for name, method in list(vars(cls).items()):
        if name.startswith("_") or not inspect.isfunction(method):
            continue
        messages = accepted(name, Signature(method), [], position=1)
        if messages and all(_is_left(each, taken, kind) for each in messages) and not _is_helper(cls, name):
            logger.warning(
                "%s.%s takes %s but is not marked, so postroom never calls it. Mark it with %s, or if it is "
                "a helper call it _%s.",
                *(cls.__name__, name, messages[0].__name__, marks, name),
            )


def _is_left(message: type, taken: Collection[type], kind: type) -> bool:
    is_taken = any(issubclass(message, each) or issubclass(each, message) for each in taken)
    return issubclass(message, kind) and message not in (Command, Event) and not is_taken


def _is_helper(cls: type, name: str) -> bool:
    """Whether its class or its file calls it, or it emits, itself or through other methods."""
    method = vars(cls)[name]
    family = [each for kin in (*cls.__mro__, *subclasses(cls)) for each in vars(kin).values()]
    nearby = [*family, *getattr(inspect.unwrap(method), "__globals__", {}).values()]
    reached = [name]
    for each in reached:
        reached += _names(vars(base).get(each) for base in cls.__mro__).difference(reached)
    return "emit" in reached or name in _names(each for each in nearby if each is not method)


def _names(members: Iterable[object]) -> set[str]:
    """The attributes and globals that the functions among `members` use."""
    # By type, since isinstance would wake a lazy proxy among a file's globals.
    written = (inspect.unwrap(each) for each in members if type(each) is FunctionType)
    codes = [each.__code__ for each in written if type(each) is FunctionType]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    # Not class bodies, which name the methods that they define.
    return {name for code in codes if code.co_flags & inspect.CO_NEWLOCALS for name in code.co_names}
