"""Keeps two classes from being written under one stored name, as they would be read as each other."""

import sys
from collections.abc import Iterable

from postroom.model.codec import codec_for
from postroom.model.errors import ConfigurationError
from postroom.model.messages import stored_name
from postroom.wiring.catalog import qualified


class WrittenClasses:
    """The class of each stored name, for one bus or one store. Another service may have its own."""

    __slots__ = ("_by_name",)

    def __init__(self, known: Iterable[type] = ()) -> None:
        self._by_name = {stored_name(cls): cls for cls in known}

    def admit(self, cls: type, advice: str = "") -> None:
        """Raise ConfigurationError if another class has the stored name of `cls`."""
        name = stored_name(cls)
        first = self._by_name.setdefault(name, cls)
        if first is not cls and not _is_defined_again(first, cls):
            raise ConfigurationError(
                f"{qualified(cls)} is stored as {name!r}, and so is another class, {qualified(first)}. They "
                "would be read as each other. Give one another name, as in "
                f'`class {cls.__name__}(..., name="other.{name}")`.{advice}'
            )


def _is_defined_again(first: type, second: type) -> bool:
    """Whether both come from one `class` statement: in a function that ran twice, or in a reloaded module."""
    if qualified(first) != qualified(second):
        return False
    if "<locals>" in second.__qualname__:
        return codec_for(first).field_paths == codec_for(second).field_paths
    # A class that its module does not hold was made by a call, such as make_dataclass.
    return hasattr(sys.modules.get(second.__module__), second.__qualname__.partition(".")[0])
