"""A slip as it is stored, and the commands that move it."""

import hashlib
import secrets
from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any, Literal

from postroom.items.records import Item, WorkItem
from postroom.model.ancestry import NO_ANCESTRY, Ancestry, Lineage
from postroom.model.envelope import Envelope
from postroom.model.messages import Command, Message
from postroom.slips.documents import SlipDocument
from postroom.slips.records import Failure, Route, SlipEntry, SlipRecord, SlipStatus
from postroom.slips.uris import is_remote, masked
from postroom.wiring.handlers import Handler

Task = Literal["run", "answer", "undo", "decline", "deadline"]
REMOTE_STEP = "postroom.remote_step"
# Bytes of JSON up to which it costs less to store something again than to keep it apart.
SMALL_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Undo:
    uri: str
    completed: bool  # False: the step only began
    call: str = ""  # the id of its request, if it is remote


@dataclass(slots=True)
class RemoteCall:
    """A request to a remote route. It is stored before it is sent, so that no reply can come too early."""

    secret: str
    since: datetime
    answer: str | None = None  # JSON that came to the reply address

    @property
    def id(self) -> str:
        return call_id(self.secret)


def call_id(secret: str) -> str:
    """The public id of a call: a hash of its secret."""
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


@dataclass(frozen=True, slots=True)
class RemoteCaller:
    """The slip of another service, for which this one runs an exposed activity."""

    routes: list[Route]
    reply_to: str | None
    token: str | None
    undo: Literal["completed", "begun"] | None = None  # how it saw the step, once it has asked to undo it


@dataclass(frozen=True, slots=True)
class Request:
    """A cancellation or revision that waits until no step is running."""

    reason: str = ""
    routes: list[Route] | None = None  # None cancels
    moved_to: int = 0  # where among the routes its author has put the current step, if not first


@dataclass(slots=True)
class Origin:
    """What the messages of a slip inherit, whoever moves it."""

    correlation_id: str
    actor: str | None
    headers: dict[str, str]
    sagas: dict[str, Any]  # the saga id and the ancestry of the message that started it

    @classmethod
    def of(cls, start: Envelope) -> "Origin":
        sagas = {"saga_id": start.saga_id, "sagas": start._ancestry.data()}
        return cls(start.correlation_id, start.actor, dict(start.headers), sagas)

    def lineage(self) -> Lineage:
        """The lineage of its messages, so that its last event reaches the saga that started it."""
        sagas = self.sagas.get("sagas")
        return Lineage.caused_by(self.sagas.get("saga_id"), Ancestry(**sagas) if sagas else NO_ANCESTRY)


@dataclass(frozen=True, slots=True)
class PartIndex:
    """What a slip's head has left to its parts. See `parts.py`."""

    extents: dict[str, tuple[int, int]]  # by list, how many pages it has, and which of them is in the head
    checksum: int
    document: int | None = None  # the revision of that part


def _is_ahead(route: Route) -> bool:
    return route.completed_at is None


