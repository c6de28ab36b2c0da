"""What a slip or a workflow asks of a person."""

from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from datetime import datetime, timedelta
from typing import Any, Generic, get_origin

from typing_extensions import TypeVar

from postroom.items.forms import schema_of
from postroom.items.records import Item
from postroom.model.codec import codec_for
from postroom.model.durations import Duration, seconds
from postroom.model.envelope import check_options as check_send_options
from postroom.model.envelope import check_text, new_id
from postroom.model.errors import InvalidMessage, storable

T = TypeVar("T", default=Any)

_TITLE_LENGTH = 1000


# The Holds that the running activity has made, by which a forgotten `return` is noticed.
holds_made: ContextVar[list["Hold"]] = ContextVar("postroom holds")


class Hold(Generic[T]):
    """Describes a work item for a person. An activity returns it, and a workflow gives it to `Flow.ask`.

    What the activity did commits, and its keys are free while it waits. The slip is then only stored: it
    holds no task or connection. An argument that cannot be stored raises `InvalidMessage`.

    An activity that makes one, or is annotated `-> Hold`, fails if it returns None.
    """

    __slots__ = ("assignee", "deadline", "excluded", "form", "title")

    def __init__(
        self,
        form: type[T] | None = None,
        *,
        title: str = "",
        assignee: str | None = None,
        deadline: Duration | datetime | None = None,
        excluded: Sequence[str | None] = (),
    ) -> None:
        if form is not None:
            codec_for(form)
        if not isinstance(title, str):
            raise InvalidMessage(f"title must be a str, not {type(title).__name__}.")
        if deadline is not None:
            try:
                check_send_options({"at" if isinstance(deadline, datetime) else "delay": deadline})
            except InvalidMessage as error:
                raise InvalidMessage(f"The deadline {deadline!r:.80} cannot be kept: {error}") from None
        self.form = form
        """The dataclass or pydantic model of the answer. Without one, the item takes no answer."""
        self.title = storable(title, _TITLE_LENGTH)
        """What a list of work items shows. It is cut to 1,000 characters."""
        self.assignee = None if assignee is None else check_text("assignee", assignee)
        """The actor or group who may see and decide it, besides admins. Without one, only admins may."""
        self.excluded = _check_excluded(excluded)
        """The actors who can never claim or decide it, not as admins and not after a reassignment."""
        self.deadline = deadline
        """A duration from the end of the step, or a time with a zone. Missing it fails the step."""
        if (made := holds_made.get(None)) is not None:
            made.append(self)

    def _open(self, now: datetime) -> Item:
        kind: type | None = self.form
        form, name = (schema_of(kind), kind.__name__) if kind else (None, None)
        due = self._due(now)
        return Item(new_id(), self.title, form, name, self.assignee, due, now, excluded=self.excluded)

    def _due(self, now: datetime) -> datetime | None:
        if self.deadline is None or isinstance(self.deadline, datetime):
            return self.deadline and self.deadline.astimezone(now.tzinfo)
        return now + timedelta(seconds=seconds(self.deadline, "deadline"))


def _check_excluded(excluded: Sequence[str | None]) -> tuple[str, ...]:
    if isinstance(excluded, str | bytes) or not isinstance(excluded, Iterable):
        raise InvalidMessage(f"excluded must be a list of actors' names. Write excluded=[{excluded!r:.80}].")
    names = []
    for name in excluded:
        if name is None:
            raise InvalidMessage(
                "excluded holds None, so the one who is meant could still decide. If it stands for the "
                "actor of a message, send that message with actor=."
            )
        names.append(check_text("A name in excluded", name))
    return tuple(dict.fromkeys(names))


def is_hold(annotation: object) -> bool:
    """Whether it is `Hold`, with or without its form."""
    return (get_origin(annotation) or annotation) is Hold
