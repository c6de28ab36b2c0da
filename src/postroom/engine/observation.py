"""The span and the measurements of one attempt."""

import time
from contextlib import ExitStack
from typing import Self

from postroom.engine.attempt import Attempt, AttemptOutcome
from postroom.engine.batches import BatchAttempt
from postroom.engine.errors import Postpone, Skip, Split
from postroom.model.errors import Reject
from postroom.storage.rows import Finish, Unit
from postroom.telemetry import active_instruments, active_spans
from postroom.telemetry.conventions import Attributes, operation
from postroom.telemetry.redaction import type_name


class Observation:
    """Goes around an attempt and its commit. Without OpenTelemetry it does nothing."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._spans = active_spans()
        self._instruments = active_instruments()
        self._finish: Finish | None = None
        self._error: BaseException | None = None

    def __enter__(self) -> Self:
        if self._spans:
            attempt = self._attempt
            attributes = {**self._labels(), "postroom.attempt": attempt.number}
            self._stack = ExitStack()
            if isinstance(attempt, BatchAttempt):
                messages = [(stored.envelope(), stored.kind) for _, stored in attempt.members]
                span = self._spans.process_batch(messages, attributes)
            else:
                span = self._spans.process(attempt.envelope, attempt.stored.kind, attributes)
            self._span = self._stack.enter_context(span)
        self._began = time.perf_counter()
        return self

    @property
    def is_active(self) -> bool:
        return bool(self._spans or self._instruments)

    def committed(self, finish: Finish, outcome: AttemptOutcome) -> None:
        self._finish = finish
        if not isinstance(outcome, Unit | Reject | Skip | Postpone):
            self._error = outcome

    def __exit__(self, kind: object, raised: BaseException | None, traceback: object) -> None:
        if not (self._spans or self._instruments):
            return
        if isinstance(raised, Split):
            self._error = None if isinstance(raised.error, Reject | Postpone) else raised.error
            self._record("split")
        else:
            self._record(self._outcome())

    def _record(self, outcome: str) -> None:
        ending: Attributes = {"postroom.outcome": outcome}
        if self._error is not None:
            ending["error.type"] = type_name(self._error)
        if self._instruments:
            labels = self._labels()
            self._instruments.duration.record(time.perf_counter() - self._began, {**labels, **ending})
            if counter := self._instruments.counters.get(outcome):
                counter.add(1, labels)
        if self._spans:
            with self._stack:
                self._span.set_attributes(ending)
                if self._error is not None:
                    self._spans.fail(self._span, self._error)

    def _labels(self) -> Attributes:
        attempt = self._attempt
        return {
            **operation("process", attempt.stored.name),
            "messaging.consumer.group.name": attempt.handler.name,
            "postroom.app": attempt.runtime.wiring.app,
        }

    def _outcome(self) -> str:
        finish = self._finish
        if finish is None:
            return "uncommitted"
        if finish.state == "retrying" and finish.attempts == self._attempt.claim.attempts:
            return "postponed"
        if finish.state == "rejected" and self._error is not None:  # its step recorded a failure so
            return "failed"
        return finish.state