@dataclass(slots=True)
class SlipState:
    id: str
    document: SlipDocument
    routes: list[Route]
    on_error: Route | None
    on_complete: Route | None
    origin: Origin
    step: str | None  # the id of the one message that may move it; any other was superseded
    cause: str  # the id of its last message, a deadline aside
    starts_at: datetime | None = None
    status: SlipStatus = "running"
    stage: Literal["forward", "error", "complete", "undo", "ended"] = "forward"
    undos: list[Undo] = field(default_factory=list)  # oldest first
    failure: Failure | None = None
    resumes: int = 0
    item: Item | None = None
    request: Request | None = None
    history: list[SlipEntry] = field(default_factory=list)
    addresses: dict[str, str] = field(default_factory=dict)  # with credentials, by the URI that is shown
    call: RemoteCall | None = None  # the only one whose reply counts
    calls: dict[str, bool] = field(default_factory=dict)  # all that it has made: whether each was answered
    caller: RemoteCaller | None = None
    parts: PartIndex | None = None  # set only in a head, whose lists and document may be incomplete
    app: str = ""  # the namespace of the app that started it. Format 1 did not record it
    route_apps: dict[str, str] = field(default_factory=dict)  # of remote routes that another app has added

    def app_of(self, uri: str) -> str:
        """The app whose transports and reply address serve a remote route."""
        return self.route_apps.get(uri, self.app)

    def assign_new(self, routes: list[Route], app: str) -> None:
        """Give `app` those of the remote routes that the slip does not have yet."""
        if app != self.app:
            known = {
                each.uri for each in (*self.routes, *self.undos, self.on_error, self.on_complete) if each
            }
            self.route_apps |= {e.uri: app for e in routes if is_remote(e.uri) and e.uri not in known}

    def mask(self, route: Route) -> Route:
        """The route as it is stored and shown. Only `addresses` has its credentials."""
        if route.uri in self.addresses or (shown := masked(route.uri)) == route.uri:
            return route
        count = 1
        while self.addresses.setdefault(shown, route.uri) != route.uri:
            count += 1
            shown = masked(route.uri, f"***{count}")
        return Route(shown, route.description)

    def new_call(self, now: datetime) -> None:
        self.call = RemoteCall(secrets.token_urlsafe(24), now)
        self.calls[self.call.id] = False

    def is_delayed(self, now: datetime) -> bool:
        """Whether it waits for a start that is not due yet."""
        return bool(self.step and self.starts_at and self.starts_at > now)

    @property
    def done(self) -> int:
        """How many routes are completed. They come first."""
        return bisect_left(self.routes, True, key=_is_ahead)

    @property
    def uri(self) -> str:
        """Where it is, until it has ended."""
        if self.stage == "undo":
            return self.undos[-1].uri
        if self.stage == "forward":
            return self.routes[self.done].uri
        route = self.on_error if self.stage == "error" else self.on_complete
        assert route and self.stage != "ended"
        return route.uri

    def record(self) -> SlipRecord:
        uri = None if self.stage == "ended" else self.uri
        return SlipRecord(
            self.id, self.status, self.document.data, self.routes, self.failure, uri, self.history
        )

    def work_item(self) -> WorkItem | None:
        item = self.item
        if item is None or self.status != "held":
            return None
        return item.shown(self.uri, self.document.data, slip_id=self.id)


@dataclass(frozen=True)
class StepCommand(Command[None], name="postroom.step"):
    """One step of a slip. It carries the document, as keys are worked out from the message alone.

    A large document is left out for a route that is known not to need it: see `needs_document`.
    """

    task: Task
    slip_id: str | None  # None in the first, whose own id is the slip's
    document: dict[str, Any] | None
    kind: str = ""
    version: int = 1
    plan: str = ""  # in the first, a digest of the routes: the same id with other routes is a Conflict

    @property
    def carried(self) -> SlipDocument | None:
        return None if self.document is None else SlipDocument(self.document, self.kind, self.version)


def needs_document(handler: Handler[Any]) -> bool:
    """Whether an activity's keys, lane or limits depend on the document."""
    if handler.has_keys_function or handler.fair_by is not None:
        return True
    return bool(handler.limits) and any(limit.by is not None for limit in handler.limits)


@dataclass(frozen=True)
class CancelSlip(Command[None], name="postroom.cancel_slip"):
    slip_id: str
    reason: str


@dataclass(frozen=True)
class WithdrawStep(Command[None], name="postroom.withdraw_step"):
    """Undoes a remote step that began, and that its slip has gone on without."""

    slip_id: str
    uri: str
    call: str
    document: dict[str, Any]


@dataclass(frozen=True)
class SendReply(Command[None], name="postroom.send_reply"):
    """Tells the caller of an exposed activity how it ended."""

    slip_id: str


def name_in_app(name: str, app: str) -> str:
    """The stored name of a built-in command that only the workers of `app` may take, or any if it is ""."""
    return f"{name}.{app}" if app else name


@cache
def class_in_app(kind: type[Message], name: str, app: str) -> type[Message]:
    """The class that a worker reads such a command as."""
    return type(kind.__name__, (kind,), {}, name=name_in_app(name, app))


def step_name(uri: str, app: str = "") -> str:
    """The stored name of a route's steps. An app's remote ones share one, as workers take known names."""
    return name_in_app(REMOTE_STEP, app) if is_remote(uri) else uri


def is_remote_step(name: str) -> bool:
    return name == REMOTE_STEP or name.startswith(f"{REMOTE_STEP}.")


def is_slip_step(name: str) -> bool:
    return "://" in name or is_remote_step(name)


def step_class(name: str, aliases: tuple[str, ...] = ()) -> type[StepCommand]:
    """The class that a worker reads the steps stored under these names as."""
    return type(name, (StepCommand,), {}, name=name, aliases=aliases)
