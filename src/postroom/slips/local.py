"""Turns activities into handlers, one for each, named by its URI."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, get_origin

from pydantic_core import from_json

from postroom.engine.attempt import Attempt, HandlerStep
from postroom.engine.errors import PermanentFailure
from postroom.items.documents import is_record
from postroom.items.hold import Hold, holds_made, is_hold
from postroom.items.records import Item
from postroom.model.codec import codec_for
from postroom.model.envelope import Envelope
from postroom.model.errors import ConfigurationError, InvalidMessage, Reject, nearest
from postroom.model.values import fields_of
from postroom.slips.activity import Activity, Resume
from postroom.slips.state import SlipState, StepCommand, Task, needs_document, step_class
from postroom.slips.state_machine import UndoPolicy
from postroom.slips.steps import ActivityResult, RouteStep, UnreadableDocument
from postroom.telemetry.redaction import with_advice
from postroom.wiring.declarations import Declarations
from postroom.wiring.handlers import Handler, check_by_fields, computed_keys
from postroom.wiring.injection import Injector
from postroom.wiring.invocation import Invocation
from postroom.wiring.signatures import EMPTY, Signature, alternatives, spelled, unresolved

_AS_GIVEN = ("retry", "timeout", "queue", "hold_keys", "aliases", "priority", "fair_by", "limits", "pure")
_RETURNS = (
    "An activity changes its document in place, and returns None, Hold(...) or, on the error route only, "
    "Resume()."
)
_SKIPS_THE_PERSON = (
    "which would skip the person. Write `return Hold(...)`. If it holds only at times, annotate it "
    "`-> Hold | None`, and make the Hold only where it is returned."
)


class _Function(NamedTuple):
    invocation: Invocation
    document: type
    always_holds: bool


class LocalRoute:
    """Performs a route by calling an activity's functions."""

    def __init__(self, activity: Activity, module: Declarations, injector: Injector) -> None:
        self.uri = activity.uri
        self.undo_policy = UndoPolicy(activity._undo is not None, activity._even_if_failed)
        self.forms: list[type] = []  # the classes that `answered` takes
        self.needs_document = True
        self._functions: dict[Task, _Function] = {}
        roles: dict[Task, Signature | None] = {
            "run": activity._run,
            "answer": activity._answered,
            "undo": activity._undo,
        }
        behaviors = activity._options.get("behaviors", ())
        for task, signature in roles.items():
            if signature:
                leading = 2 if task == "answer" else 1
                classes = _leading(self.uri, signature, leading, injector.mistakes)
                self.forms += classes[1:]
                invocation = injector.bind(self.uri, signature, module, leading=leading, behaviors=behaviors)
                # A behavior may answer in the function's place.
                always_holds = is_hold(signature.returns(Hold=Hold)) and not invocation._behaviors
                self._functions[task] = _Function(invocation, classes[0], always_holds)

    def form(self, item: Item) -> type | None:
        """The class of an item's answer, if this code has it. A lone class may have been renamed."""
        named = [each for each in self.forms if each.__name__ == item.form_name]
        return next(iter(named or (self.forms if len(self.forms) == 1 else ())), None)

    def keys(
        self, compute: Callable[[Any, Envelope], Iterable[str]]
    ) -> Callable[[Any, Envelope], Iterable[str]]:
        def of_step(command: StepCommand, envelope: Envelope) -> Iterable[str]:
            document = self.document_of(command)
            return () if document is None else compute(document, envelope)

        return of_step

    @property
    def document_class(self) -> type:
        return self._functions["run"].document

    def document_class_of(self, task: Task) -> type | None:
        """The class as which this task's function takes the document, or None if there is no function."""
        return self._functions[task].document if task in self._functions else None

    def document_of(self, command: StepCommand) -> Any:
        """The document that a step carries, or None if the step will call no function."""
        if command.task in ("decline", "deadline"):
            return None
        if carried := command.carried:
            return carried.read(self.document_class)
        return None if self.needs_document else {}  # see RouteStep.run

    async def perform(self, task: Task, state: SlipState, attempt: Attempt) -> ActivityResult:
        function = self._functions.get(task)
        if function is None:
            if task == "answer" and state.item and state.item.form:  # other code opened it; it opens again
                raise Reject(f"The answer cannot be taken yet. {self._unread(state.item.form_name)}")
            return ActivityResult(state.document)
        try:
            document, unknown = state.document.read_to_change(function.document)
        except InvalidMessage as error:
            raise UnreadableDocument(f"The document does not fit {self.uri}. {error}") from error
        leading = (document, self._answer(state)) if task == "answer" else (document,)
        attributes = set(getattr(document, "__dict__", ()))
        holds: list[Hold] = []
        holds_made.set(holds)  # each delivery has a task of its own, so no other sees this
        returned = await function.invocation.run_with(leading, document, attempt)
        resume = returned is Resume or isinstance(returned, Resume)
        if task != "undo" and not (
            returned is None or isinstance(returned, Hold) or (resume and state.stage == "error")
        ):
            raise with_advice(
                PermanentFailure(
                    f"{self.uri} returned {'Resume' if resume else f'{returned!r:.80}'}. {_RETURNS}"
                ),
                f"{self.uri} returned {'Resume' if resume else f'a {type(returned).__name__}'}. {_RETURNS}",
            )
        if returned is None and task != "undo" and (function.always_holds or holds):
            cause = "made a Hold" if holds else "is annotated `-> Hold`"
            raise with_advice(PermanentFailure(f"{self.uri} {cause} but returned None, {_SKIPS_THE_PERSON}"))
        if (
            task != "undo"
            and isinstance(returned, Hold)
            and returned.form
            and "answer" not in self._functions
        ):
            raise with_advice(PermanentFailure(self._unread(returned.form.__name__)))
        self._require_no_new(document, attributes)
        try:
            changed = state.document.changed_to(document, unknown)
        except InvalidMessage as error:
            raise PermanentFailure(f"{self.uri} left a document that cannot be stored. {error}") from error
        if task == "undo":
            return ActivityResult(changed)
        return ActivityResult(changed, returned if isinstance(returned, Hold) else None, resume)

    def _unread(self, form: str | None) -> str:
        return (
            f"{self.uri} holds with the form {form} but has no `answered` function, so even a no "
            "would complete the step. Add one with `@<activity>.answered`, or hold without a form."
        )

    def _require_no_new(self, document: object, attributes: set[str]) -> None:
        """Fail if the activity set an attribute that would not be stored, unless it is private or a cache."""
        for name in getattr(document, "__dict__", {}).keys() - attributes:
            cls, fields = type(document), fields_of(document) or {}
            if not (name in fields or name.startswith("_") or hasattr(cls, name)):
                raise with_advice(
                    PermanentFailure(
                        f"{self.uri} set {name!r}, which is not a field of {cls.__name__} and would not be "
                        f"stored.{nearest(name, fields) or ' Make it a field.'}"
                    )
                )

    def _answer(self, state: SlipState) -> object:
        item = state.item
        assert item
        if item.answer is None:
            return None
        form = self.form(item)
        try:
            return codec_for(form).parse(item.answer) if form else from_json(item.answer)
        except InvalidMessage as error:  # whoever took the answer may have had only the schema
            raise Reject(str(error)) from error


