"""Why a message or a delivery does not go on."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from postroom.admin.records import Wait, moment
from postroom.slips.records import WorkItem
from postroom.storage.rows import StoredMessage, as_list, as_time


class UnfinishedDelivery(NamedTuple):
    id: int
    handler: str
    state: str
    attempts: int
    error: str | None
    keys: Any
    subscriber: str
    due_at: str | None
    holds_keys: bool
    lines: Any  # [key, whether after= made it, [id, handler, state] of the one ahead]


class LiveCapability(NamedTuple):
    """The newest versions that any live worker knows, and runs."""

    knows: int
    runs: int | None


@dataclass(frozen=True)
class Waits:
    capabilities: Mapping[tuple[str, str], LiveCapability]
    paused: Collection[str]

    def for_timer(self, due_at: datetime) -> Wait:
        return Wait("timer", f"is due at {moment(due_at)}", until=due_at)

    def for_routing(self, message: StoredMessage, subscriber: str) -> Wait:
        handler = subscriber or None
        text = self._missing_capability(message, subscriber)
        if text:
            return Wait("unknown", text, handler=handler)
        return Wait("routing", f"is not yet routed to {handler or 'its handler'}", handler=handler)

    def for_delivery(self, message: StoredMessage, delivery: UnfinishedDelivery) -> Iterator[Wait]:
        handler = delivery.handler
        if delivery.state == "running":
            return
        if delivery.state == "dead":
            holding = ", and holds its keys" if delivery.holds_keys and as_list(delivery.keys) else ""
            yield Wait("dead", f"waits to be retried or discarded{holding}")
            return
        due_at = as_time(delivery.due_at).astimezone(UTC) if delivery.due_at else None
        if delivery.state == "waiting":
            yield from list(_key_waits(delivery)) or [
                Wait("routing", "waits for a worker to give it its turn")
            ]
        elif delivery.state == "parked":
            latest = f", and is a dead letter if that has not happened by {moment(due_at)}" if due_at else ""
            yield Wait("parked", f"is parked until its saga starts{latest}", until=due_at)
        elif due_at:
            yield Wait("retry", f"is tried again at {moment(due_at)}", until=due_at)
        if handler in self.paused:
            yield Wait("paused", f"{handler} is paused", handler=handler)
        if text := self._missing_capability(message, delivery.subscriber):
            yield Wait("unknown", text, handler=handler)
        elif (self.capabilities[message.name, delivery.subscriber].runs or 0) < message.version:
            yield Wait("unknown", f"no live worker serves the queue of {handler}", handler=handler)

    def _missing_capability(self, message: StoredMessage, subscriber: str) -> str | None:
        capability = self.capabilities.get((message.name, subscriber))
        if capability is None and "://" in message.name:
            return f"no live worker has the route {message.name}"
        if capability is None:
            return f"no live worker knows {subscriber or message.name}"
        if capability.knows < message.version:
            return (
                f"no live worker knows version {message.version} of {message.name}"
                f"{subscriber and f' for {subscriber}'}, only up to {capability.knows}"
            )
        return None


def for_person(item: WorkItem) -> Wait:
    facts = [
        item.title and repr(item.title),
        item.assignee and f"for {item.assignee}",
        item.claimed_by and f"claimed by {item.claimed_by}",
        f"due at {moment(item.deadline)}" if item.deadline else None,
    ]
    text = ", ".join([f"waits for a person: work item {item.id}", *filter(None, facts)])
    return Wait("person", text, until=item.deadline)


def _key_waits(delivery: UnfinishedDelivery) -> Iterator[Wait]:
    lines: list[Any] = as_list(delivery.lines)
    for key, is_after, ahead in lines:
        if not ahead:
            continue
        id, handler, state = as_list(ahead)
        if is_after:
            yield Wait("after", f"runs after {handler} (delivery {id}, {state})", None, str(id), handler)
        else:
            text = f"waits for key {key!r} behind delivery {id} ({handler}, {state})"
            yield Wait("key", text, key, str(id), handler)
