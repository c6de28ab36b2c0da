"""How an instance is stored: one document, in a collection named after its saga."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic_core import from_json, to_json

from postroom.model.messages import stored_aliases, stored_name
from postroom.storage.documents import Documents, StoredDocument

RUNNING = "running"
FINISHED = ("completed", "cancelled")  # a "pruned" one has lost its data, and only keeps its id finished


class Instance(NamedTuple):
    state: str  # JSON, or "" before the first step
    run: str  # tells this instance from those that had its id before
    timeouts: Sequence[str]  # the ids of those that may still be delivered
    parents: Mapping[str, list[str]]  # the sagas among the causes of its start, as in an Ancestry

    @classmethod
    def read(cls, document: StoredDocument) -> "Instance":
        data = from_json(document.data)
        return cls(to_json(data["state"]).decode(), data["run"], data["timeouts"], data["parents"])

    def text(self) -> str:
        rest = to_json({"run": self.run, "timeouts": self.timeouts, "parents": self.parents}).decode()
        return f'{{"state":{self.state},{rest[1:]}'


def names_of(kind: type) -> tuple[str, ...]:
    """Its stored name, then its former ones."""
    return tuple(dict.fromkeys((stored_name(kind), *stored_aliases(kind))))


def key_prefix(names: Sequence[str]) -> str:
    """By its first name, so that what was routed before a rename stands in the same line."""
    return f"postroom:saga:{(*names[1:], names[0])[0]}:"


def collection(name: str) -> str:
    return f"saga:{name}"


async def find_documents(
    documents: Documents, names: Sequence[str], statuses: Sequence[str], after: str, limit: int
) -> list[StoredDocument]:
    """In id order. Give RUNNING first, so that an instance which finishes between two reads is not missed."""
    found: dict[str, StoredDocument] = {}
    for name in reversed(names):
        for status in statuses:
            page = await documents.find(collection(name), status=status, cursor=after, limit=limit)
            found.update((document.id, document) for document in page)
    return [found[id] for id in sorted(found)[:limit]]


async def load_instance(documents: Documents, names: Sequence[str], id: str) -> StoredDocument | None:
    """An instance that began under a former name goes on under it."""
    return next(filter(None, await documents.get_all([(collection(name), id) for name in names])), None)
