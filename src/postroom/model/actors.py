"""A person or a service, with the groups that it is in."""

from collections.abc import Iterable
from dataclasses import dataclass

from postroom.model.envelope import check_text
from postroom.model.errors import InvalidMessage, PostroomError


class Forbidden(PostroomError):
    """The actor is not among those who may send this."""


@dataclass(frozen=True, init=False, slots=True)
class Actor:
    """Someone who may see and decide only the work items that are assigned to their name or their groups.

    Give one to the worklist for a user of your own pages, or return one from `authenticate`. Names and groups
    are compared exactly. One that cannot be stored raises `InvalidMessage`.
    """

    name: str
    """What histories and envelopes record."""
    groups: frozenset[str]
    """The names of its groups."""

    def __init__(self, name: str, groups: Iterable[str] = ()) -> None:
        if isinstance(groups, str | bytes) or not isinstance(groups, Iterable):
            raise InvalidMessage(f"groups must be a list of names, as in ['pickers'], not {groups!r:.80}.")
        object.__setattr__(self, "name", check_text("An actor's name", name))
        object.__setattr__(self, "groups", frozenset(check_text("A group's name", each) for each in groups))

    @property
    def _names(self) -> frozenset[str]:
        """Each name by which an assignee or a list of senders may mean this actor."""
        return self.groups | {self.name}


def actor_name(actor: str | Actor) -> str:
    return actor.name if isinstance(actor, Actor) else check_text("actor", actor)
