"""Which class has the marks for a stored name, and the check of an app's marks."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from postroom.items.documents import is_record
from postroom.model.errors import ConfigurationError
from postroom.model.messages import Command, Stored, result_type, stored_names, subclasses
from postroom.model.personal import Marks, known_kinds
from postroom.slips.local import ActivityDeclaration
from postroom.wiring.signatures import alternatives
from postroom.wiring.wiring import Wiring


def marks_of(cls: type) -> Marks:
    return _cached(cls, "__personal__", lambda: Marks(cls, cls))


def result_marks_of(command: type) -> Marks:
    return _cached(
        command, "__personal_result__", lambda: Marks(result_type(command), command, outer=command)
    )


def document_marks_of(cls: type) -> Marks:
    """As a document or a form, whose answer is enclosed by its document."""
    return _cached(cls, "__personal_document__", lambda: Marks(cls, cls, is_enclosed=True))


def _cached(cls: type, attribute: str, make: Callable[[], Marks]) -> Marks:
    """Keeps the marks on the class, so that they go when it does."""
    marks: Marks | None = vars(cls).get(attribute)
    if marks is None:
        setattr(cls, attribute, marks := make())
    return marks


def has_kind(kind: str) -> bool:
    """Whether a class in this process has a mark of this kind."""
    if kind not in known_kinds():
        evaluate_all_marks()
    return kind in known_kinds()


def evaluate_all_marks() -> None:
    """As `evaluate_marks`, and also for every class that may be a slip's document."""
    evaluate_marks()
    for cls in filter(_may_be_document, subclasses(object)):
        with suppress(Exception):  # any library's dataclasses are among them
            document_marks_of(cls)


def evaluate_marks() -> None:
    """Makes the marks in quoted annotations, which otherwise do not exist until their class is first used."""
    for cls in filter(is_record, subclasses(Stored)):
        with suppress(Exception):  # a class that cannot be stored is reported where it is used
            marks_of(cls)
            if issubclass(cls, Command):
                result_marks_of(cls)


def check_marks(wiring: Wiring) -> None:
    """Raises one ConfigurationError with the mistakes in the marks of the app's classes."""
    classes = [*(shape.cls for shape in wiring.shapes), *_taken_by_activities(wiring, 0)]
    mistakes = [text for cls in classes for text in _mistakes(cls)]
    mistakes += [text for cls in _taken_by_activities(wiring, 1) for text in document_marks_of(cls).mistakes]
    if mistakes:
        raise ConfigurationError("\n".join(dict.fromkeys(mistakes)))


def _mistakes(cls: type) -> Iterator[str]:
    yield from marks_of(cls).mistakes
    if issubclass(cls, Command):
        yield from result_marks_of(cls).mistakes
        for label in (*marks_of(cls).without_by, *result_marks_of(cls).without_by):
            yield (
                f"{label} is marked Personal without `by`, but the command {cls.__name__} belongs to no "
                'aggregate, saga or view. Name the field with the subject\'s id, as in by="customer_id".'
            )


def _taken_by_activities(wiring: Wiring, position: int) -> list[type]:
    """The classes of their documents, which come first, or of their answers, which come second."""
    activities = [
        each.source.activity for each in wiring.declared if isinstance(each.source, ActivityDeclaration)
    ]
    functions = [each._answered for each in activities]
    functions += [] if position else [function for each in activities for function in (each._run, each._undo)]
    parameters = [each for function in functions if function for each in function.parameters()[position:][:1]]
    taken = [cls for each in parameters for cls in alternatives(each.annotation)]
    return [cls for cls in dict.fromkeys(taken) if is_record(cls)]


class Classes:
    """The classes that have marks of one kind.

    Nothing declares all that an app stores. So a name stands for the app's own class, and failing that for
    the last one of that name in this process.
    """

    def __init__(self, wiring: Wiring, kind: str) -> None:
        self._wiring, self._kind = wiring, kind
        self._named: dict[type, dict[str, type]] = {}
        self._marked: dict[tuple[type, str], type | None] = {}

    def named(self, base: type, name: str) -> type | None:
        """The subclass of `base` that is stored under this name, if it or its result has such marks."""
        if (base, name) not in self._marked:
            cls = self._names(base).get(name)
            self._marked[base, name] = cls if cls and self._is_marked(cls) else None
        return self._marked[base, name]

    def _names(self, base: type) -> dict[str, type]:
        if base not in self._named:
            own = [*(shape.cls for shape in self._wiring.shapes), *self._wiring.types.values()]
            classes = [cls for cls in (*subclasses(base), *own) if issubclass(cls, base) and is_record(cls)]
            self._named[base] = {name: cls for cls in classes for name in stored_names(cls)}
        return self._named[base]

    def _is_marked(self, cls: type) -> bool:
        result = result_marks_of(cls).kinds if issubclass(cls, Command) else ()
        if self._kind not in marks_of(cls).kinds and self._kind not in result:
            return False
        if mistakes := list(_mistakes(cls)):
            raise ConfigurationError("\n".join(mistakes))
        return True

    @cached_property
    def activity_documents(self) -> list[type]:
        return [cls for cls in _taken_by_activities(self._wiring, 0) if self._is_marked(cls)]

    @cached_property
    def documents(self) -> list[type]:
        """The classes that a document or a form may have. Those of the app's activities come first."""
        found = dict.fromkeys(self.activity_documents)
        others = [cls for cls in reversed(subclasses(object)) if _may_be_document(cls)]
        for cls in (
            *_taken_by_activities(self._wiring, 1),
            *sorted(others, key=lambda cls: issubclass(cls, Stored)),
        ):
            with suppress(Exception):  # any library's dataclasses are among them
                if self._kind in document_marks_of(cls).kinds:
                    found[cls] = None
        return list(found)


def _may_be_document(cls: Any) -> bool:
    package = str(getattr(cls, "__module__", "")).partition(".")[0]
    if package == "postroom" or package in sys.stdlib_module_names - {"types"}:
        return False
    return "__dataclass_fields__" in vars(cls) or "__pydantic_fields__" in vars(cls)
