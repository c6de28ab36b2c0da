"""The shapes of an app's stored classes, by which a renamed field is noticed."""

import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any, NamedTuple

from postroom.model.codec import codec_for
from postroom.model.errors import PostroomError
from postroom.model.messages import Message, Stored, stored_name, stored_version

# The names of the fields at each path: "" for the class itself, and "lines." for the classes in `lines`.
Fields = Mapping[str, Collection[str]]


class Shape(NamedTuple):
    cls: type
    fields: Fields


def shapes_of(classes: Iterable[type]) -> Iterator[Shape]:
    """Leaves out postroom's own classes, and those that cannot be stored."""
    for cls in classes:
        if not cls.__module__.startswith("postroom."):
            with suppress(PostroomError):
                yield Shape(cls, codec_for(cls).field_paths)


def messages_in_reach(python_modules: Iterable[str], taken: Collection[str]) -> list[type]:
    """The messages that code in these modules may send or emit, other than those with a name in `taken`.

    Nothing declares what an app sends, so this looks at what the modules define or import, and from there at
    the module of each stored class. A name and version that two classes share is left out.
    """
    waiting = list(dict.fromkeys(python_modules))
    waiting += [
        value.__name__ for name in waiting for value in _globals(name) if type(value) is ModuleType
    ]  # as after `import events`
    seen: set[str] = set()
    found: dict[type, None] = {}
    for name in waiting:
        if name in seen or name.partition(".")[0] == "postroom":
            continue
        seen.add(name)
        for value in _globals(name):
            # isinstance would wake a lazy proxy.
            if type in type(value).__mro__ and Stored in value.__mro__:
                waiting.append(value.__module__)
                if issubclass(value, Message) and stored_name(value) not in taken:
                    found[value] = None
    uses = Counter((stored_name(cls), stored_version(cls)) for cls in found)
    return [cls for cls in found if uses[stored_name(cls), stored_version(cls)] == 1]


def _globals(python_module: str) -> list[Any]:
    return list(getattr(sys.modules.get(python_module), "__dict__", {}).values())


def renamed_fields(before: Fields, after: Fields, in_use: Collection[Fields]) -> tuple[list[str], list[str]]:
    """The fields that went, and those that came in their place: beside them, or elsewhere under their name.

    A field that a shape in `in_use` has is stored already, so taking it up is no rename.
    """
    paths = before.keys() & after.keys()
    gone = [(path, name) for path in paths for name in before[path] if name not in after[path]]
    came = [
        (path, name)
        for path in paths
        for name in after[path]
        if not any(name in each.get(path, ()) for each in (before, *in_use))
    ]
    pairs = [(old, new) for old in gone for new in came if old[0] == new[0] or old[1] == new[1]]
    return sorted({"".join(old) for old, _ in pairs}), sorted({"".join(new) for _, new in pairs})
