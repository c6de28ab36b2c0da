"""Input far past each limit. `python -m tests.properties.excess` tries each under caps on memory and CPU."""

import asyncio
import io
import json
import os
import resource
import sys
import traceback
from dataclasses import dataclass, field
from decimal import Decimal
from functools import reduce
from itertools import count, repeat
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from postroom import Aggregate, App, Command, Context, Event, InvalidMessage, Retry, RoutingSlip, Saga, starts
from postroom.cli.commands.send import Catalog, read_lines
from postroom.model.cloudevents import BATCH
from postroom.web import create_app
from tests.properties import desk
from tests.support.waiting import eventually

MIB = 2**20
MEMORY = 1024 * MIB  # on top of what the imports took; each input would come to many GiB
CPU_SECONDS = 10  # for each case; without its guard, each would take minutes or never end

app = App("excess")
TEXT = "x" * (3 * MIB)


@dataclass
class Part:
    texts: list[str] = field(default_factory=list)


@dataclass
class Plain(Command):
    """With no Any and no union, so that it takes the codec's short way."""

    text: str = ""
    texts: list[str] = field(default_factory=list)
    part: Part = field(default_factory=Part)
    number: int = 0
    ratio: float = 0.0
    amounts: list[Decimal] = field(default_factory=list)


class Loose(Command, BaseModel):
    value: Any = None


@dataclass
class Keyed(Command):
    repeats: bool


@dataclass
class Flood(Command):
    how: str


@dataclass
class Hoard(Command):
    pass


@dataclass
class Written(Event):
    text: str


@dataclass
class Diary(Aggregate):
    pass


@app.handler
async def take(command: Plain | Loose) -> None:
    pass


@app.handler(keys=lambda command: repeat("a") if command.repeats else map(str, count()))
async def keyed(command: Keyed) -> None:
    pass


@app.handler(retry=Retry(1))
async def flood(command: Flood, ctx: Context) -> Any:
    while command.how == "send":
        ctx.send(Plain(TEXT))
    while command.how == "emit":
        (await ctx.load(Diary, "1")).emit(Written(TEXT))
    return [TEXT] * 10_000


@app.saga(retry=Retry(1))
@dataclass
class Hoarder(Saga):
    part: Part = field(default_factory=Part)

    @starts
    async def hoard(self, command: Hoard) -> None:
        self.part.texts = [TEXT] * 10_000


app.expose(Plain, Loose)
CASES = {}


def refused(cause, **cases):
    """Each case is a function of the bus that raises InvalidMessage, or returns the text of its refusal."""
    CASES.update({name: (cause, case) for name, case in cases.items()})


def nested(depth, width=1):
    return reduce(lambda inner, _: [inner] * width, range(depth), [])


def event(data, kind="Plain", more=""):
    return f'{{"specversion":"1.0","id":"1","source":"/","type":"{kind}"{more},"data":{data}}}'.encode()


async def failure(bus, command):
    receipt = await bus.send(command)
    await bus.drain()
    return str((await bus.outcome(receipt)).errors)


async def endless_body(api, path, content_type="application/json"):
    headers = [(b"authorization", b"Bearer secret"), (b"content-type", content_type.encode())]
    scope = {"type": "http", "method": "POST", "scheme": "http", "path": path, "query_string": b""}
    statuses = []

    async def receive():
        return {"type": "http.request", "body": b" " * MIB, "more_body": True}

    async def send(message):
        statuses.append(message.get("status"))

    await api({**scope, "headers": headers}, receive, send)
    return f"status {statuses[0]}"


def served(bus):
    return create_app(bus, tokens={"root": "secret"})


def huge_file(path):
    path.parent.mkdir(exist_ok=True)
    path.touch()
    os.truncate(path, 16 * 1024 * MIB)  # sparse
    return path


async def folder_file(bus):
    inbox = huge_file(Path("inbox/huge.json")).parent.resolve()
    listener = App("listener")
    listener.listen(inbox.as_uri())
    async with listener.run("sqlite:///listener.db"):
        [kept] = await eventually(lambda: list(inbox.glob("rejected/*.json")))
    kept.unlink()
    return kept.with_suffix(".reason.txt").read_text()


async def line_of_a_file(bus):
    path = huge_file(Path("huge.jsonl"))
    with path.open("rb") as file:
        path.unlink()
        read_lines(file, "huge.jsonl", Catalog(app), "Plain")


class Endless(io.RawIOBase):
    """A pipe that repeats one line."""

    def __init__(self, line):
        self.line = io.BytesIO(line)

    def readable(self):
        return True

    def readinto(self, buffer):
        if self.line.tell() == len(self.line.getvalue()):
            self.line.seek(0)
        return self.line.readinto(buffer)


async def lines_of_a_pipe(bus):
    pipe = io.BufferedReader(Endless(json.dumps({"text": TEXT}).encode() + b"\n"))
    read_lines(pipe, "stdin", Catalog(app), "Plain")


