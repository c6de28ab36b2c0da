"""/healthz and /metrics."""

import asyncio
from collections.abc import Iterable, Iterator

from starlette.requests import Request
from starlette.responses import Response

from postroom.admin.metrics import samples_of
from postroom.bus import Bus
from postroom.model.errors import Unavailable
from postroom.storage.log import read_head
from postroom.telemetry.conventions import GAUGES, Sample
from postroom.web.access import Principal
from postroom.web.http import json_response

_HEALTH_TIMEOUT = 3
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


async def health(bus: Bus, request: Request) -> Response:
    try:
        async with asyncio.timeout(_HEALTH_TIMEOUT):
            await read_head(bus._runtime.database)
    except TimeoutError:
        raise Unavailable(f"The database has not answered in {_HEALTH_TIMEOUT} s.") from None
    return json_response({"status": "ok"})


async def metrics(bus: Bus, request: Request, principal: Principal) -> Response:
    lines = _prometheus_lines(list(samples_of(await bus.admin.status())))
    return Response("".join(lines), media_type="text/plain; version=0.0.4")


def _prometheus_lines(samples: Iterable[Sample]) -> Iterator[str]:
    """Prometheus's text format. Dots become underscores, as in an export through OpenTelemetry."""
    for gauge in GAUGES:
        name = gauge.name.replace(".", "_") + ("_seconds" if gauge.unit == "s" else "")
        yield f"# HELP {name} {gauge.description}\n# TYPE {name} gauge\n"
        for _, value, labels in (each for each in samples if each.gauge is gauge):
            pairs = ",".join(f'{k.replace(".", "_")}="{v.translate(_ESCAPES)}"' for k, v in labels.items())
            yield f"{name}{{{pairs}}} {value}\n" if pairs else f"{name} {value}\n"