class LocalRouteStep(RouteStep):
    def __init__(self, route: LocalRoute) -> None:
        super().__init__()
        self.route = route
        self.undo_policy = route.undo_policy

    def perform(self, task: Task, state: SlipState, attempt: Attempt) -> Awaitable[ActivityResult]:
        return self.route.perform(task, state, attempt)


@dataclass(frozen=True, slots=True)
class ActivityDeclaration:
    activity: Activity

    @property
    def signature(self) -> Signature:
        return self.activity._run

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler[HandlerStep]]:
        uri, options = self.activity.uri, self.activity._options
        route, keys = LocalRoute(self.activity, module, injector), options["keys"]
        compute = computed_keys(uri, keys, injector.mistakes) if callable(keys) else lambda *_: keys
        handler = Handler(
            name=uri,
            accepts=(step_class(uri, options["aliases"]),),
            new_step=partial(LocalRouteStep, route),
            compute_keys=route.keys(compute) if keys else None,
            has_keys_function=callable(keys),
            by_subject=route.document_of,
            **{option: options[option] for option in _AS_GIVEN if option in options},
        )
        route.needs_document = needs_document(handler)
        if route.document_class is not dict:
            injector.mistakes.extend(check_by_fields(handler, [route.document_class]))
        yield handler


def _leading(uri: str, signature: Signature, count: int, mistakes: list[str]) -> list[type]:
    """The document's class, and then those of the answer."""
    owner, parameters = f"{signature.name} of {uri}", signature.parameters()[:count]
    example = f"`def {signature.name}(document: Order{', answer: Approval' * (count - 1)})`"
    if len(parameters) < count or not all(each.positional for each in parameters):
        mistakes.append(f"{owner} lacks a positional parameter. Begin it as in {example}.")
        return [dict]
    mistakes += [unresolved(owner, each) for each in parameters if each.error]
    first, *answers = ([get_origin(m) or m for m in alternatives(each.annotation)] for each in parameters)
    if not (len(first) == 1 and (first[0] is dict or is_record(first[0]))):
        annotation = parameters[0].annotation
        if not parameters[0].error:
            mistakes.append(
                f"Parameter {parameters[0].name!r} of {owner} "
                f"{'has no annotation' if annotation is EMPTY else f'names {spelled(annotation)}'}. It takes "
                f"the document: annotate it with one dataclass or pydantic model, or dict, as in {example}."
            )
        first = [dict]
    classes = [*first, *(each for members in answers for each in members if is_record(each))]
    for cls in filter(is_record, classes):
        try:
            codec_for(cls)
        except ConfigurationError as error:
            mistakes.append(f"{owner} cannot take {cls.__name__}: {error}")
    return classes
