"""Replaces the marked values of some subjects in pieces of stored JSON."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic_core import ValidationError, from_json, to_json

from postroom.admin.erasure.classes import Classes, document_marks_of, marks_of, result_marks_of
from postroom.admin.erasure.texts import Texts
from postroom.model.codec import codec_for
from postroom.model.errors import ConfigurationError, describe
from postroom.model.messages import Message, stored_name, stored_names, stored_version
from postroom.model.personal import Found, Marks

_FEW = 20  # up to so many ids, looking for each in the text costs less than parsing it
Payload = tuple[str, int]  # JSON, and the version of its class


class Replaced(NamedTuple):
    subject: str
    name: str  # the stored name of its class
    value: Any
    erased: Any


class Unreadable(Exception):
    """It is of a newer version than this code has, or its `upcast` or a `by` has failed."""


class Redactor:
    """Erases the values of the subjects `ids`, or of all if that is None, and strikes `texts` from reasons.

    It lists what it has replaced in `replaced`. What it does not change, it returns as it was.
    """

    def __init__(
        self, classes: Classes, kind: str, ids: Collection[str] | None, texts: Texts | None = None
    ) -> None:
        self.classes = classes
        self.replaced: list[Replaced] = []
        self.kept: Texts | None = None  # not to be struck, as they are also another subject's
        self.slips: Collection[str] = ()  # those that lose values, and whose work items so lose their digests
        self._kind, self._ids, self._texts = kind, ids, texts

    def reason(self, text: str) -> str:
        return self._texts.strike(text, self.kept) if self._texts and text else text

    def stored(self, base: type, name: str, payload: Payload, owner: str | None = None) -> Payload:
        """A message or a state. One that changes is upcast, since only today's class has the marks."""
        cls = self.classes.named(base, name)
        if cls is None or self._kind not in (marks := marks_of(cls)).kinds:
            return payload
        text, version = payload
        if version == stored_version(cls) and self._is_unconcerned(marks, text, owner):
            return payload
        holder = [_current(cls, payload)]
        if not self._erase(marks, stored_name(cls), holder, owner, None):
            return payload
        return to_json(holder[0]).decode(), stored_version(cls)

    def in_former_shape(self, text: str) -> str:
        """JSON that must keep its old version, without the values that were just replaced in its upcast."""

        def without(data: Any) -> Any:
            for each in self.replaced:
                if type(data) is type(each.value) and data == each.value:
                    return each.erased
            if isinstance(data, dict):
                return {key: without(value) for key, value in data.items()}
            return list(map(without, data)) if isinstance(data, list) else data

        return to_json(without(from_json(text))).decode()

    def result(self, name: str, text: str | None, command: Payload | None) -> str | None:
        """The result of a command, which encloses it."""
        cls = self.classes.named(Message, name) if text else None
        if text is None or cls is None or self._kind not in (marks := result_marks_of(cls)).kinds:
            return text
        holder, outer = [from_json(text)], _current(cls, command) if command else None
        is_changed = self._erase(marks, stored_name(cls), holder, None, outer)
        return to_json(holder[0]).decode() if is_changed else text

    def document(
        self,
        data: dict[str, Any],
        owner: str,
        name: str = "",
        version: int | None = None,
        outer: Mapping[str, Any] | None = None,
    ) -> tuple[dict[str, Any], int | None]:
        """A document, or the answer to the document `outer`, with its version.

        It is read as its own class and as those of activities. If its class is not on record, it is read as
        every class that has marks. The first class that marks a field says what is written there.
        """
        own = [cls for cls in self.classes.documents if name in stored_names(cls)][:1]
        classes = [*own, *self.classes.activity_documents] if name else self.classes.documents
        if not classes:
            return data, version
        text, before = to_json(data).decode(), len(self.replaced)
        holder = [_current(own[0], (text, version)) if own and version else from_json(text)]
        claimed: set[tuple[int, str | int]] = set()
        for cls in dict.fromkeys(classes):
            with suppress(*(() if cls in own else (Unreadable, ConfigurationError))):
                self._erase(document_marks_of(cls), name or stored_name(cls), holder, owner, outer, claimed)
        if len(self.replaced) == before:
            return data, version
        return holder[0], stored_version(own[0]) if own and version else version

    def answer(
        self, text: str, owner: str, document: Mapping[str, Any], name: str = "", version: int | None = None
    ) -> tuple[str, int | None]:
        """As `document`, for the JSON of an answer."""
        data = None
        with suppress(ValueError):
            data = from_json(text)
        if not isinstance(data, dict):
            return self.reason(text), version
        changed, version = self.document(data, owner, name, version, document)
        return text if changed is data else to_json(changed).decode(), version

    def _is_unconcerned(self, marks: Marks, text: str, owner: str | None) -> bool:
        ids = self._ids
        if ids is None or len(ids) > _FEW or not marks.names_subjects or owner in ids or "\\" in text:
            return False
        return not any(id in text for id in ids)

    def _erase(
        self,
        marks: Marks,
        name: str,
        holder: list[Any],
        owner: str | None,
        outer: Mapping[str, Any] | None,
        claimed: set[tuple[int, str | int]] | None = None,
    ) -> bool:
        try:
            found = [each for each in marks.find(holder, owner, outer) if each.kind == self._kind]
        except Exception as error:
            raise Unreadable(f"{name}: {type(error).__name__}") from error
        if claimed is not None:
            found = [each for each in found if (id(each.holder), each.key) not in claimed]
            claimed.update((id(each.holder), each.key) for each in found)
        if not (wanted := [each for each in found if self._is_wanted(each)]):
            return False
        was_readable = self._ids is not None and _refusal(marks, holder[0]) is None
        for each in wanted:
            self.replaced.append(Replaced(each.subject, name, each.holder[each.key], each.erased))
            each.holder[each.key] = each.erased
        if was_readable and (refusal := _refusal(marks, holder[0])):
            raise ConfigurationError(
                f"{name} would refuse its erased values: {refusal} Have it accept them, or give its marks "
                "values that fit, with erased=."
            )
        return True

    def _is_wanted(self, found: Found) -> bool:
        is_subject = self._ids is None or found.subject in self._ids
        return is_subject and found.holder[found.key] not in (found.erased, "")


def _current(cls: type, payload: Payload) -> Any:
    try:
        return from_json(codec_for(cls).upcast(*payload))
    except Exception as error:
        raise Unreadable(f"{stored_name(cls)} at version {payload[1]}") from error


def _refusal(marks: Marks, data: Any) -> str | None:
    try:
        marks.decode(data)
    except ValidationError as error:  # without the input, which may be personal
        return f"{error.errors()[0]['msg']}."
    except Exception as error:
        return f"{describe(error)}."
    return None
