"""Checks that the new code has a handler for each unfinished or scheduled message, and can read it."""

from collections.abc import AsyncIterator, Iterable
from typing import Any

from pydantic_core import from_json

from postroom.admin.check.ownership import Ownership
from postroom.admin.check.pages import pages
from postroom.admin.check.report import CheckReport
from postroom.admin.check.states import RESTORE, stored_documents
from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for
from postroom.model.errors import InvalidMessage
from postroom.schedules.store import SCHEDULES, id_prefix, read_state
from postroom.storage.database import Database
from postroom.storage.log import read_messages
from postroom.storage.queries import load_queries
from postroom.storage.rows import Row, StoredMessage

SQL = load_queries(__name__)


async def check_messages(runtime: Runtime, ownership: Ownership, report: CheckReport) -> None:
    """It goes the way that messages do, so one that moves on meanwhile is still seen."""
    check = _MessageCheck(runtime, ownership, report)
    for query in ("delayed", "without_position") if runtime.database.dialect == "postgres" else ("delayed",):
        async for _, message in check.read(query, 0):
            check.unrouted(message, ownership.cursors[message.name] if message.kind == "event" else [""])
    for name, kind in await runtime.database.fetch(SQL["logged_names"]):
        await check.behind_cursors(name, kind)
    async for (_, _, _, subscriber, handler, state), message in check.read("deliveries", 0):
        check.delivery(message, subscriber, handler, is_dead=state == "dead")


async def read_pages(
    database: Database, query: str, after: int, **parameters: Any
) -> AsyncIterator[list[tuple[Row, StoredMessage]]]:
    """The rows of a query, each with its message, but for those that were pruned meanwhile."""
    async for page in pages(database, SQL[query], after, **parameters):
        messages = await read_messages(database, {row[2] for row in page})
        found = {each.seq: each for each in messages if each.payload is not None}
        yield [(row, found[row[2]]) for row in page if row[2] in found]


class _MessageCheck:
    def __init__(self, runtime: Runtime, ownership: Ownership, report: CheckReport) -> None:
        self._database, self._wiring = runtime.database, runtime.wiring
        self._ownership = ownership
        self._report = report

    async def read(
        self, query: str, after: int, **parameters: Any
    ) -> AsyncIterator[tuple[Row, StoredMessage]]:
        async for page in read_pages(self._database, query, after, **parameters):
            for each in page:
                yield each
            self._report.advance("messages", len(page))

    async def behind_cursors(self, name: str, kind: str) -> None:
        ownership = self._ownership
        stored = {subscriber: each.position for subscriber, each in ownership.cursors[name].items()}
        positions = {
            subscriber: position
            for subscriber, position in (stored if kind == "event" else {"": stored.get("", 0)}).items()
            if ownership.takes(name, subscriber) or ownership.strands(name, subscriber)
        }
        if not positions:
            return
        async for (position, _, _, ahead), message in self.read("logged", min(positions.values()), name=name):
            trailing = {subscriber for subscriber, reached in positions.items() if reached < position}
            self.unrouted(message, sorted(trailing.difference(from_json(ahead or "[]"))))

    def unrouted(self, message: StoredMessage, subscribers: Iterable[str]) -> None:
        is_taken = False
        addressee = message.envelope()._ancestry.addressee if message.ancestry else None
        for subscriber in subscribers:
            if self._ownership.takes(message.name, subscriber):
                is_taken = True
            elif (not subscriber or addressee in (None, subscriber)) and self._ownership.strands(
                message.name, subscriber
            ):
                self._unhandled(message, subscriber)
        if is_taken:
            self._decode(message, f"Unfinished {message.name} messages", RESTORE)

    def delivery(self, message: StoredMessage, subscriber: str, handler: str, *, is_dead: bool) -> None:
        if self._ownership.strands(message.name, subscriber, handler):
            self._unhandled(message, subscriber, handler)
        elif not self._ownership.takes(message.name, subscriber):
            return
        elif is_dead:
            fix = f"{RESTORE} Or see and discard them: postroom dead list MODULE:APP --handler {handler}"
            self._decode(message, f"Dead {message.name} messages of {handler}", fix)
        else:
            self._decode(message, f"Unfinished {message.name} messages", RESTORE)

    def _decode(self, message: StoredMessage, subject: str, fix: str) -> None:
        try:
            codec_for(self._wiring.types[message.name]).decode(message.payload, message.version)
        except InvalidMessage as error:
            self._report.unreadable(subject, message.id, error, fix)

    def _unhandled(self, message: StoredMessage, subscriber: str, handler: str = "") -> None:
        name = message.name
        if subscriber:
            subject = f"Unfinished {name} messages for {subscriber}"
            reason = f"The new code has no handler {subscriber} that takes {name}."
            renamed = "the handler or the class"
        else:
            subject, reason = f"Unfinished {name} messages", f"No handler of the new code takes {name}."
            renamed = "it"
        former = subscriber or handler
        drop = f"postroom forget MODULE:APP {former}" if former else "postroom abort MODULE:APP ID"
        fix = (
            f"If {renamed} was renamed, put the old name in its `aliases`. Otherwise keep the handler until "
            f"they have finished, or drop them with: {drop}"
        )
        self._report.add("unhandled", subject, message.id, reason, fix, drop)


async def check_schedules(runtime: Runtime, ownership: Ownership, report: CheckReport) -> None:
    """A declared schedule takes the new code's message, but for the due times that it has yet to make up."""
    prefix, types = id_prefix(runtime), runtime.wiring.types
    fix = "Or set the schedules again, or delete them."
    async for page in stored_documents(runtime, SCHEDULES, prefix=prefix):
        for document in page:
            state, id = read_state(document.data), document.id.removeprefix(prefix)
            for each in (p.definition for p in state.periods if state.declarers is None or p.until):
                subject = f"Schedules that send {each.message}"
                if each.kind == "command" and ownership.strands(each.message, ""):
                    reason = f"No handler of the new code takes {each.message}."
                    report.add("unhandled", subject, id, reason, f"Keep its handler. {fix}")
                elif each.message in types:
                    try:
                        codec_for(types[each.message]).decode(each.payload, each.version)
                    except InvalidMessage as error:
                        report.unreadable(subject, id, error, f"{RESTORE} {fix}")
        report.advance("schedules", len(page))
