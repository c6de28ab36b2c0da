"""Which document an event goes to, and which method applies it."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from postroom.engine.wiring.folds import Fold, folds_of, picked_by

Pick = Callable[[Any], object]


class DocumentIds(dict[type, tuple[Pick | None, Fold]]):
    """By the event's class. Without a Pick, the event's stream names the document."""

    def __init__(self, view: type) -> None:
        self._view = view

    def __missing__(self, event: type) -> tuple[Pick | None, Fold]:
        method = folds_of(self._view).method(event)
        assert method
        by = picked_by(method)
        self[event] = (attrgetter(by) if isinstance(by, str) else by, method)
        return self[event]
