"""An aggregate that takes nothing from postroom but Change."""

from dataclasses import dataclass

from reactivex import Subject

from postroom import Change


@dataclass
class Raised:
    by: int


@dataclass
class Cleared:
    pass


class Counter:
    def __init__(self, id):
        self.id, self.value, self.version = id, 0, 0
        self.changes = Subject()

    def on_next(self, event: Raised | Cleared):
        self.value = self.value + event.by if isinstance(event, Raised) else 0
        self.version += 1

    def record(self, event):
        self.on_next(event)
        self.changes.on_next(Change(event, self.version))
