"""Spans and metrics. It finds out whether the application uses OpenTelemetry, without importing it."""

from __future__ import annotations

import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from postroom.telemetry.otel import Instruments, Spans


# Finds out whether the application uses OpenTelemetry, without importing it.
#
# Whoever sets up an SDK has imported the API. That may happen at any time, as after a fork, so ask anew.


def active_spans() -> Spans | None:
    """None until a tracer provider is set."""
    if "opentelemetry.trace" in sys.modules and (spans := _spans()).has_provider():
        return spans
    return None


def active_instruments() -> Instruments | None:
    """None until the metrics API is imported. They record nothing until a meter provider is set."""
    return _instruments() if "opentelemetry.metrics" in sys.modules else None


@cache
def _spans() -> Spans:
    from postroom.telemetry.otel import Spans

    return Spans()


@cache
def _instruments() -> Instruments:
    from postroom.telemetry.otel import Instruments

    return Instruments()
