"""Checks a Saga class at start-up, and makes it a handler."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet

from postroom.engine.calling.invocation import Invocation
from postroom.engine.wiring.declarations import Declarations
from postroom.engine.wiring.folds import check_by
from postroom.engine.wiring.functions import accepted
from postroom.engine.wiring.handlers import Handler
from postroom.engine.wiring.injection import Injector
from postroom.engine.wiring.signatures import Signature
from postroom.engine.wiring.states import check_state
from postroom.engine.wiring.unmarked import warn_of_unmarked
from postroom.engine.wiring.wiring import Wiring
from postroom.model.errors import ConfigurationError, PostroomError
from postroom.model.messages import Message, subclasses
from postroom.sagas.instances import names_of
from postroom.sagas.process import SagaHandler
from postroom.sagas.saga import Saga
from postroom.sagas.steps import StepMethod, steps_of

_registered: WeakSet[type] = WeakSet()  # on any module


@dataclass(frozen=True, slots=True)
class SagaDeclaration:
    """A class and its options, as check_options returned them."""

    cls: type[Saga]
    options: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not (isinstance(self.cls, type) and issubclass(self.cls, Saga)):
            raise ConfigurationError(f"saga takes a subclass of Saga, not {self.cls!r:.80}.")
        _registered.add(self.cls)

    @property
    def signature(self) -> Signature:
        """That of a step, for a dataclass's own constructor has no place in a file."""
        return next((step.signature for _, step in steps_of(self.cls).values()), None) or Signature(self.cls)

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler]:
        try:
            injector.mistakes.extend(check_state(self.cls, Saga))
        except PostroomError as error:
            injector.mistakes.append(str(error))
        steps = self._bind(module, injector)
        process = SagaHandler(self.cls, steps)
        name, *aliases = names_of(self.cls)
        options = {"hold_keys": True, **self.options}
        options.pop("behaviors", None)
        yield Handler(
            name,
            tuple(aliases),
            tuple(steps),
            process.run,
            compute_keys=process.keys,
            saga=self.cls,
            **options,
        )

    def _bind(
        self, module: Declarations, injector: Injector
    ) -> dict[type[Message], tuple[StepMethod, Invocation]]:
        name, mistakes, marked = self.cls.__name__, injector.mistakes, steps_of(self.cls)
        if not any(step.starts for _, step in marked.values()):
            mistakes.append(f"Nothing starts the saga {name}. Mark a method with @starts.")
        steps: dict[type[Message], tuple[StepMethod, Invocation]] = {}
        for method_name, (method, step) in marked.items():
            label = f"{name}.{method_name}"
            if method_name in vars(Saga):
                mistakes.append(f"The step {label} hides Saga.{method_name}. Rename it.")
            signature = step.signature if step.signature.function is method else Signature(method)
            behaviors = self.options.get("behaviors", ())
            bound = step, injector.bind(label, signature, module, leading=2, behaviors=behaviors)
            for cls in accepted(label, signature, mistakes, position=1):
                mistakes.extend(check_by(label, step.by, cls))
                if steps.setdefault(cls, bound) is not bound:
                    mistakes.append(f"{name} takes {cls.__name__} in two methods. Keep one.")
        warn_of_unmarked(self.cls, steps, Message, "@starts or @handles")
        return steps


def is_forgotten_saga(cls: type) -> bool:
    """Whether it is a saga that could start, which no module has registered and no class derives from."""
    if Saga not in cls.__mro__ or cls in _registered or subclasses(cls):
        return False
    return any(step.starts for _, step in steps_of(cls).values())


def saga_classes(wiring: Wiring) -> dict[str, type[Saga]]:
    """The app's sagas by stored name."""
    return {name: handler.saga for name, handler in wiring.handlers.items() if handler.saga}
