"""The rules for a class whose fields are its stored state, and whose instances are picked by an id."""

import inspect
from collections.abc import Collection, Iterator
from enum import Enum

from postroom.model.codec import codec_for
from postroom.model.envelope import check_text
from postroom.model.errors import ConfigurationError, InvalidMessage, describe
from postroom.model.messages import Command, Event
from postroom.model.values import fields_of
from postroom.wiring.folds import field_names
from postroom.wiring.signatures import Signature, accepted, names_used


def check_state(cls: type[object], base: type) -> Iterator[str]:
    """The mistakes in the fields of `cls`, a subclass of `base`. Raises if it cannot be stored."""
    name, codec = cls.__name__, codec_for(cls)
    for field in field_names(cls):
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
    """Refuse an attribute that is not a field, since it would silently not be stored."""
    if others := vars(state).keys() - (fields_of(state) or ()):
        raise ConfigurationError(
            f"{type(state).__name__} holds {min(others)!r}, which is not a field and would not be stored. "
            "Make it a field or a plain property."
        )


def id_text(picked: object, noun: str, owner: str) -> str:
    """What a `by` gave, as the id of one `noun` of `owner`."""
    if type(picked) is int and picked.bit_length() <= 64:
        return str(picked)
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


def check_marks(cls: type, taken: Collection[type], kind: type, marks: str) -> Iterator[str]:
    """The mistakes of public methods that lack their mark, though no marked method has `taken` their message.

    One that another method calls is a helper.
    """
    methods = inspect.getmembers_static(cls, inspect.isfunction)
    called = {used for name, method in methods for used in names_used(method) - {name}}
    for name, method in list(vars(cls).items()):
        if name.startswith("_") or name in called or not inspect.isfunction(method):
            continue
        messages = accepted(name, Signature(method), [], position=1)
        if messages and all(_is_untaken(each, taken, kind) for each in messages):
            yield (
                f"{cls.__name__}.{name} takes {messages[0].__name__} but is not marked, so postroom never "
                f"calls it. Mark it with {marks}, or if it is a helper call it _{name}."
            )


def _is_untaken(message: type, taken: Collection[type], kind: type) -> bool:
    is_taken = any(issubclass(message, each) or issubclass(each, message) for each in taken)
    return issubclass(message, kind) and message not in (Command, Event) and not is_taken
