"""An app whose handler never gives way."""

import asyncio
from contextlib import suppress

from postroom import App
from postroom.engine import worker
from tests.support.bus import Job

app = App("shop")
worker.GRACE = worker._FAREWELL = 0.05


@app.handler
async def job(command: Job):
    print("running", flush=True)
    while True:
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
