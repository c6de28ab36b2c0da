"""One step of one instance: a read, the user's method, and a write in the delivery's commit."""

from collections.abc import Mapping
from typing import Any

from postroom.engine.calling.attempt import Attempt
from postroom.engine.calling.endings import DEPLOY_DELAY, Park, PermanentFailure, Postpone, Skip
from postroom.engine.calling.invocation import Invocation
from postroom.engine.wiring.states import require_only_fields
from postroom.model.ancestry import Ancestry
from postroom.model.codec import codec_for
from postroom.model.envelope import Envelope
from postroom.model.errors import Reject
from postroom.model.messages import Command, Message, stored_version
from postroom.model.noise import random_bits
from postroom.sagas.instances import RUNNING, Instance, collection, key_prefix, load_instance, names_of
from postroom.sagas.saga import COMPLETED, ID, Saga
from postroom.sagas.steps import StepMethod
from postroom.sagas.targets import SagaTarget, target_of
from postroom.sagas.timeouts import new_timeouts
from postroom.storage.documents import StoredDocument, insert


class SagaHandler:
    """A saga class as one handler. `steps` are by the message class that each names."""

    def __init__(self, cls: type[Saga], steps: Mapping[type[Message], tuple[StepMethod, Invocation]]) -> None:
        self._cls = cls
        self._steps = steps
        self._names = names_of(cls)
        self._name = self._names[0]
        self._version = stored_version(cls)
        self._key = key_prefix(self._names)

    def keys(self, message: Any, envelope: Envelope) -> list[str] | None:
        if target := target_of(self._names, self._step(message)[0], message, envelope):
            return [self._key + target.id]
        return [] if isinstance(message, Command) else None  # a command must still be rejected

    async def run(self, message: Any, attempt: Attempt) -> Any:
        step, invocation = self._step(message)
        target = target_of(self._names, step, message, attempt.envelope)
        if target is None:
            raise _refusal(message, f"It names no instance of {self._name}.", "no_saga")
        document = await attempt.read(load_instance(attempt.runtime.documents, self._names, target.id))
        instance = self._admit(step, target, document, message, attempt)

        codec = codec_for(self._cls)
        version = document.version if document else self._version
        saga = codec.decode(instance.state, version) if instance.state else self._cls()
        notes = saga.__dict__
        notes[ID] = target.id
        causes = attempt.envelope._ancestry.instances
        own = [target.id, instance.run]
        ancestry = Ancestry({**instance.parents, **causes, self._name: own}, sender=[self._name, *own])
        attempt.outbox.send_as(target.id, ancestry)

        result = await invocation.run_with((saga, message), message, attempt)

        del notes[ID]
        completed = notes.pop(COMPLETED, False)
        require_only_fields(saga)
        state = codec.encode_over(saga, instance.state, version) if instance.state else codec.encode(saga)
        parents = {**causes, **instance.parents} if step.starts else instance.parents
        data = Instance(state, instance.run, _timeouts(instance, attempt, completed), parents).text()
        status, chain = "completed" if completed else RUNNING, attempt.envelope.correlation_id
        # Even unchanged state is written: that is how a step learns that it was cancelled meanwhile.
        if document:
            write = document.update(status, data, self._version)
        else:
            write = insert(collection(self._name), target.id, status, data, chain, self._version)
        attempt.unit.writes.append(write if instance.state else write._replace(correlation_id=chain))
        attempt.wakes = document is None
        return result

    def _step(self, message: Any) -> tuple[StepMethod, Invocation]:
        return self._steps.get(type(message)) or next(
            self._steps[base] for base in type(message).__mro__ if base in self._steps
        )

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
                raise _refusal(message, f"It concerns an earlier run of {label}.", "saga_finished")
            if attempt.envelope._ancestry.timeout and attempt.envelope.id not in instance.timeouts:
                raise Skip("The timeout was cancelled.")
            if document.version > self._version:
                reason = f"{label} is at version {document.version}, and this worker knows {self._version}."
                raise Postpone(reason, DEPLOY_DELAY)
            return instance
        if step.starts and target.run is None and (document is None or step.again):
            return Instance("", f"{random_bits() >> 14:012x}", (), {})
        if document:
            raise _refusal(message, f"{label} has finished.", "saga_finished")
        if not step.wait:
            raise _refusal(message, f"{label} has not started.", "no_saga")
        if attempt.claim.overdue:  # if it kept the key, the instance could never start
            raise PermanentFailure(f"{label} did not start within {step.wait:g} s.", lets_go=True)
        raise Park(f"{label} has not started.", step.wait)


def _refusal(message: object, reason: str, code: str) -> Exception:
    return Reject(reason, code=code) if isinstance(message, Command) else Skip(reason)


def _timeouts(instance: Instance, attempt: Attempt, completed: bool) -> list[str]:
    """Those that may still be delivered after this step."""
    cancels = attempt.unit.cancels
    gone = {attempt.envelope.id, *cancels}
    pending = [id for id in (*instance.timeouts, *attempt.part(new_timeouts)) if id not in gone]
    if completed:
        cancels += pending
        return []
    return pending
