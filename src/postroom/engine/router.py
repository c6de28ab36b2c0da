"""Works out, ahead of a tick, which deliveries the next messages make."""

import logging
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any

from postroom.engine.lanes import lane_of, needs_message
from postroom.engine.logs import about
from postroom.engine.lookahead import Lookahead
from postroom.engine.runtime import Runtime
from postroom.model.codec import codec_for
from postroom.storage.bounds import BATCH, BATCH_BYTES
from postroom.storage.committer import ROW_BYTES
from postroom.storage.log import read_messages
from postroom.storage.progress import left_to_others, unrouted
from postroom.storage.rows import Claim, PlannedDelivery, PollState, StoredMessage
from postroom.wiring.handlers import Handler, storable_key

logger = logging.getLogger("postroom")

# Keys after which a tick takes no more messages. They bound its time under the lock, and its request,
# which on PostgreSQL is one jsonb value of 256 MiB at most.
_MOST_KEYS = 50_000
# Bytes of routed messages to keep in memory, so that they need not be read again if this worker claims them.
_KEPT_BYTES = 4 * 1024 * 1024
# Payload bytes after which the claims' messages take another read. A driver holds a whole reply twice over.
_READ_BYTES = 2 * 1024 * 1024


class Router:
    def __init__(self, runtime: Runtime, poll: PollState) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._wiring = runtime.wiring
        self._poll = poll
        self._versions = {name: codec_for(cls).version for name, cls in runtime.wiring.types.items()}
        # By name and version, a route without its seq, where that depends on nothing else in the message.
        self._templates: dict[tuple[str, int], tuple[Any, ...]] = {}
        self._read: OrderedDict[int, StoredMessage] = OrderedDict()  # by seq: routed, and not yet claimed
        self._size = 0
        self._lookahead: Lookahead | None = None  # while there is a backlog

    async def locate(self) -> None:
        """Moves the frontier to the first message to route, and frees the names that others have moved on."""
        poll = self._poll
        firsts, head = await unrouted(self._database, poll.worker)
        poll.stalled = {name: at for name, at in poll.stalled.items() if firsts.get(name) == at}
        frontier = min((at - 1 for name, at in firsts.items() if name not in poll.stalled), default=head)
        awaited = await left_to_others(self._database, poll)
        frontier = min(frontier, awaited - 1) if awaited else frontier
        if frontier < poll.frontier:  # it has not seen what lies between
            self._lookahead = None
        poll.frontier = frontier

    async def plan(self) -> list[PlannedDelivery]:
        """The routes of the next messages, and in a backlog also of those that need not wait for it.

        Give them to a tick, or else call `forget`.
        """
        messages = await self._database.peek(self._poll)
        while self._size > _KEPT_BYTES:
            self._size -= _size_of(self._read.popitem(last=False)[1])
        routes: list[PlannedDelivery] = []
        known, kept, keys = self._wiring.routes, self._read, 0
        for stored in messages:
            seq, name = stored.seq, stored.name
            if name not in known:
                continue
            if stored.version > self._versions[name]:
                if not routes and stored.position:
                    self._stall(stored, stored.position)
                break
            if seq not in kept:
                kept[seq] = stored
                self._size += _size_of(stored)
            made = self.routes_of(stored)
            routes += made
            for route in made:
                if route.keys:
                    keys += len(route.keys)
            if keys >= _MOST_KEYS:
                break
        is_full = len(messages) >= BATCH or sum(map(_size_of, messages)) >= BATCH_BYTES or keys >= _MOST_KEYS
        if is_full or self._poll.in_backlog:
            self._lookahead = self._lookahead or Lookahead(self._runtime, self._poll, self._readable_routes)
            return await self._lookahead.plan(routes)
        return routes

    async def messages(self, claims: Sequence[Claim]) -> dict[int, StoredMessage]:
        """The claims' messages by seq: from memory if this worker has just routed them, else from the log."""
        if not self._poll.is_behind:
            self._lookahead = None
        kept = self._read
        found = {claim.seq: stored for claim in claims if (stored := kept.pop(claim.seq, None))}
        self._size -= sum(map(_size_of, found.values()))
        for seqs in _in_reads({claim.seq: claim.size for claim in claims if claim.seq not in found}):
            found.update((stored.seq, stored) for stored in await read_messages(self._database, seqs))
        return found

    def forget(self) -> None:
        self._read.clear()
        self._size = 0
        self._lookahead = None

    def _readable_routes(self, stored: StoredMessage) -> list[PlannedDelivery] | None:
        return None if stored.version > self._versions[stored.name] else self.routes_of(stored)

    def _stall(self, stored: StoredMessage, position: int) -> None:
        self._poll.stalled[stored.name] = position
        logger.warning(
            "%s waits for a worker that knows its version %d; this one knows %d",
            stored.name,
            stored.version,
            self._versions[stored.name],
            extra=about(stored, None),
        )

    def routes_of(self, stored: StoredMessage) -> list[PlannedDelivery]:
        if stored.ancestry:
            return self._compute_routes(stored)
        if template := self._templates.get((stored.name, stored.version)):
            return [PlannedDelivery._make((stored.seq, *template))]
        routes = self._compute_routes(stored)
        first, *others = self._wiring.routes[stored.name]
        if not (others or first.compute_keys or needs_message(first)):
            self._templates[stored.name, stored.version] = routes[0][1:]
        return routes

    def _compute_routes(self, stored: StoredMessage) -> list[PlannedDelivery]:
        handlers = self._wiring.routes[stored.name]
        routes = []
        message = None
        envelope = stored.envelope() if stored.ancestry else None
        addressee = envelope and envelope._ancestry.addressee
        for handler in handlers:
            name: str | None = handler.name
            keys: tuple[str, ...] | None = handler.fixed_keys
            if addressee is not None and addressee not in (handler.name, *handler.aliases):
                name = None
            elif handler.compute_keys or needs_message(handler):
                try:
                    if message is None:
                        message = self._wiring.decode(stored)
                    envelope = envelope or stored.envelope()
                    if (keys := handler.keys_for(message, envelope)) is None:
                        name = None
                except KeyboardInterrupt:
                    raise
                except BaseException:  # route it without keys; its attempt fails the same way
                    keys = None if handler.compute_keys else keys
            subscriber = "" if stored.kind == "command" else handler.name
            lane = lane_of(handler, stored, message, envelope) if name else ()
            routes.append(PlannedDelivery(stored.seq, stored.version, subscriber, name, keys, (), *lane))
        return _with_links(routes, handlers) if len(handlers) > 1 else routes


def _in_reads(sizes: dict[int, int]) -> Iterator[list[int]]:
    """The seqs of messages with these sizes, in groups for one read each."""
    group: list[int] = []
    total = 0
    for seq, size in sizes.items():
        group.append(seq)
        if (total := total + size) >= _READ_BYTES:
            yield group
            group, total = [], 0
    if group:
        yield group


def _size_of(stored: StoredMessage) -> int:
    size = ROW_BYTES + len(stored.payload or "")
    return size + len(stored.headers) if stored.headers else size


def _with_links(routes: list[PlannedDelivery], handlers: Sequence[Handler]) -> list[PlannedDelivery]:
    """Gives the two ends of every after= a key of their own."""
    links: dict[str, list[str]] = {route.handler: [] for route in routes if route.handler}
    for second in handlers:
        for first in second.after:
            if first in links and second.name in links:
                link = storable_key(f"postroom:after:{routes[0].seq}:{first}>{second.name}")
                links[first].append(link)
                links[second.name].append(link)
    return [
        r._replace(links=tuple(links[r.handler])) if r.handler and links[r.handler] else r for r in routes
    ]
