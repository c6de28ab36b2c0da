"""A saga as one handler: its checks at start-up, the instance that a message is for, and one step of it."""

from collections.abc import Awaitable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakSet

from postroom.engine.attempt import Attempt, HandlerStep
from postroom.engine.early import before_start
from postroom.engine.errors import DEPLOY_DELAY, PermanentFailure, Postpone, Skip, SkipCause
from postroom.engine.outbox import not_a_message
from postroom.model.ancestry import Ancestry, Lineage, Reply
from postroom.model.codec import codec_for
from postroom.model.envelope import Envelope
from postroom.model.errors import ConfigurationError, InvalidMessage, PostroomError, Reject
from postroom.model.messages import (
    Command,
    Event,
    Message,
    stored_name,
    stored_names,
    stored_version,
    subclasses,
)
from postroom.model.random_bits import random_bits
from postroom.sagas.instances import RUNNING, Instance, collection, key_prefix, load_instance
from postroom.sagas.saga import COMPLETED, ID, Saga, StepMethod, steps_of
from postroom.storage.documents import insert
from postroom.storage.rows import StoredDocument
from postroom.telemetry.redaction import with_advice
from postroom.wiring.declarations import Declarations
from postroom.wiring.folds import check_by
from postroom.wiring.handlers import Handler, check_by_fields
from postroom.wiring.injection import Injector
from postroom.wiring.invocation import Invocation
from postroom.wiring.signatures import Signature, accepted
from postroom.wiring.states import check_marks, check_state, id_text, require_only_fields
from postroom.wiring.wiring import Wiring

_registered: WeakSet[type] = WeakSet()  # on any module


class SagaTarget(NamedTuple):
    id: str
    run: str | None = None  # set where the message concerns one run of that id, and no later one


def target_of(names: Sequence[str], step: StepMethod, message: Any, envelope: Envelope) -> SagaTarget | None:
    """`names` are those of the saga. None: the message names no instance of it."""
    ancestry = envelope._ancestry
    if ancestry.timeout:
        return _addressee(names, ancestry.to)
    if step.by is not None:
        picked = getattr(message, step.by) if isinstance(step.by, str) else step.by(message)
        if not step.starts and picked in (None, ""):
            return None
        return SagaTarget(id_text(picked, "instance", names[0]))
    given = SagaTarget(envelope.saga_id) if ancestry.given and envelope.saga_id else None
    if ancestry.given == "here":
        return given
    if step.starts:
        return SagaTarget(envelope.id)
    if isinstance(message, Reply):
        return _addressee(names, ancestry.to)
    return next(
        (SagaTarget(*ancestry.instances[name]) for name in names if name in ancestry.instances), given
    )


def _addressee(names: Sequence[str], to: list[str] | None) -> SagaTarget | None:
    return SagaTarget(*to[1:]) if to and to[0] in names else None


