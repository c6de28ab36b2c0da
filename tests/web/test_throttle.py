"""Wrong tokens are slowed down, and the right ones get through."""

import asyncio

import httpx2
import pytest

from postroom.web import create_app
from tests.support.timings import set_timings
from tests.support.waiting import eventually
from tests.support.web import TOKENS


def caller(api):
    async def status(secret, address="10.0.0.1"):
        transport = httpx2.ASGITransport(api, client=(address, 1))
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        async with httpx2.AsyncClient(transport=transport) as http:
            return (await http.get("http://api.test/worklist", headers=headers)).status_code

    return status


async def test_a_right_token_passes_a_throttled_address_and_does_not_clear_it(bus):
    set_timings(bus, throttle_interval=0.001)
    status = caller(create_app(bus, tokens=TOKENS))
    assert [await status(f"guess-{n}") for n in range(12)] == [401] * 10 + [429] * 2
    assert [await status("ann-secret"), await status("guess"), await status(None)] == [200, 429, 401]


async def test_an_address_starts_afresh_after_a_quiet_time(bus):
    set_timings(bus, throttle_memory=0)
    status = caller(create_app(bus, tokens=TOKENS))
    assert {await status("guess") for _ in range(12)} == {401}


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [("10.0.0.1", "::ffff:10.0.0.1", "::ffff:10.0.0.2"), ("2001:db8::1", "2001:db8::2", "2001:db8:0:1::1")],
)
async def test_a_flood_learns_nothing_and_holds_up_no_known_caller_or_other_address(bus, first, same, other):
    set_timings(bus, throttle_interval=3600)
    status = caller(create_app(bus, tokens=TOKENS))
    assert await status("ann-secret", first) == 200
    flood = [asyncio.create_task(status("guess", first)) for _ in range(55)]
    try:
        await eventually(lambda: sum(each.done() for each in flood) == 10)
        flood.append(asyncio.create_task(status("root-secret", same)))  # as a guess, it would be right
        assert await status("ann-secret", same) == 200
        assert [await status("root-secret", other), await status("guess", other)] == [200, 401]
        assert [each.result() for each in flood if each.done()] == [401] * 10
    finally:
        for each in flood:
            each.cancel()
        await asyncio.gather(*flood, return_exceptions=True)


async def test_a_flood_from_behind_the_same_proxy_does_not_lock_a_newcomer_out(bus):
    set_timings(bus, throttle_interval=0.01)
    status = caller(create_app(bus, tokens=TOKENS))
    *flood, newcomer = await asyncio.gather(*(status("guess") for _ in range(100)), status("ann-secret"))
    assert (sorted(flood), newcomer) == ([401] * 10 + [429] * 90, 200)


async def test_the_hosts_own_bearer_tokens_are_not_failures(bus):
    async def authenticate(request):
        return "eve" if request.headers["authorization"].startswith("Bearer host-") else None

    status = caller(create_app(bus, tokens=TOKENS, authenticate=authenticate))
    assert {await status(f"host-{n}") for n in range(12)} == {200}
    assert await status("guess") == 401
