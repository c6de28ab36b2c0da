"""Builds a flowchart: an app's parts, joined by what they take, have sent and are expected to send."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from postroom.admin.flowchart.chart import Chart, Kind, Line, Node
from postroom.admin.flowchart.code import messages_made_by
from postroom.items.hold import Hold, is_hold
from postroom.model.messages import Command, CommandFailed, Message, stored_name
from postroom.model.transport import without_secrets
from postroom.sagas.handler import SagaDeclaration
from postroom.sagas.saga import steps_of
from postroom.schedules.definition import Definition
from postroom.schedules.handler import ScheduleDeclaration
from postroom.slips.local import ActivityDeclaration
from postroom.slips.records import SlipCompleted, SlipFailed
from postroom.slips.state import REMOTE_STEP, SlipState, is_remote_step, step_name
from postroom.transports.forwarding import Forward
from postroom.views.follower import Follower
from postroom.wiring.declarations import Declared
from postroom.wiring.signatures import Signature, accepted, alternatives
from postroom.wiring.wiring import Wiring
from postroom.workflows.declaration import WorkflowDeclaration

_FAILED = stored_name(CommandFailed)
_MOST_SUBCLASSES = 3  # past this, one node stands for a base class of events


class Part(NamedTuple):
    node: Node
    accepts: tuple[type[Message], ...]
    functions: Sequence[Signature | None] = ()  # the user's code that it runs
    owner: type | None = None  # the class of those, if they are methods


def _parts_of(wiring: Wiring) -> Iterator[Part]:
    """The app's handlers and read models as nodes.

    A saga gets one node for each step, starting steps first, since one node would have too many edges.
    """
    for declared in wiring.declared:
        if not declared.module.is_built_in:
            for part in _handler_parts(declared):
                part.node.module = declared.module.name
                yield part
    for each in wiring.services:
        if isinstance(each, Follower):
            node = Node("view", each.name, each.name, each.model.kind, wiring.service_modules[each.name])
            node.messages = tuple(name for name, cls in wiring.types.items() if issubclass(cls, each.accepts))
            yield Part(node, each.accepts)


def _handler_parts(declared: Declared) -> Iterator[Part]:
    name, source, module = declared.name, declared.source, declared.module.name
    if isinstance(source, SagaDeclaration):
        for method, (_, step) in sorted(steps_of(source.cls).items(), key=lambda each: not each[1][1].starts):
            node = Node("saga", name, method, f"{name} saga{' starts' * step.starts}", role=method)
            yield Part(node, accepted(name, step.signature, [], position=1), [step.signature], source.cls)
    elif isinstance(source, ActivityDeclaration):
        activity = source.activity
        returns = activity._run.returns(Hold=Hold)
        holds = activity._answered or any(map(is_hold, alternatives(returns)))
        slip, _, label = name.removeprefix("app://").rpartition("/")
        node = Node("person" if holds else "step", name, label or name, f"{slip} step".strip())
        node.messages = (name, *declared.handler.aliases)
        yield Part(node, (), [activity._run, activity._answered])
    elif isinstance(source, WorkflowDeclaration):
        definition = source.definition([])
        node = Node("workflow", name, name.removeprefix(f"{module}."), "workflow")
        yield Part(node, (*definition.commands, *definition.receives), [source.signature])
    elif isinstance(source, Forward):
        label = without_secrets(source._to) if isinstance(source._to, str) else name
        yield Part(Node("forward", name, label, "forward"), declared.accepts)
    else:
        caption = module if name.startswith(f"{module}.") else "handler"
        if batch := declared.handler.batch:
            caption += f", batches of {batch:,}"
        node = Node("handler", name, name.removeprefix(f"{module}."), caption)
        yield Part(node, declared.accepts, [source.signature])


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
    """Builds a Chart. Call `observe` for what the log shows, then the `expect` methods, and then `finish`."""

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._chart = Chart(wiring.app)
        self._parts: dict[str, list[Part]] = {}
        for part in _parts_of(wiring):
            self._parts.setdefault(part.node.name, []).append(part)
            self._chart.nodes.append(part.node)
        self._names = {alias: each.name for each in wiring.handlers.values() for alias in each.aliases}
        self._message_names = defaultdict(list)
        for name, cls in wiring.types.items():
            self._message_names[stored_name(cls)].append(name)
        self._activities = {
            each.name: each.source.activity
            for each in wiring.declared
            if isinstance(each.source, ActivityDeclaration)
        }
        self._found: dict[str, Node] = {}
        self._failures: dict[Node, Node] = {}  # each with its command
        self.entries = {name: parts[0].node for name, parts in self._parts.items()}
        self.schedules = {
            each.name: self.add_schedule(each.name, each.definition, module.name)
            for module in wiring.modules
            for each in module.handlers
            if isinstance(each, ScheduleDeclaration)
        }

    def add_schedule(self, name: str | None, definition: Definition, module: str) -> Node:
        """Without a name, the node stands for all the schedules of its message that were set at run time."""
        if name is None:
            node = Node("schedule", definition.message, "many schedules", "set at run time", module, "many")
        else:
            node = Node("schedule", name, name, str(definition.recurrence), module)
        node = self._add(node)
        self._chart.connect(node, self._message(definition.message, definition.kind))
        return node

    def counter_of(self, handler: str, message: str, *, undoes: bool) -> Node | None:
        """The node that counts a message for a handler. That is empty for a command that is not routed."""
        if not handler and (routes := self._wiring.routes.get(message)):
            handler = routes[0].name
        handler = self._names.get(handler, handler)
        return self._step(handler, undoes) or self.consumer(handler, message) or self.entries.get(handler)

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
                self._chart.connect(source, self._failure(self._message(seen.cause, "command")), "failure")
        elif not self._is_hidden(seen.name):
            message = self._message(seen.name, "command" if seen.kind == "command" else "event")
            if seen.delayed:
                message.caption = f"delayed {message.kind}"
            self._chart.connect(source, message, line)

    def expect_slip(self, slip: SlipState) -> None:
        """Adds the way of a slip through all its routes, and the ways that a failure would take."""
        completed, failed = (
            None if slip.caller else self._message(stored_name(cls), "event")  # a caller gets a reply instead
            for cls in (SlipCompleted, SlipFailed)
        )
        on_error = self._step(step_name(slip.on_error.uri), False) if slip.on_error else None
        routes = [*slip.routes, *filter(None, [slip.on_complete])]
        steps = [self._step(step_name(route.uri), False) for route in routes]
        undo = failed  # where undoing would begin
        for step, following in pairwise([*steps, completed]):
            if step is None:
                continue
            activity, own = self._activities.get(step.name), None
            if activity and activity._undo and (activity._even_if_failed or following is not completed):
                own = self._step(step.name, True)
            self._expect(step, following)
            self._expect(step, on_error, "failure")
            self._expect(on_error or step, own if activity and activity._even_if_failed else undo, "failure")
            self._expect(own, undo)
            undo = own or undo

    def expect_from_code(self) -> None:
        """Adds the messages that each part's code makes, and the failures that a saga has a step for."""
        for node, _, functions, owner in (part for parts in self._parts.values() for part in parts):
            for signature in filter(None, functions):
                for cls in messages_made_by(signature._written, owner):
                    if not self._is_hidden(name := stored_name(cls)):
                        kind: Kind = "command" if issubclass(cls, Command) else "event"
                        self._expect(node, self._message(name, kind))
        for sender, command in list(self._chart.edges):
            if sender.kind == "saga" and command.kind == "command":
                hears = any(CommandFailed in part.accepts for part in self._parts[sender.name])
                if hears and (handler := self.counter_of("", command.name, undoes=False)):
                    self._expect(handler, self._failure(command), "failure")

    def _expect(self, source: Node | None, target: Node | None, line: Line = "flow") -> None:
        if source and target:
            self._chart.expect(source, target, line)

    def finish(self) -> Chart:
        for node, accepts, *_ in (part for parts in self._parts.values() for part in parts):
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
        base, names = stored_name(cls), tuple(n for each in sorted(family) for n in self._message_names[each])
        return [
            self._add(
                Node("event", base, f"any {base}", f"{len(family)} kinds of event", "", "family", names)
            )
        ]

    def _step(self, name: str, undo: bool) -> Node | None:
        """The node of an activity, or None.

        An undo has its own node, so that a slip reads in one direction.
        """
        role = "undo" if undo else ""
        if is_remote_step(name):
            names = tuple(filter(is_remote_step, self._wiring.routes))
            label = "undo in another service" if undo else "another service"
            node = self._add(Node("forward", REMOTE_STEP, label, "step", self._wiring.app, role, names))
            if not undo:
                self.entries[REMOTE_STEP] = node
            return node
        step = self.entries.get(self._names.get(name, name))
        if step is None or step.kind not in ("step", "person"):
            return None
        if undo:
            label = f"undo {step.label}"
            return self._add(Node("step", step.name, label, step.caption, step.module, role, step.messages))
        return step

    def _message(self, name: str, kind: Kind) -> Node:
        if cls := self._wiring.types.get(name):
            name = stored_name(cls)
        names = tuple(dict.fromkeys([name, *self._message_names.get(name, ())]))
        return self._add(Node(kind, name, name, kind, messages=names))

    def _failure(self, command: Node) -> Node:
        node = Node("event", command.name, f"{command.label} failed", "event", role="failure")
        node.messages, node.commands = (_FAILED,), command.messages
        node = self._add(node)
        self._failures[node] = command
        return node

    def _add(self, node: Node) -> Node:
        """Adds the node, or gives the one that has its key already."""
        if self._found.setdefault(node.key, node) is node:
            self._chart.nodes.append(node)
        return self._found[node.key]

    def _is_hidden(self, name: str) -> bool:
        """Whether to leave a message out: postroom's own commands, and the steps of removed activities."""
        return name.startswith(("postroom.", "app://"))
