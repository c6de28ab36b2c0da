"""The OpenTelemetry instruments and spans. A span's context travels in a message's headers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from opentelemetry import context, metrics, trace
from opentelemetry.trace import Link, Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from postroom.model.envelope import Envelope
from postroom.model.errors import describe
from postroom.telemetry.conventions import GAUGES, Attributes, Gauge, operation, sources
from postroom.telemetry.redaction import outline, shows_values, type_name

# The conventions' boundaries, with room for handlers that are faster or slower than a request.
_SECONDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 30, 60, 300)

# Not the global propagator: what is stored must be readable by every process, however it is set up.
_W3C = TraceContextTextMapPropagator()


class Instruments:
    def __init__(self) -> None:
        meter = metrics.get_meter("postroom")
        self.duration = meter.create_histogram(
            "messaging.process.duration",
            "s",
            "Duration of an attempt, its commit included",
            explicit_bucket_boundaries_advisory=_SECONDS,
        )
        self.counters = {  # by outcome
            "retrying": meter.create_counter(
                "postroom.retries", "{attempt}", "Attempts that failed and will be made again"
            ),
            "dead": meter.create_counter(
                "postroom.dead_letters.added", "{message}", "Deliveries that became dead letters"
            ),
        }
        for gauge in GAUGES:
            meter.create_observable_gauge(
                gauge.name, [partial(_observe, gauge)], gauge.unit, gauge.description
            )

    def has_provider(self) -> bool:
        """The API's own providers record nothing. One of them has no public name, so the module tells."""
        return not type(metrics.get_meter_provider()).__module__.startswith("opentelemetry.metrics")


def _observe(gauge: Gauge, options: metrics.CallbackOptions) -> list[metrics.Observation]:
    return [metrics.Observation(each.value, each.labels) for read in sources.copy() for each in read(gauge)]


class Spans:
    def __init__(self) -> None:
        self._tracer = trace.get_tracer("postroom")

    def has_provider(self) -> bool:
        provider = trace.get_tracer_provider()
        return type(provider) not in (trace.ProxyTracerProvider, trace.NoOpTracerProvider)

    def create(self, envelope: Envelope, kind: str, given: Mapping[str, str]) -> dict[str, str]:
        """Records that a message is made, and returns its headers. `given` are those that its sender set."""
        here = trace.get_current_span().get_span_context()
        parent, links = None, []
        if "traceparent" in envelope.headers:
            explicit = "traceparent" in given
            chain = _W3C.extract(given if explicit else envelope.headers, context.Context())
            # Continue the message's own trace, and link to the current one. For example, a person's answer is
            # given in another trace, and must go on in the slip's.
            if explicit or trace.get_current_span(chain).get_span_context().trace_id != here.trace_id:
                parent, links = chain, [Link(here)] if here.is_valid else []
        attributes = {**operation("create", envelope.name), **_identity(envelope, kind)}
        span = self._tracer.start_span(
            f"create {envelope.name}", parent, SpanKind.PRODUCER, attributes, links
        )
        span.end()
        headers = {name: value for name, value in envelope.headers.items() if name not in _W3C.fields}
        _W3C.inject(headers, trace.set_span_in_context(span))
        return headers

    def process(self, envelope: Envelope, kind: str, attributes: Attributes) -> AbstractContextManager[Span]:
        """The current span of an attempt. Whatever span its worker was started in is left out."""
        parent = _W3C.extract(envelope.headers, context.Context())
        creation = trace.get_current_span(parent).get_span_context()
        span = self._tracer.start_span(
            f"process {envelope.name}",
            parent,
            SpanKind.CONSUMER,
            {**attributes, **_identity(envelope, kind)},
            [Link(creation)] if creation.is_valid else [],
        )
        return _as_current(span, parent)

    def process_batch(
        self, messages: Sequence[tuple[Envelope, str]], attributes: Attributes
    ) -> AbstractContextManager[Span]:
        """The current span of a batch. It begins a trace, and links to each (envelope, kind) in its own."""
        root, links = context.Context(), []
        for envelope, kind in messages:
            creation = trace.get_current_span(_W3C.extract(envelope.headers, root)).get_span_context()
            if creation.is_valid:
                links.append(Link(creation, _identity(envelope, kind)))
        attributes = {**attributes, "messaging.batch.message_count": len(messages)}
        name = f"process {messages[0][0].name}"
        return _as_current(self._tracer.start_span(name, root, SpanKind.CONSUMER, attributes, links), root)

    def annotate(self, attributes: Attributes) -> None:
        """Adds to the current span what only its handler knows."""
        trace.get_current_span().set_attributes(attributes)

    def fail(self, span: Span, error: BaseException) -> None:
        """Marks the span as failed.

        The exception's text is left out by default, as spans often go to others.
        """
        if not span.is_recording():
            return
        if shows_values():
            span.set_status(StatusCode.ERROR, describe(error))
            span.record_exception(error)
        else:
            span.set_status(StatusCode.ERROR, type_name(error))
            span.add_event(
                "exception", {"exception.type": type_name(error), "exception.stacktrace": outline(error)}
            )


@contextmanager
def _as_current(span: Span, parent: context.Context) -> Iterator[Span]:
    token = context.attach(trace.set_span_in_context(span, parent))
    try:
        yield span
    finally:
        context.detach(token)
        span.end()


def _identity(envelope: Envelope, kind: str) -> Attributes:
    return {
        "messaging.message.id": envelope.id,
        "messaging.message.conversation_id": envelope.correlation_id,
        "postroom.message.kind": kind,
    }