class SagaHandler:
    """A saga class as one handler. `steps` are by the message class that each names."""

    def __init__(self, cls: type[Saga], steps: Mapping[type[Message], tuple[StepMethod, Invocation]]) -> None:
        self._cls = cls
        self._steps = steps
        self._names = stored_names(cls)
        self._name = self._names[0]
        self._version = stored_version(cls)
        self._key = key_prefix(self._names)
        # Then a later message may start the same id, so even one that postroom made must stay finished.
        self._starts_by_field = any(step.starts and step.by is not None for step, _ in steps.values())
        self._fields: set[str] = set()  # the attributes of the last state that proved to have only fields

    def keys(self, message: Any, envelope: Envelope) -> list[str] | None:
        step = self._step(message)[0]
        if target := target_of(self._names, step, message, envelope):
            return [self._key + target.id]
        if isinstance(message, Command):
            return []  # it must still be rejected
        ancestry = envelope._ancestry
        is_for_others = ancestry.instances or ancestry.timeout or isinstance(message, Reply)
        if is_for_others or step.by is not None or step.skips_unmatched:
            return None
        # Raised here, it leaves the delivery without keys, so that a retry computes them with the new `by`.
        raise with_advice(
            PermanentFailure(
                f"{type(message).__name__} reaches no instance of {self._name}: it has no saga among its "
                f"causes, and no saga_id. Give {self._label(step)} the field that holds the id, as in "
                '@handles(by="order_id"), and retry this. To ignore such events, write unmatched="skip".'
            )
        )

    async def run(self, message: Any, attempt: Attempt, new_timeouts: Sequence[str]) -> Any:
        """Read the instance, call the user's method, and add the new state to the attempt's unit."""
        step, invocation = self._step(message)
        envelope = attempt.envelope
        target = target_of(self._names, step, message, envelope)
        if target is None:
            raise _refusal(attempt, message, f"It names no instance of {self._name}.")
        document = await attempt.read(load_instance(attempt.documents, self._names, target.id))
        instance = self._admit(step, target, document, message, attempt)

        codec = codec_for(self._cls)
        version = document.version if document else self._version
        saga, unknown = (
            codec.decode_to_change(instance.state, version) if instance.state else (self._cls(), None)
        )
        attributes = saga.__dict__
        attributes[ID] = target.id
        causes = envelope._ancestry.instances
        own = [target.id, instance.run]
        ancestry = Ancestry({**instance.parents, **causes, self._name: own}, [self._name, *own])
        outbox = attempt.outbox
        outbox.lineage = Lineage(target.id, ancestry, outbox.lineage.reply_to)

        result = await invocation.run_with((saga, message), message, attempt)

        del attributes[ID]
        completed = attributes.pop(COMPLETED, False)
        if attributes.keys() != self._fields:
            require_only_fields(saga)
            self._fields = set(attributes)
        state = codec.encode_with(saga, unknown)
        parents = {**causes, **instance.parents} if step.starts else instance.parents
        if timeouts := [*instance.timeouts, *new_timeouts]:
            timeouts = _pending_timeouts(timeouts, attempt, completed)
        data = Instance(state, instance.run, timeouts, parents, instance.has_message_id).text()
        status, chain = "completed" if completed else RUNNING, envelope.correlation_id
        # Write even unchanged state, so that the commit is stale if the instance was cancelled meanwhile.
        if document:
            write = document.update(status, data, self._version)
        else:
            write = insert(collection(self._name), target.id, status, data, chain, self._version)
        is_restart = document and not instance.state
        outbox.unit.writes.append(write._replace(correlation_id=chain) if is_restart else write)
        attempt.wakes = document is None
        return result

    def _step(self, message: Any) -> tuple[StepMethod, Invocation]:
        return self._steps.get(type(message)) or next(
            self._steps[base] for base in type(message).__mro__ if base in self._steps
        )

    def _label(self, step: StepMethod) -> str:
        return f"{self._cls.__name__}.{step.signature.name}"

    def _admit(
        self,
        step: StepMethod,
        target: SagaTarget,
        document: StoredDocument | None,
        message: Any,
        attempt: Attempt,
    ) -> Instance:
        """The instance that takes the message, which may be a new one. Raises if there is none."""
        label = f"{self._name} {target.id!r}"
        if document and document.status == RUNNING:
            instance = Instance.read(document)
            if target.run not in (None, instance.run):
                raise _refusal(attempt, message, f"It concerns an earlier run of {label}.", "saga_finished")
            if attempt.envelope._ancestry.timeout and attempt.envelope.id not in instance.timeouts:
                raise Skip("The timeout was cancelled.")
            if document.version > self._version:
                reason = f"{label} is at version {document.version}, and this worker knows {self._version}."
                raise Postpone(reason, DEPLOY_DELAY)
            return instance
        if step.starts and target.run is None and (document is None or step.again):
            has_message_id = not (document or self._starts_by_field) and target.id == attempt.envelope.id
            return Instance("", f"{random_bits() >> 14:012x}", (), {}, has_message_id)
        is_event = isinstance(message, Event)
        if document and is_event and step.starts and target.run is None and step.again is None:
            reason = (
                f"{type(message).__name__} would start an instance of {self._name} that has finished. Give "
                f"{self._label(step)} again=True to start it afresh, or again=False to skip such events. "
                "Then retry this."
            )
            raise with_advice(PermanentFailure(reason, releases_keys=True))
        if document or target.run:  # a run proves that it started, though pruning may have left no row
            raise _refusal(attempt, message, f"{label} has finished.", "saga_finished")
        if not (is_event or step.wait):
            raise _refusal(attempt, message, f"{label} has not started.", "not_started")
        instance_of, owner = f"instance of {self._name}", self._label(step)
        raise before_start(attempt, message, step.wait, label=label, target=instance_of, owner=owner)


