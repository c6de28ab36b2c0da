"""The interface of a folder or a bucket."""

from collections.abc import Iterator
from typing import Protocol


class ObjectContainer(Protocol):
    """Every method blocks, and may be called from any thread."""

    parallel_reads: int  # how many are worth having in flight

    def get(self, key: str) -> bytes | None: ...

    def create(self, key: str, data: bytes) -> bool:
        """Writes all of `data` durably, or returns False if the key is taken."""

    def replace(self, key: str, data: bytes) -> None: ...

    def list(self, prefix: str, after: str) -> Iterator[tuple[str, int]]:
        """The keys under `prefix` that sort after `after`, in order, each with its size."""
