"""OpenTelemetry's providers can be set once in a process, so each test resets the API's globals."""

import pytest
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from postroom import telemetry as switch


@pytest.fixture(autouse=True)
def _fresh(monkeypatch):
    monkeypatch.delenv("POSTROOM_LOG_VALUES", raising=False)
    switch._spans.cache_clear()
    switch._instruments.cache_clear()
    yield
    switch._spans.cache_clear()
    switch._instruments.cache_clear()


@pytest.fixture
def spans(monkeypatch):
    """spans() gives those that have ended."""
    exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)
    return exporter.get_finished_spans


@pytest.fixture
def collect(monkeypatch):
    """collect() gives the data points by the name of their metric."""
    reader = InMemoryMetricReader()
    monkeypatch.setattr(metrics._internal, "_METER_PROVIDER", MeterProvider([reader], shutdown_on_exit=False))

    def collect():
        data = reader.get_metrics_data()
        scopes = data.resource_metrics[0].scope_metrics if data else []
        return {metric.name: metric.data.data_points for scope in scopes for metric in scope.metrics}

    return collect