class SagaStep(HandlerStep):
    """One step of one instance."""

    def __init__(self, handler: SagaHandler) -> None:
        self._handler = handler
        self.new_timeouts: list[str] = []  # the ids of those that it has set

    def run(self, message: Any, attempt: Attempt) -> Awaitable[Any]:
        return self._handler.run(message, attempt, self.new_timeouts)


def set_timeout(attempt: Attempt, event: object, options: Mapping[str, Any]) -> str:
    """What `Context.timeout` does."""
    handler, step = attempt.handler, attempt.step
    if not isinstance(step, SagaStep):
        raise ConfigurationError(
            f"{handler.name} called ctx.timeout, but only a saga has timeouts. "
            "Use ctx.publish(event, delay=...)."
        )
    if not isinstance(event, Event):
        raise not_a_message("timeout takes an Event", event)
    if not options:
        raise InvalidMessage("Give the timeout a delay or an at, as in ctx.timeout(event, delay=60).")
    codec_for(type(event))  # a class that cannot be stored has no route, whatever steps there are
    if handler not in attempt.runtime.wiring.routes.get(stored_name(type(event)), ()):
        raise ConfigurationError(
            f"{handler.name} set the timeout {type(event).__name__}, but has no step for it. "
            "Add a method marked with @handles."
        )
    outbox = attempt.outbox
    id = outbox.add(event, options, lineage=outbox.lineage.for_timeout()).id
    step.new_timeouts.append(id)
    return id


def _refusal(attempt: Attempt, message: object, reason: str, cause: SkipCause | None = None) -> Exception:
    """Skips an event, and rejects a command."""
    if not isinstance(message, Command):
        return Skip(reason, cause)
    attempt.refusal = cause
    return Reject(reason, code="saga_finished" if cause == "saga_finished" else "no_saga")


def _pending_timeouts(timeouts: Sequence[str], attempt: Attempt, completed: bool) -> list[str]:
    """The timeouts that may still be delivered after this step. Completing cancels them all."""
    cancels = attempt.unit.cancels
    gone = {attempt.envelope.id, *cancels}
    pending = [id for id in timeouts if id not in gone]
    if completed:
        cancels += pending
        return []
    return pending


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
        """Its first step's, for errors to cite a file and a line. A dataclass's __init__ has none."""
        return next((step.signature for _, step in steps_of(self.cls).values()), None) or Signature(self.cls)

    def handlers(self, module: Declarations, injector: Injector) -> Iterator[Handler[HandlerStep]]:
        try:
            injector.mistakes.extend(check_state(self.cls, Saga))
        except PostroomError as error:
            injector.mistakes.append(str(error))
        steps = self._bind(module, injector)
        saga = SagaHandler(self.cls, steps)
        name, *aliases = stored_names(self.cls)
        options = {"hold_keys": True, **self.options}
        options.pop("behaviors", None)
        handler = Handler(
            name,
            tuple(aliases),
            tuple(steps),
            partial(SagaStep, saga),
            compute_keys=saga.keys,
            may_lack_by_field=True,  # as CommandFailed and the events of slips do
            **options,
        )
        injector.mistakes.extend(check_by_fields(handler, steps))
        yield handler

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
        mistakes.extend(check_marks(self.cls, steps, Message, "@starts or @handles"))
        return steps


def is_forgotten_saga(cls: type) -> bool:
    """Whether it is a saga that could start, which no module has registered and no class derives from."""
    if Saga not in cls.__mro__ or cls in _registered or subclasses(cls):
        return False
    return any(step.starts for _, step in steps_of(cls).values())


def saga_classes(wiring: Wiring) -> dict[str, type[Saga]]:
    """The app's sagas by stored name."""
    return {
        each.name: each.source.cls for each in wiring.declared if isinstance(each.source, SagaDeclaration)
    }
