"""A worker with a step that kills it: python -m tests.slips.fatal URL."""

import asyncio
import os
import signal
import sys

from postroom import Retry
from tests.support.slips import Parcel, Shop

app = Shop()
app.step("a")


@app.activity("app://fatal", retry=Retry(1))
async def fatal(parcel: Parcel) -> None:
    os.kill(os.getpid(), signal.SIGKILL)


async def main(url):
    async with app.run(url, lease=0.3):
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
