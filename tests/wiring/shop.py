"""Messages and shorthands that the wiring tests share."""

from dataclasses import dataclass

import pytest

from postroom.model.errors import ConfigurationError
from postroom.model.messages import Command, Event


@dataclass
class Place(Command):
    order: str = "A1"


@dataclass
class Cancel(Command):
    order: str = "A1"


@dataclass
class Placed(Event):
    order: str = "A1"


@dataclass
class Shipped(Event):
    order: str = "A1"


def wired(app, *included, overrides=None):
    app.include(*included)
    return app._wire(overrides)


def mistakes(app, *included):
    with pytest.raises(ConfigurationError) as raised:
        wired(app, *included)
    return str(raised.value)


def routed(wiring, name):
    return [handler.name for handler in wiring.routes[name]]
