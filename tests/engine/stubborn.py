"""An app whose handler never gives way."""

import asyncio
from contextlib import suppress

from postroom import App
from tests.support.bus import Job
from tests.support.timings import set_timings

app = App("shop")
set_timings(app, shutdown_grace=0.05, shutdown_timeout=0.05)


@app.handler
async def job(command: Job):
    print("running", flush=True)
    while True:
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
