"""Joins an app's parts by what they take, and by what the log shows them to send."""

from typing import NamedTuple

from postroom.engine.wiring.wiring import Wiring
from postroom.graph.chart import Chart, Kind, Line, Node
from postroom.graph.parts import Part, parts_of
from postroom.model.messages import Command, CommandFailed, Message, stored_name
from postroom.slips.moving.messages import REMOTE_STEP

_FAILED = stored_name(CommandFailed)
_MOST_SUBCLASSES = 3  # past this, one node stands for a base class of events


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
    """Give it what the log shows, if there is one, and then call `finish`."""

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

    def taker(self, handler: str, message: str) -> Node | None:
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
        source = self._step(handler, seen.cause_undoes) or self.taker(handler, seen.cause)
        if source is None:
            return
        line: Line = "failure" if seen.cause_failed else "flow"
        if step := self._step(seen.name, seen.undoes):
            if seen.answers:
                step.kind = "person"
            self._chart.connect(source, step, "failure" if seen.undoes and not seen.cause_undoes else line)
        elif seen.name == _FAILED:
            if _FAILED in self._wiring.types and not self._is_hidden(seen.cause):
                command = self._message(seen.cause, "command")
                failure = Node("event", _FAILED, f"{command.label} failed", "event")
                failure = self._once("failure", command.name, failure)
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
                for message in self._taken(node, cls):
                    self._chart.connect(message, node, "feed" if node.kind == "view" else "flow")
        return self._chart

    def _taken(self, node: Node, cls: type[Message]) -> list[Node]:
        if issubclass(cls, Command):
            return [self._message(stored_name(cls), "command")]
        if cls is CommandFailed:  # a saga hears only of the commands that it sent
            sent = {target for source, target in self._chart.edges if source.name == node.name}
            if heard := [each for each, of in self._failures.items() if node.kind != "saga" or of in sent]:
                return heard
        family = {stored_name(each) for each in self._wiring.types.values() if issubclass(each, cls)}
        if 0 < len(family) <= _MOST_SUBCLASSES:
            return [self._message(name, "event") for name in sorted(family)]
        base = stored_name(cls)
        return [self._once("family", base, Node("event", "", f"any {base}", f"{len(family)} events"))]

    def _step(self, name: str, undo: bool) -> Node | None:
        """Undoing has nodes of its own, so that a slip reads in one direction."""
        if name == REMOTE_STEP:
            remote = Node("forward", name, "undo in another service" if undo else "another service", "step")
            node = self._once("undo" if undo else "step", name, remote)
            if not undo:
                self.entries[name] = node
            return node
        step = self.entries.get(self._names.get(name, name))
        if step is None or step.kind not in ("step", "person"):
            return None
        if undo:
            return self._once("undo", step.name, Node("step", step.name, f"undo {step.label}", step.caption))
        return step

    def _message(self, name: str, kind: Kind) -> Node:
        if cls := self._wiring.types.get(name):
            name = stored_name(cls)
        return self._once("message", name, Node(kind, name, name, kind))

    def _once(self, role: str, name: str, node: Node) -> Node:
        if self._found.setdefault((role, name), node) is node:
            self._chart.nodes.append(node)
        return self._found[role, name]

    def _is_hidden(self, name: str) -> bool:
        """Postroom's own commands, and the steps of activities that the app no longer has."""
        return name.startswith(("postroom.", "app://"))
