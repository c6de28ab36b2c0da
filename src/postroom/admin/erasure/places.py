"""The places that hold users' values: how each is read, redacted and written back."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic_core import from_json, to_json

from postroom.admin.erasure.redactor import Payload, Redactor
from postroom.admin.erasure.tables import pages
from postroom.engine.runtime import Runtime
from postroom.model.messages import CommandFailed, Message, stored_name
from postroom.slips.records import SlipCompleted, SlipFailed
from postroom.slips.state import CancelSlip, WithdrawStep, is_slip_step
from postroom.storage import queue
from postroom.storage.database import Database
from postroom.storage.queries import load_queries
from postroom.views.view import View
from postroom.workflows.signals import NOTICE_PREFIX, SIGNAL_PREFIX

SQL = load_queries(__name__)

# Identifies unfinished work: a message's seq, or a document's collection and id.
Work = int | tuple[str, str]

_WITH_DOCUMENT = {*map(stored_name, (SlipCompleted, SlipFailed))}
_WITH_REASON = {*map(stored_name, (CommandFailed, CancelSlip))}
_RESULT = (
    "CASE WHEN kind = 'command' THEN "
    "(SELECT max(CAST(result AS text)) FROM postroom.outcomes WHERE seq = t.seq) END"
)
_NOTICES = NOTICE_PREFIX.replace(".", "' || '.")  # in one piece, a query would take it for a table
_OF_CAUSE = (
    f"CASE WHEN substr(name, 1, {len(NOTICE_PREFIX)}) = '{_NOTICES}' THEN "
    "(SELECT {} FROM postroom.messages c WHERE c.id = t.causation_id) END"
)


class DataPlace(ABC):
    """A message, a process or a view's document, as it was read."""

    @property
    @abstractmethod
    def label(self) -> str:
        """For an operator."""

    @property
    @abstractmethod
    def text(self) -> str:
        """All of its content."""

    @property
    def work(self) -> Work | None:
        """The work that may still need its values."""
        return None

    @abstractmethod
    def redacted(self, redactor: Redactor) -> Self:
        """A changed copy. Raises Unreadable."""

    @abstractmethod
    async def save(self, runtime: Runtime, changed: Self) -> bool:
        """Writes the copy in one commit, unless the place has changed since it was read."""


async def running_attempts(database: Database) -> dict[int, str]:
    """The handlers of the attempts that can still commit, by ticket."""
    return {row[0]: row[1] for row in await database.fetch(SQL["running"])}


def owner_of(stream: str | None, saga_id: str | None) -> str | None:
    return stream.partition("/")[2] if stream else saga_id


@dataclass(slots=True)
class MessagePlace(DataPlace):
    """A message, with its result."""

    seq: int
    id: str
    name: str
    version: int
    payload: str
    stream: str | None
    saga_id: str | None
    result: str | None
    cause: str | None  # of a notice, the payload and the version of the command that it reports on
    cause_version: int

    @property
    def label(self) -> str:
        return f"message {self.id} ({self.name})"

    @property
    def text(self) -> str:
        return f"{self.payload}\n{self.result}" if self.result else self.payload

    @property
    def work(self) -> Work:
        return self.seq

    def redacted(self, redactor: Redactor) -> Self:
        name, stored = self.name, (self.payload, self.version)
        if (
            name in _WITH_DOCUMENT
            or name in _WITH_REASON
            or is_slip_step(name)
            or name.startswith((NOTICE_PREFIX, SIGNAL_PREFIX, stored_name(WithdrawStep)))
        ):
            data = from_json(self.payload)
            changed = self._redact_built_in(data, redactor)
            return self if changed == data else replace(self, payload=to_json(changed).decode())
        payload, version = redactor.stored(Message, name, stored, owner_of(self.stream, self.saga_id))
        result = redactor.result(name, self.result, stored)
        if payload is self.payload and result is self.result:
            return self
        return replace(self, payload=payload, version=version, result=result)

    def _redact_built_in(self, stored: dict[str, Any], redactor: Redactor) -> dict[str, Any]:
        """Postroom's own messages carry documents, results and reasons."""
        data = dict(stored)
        data.update((key, redactor.reason(stored[key])) for key in ("reason", "text") if key in stored)
        if failure := data.get("failure"):
            data["failure"] = {**failure, "reason": redactor.reason(failure["reason"])}
        if data.get("document"):
            slip, kind = data.get("slip_id") or self.id, data.get("kind", "")
            data["document"], version = redactor.document(data["document"], slip, kind, data.get("version"))
            if version:
                data["version"] = version
        if data.get("result"):
            command: Payload | None = (self.cause, self.cause_version) if self.cause else None
            data["result"] = redactor.result(data["name"], data["result"], command)
        return data

    async def save(self, runtime: Runtime, changed: Self) -> bool:
        return await queue.rewrite(
            runtime.database,
            self.seq,
            (self.payload, self.result),
            (changed.payload, changed.result),
            changed.version,
            self.stream,
        )


async def message_places(database: Database) -> AsyncIterator[Sequence[DataPlace]]:
    columns = ["id", "name", "version", "CAST(payload AS text)", "stream", "saga_id", _RESULT]
    columns += [_OF_CAUSE.format("CAST(c.payload AS text)"), _OF_CAUSE.format("c.version")]
    size = f"size + coalesce(length({_RESULT}), 0) + coalesce({_OF_CAUSE.format('c.size')}, 0)"
    async for page in pages(database, "messages", columns, size, "payload IS NOT NULL"):
        yield [MessagePlace(*row) for row in page]


@dataclass(slots=True)
class ViewPlace(DataPlace):
    generation: int
    id: str
    body: str
    view: str
    version: int

    @property
    def label(self) -> str:
        return f"document {self.id} of the view {self.view}"

    @property
    def text(self) -> str:
        return self.body

    def redacted(self, redactor: Redactor) -> Self:
        body, version = redactor.stored(View, self.view, (self.body, self.version), self.id)
        if version != self.version:  # the version is the generation's, so it cannot be upcast
            body = redactor.in_former_shape(self.body)
        return self if body is self.body else replace(self, body=body)

    async def save(self, runtime: Runtime, changed: Self) -> bool:
        database, key = runtime.database, {"generation": self.generation, "id": self.id}
        saved = await database.execute(SQL["save_view"], before=self.body, after=changed.body, **key)
        if database.dialect == "postgres":  # an index build may have committed while that waited for its lock
            await database.execute(SQL["clear_keys"], **key)
        return bool(saved)


async def view_places(database: Database) -> AsyncIterator[Sequence[DataPlace]]:
    for generation, view, version in await database.scan(SQL["views"]):
        own = f"generation = {int(generation)}"
        async for page in pages(database, "read_model_documents", ["CAST(body AS text)"], where=own):
            yield [ViewPlace(generation, id, body, view, version) for _, id, body in page]
