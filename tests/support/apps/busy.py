"""An app whose one handler defers its message for an hour, and closes its limit for as long."""

from postroom import App, Limit, RetryLater
from tests.support.bus import Job

BANK = Limit("bank", concurrency=1, by=lambda job: "<acme>")
app = App("busy")


@app.handler(limits=[BANK])
async def job(command: Job) -> None:
    raise RetryLater(3600, "The bank is closed.", limit=BANK)


async def stall(url):
    """Leaves one job deferred and two waiting for the limit. Returns the ids of the first two."""
    async with app.connect(url) as bus:
        receipts = await bus.send_all(map(Job, range(3)))
        await bus.drain(timeout=20)
    return receipts[0].id, receipts[1].id
