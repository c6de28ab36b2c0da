"""Spans and metrics, if the application uses OpenTelemetry. Otherwise nothing of it is imported.

Whoever sets up an SDK has imported the API, so `sys.modules` tells. That may happen at any time, as after a
fork, so the answer is not cached.
"""

from __future__ import annotations

import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from postroom.telemetry.otel import Instruments, Spans


def active_spans() -> Spans | None:
    """The maker of spans, or None until a tracer provider is set."""
    if "opentelemetry.trace" in sys.modules and (spans := _spans()).has_provider():
        return spans
    return None


def active_instruments() -> Instruments | None:
    """The instruments, or None until a meter provider is set."""
    if "opentelemetry.metrics" in sys.modules and (instruments := _instruments()).has_provider():
        return instruments
    return None


@cache
def _spans() -> Spans:
    from postroom.telemetry.otel import Spans

    return Spans()


@cache
def _instruments() -> Instruments:
    from postroom.telemetry.otel import Instruments

    return Instruments()
