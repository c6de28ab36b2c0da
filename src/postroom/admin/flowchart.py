"""What a flowchart shows: an app's parts, joined by what they take and by what the log says they sent."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from postroom.admin.status import Status
from postroom.engine.runtime import Runtime
from postroom.items.hold import Hold, is_hold
from postroom.items.store import ITEMS
from postroom.model.messages import Command, CommandFailed, Message, stored_name
from postroom.model.transport import without_secrets
from postroom.sagas.handler import SagaDeclaration, saga_classes
from postroom.sagas.saga import steps_of
from postroom.slips.local import ActivityDeclaration
from postroom.slips.state import REMOTE_STEP
from postroom.storage.queries import load_queries
from postroom.transports.forwarding import Forward
from postroom.views.follower import Follower
from postroom.wiring.declarations import Declared
from postroom.wiring.signatures import accepted, alternatives
from postroom.wiring.wiring import Wiring
from postroom.workflows.declaration import WorkflowDeclaration

Kind = Literal["command", "event", "handler", "saga", "workflow", "step", "person", "view", "forward"]
Line = Literal["flow", "failure", "feed"]

_FAILED = stored_name(CommandFailed)
_MOST_SUBCLASSES = 3  # past this, one node stands for a base class of events

SQL = load_queries(__name__)
SAMPLE = 500  # of the latest messages of each name


@dataclass(eq=False, slots=True)
class Node:
    kind: Kind
    name: str  # as it is stored: that of a message, a handler or a read model
    label: str
    caption: str  # the small line above the label
    backlog: int = 0
    dead: int = 0
    held: int = 0  # open work items
    runs: int = 0  # unfinished ones, of a workflow
    paused: bool = False

    @property
    def counts(self) -> list[tuple[Literal["backlog", "dead"], str]]:
        """The texts of its badges, each with its kind."""
        waiting = [f"{self.backlog:,} waiting"] * bool(self.backlog)
        waiting += [f"{self.runs:,} under way"] * bool(self.runs)
        waiting += [f"{self.held:,} to do"] * bool(self.held) + ["paused"] * self.paused
        counts: list[tuple[Literal["backlog", "dead"], str]] = []
        if waiting:
            counts.append(("backlog", ", ".join(waiting)))
        if self.dead:
            counts.append(("dead", f"{self.dead:,} dead"))
        return counts


@dataclass(slots=True)
class Chart:
    app: str
    nodes: list[Node] = field(default_factory=list)
    edges: dict[tuple[Node, Node], Line] = field(default_factory=dict)

    def connect(self, source: Node, target: Node, line: Line = "flow") -> None:
        """Adds an edge. An ordinary edge between the same nodes wins over a failure's."""
        if source is not target and self.edges.get((source, target)) != "flow":
            self.edges[source, target] = line


