"""The snapshots that one store keeps in memory. They are text, so no two loads share an object."""

from collections import OrderedDict

from postroom.streams.journals.journal import Snapshot

_ENTRIES = 10_000
_CHARACTERS = 32 * 1024 * 1024


class Cache:
    """The least recently used go first."""

    def __init__(self) -> None:
        self._snapshots: OrderedDict[tuple[type, str], Snapshot] = OrderedDict()
        self._size = 0

    def get(self, cls: type, stream: str) -> Snapshot | None:
        if snapshot := self._snapshots.get((cls, stream)):
            self._snapshots.move_to_end((cls, stream))
        return snapshot

    def put(self, cls: type, stream: str, snapshot: Snapshot) -> None:
        self.drop(cls, stream)
        self._snapshots[cls, stream] = snapshot
        self._size += len(snapshot.state)
        while len(self._snapshots) > _ENTRIES or self._size > _CHARACTERS:
            self.drop(*next(iter(self._snapshots)))

    def drop(self, cls: type, stream: str) -> None:
        if snapshot := self._snapshots.pop((cls, stream), None):
            self._size -= len(snapshot.state)