refused(
    "4 MiB",
    long_text=lambda bus: bus.send(Plain("x" * (400 * MIB))),
    few_long_texts=lambda bus: bus.send(Plain(texts=[TEXT * 20] * 200)),
    many_texts=lambda bus: bus.send(Plain(texts=[TEXT] * 10_000)),
    texts_in_a_part=lambda bus: bus.send(Plain(part=Part([TEXT] * 10_000))),
    long_decimals=lambda bus: bus.send(Plain(amounts=[Decimal("9" * MIB)] * 10_000)),
    long_integers=lambda bus: bus.send(Loose(value=[10**4000] * 1_000_000)),
    shared_lists=lambda bus: bus.send(Loose(value=nested(60, 2))),
    result=lambda bus: failure(bus, Flood("return")),
    saga_state=lambda bus: failure(bus, Hoard()),
    slip_document=lambda bus: bus.slips.start(Part([TEXT] * 10_000), RoutingSlip(["app://a"])),
    line_of_a_file=line_of_a_file,
)
refused(
    "nested",
    deep_value=lambda bus: bus.send(Loose(value=nested(100_000))),
    deep_json=lambda bus: bus.receive(event("[" * MIB + "]" * MIB), {}),
)
refused("4,299 digits", huge_integer=lambda bus: bus.send(Plain(number=1 << (100 * MIB))))
refused(
    "Plain",
    huge_integer_in_json=lambda bus: bus.receive(event(f'{{"number":{"9" * 3 * MIB}}}'), {}),
    huge_integer_as_text=lambda bus: bus.receive(event(f'{{"number":"{"9" * 3 * MIB}"}}'), {}),
    huge_exponent_for_an_integer=lambda bus: bus.receive(event('{"number":1e999999999999}'), {}),
    huge_decimal_for_an_integer=lambda bus: bus.send(Plain(number=Decimal("1E+999999999999"))),
    exponent_past_any_decimal=lambda bus: bus.receive(event(f'{{"amounts":[1e{"9" * 30}]}}'), {}),
)
refused(
    "iterator",
    endless_value=lambda bus: bus.send(Loose(value=count())),
    endless_value_for_a_number=lambda bus: bus.send(Plain(ratio=count())),
)
refused(
    "10,000 keys",
    endless_keys=lambda bus: bus.send(Keyed(repeats=False)),
    endless_repeated_keys=lambda bus: bus.send(Keyed(repeats=True)),
)
refused(
    "255",
    long_id=lambda bus: bus.send(Plain(), id=TEXT),
    long_actor=lambda bus: bus.send(Plain(), actor=TEXT),
    long_saga_id=lambda bus: bus.send(Plain(), saga_id=TEXT),
    long_uri=lambda bus: bus.slips.start({}, RoutingSlip([f"app://{TEXT}"])),
    long_remote_uri=lambda bus: bus.slips.start({}, RoutingSlip(["x://" + "?key" * MIB])),
)
refused("64 KiB", headers=lambda bus: bus.send(Plain(), headers=dict.fromkeys(map(str, range(9999)), TEXT)))
refused("year 9999", delay=lambda bus: bus.send(Plain(), delay=10**400))
refused(
    "200 MiB",
    endless_send_all=lambda bus: bus.send_all(repeat(Plain(TEXT))),
    endless_send_all_with_ids=lambda bus: bus.send_all(repeat(Plain(TEXT)), ids=map(str, count())),
    endless_repeats=lambda bus: bus.send_all(repeat(Plain(TEXT)), ids=repeat("a")),
    bytes_not_characters=lambda bus: bus.send_all([Plain("😀" * 1_000_000)] * 190),
    endless_handler=lambda bus: failure(bus, Flood("send")),
    endless_emits=lambda bus: failure(bus, Flood("emit")),
    lines_of_a_pipe=lines_of_a_pipe,
)
refused("one id for each", endless_ids=lambda bus: bus.send_all([Plain()], ids=map(str, count())))
refused("1,000 routes", endless_routes=lambda bus: bus.slips.start({}, RoutingSlip(repeat("app://a"))))
refused(
    "1,000 events", batch=lambda bus: bus.receive(b"[%b{}]" % (b"{}," * 100_000), {"content-type": BATCH})
)
refused("5,242,880", body=lambda bus: bus.receive(bytes(600 * MIB), {}), folder_file=folder_file)
refused(
    "status 413",
    http_command=lambda bus: endless_body(served(bus), "/commands/Plain"),
    http_events=lambda bus: endless_body(served(bus), "/events", BATCH),
    fastapi_body=lambda bus: endless_body(desk.api, "/order"),
    http_reply=lambda bus: endless_body(served(bus), "/replies/a.b"),
    http_form=lambda bus: endless_body(served(bus), "/console/sign-in", "application/x-www-form-urlencoded"),
)


async def refusal(case):
    async with app.connect("sqlite:///excess.db") as bus:
        try:
            return str(await case(bus))
        except InvalidMessage as error:
            return str(error)


def in_a_child(name):
    """A fork, so that the imports are paid for once and an abort ends only its own case."""
    if child := os.fork():
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            print(json.dumps([name, f"it ended with status {status}"]), flush=True)
        return
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (size, size))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        print(json.dumps([name, asyncio.run(refusal(CASES[name][1]))[:2000]]), flush=True)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    for each in sys.argv[1:] or CASES:
        in_a_child(each)
