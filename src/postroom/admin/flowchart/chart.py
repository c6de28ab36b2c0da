"""A flowchart's nodes and edges, and the smaller charts that are made from the whole."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

Kind = Literal[
    "command",
    "event",
    "handler",
    "saga",
    "workflow",
    "step",
    "person",
    "view",
    "forward",
    "schedule",
    "module",
]
Line = Literal["flow", "failure", "feed"]
WorkState = Literal["waiting", "under way", "dead"]
Word = Literal[WorkState, "behind", "to do", "stuck", "paused", "stopped", "stalled"]

MESSAGE_KINDS = ("command", "event")
ALARMS = ("dead", "stuck", "stopped", "stalled")


class Badge(NamedTuple):
    word: Word
    number: int | None = None
    subject: str = ""  # the name or URI that it concerns, if that is not the node's

    def __str__(self) -> str:
        return self.word if self.number is None else f"{self.number:,} {self.word}"


class Work(NamedTuple):
    """Unfinished deliveries and unrouted messages that are counted together."""

    state: WorkState
    handler: str  # empty for a command that is not routed yet
    message: str
    undoes: bool


@dataclass(eq=False, slots=True)
class Node:
    kind: Kind
    name: str  # as it is stored: that of a message, a handler, a read model or a schedule
    label: str
    caption: str  # the small line above the label
    module: str = ""  # a message has none
    role: str = (
        ""  # tells apart the nodes of one name: a saga's method, "undo", "failure", "family" or "many"
    )
    messages: tuple[str, ...] = ()  # the stored names, former ones too, that it stands for or follows
    commands: tuple[str, ...] = ()  # for a failure, the stored names of its command
    work: Counter[Work] = field(default_factory=Counter)
    marks: list[Badge] = field(default_factory=list)

    @property
    def key(self) -> str:
        """Its name in a URL, which stays the same as the chart changes."""
        space = "message" if self.kind in MESSAGE_KINDS else self.kind if self.kind in _OWN_NAMES else "part"
        return f"{space}:{self.role}:{self.name}"

    @property
    def badges(self) -> list[Badge]:
        totals: Counter[WorkState] = Counter()
        for work, count in self.work.items():
            totals[work.state] += count
        return [Badge(state, totals[state]) for state in sorted(totals, reverse=True)] + self.marks


_OWN_NAMES = ("schedule", "module")  # which a handler may have too


@dataclass(slots=True)
class Chart:
    app: str
    nodes: list[Node] = field(default_factory=list)
    edges: dict[tuple[Node, Node], Line] = field(default_factory=dict)
    expected: set[tuple[Node, Node]] = field(default_factory=set)  # edges that the log does not show
    module: str = ""  # the one that it is focused on

    def connect(self, source: Node, target: Node, line: Line = "flow") -> None:
        """Adds an edge. An ordinary edge between the same nodes wins over a failure's."""
        if source is not target and self.edges.get((source, target)) != "flow":
            self.edges[source, target] = line

    def expect(self, source: Node, target: Node, line: Line = "flow") -> None:
        """Adds an edge that has not been seen. Call it after `connect`, whose edges it leaves alone."""
        if source is not target and (source, target) not in self.edges:
            self.edges[source, target] = line
            self.expected.add((source, target))

    @property
    def modules(self) -> list[str]:
        return list(dict.fromkeys(node.module for node in self.nodes if node.module))

    def of_module(self, module: str) -> "Chart":
        """A module's parts, and whatever leads directly to or from one."""
        own = {node for node in self.nodes if node.module == module}
        edges = {edge: line for edge, line in self.edges.items() if not own.isdisjoint(edge)}
        return replace(self._part(own.union(*edges), edges), module=module)

    def following(self, start: Node) -> "Chart":
        """A node and all that it leads to. An event also leads to the nodes of its base classes."""
        edges = self._with_families()
        targets = defaultdict(list)
        for source, target in edges:
            targets[source].append(target)
        reached, pending = {start}, [start]
        while pending:
            found = set(targets[pending.pop()]) - reached
            reached |= found
            pending += found
        part = self._part(reached, {edge: line for edge, line in edges.items() if edge[0] in reached})
        part.nodes.sort(key=lambda node: node is not start)  # a cycle is laid out from its first node
        return part

    def by_module(self) -> "Chart":
        """One node for each module, with its parts' work and alarms, and an edge where messages cross."""
        parts = defaultdict(list)
        for node in self.nodes:
            parts[node.module].append(node)
        modules = {name: _module_node(name, parts[name]) for name in self.modules}
        chart, edges = Chart(self.app, list(modules.values())), self._with_families()
        senders: defaultdict[Node, set[str]] = defaultdict(set)
        for source, target in sorted(edges, key=lambda edge: not edge[0].module):
            if not target.module:
                senders[target] |= {source.module} if source.module else senders[source]
        for source, target in edges:
            if target.module:
                for sender in [source.module] if source.module else sorted(senders[source]):
                    chart.connect(modules[sender], modules[target.module])
        return chart

    def _with_families(self) -> dict[tuple[Node, Node], Line]:
        """The edges, and one from each event to the nodes that stand for its base classes."""
        edges = dict(self.edges)
        for family in (node for node in self.nodes if node.role == "family"):
            names = set(family.messages)
            for node in self.nodes:
                if node.kind == "event" and node.role != "family" and node.messages[0] in names:
                    edges[node, family] = "flow"
        return edges

    def _part(self, nodes: Collection[Node], edges: dict[tuple[Node, Node], Line]) -> "Chart":
        return Chart(self.app, [n for n in self.nodes if n in nodes], edges, self.expected & edges.keys())


def _module_node(name: str, parts: list[Node]) -> Node:
    node = Node("module", name, name, f"module of {len(parts):,} part{'s' * (len(parts) != 1)}", name)
    for part in parts:
        node.work.update(part.work)
    words = {mark.word for part in parts for mark in part.marks}
    node.marks = [Badge(word) for word in ("stopped", "stuck", "stalled", "paused") if word in words]
    return node


def printable(text: str) -> str:
    """The text, with escapes for what XML or a terminal could not show."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
