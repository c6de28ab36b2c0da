"""What `Module.workflow` declares, and its checks at the decorator and at start-up."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from postroom.engine.attempt import HandlerStep
from postroom.engine.early import check_wait
from postroom.model.arguments import check_flag, check_name
from postroom.model.errors import ConfigurationError, nearest
from postroom.model.messages import Command, Event
from postroom.wiring.declarations import Declarations
from postroom.wiring.folds import check_by, lacks_field, no_such_field
from postroom.wiring.handlers import Handler
from postroom.wiring.injection import Injector
from postroom.wiring.options import check_choice, check_options
from postroom.wiring.signatures import EMPTY, Signature, accepted
from postroom.wiring.wiring import Wiring
from postroom.workflows.definition import WorkflowDefinition
from postroom.workflows.flow import Flow
from postroom.workflows.handler import WorkflowStep, call_turn, fair_value, keys_of
from postroom.workflows.signals import internal_classes

_OF_A_HANDLER = ("name", "aliases", "retry", "queue", "priority", "fair_by", "behaviors")
_OWN = ("by", "receives", "wait", "unread", "again", "version")
_FOR_ITS_COMMANDS = ("keys", "limits", "timeout", "batch")

# The names of every function that was declared as a workflow, for an app that does not include its module.
_declared_names: WeakKeyDictionary[Callable[..., Any], tuple[str, ...]] = WeakKeyDictionary()


def check_workflow_options(options: Mapping[str, Any]) -> dict[str, Any]:
    for option in options:
        if option in _FOR_ITS_COMMANDS:
            raise ConfigurationError(
                f"A workflow has no option {option!r}, since it holds nothing between its turns. Give that "
                "to the handlers of the commands that it calls."
            )
    known = (*_OWN, *_OF_A_HANDLER)
    checked = check_options({name: value for name, value in options.items() if name not in _OWN}, known)
    receives, wait = options.get("receives", {}), check_wait(options.get("wait"))
    if not isinstance(receives, Mapping) or not all(map(_is_event_class, receives)):
        raise ConfigurationError(
            f"receives must map classes of events to the field with the run's id, not {receives!r:.80}. "
            'Write receives={Paid: "order_id"}.'
        )
    if wait is not None and not receives:
        raise ConfigurationError("wait is how long an early event waits for its run. Give receives= too.")
    again, version = options.get("again", False), options.get("version", 1)
    check_flag(again, "again")
    if type(version) is not int or not 1 <= version < 2**31:
        raise ConfigurationError(f"version must be a whole number from 1, not {version!r:.80}.")
    unread = check_choice(options.get("unread", "fail"), "unread", ("fail", "drop"))
    own = options.get("by"), dict(receives), wait, unread, again, version
    return {**checked, **dict(zip(_OWN, own, strict=True))}


def _is_event_class(cls: object) -> bool:
    return isinstance(cls, type) and issubclass(cls, Event)


@dataclass(frozen=True, slots=True)
class WorkflowDeclaration:
    """A function, its module's name, and its options as `check_workflow_options` returned them."""

    signature: Signature
    module: str
    options: Mapping[str, Any]

    def __post_init__(self) -> None:
        try:
            _declared_names[self.signature.function] = self.names
        except TypeError:  # it allows no weak reference, so only its own app can name it by the function
            return

    @property
    def names(self) -> tuple[str, ...]:
        name = self.options.get("name") or f"{self.module}.{self.signature.name}"
        return tuple(dict.fromkeys((name, *self.options.get("aliases", ()))))

    def definition(self, mistakes: list[str]) -> WorkflowDefinition:
        options, names = self.options, self.names
        return WorkflowDefinition(
            names,
            self.signature.function,
            accepted(names[0], self.signature, mistakes),
            options["by"],
            options["receives"],
            options["wait"],
            options["unread"] == "drop",
            options["again"],
            options["version"],
        )

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler[HandlerStep]]:
        options, definition = self.options, self.definition(injector.mistakes)
        injector.mistakes.extend(self._mistakes(definition))
        name, *aliases = definition.names
        around = injector.bind(name, Signature(call_turn), module, behaviors=options.get("behaviors", ()))
        fair_by = options.get("fair_by")
        yield Handler(
            name,
            tuple(aliases),
            (*definition.commands, *definition.receives, *internal_classes(definition.names)),
            partial(WorkflowStep, definition, around),
            compute_keys=partial(keys_of, definition),
            hold_keys=True,
            pure=True,
            suspends=definition.commands,
            fair_by=fair_by and partial(fair_value, fair_by, definition.commands),
            **{option: options[option] for option in ("retry", "queue", "priority") if option in options},
        )

    def _mistakes(self, definition: WorkflowDefinition) -> Iterator[str]:
        name, signature, fair_by = definition.name, self.signature, self.options.get("fair_by")
        example = f"`async def {signature.name}(command: PlaceOrder, flow: Flow)`"
        if signature.is_generator or not signature.is_async:
            yield f"The workflow {name} must be an `async def` with no `yield`, as in {example}."
        others = signature.parameters()[1:]
        if not (others and others[0].positional and others[0].annotation in (Flow, EMPTY)):
            yield f"The workflow {name} must take a Flow after its command, as in {example}."
        for parameter in others[1:]:
            if parameter.default is EMPTY:
                yield (
                    f"The workflow {name} asks for {parameter.name!r}, but is replayed, and so gets only its "
                    "command and its Flow. Move that work into a handler, and reach it with flow.call."
                )
        for cls in definition.commands:
            if not issubclass(cls, Command):
                yield (
                    f"The workflow {name} takes the event {cls.__name__}, but only a command starts a "
                    "workflow. Have a handler of the event send one."
                )
            yield from check_by(name, definition.by, cls)
            if isinstance(fair_by, str) and lacks_field(cls, fair_by):
                yield no_such_field(name, "fair_by", fair_by, cls)
        for cls, by in definition.receives.items():
            if by is None:
                yield f"{name} receives {cls.__name__} with no `by`. Give the field that holds the run's id."
            yield from check_by(f"{name}, for {cls.__name__} in receives,", by, cls)


def _declarations(wiring: Wiring) -> Iterator[WorkflowDeclaration]:
    return (each.source for each in wiring.declared if isinstance(each.source, WorkflowDeclaration))


def definitions(wiring: Wiring) -> dict[str, WorkflowDefinition]:
    """The app's workflows by name."""
    return {each.names[0]: each.definition([]) for each in _declarations(wiring)}


def is_declared(name: str) -> bool:
    """Whether any module of this process has a workflow of this name."""
    return any(name in names for names in list(_declared_names.values()))


def names_of(wiring: Wiring, workflow: object) -> tuple[str, ...]:
    """The name and the former names of a workflow that is given as its function, or by one of its names.

    A name that the app does not know is taken for another app's.
    """
    if isinstance(workflow, str):
        name = check_name(workflow, "A workflow's name")
        return next((each.names for each in _declarations(wiring) if name in each.names), (name,))
    for each in _declarations(wiring):
        if each.signature.function == workflow:
            return each.names
    try:
        return _declared_names[workflow]  # type: ignore[index]
    except (KeyError, TypeError):
        known = [each.names[0] for each in _declarations(wiring)]
        raise ConfigurationError(
            f"{workflow!r:.80} is not a workflow. Give a function that is marked with @app.workflow, or its "
            f"name.{nearest(getattr(workflow, '__name__', ''), known)}"
        ) from None
