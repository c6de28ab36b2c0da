"""The nodes that an app declares, each with the classes of message that it takes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from postroom.engine.wiring.declarations import Declared
from postroom.engine.wiring.functions import accepted
from postroom.engine.wiring.wiring import Wiring
from postroom.graph.chart import Node
from postroom.model.annotations import signature_of
from postroom.model.messages import Message
from postroom.model.transport import without_secrets
from postroom.sagas.steps import steps_of
from postroom.slips.performing.local import ActivityDeclaration
from postroom.transports.forwarding import Forward
from postroom.views.follower import Follower

_OWN_MODULE = "postroom.slips"


class Part(NamedTuple):
    node: Node
    accepts: tuple[type[Message], ...]


def parts_of(wiring: Wiring) -> Iterator[Part]:
    """A saga is one part for each step, with those that start it first. As one, it would be a knot."""
    for declared in wiring.declared:
        if declared.module.name != _OWN_MODULE:
            yield from _handler_parts(declared)
    for service in wiring.services:
        if isinstance(service, Follower):
            yield Part(Node("view", service.name, service.name, service.model.kind), service.accepts)


def _handler_parts(declared: Declared) -> Iterator[Part]:
    name, source, module = declared.name, declared.source, declared.module.name
    if saga := declared.handler.saga:
        for method, (_, step) in sorted(steps_of(saga).items(), key=lambda each: not each[1][1].starts):
            caption = f"{name} saga{' starts' * step.starts}"
            yield Part(Node("saga", name, method, caption), accepted(name, step.signature, [], position=1))
    elif isinstance(source, ActivityDeclaration):
        activity = source.activity
        returns = signature_of(activity._run.function).return_annotation
        holds = activity._answered or re.search(r"\bHold\b", str(returns))
        slip, _, label = name.removeprefix("app://").rpartition("/")
        yield Part(Node("person" if holds else "step", name, label or name, f"{slip} step".strip()), ())
    elif isinstance(source, Forward):
        label = without_secrets(source._to) if isinstance(source._to, str) else name
        yield Part(Node("forward", name, label, "forward"), declared.accepts)
    else:
        own = name.startswith(f"{module}.")
        yield Part(
            Node("handler", name, name.removeprefix(f"{module}."), module if own else "handler"),
            declared.accepts,
        )
