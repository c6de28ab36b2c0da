"""An app for worker processes. Run it as a module with URL LEASE CONCURRENCY, in a journal's folder."""

import asyncio
import os
import signal
import sys
from dataclasses import dataclass, field
from pathlib import Path

from postroom import App, Command, Context, Retry
from tests.support import eventually
from tests.support.bus import Entered, Ledger, Noted, keys_of

app = App("service")


@dataclass
class Work(Command[int]):
    n: int
    keys: list[str] = field(default_factory=list)
    gated: bool = False  # waits for the file "open", or "open-<pid>"
    fatal: bool = False


def write(what, n=0):
    """Appends are atomic, so the journal's order is the order in time across processes."""
    with open("journal", "a") as journal:
        journal.write(f"{what} {n} {os.getpid()}\n")


# One attempt: whatever wrongly costs an attempt shows as a dead letter.
@app.handler(keys=keys_of, retry=Retry(1))
async def work(command: Work, ctx: Context) -> int:
    write("start", command.n)
    if command.fatal:
        os.kill(os.getpid(), signal.SIGKILL)
    if command.gated:
        await eventually(lambda: Path("open").exists() or Path(f"open-{os.getpid()}").exists(), timeout=100)
    for ledger in (await ctx.load_all(Ledger, command.keys)).values():
        ledger.emit(Entered(command.n))
    ctx.publish(Noted(command.n))
    write("end", command.n)
    return os.getpid()


@app.handler(retry=Retry(1))
async def note(event: Noted, ctx: Context) -> None:
    (await ctx.load(Ledger, f"noted {event.n}")).emit(Entered(event.n))


async def main(url, lease, concurrency):
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    write("loaded")
    await eventually(lambda: not Path("wait").exists(), interval=0.001)
    async with app.run(url, lease=float(lease), concurrency=int(concurrency)):
        write("up")
        await stop.wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
