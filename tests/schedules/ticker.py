"""A quick schedule. Run with URL before|after, it is a worker that dies at the commit of its second send."""

import asyncio
import os
import signal
import sys

from postroom import App
from postroom.storage import queue
from tests.support.bus import Noted

app = App("ticker")
app.schedule("often", Noted(), every=0.05, missed="all")


def die_around_a_commit(moment):
    commit, sent = queue.commit, []

    async def fatal(database, units):
        sent.extend(each for unit in units for each in unit.messages if each.name == "Noted")
        if len(sent) >= 2 and moment == "before":
            os.kill(os.getpid(), signal.SIGKILL)
        result = await commit(database, units)
        if len(sent) >= 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    queue.commit = fatal


async def main(url):
    async with app.run(url, lease=1):
        await asyncio.Event().wait()


if __name__ == "__main__":
    die_around_a_commit(sys.argv[2])
    asyncio.run(main(sys.argv[1]))
