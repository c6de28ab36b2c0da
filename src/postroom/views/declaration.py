"""Checks a View class at start-up."""

import dataclasses
from collections.abc import Iterator

from postroom.engine.wiring.declarations import Declarations
from postroom.engine.wiring.folds import check_by, folds_of, picked_by
from postroom.engine.wiring.injection import Injector
from postroom.engine.wiring.states import check_state
from postroom.engine.wiring.unmarked import warn_of_unmarked
from postroom.model.errors import ConfigurationError, PostroomError
from postroom.model.messages import Event, Message
from postroom.views.documents import ViewDocuments
from postroom.views.follower import Follower
from postroom.views.view import View


@dataclasses.dataclass(frozen=True, slots=True)
class ViewDeclaration:
    cls: type[View]

    def __post_init__(self) -> None:
        if not (isinstance(self.cls, type) and issubclass(self.cls, View)):
            raise ConfigurationError(f"view takes a subclass of View, not {self.cls!r:.80}.")

    def service(self, module: Declarations, injector: Injector) -> Follower:
        accepts: tuple[type[Message], ...] = ()
        try:
            accepts = tuple(folds_of(self.cls).methods)
            injector.mistakes.extend(_mistakes(self.cls))
        except PostroomError as error:
            injector.mistakes.append(str(error))
        return Follower(ViewDocuments(self.cls, accepts))


def _mistakes(cls: type[View]) -> Iterator[str]:
    name, methods = cls.__name__, folds_of(cls).methods
    if not methods:
        yield f"The view {name} applies no event. Mark a method with @applies."
    for event, method in methods.items():
        yield from check_by(f"{name}.{method.__name__}", picked_by(method), event)
    warn_of_unmarked(cls, methods, Event, "@applies")
    yield from check_state(cls, View)