def printable(text: str) -> str:
    """The text, with escapes for what XML or a terminal could not show."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


class Part(NamedTuple):
    node: Node
    accepts: tuple[type[Message], ...]


def parts_of(wiring: Wiring) -> Iterator[Part]:
    """The app's handlers and read models as nodes.

    A saga gets one node for each step, starting steps first, since one node would have too many edges.
    """
    for declared in wiring.declared:
        if not declared.module.is_built_in:
            yield from _handler_parts(declared)
    for service in wiring.services:
        if isinstance(service, Follower):
            yield Part(Node("view", service.name, service.name, service.model.kind), service.accepts)


def _handler_parts(declared: Declared) -> Iterator[Part]:
    name, source, module = declared.name, declared.source, declared.module.name
    if isinstance(source, SagaDeclaration):
        for method, (_, step) in sorted(steps_of(source.cls).items(), key=lambda each: not each[1][1].starts):
            caption = f"{name} saga{' starts' * step.starts}"
            yield Part(Node("saga", name, method, caption), accepted(name, step.signature, [], position=1))
    elif isinstance(source, ActivityDeclaration):
        activity = source.activity
        returns = activity._run.returns(Hold=Hold)
        holds = activity._answered or any(map(is_hold, alternatives(returns)))
        slip, _, label = name.removeprefix("app://").rpartition("/")
        yield Part(Node("person" if holds else "step", name, label or name, f"{slip} step".strip()), ())
    elif isinstance(source, WorkflowDeclaration):
        definition = source.definition([])
        node = Node("workflow", name, name.removeprefix(f"{module}."), "workflow")
        yield Part(node, (*definition.commands, *definition.receives))
    elif isinstance(source, Forward):
        label = without_secrets(source._to) if isinstance(source._to, str) else name
        yield Part(Node("forward", name, label, "forward"), declared.accepts)
    else:
        own = name.startswith(f"{module}.")
        yield Part(
            Node("handler", name, name.removeprefix(f"{module}."), module if own else "handler"),
            declared.accepts,
        )


class Causation(NamedTuple):
    """One way in which messages of a name came about."""

    name: str
    kind: str
    delayed: bool
    sender: str  # empty where postroom sent it on behalf of the handler of the cause, a command
    cause: str
    undoes: bool
    cause_undoes: bool
    answers: bool  # it carries a person's answer
    cause_failed: bool


class Draft:
    """Builds a Chart. Call `observe` for each causation in the log, if there is a log, and then `finish`."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._chart = Chart(wiring.app)
        self._parts: dict[str, list[Part]] = {}
        for part in parts_of(wiring):
            self._parts.setdefault(part.node.name, []).append(part)
            self._chart.nodes.append(part.node)
        self._names = {alias: each.name for each in wiring.handlers.values() for alias in each.aliases}
        self._found: dict[tuple[str, str], Node] = {}
        self._failures: dict[Node, Node] = {}  # each with its command
        self.entries = {name: parts[0].node for name, parts in self._parts.items()}

    def consumer(self, handler: str, message: str) -> Node | None:
        """The part of a handler that takes messages of this name. None if the app has it no longer."""
        parts = self._parts.get(self._names.get(handler, handler), [])
        if len(parts) == 1:
            return parts[0].node
        bases = self._wiring.types.get(message, object).__mro__
        return next((part.node for base in bases for part in parts if base in part.accepts), None)

    def observe(self, seen: Causation) -> None:
        routes = self._wiring.routes.get(seen.cause, ())
        commanded = routes and issubclass(self._wiring.types[seen.cause], Command)
        handler = seen.sender or (routes[0].name if commanded else "")
        source = self._step(handler, seen.cause_undoes) or self.consumer(handler, seen.cause)
        if source is None:
            return
        # All that a workflow sends has its command as the cause, also what it sent before that failed.
        line: Line = "failure" if seen.cause_failed and source.kind != "workflow" else "flow"
        if step := self._step(seen.name, seen.undoes):
            if seen.answers:
                step.kind = "person"
            self._chart.connect(source, step, "failure" if seen.undoes and not seen.cause_undoes else line)
        elif seen.name == _FAILED:
            if _FAILED in self._wiring.types and not self._is_hidden(seen.cause):
                command = self._message(seen.cause, "command")
                failure = Node("event", _FAILED, f"{command.label} failed", "event")
                failure = self._node_for("failure", command.name, failure)
                self._failures[failure] = command
                self._chart.connect(source, failure, "failure")
        elif not self._is_hidden(seen.name):
            message = self._message(seen.name, "command" if seen.kind == "command" else "event")
            if seen.delayed:
                message.caption = f"delayed {message.kind}"
            self._chart.connect(source, message, line)

    def finish(self) -> Chart:
        for node, accepts in (part for parts in self._parts.values() for part in parts):
            for cls in accepts:
                for message in self._inputs(node, cls):
                    self._chart.connect(message, node, "feed" if node.kind == "view" else "flow")
        return self._chart

    def _inputs(self, node: Node, cls: type[Message]) -> list[Node]:
        if issubclass(cls, Command):
            return [self._message(stored_name(cls), "command")]
        if cls is CommandFailed:  # a saga hears only of the commands that it sent
            sent = {target for source, target in self._chart.edges if source.name == node.name}
            if received := [each for each, of in self._failures.items() if node.kind != "saga" or of in sent]:
                return received
        family = {stored_name(each) for each in self._wiring.types.values() if issubclass(each, cls)}
        if 0 < len(family) <= _MOST_SUBCLASSES:
            return [self._message(name, "event") for name in sorted(family)]
        base = stored_name(cls)
        return [self._node_for("family", base, Node("event", "", f"any {base}", f"{len(family)} events"))]

    def _step(self, name: str, undo: bool) -> Node | None:
        """The node of an activity, or None.

        An undo has its own node, so that a slip reads in one direction.
        """
        if name == REMOTE_STEP:
            remote = Node("forward", name, "undo in another service" if undo else "another service", "step")
            node = self._node_for("undo" if undo else "step", name, remote)
            if not undo:
                self.entries[name] = node
            return node
        step = self.entries.get(self._names.get(name, name))
        if step is None or step.kind not in ("step", "person"):
            return None
        if undo:
            return self._node_for(
                "undo", step.name, Node("step", step.name, f"undo {step.label}", step.caption)
            )
        return step

    def _message(self, name: str, kind: Kind) -> Node:
        if cls := self._wiring.types.get(name):
            name = stored_name(cls)
        return self._node_for("message", name, Node(kind, name, name, kind))

    def _node_for(self, role: str, name: str, node: Node) -> Node:
        """The node that is stored for this role and name. `node` is added if there is none."""
        if self._found.setdefault((role, name), node) is node:
            self._chart.nodes.append(node)
        return self._found[role, name]

    def _is_hidden(self, name: str) -> bool:
        """Whether to leave a message out: postroom's own commands, and the steps of removed activities."""
        return name.startswith(("postroom.", "app://"))


async def read_chart(runtime: Runtime, status: Status) -> Chart:
    """The app's chart with its present counts.

    The cost follows the names and the backlog, and not the log.
    """
    database, sagas = runtime.database, list(saga_classes(runtime.wiring))
    draft = Draft(runtime.wiring)
    for row in sorted(map(tuple, await database.scan(SQL["causation"], sample=SAMPLE))):
        draft.observe(Causation(*row))

    for handler in status.handlers:
        if node := draft.entries.get(handler.name):
            node.backlog, node.dead = handler.backlog, handler.states["dead"]
            node.runs, node.paused = handler.states["suspended"], handler.paused
    for model in status.read_models:
        if node := draft.entries.get(model.name):
            node.backlog, node.paused = max(node.backlog, model.lag), model.paused
    for uri, count in await database.scan(SQL["work_items"], items=ITEMS):
        if node := draft.consumer(uri, uri):
            node.held += count
    # A saga's counts move to its steps. What is not routed yet stays on the one that starts it.
    for saga, name, backlog, dead in await database.scan(SQL["deliveries"], handlers=sagas) if sagas else ():
        start, step = draft.entries[saga], draft.consumer(saga, name)
        if step and step is not start:
            start.backlog, start.dead = max(start.backlog - backlog, 0), max(start.dead - dead, 0)
            step.backlog, step.dead = step.backlog + backlog, step.dead + dead
    return draft.finish()
