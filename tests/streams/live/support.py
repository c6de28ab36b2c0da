"""Events and small readers. As a program, it publishes: URL SOURCE COUNT."""

import asyncio
import sys
from dataclasses import dataclass

from postroom import App, Event


@dataclass
class Reading(Event, name="live.Reading"):
    n: int
    source: str = ""


@dataclass
class Alarm(Event, name="live.Alarm"):
    n: int


def connect(url):
    return App("live").connect(url)


async def take(stream, count):
    async with asyncio.timeout(30):
        return [await anext(stream) for _ in range(count)]


async def numbers(stream, count):
    return [change.event.n for change in await take(stream, count)]


def live_tasks():
    return [task for task in asyncio.all_tasks() if task.get_name() in ("postroom tail", "postroom observer")]


async def publish(url, source, count):
    async with connect(url) as bus:
        for n in range(count):
            await bus.publish(Reading(n, source))


if __name__ == "__main__":
    asyncio.run(publish(sys.argv[1], sys.argv[2], int(sys.argv[3])))
