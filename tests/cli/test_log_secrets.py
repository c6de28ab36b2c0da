"""The log of `worker` and `serve` holds no address that is a credential."""

import asyncio
import sys

from postroom import App
from postroom.web import create_app
from tests.support.web import serving

REPLY = """
import asyncio, contextlib, logging, sys
from postroom import Reject
from postroom.cli.output import log_to_stderr
from postroom.transports import HttpTransport

async def main():
    async with contextlib.aclosing(HttpTransport()) as transport:
        with contextlib.suppress(Reject):
            await transport.send(sys.argv[1], b"{}", {})
    logging.getLogger("postroom").info("It was sent.")

log_to_stderr("info")
asyncio.run(main())
"""


async def test_a_reply_address_is_not_logged(sqlite_url):
    async with App("shop").run(sqlite_url) as bus, serving(create_app(bus, tokens={"ann": "a"})) as base:
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-c", REPLY, f"{base}/replies/s3cret", stderr=asyncio.subprocess.PIPE
        )
        _, log = await process.communicate()
    assert b"It was sent." in log
    assert b"s3cret" not in log
