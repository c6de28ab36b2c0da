"""A `def` handler deletes an upload before its own commit, so a second run finds nothing to import."""

from dataclasses import dataclass, field
from functools import cache

from postroom import App, Command, Context, Event
from postroom.testing import Harness


@dataclass
class Import(Command):
    name: str


@dataclass
class Imported(Event):
    name: str
    rows: list[str]


@dataclass
class Bucket:
    files: dict[str, str] = field(default_factory=dict)


@cache
def build(fixed):
    app = App("uploads")
    app.provide(Bucket, Bucket)

    @app.handler
    def import_file(command: Import, ctx: Context, bucket: Bucket) -> None:
        if command.name not in bucket.files:
            return
        ctx.publish(Imported(command.name, bucket.files[command.name].split()))
        if not fixed:
            del bucket.files[command.name]

    @app.handler
    def clean_up(event: Imported, bucket: Bucket) -> None:
        bucket.files.pop(event.name, None)

    return app


async def scenario(fixed):
    bucket = Bucket({"prices.csv": "lamp,40 cup,5"})
    async with Harness(build(fixed), provide={Bucket: bucket}) as harness:
        await harness.send(Import("prices.csv"))
        assert harness.messages(Imported) == [Imported("prices.csv", ["lamp,40", "cup,5"])]
    assert bucket.files == {}
