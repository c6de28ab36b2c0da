import asyncio
import re
import time
from contextlib import aclosing
from email.utils import formatdate

import pytest

from postroom import Reject
from postroom.model.cloudevents import HEADERS, MAX_BODY
from postroom.model.transport import RetryAfter, Undelivered
from postroom.transports import HttpTransport


@pytest.fixture
async def exchange():
    """exchange(status, header, body) sends to a server that answers so. With no status, it stays silent."""

    async def exchange(status, header="x: y", body=b"", timeout=30):
        async def answer(reader, writer):
            try:
                head = await reader.readuntil(b"\r\n\r\n{}")
                exchange.requests.append(head.decode().lower())
                if status:
                    writer.write(
                        f"HTTP/1.1 {status} X\r\n{header}\r\ncontent-length: {len(body)}\r\n\r\n".encode()
                        + body
                    )
                await reader.read()
            except ConnectionError:
                pass
            finally:
                writer.close()

        async with (
            await asyncio.start_server(answer, "127.0.0.1", 0) as server,
            aclosing(HttpTransport(token="t0ken", timeout=timeout)) as transport,
        ):
            port = server.sockets[0].getsockname()[1]
            return await transport.send(f"http://u:passw0rd@127.0.0.1:{port}/in?key=k3y", b"{}", HEADERS)

    exchange.requests = []
    return exchange


async def test_it_posts_as_given_and_returns_the_answer(exchange):
    assert [await exchange(200, body=b"yes"), await exchange(202, body=b"{}"), await exchange(204)] == [
        b"yes",
        None,
        b"",
    ]
    assert exchange.requests[0].startswith("post /in?key=k3y ")
    assert "authorization: bearer t0ken" in exchange.requests[0]


@pytest.mark.parametrize(
    ("status", "error"),
    [(status, Undelivered) for status in (500, 408, 421, 423, 425, 429)]
    + [(status, Reject) for status in (307, 401, 409, 413, 422)],
)
async def test_a_status_is_retried_or_final_and_shows_no_secret(exchange, status, error):
    with pytest.raises(error, match=f"/in answered {status}. Bad") as caught:
        await exchange(status, "location: /next", b'{"detail": "Bad t0ken at ?key=k3y\\u001b"}')
    assert not re.search("t0ken|k3y|passw0rd|\x1b", str(caught.value))
    assert len(exchange.requests) == 1


async def test_retry_after_is_seconds_or_a_date_within_bounds(exchange):
    for header, least, most in [
        ("7", 7, 7),
        (formatdate(time.time() + 90, usegmt=True), 30, 90),
        ("9" * 400, 3600, 3600),
    ]:
        with pytest.raises(RetryAfter) as caught:
            await exchange(503, f"retry-after: {header}")
        assert least <= caught.value.delay <= most


@pytest.mark.parametrize(("status", "error"), [(409, RetryAfter), (413, RetryAfter), (301, Reject)])
async def test_retry_after_makes_a_conflict_or_a_size_limit_temporary(exchange, status, error):
    with pytest.raises(error):
        await exchange(status, "retry-after: 7")


async def test_an_answer_is_bounded_in_size_and_time(exchange):
    with pytest.raises(Undelivered, match="over the limit"):
        await exchange(200, body=b" " * (MAX_BODY + 1))
    with pytest.raises(Undelivered, match="did not answer"):
        await exchange(None, timeout=0.3)
