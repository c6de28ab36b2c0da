"""A message's origin, such as the sagas among its causes. It is stored, and travels, as plain JSON."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import compress
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json, to_json


class Reply:
    """Marks an event that answers a request, and so concerns only the saga that itself made it."""

    __slots__ = ()


class Ancestry(NamedTuple):
    """An instance is a saga's name, an id, and a token that tells the runs of one id apart."""

    instances: Mapping[str, list[str]] = {}  # by name, the id and run of the nearest
    sender: list[str] | None = None  # the instance whose own step sent this message
    to: list[str] | None = None  # the instance that a reply or a timeout is for
    timeout: bool = False
    given: Literal["here", "earlier"] | None = None  # saga_id was an option, of this message or of a cause
    via: list[str] | None = None  # the apps that forwarded this very message, in order
    scheduled_for: str | None = None  # the due time for which a schedule sent this very message
    priority: int | None = None  # given for this very message, in place of its handlers'
    has_terms: bool = False  # it was sent with timer= or expires=, so a worker must ask before it starts
    notice: list[str] | None = None  # the name and payload of a command to send when a delivery of it ends
    reports_to: list[Any] | None = None  # the name of the command to carry its outcome, and an address

    @property
    def addressee(self) -> str | None:
        """The name of the only handler that gets this message. None: every handler of its class does."""
        if not self.timeout:
            return None
        return self.to[0] if self.to else ""

    def inherited(self) -> "Ancestry":
        """That of a message which this one causes."""
        if not (self.instances or self.given):
            return NO_ANCESTRY
        return Ancestry(self.instances, given="earlier" if self.given else None)

    def data(self) -> dict[str, Any]:
        """`Ancestry(**data)` is its inverse."""
        data = dict(compress(zip(self._fields, self, strict=True), self))
        return {**data, "priority": 0} if self.priority == 0 else data

    def text(self) -> str | None:
        return to_json(self.data()).decode() if any(self) or self.priority == 0 else None


NO_ANCESTRY = Ancestry()


class Lineage(NamedTuple):
    """What the messages of one sender inherit, so that they and their replies find their sagas."""

    saga_id: str | None = None
    ancestry: Ancestry = NO_ANCESTRY
    reply_to: list[str] | None = None  # the instance whose request the sender is working on

    @classmethod
    def caused_by(cls, saga_id: str | None, cause: Ancestry) -> "Lineage":
        """For a sender that handles a message with this saga id and ancestry."""
        if saga_id is None and cause is NO_ANCESTRY:
            return NO_LINEAGE
        return cls(saga_id, cause.inherited(), cause.sender)

    def for_timeout(self) -> "Lineage":
        """For a message that goes back to the sending instance alone."""
        return Lineage(self.saga_id, self.ancestry._replace(to=self.ancestry.sender, timeout=True))

    def pass_to(self, message: object, options: Mapping[str, Any]) -> tuple[str | None, Ancestry]:
        """The saga id and the ancestry of one message that is sent with these options."""
        ancestry = self.ancestry
        if self.reply_to and isinstance(message, Reply):
            ancestry = ancestry._replace(to=self.reply_to)
        if "priority" in options:
            ancestry = ancestry._replace(priority=int(options["priority"]))
        if "timer" in options or "expires" in options:
            ancestry = ancestry._replace(has_terms=True)
        if "saga_id" in options:
            return options["saga_id"], ancestry._replace(given="here")
        return self.saga_id, ancestry


NO_LINEAGE = Lineage()


def read_ancestry(text: str | None) -> Ancestry:
    if not text:
        return NO_ANCESTRY
    return _parse_shared(text) if len(text) <= _SHARED_LENGTH else _parse(text)


def _parse(text: str) -> Ancestry:
    return Ancestry(**from_json(text))


# A message is read to route it and again to run it, and all that one instance sends has the same ancestry.
_parse_shared, _SHARED_LENGTH = lru_cache(1024)(_parse), 1024


def has_terms(text: str | None) -> bool:
    """That field of a stored ancestry. Most lack it, and those are not parsed."""
    return text is not None and '"has_terms"' in text and read_ancestry(text).has_terms
