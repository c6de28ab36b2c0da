import asyncio
import contextlib
import json
from datetime import UTC, datetime

import aio_pika
import pytest

from postroom import Unavailable
from postroom.transports.amqp import AmqpListener
from tests.support.amqp import Proxy
from tests.support.brokers import Counted, Counter, event, forwarder
from tests.support.waiting import eventually


@pytest.fixture
async def queue(channel, amqp_name):
    return await channel.declare_queue(amqp_name(), durable=True)


async def put(queue, *bodies, **properties):
    for body in bodies:
        await queue.channel.default_exchange.publish(aio_pika.Message(body, **properties), queue.name)


async def depth(channel, name):
    return (await channel.get_queue(name)).declaration_result.message_count


async def test_two_services_meet_at_an_exchange(amqp_url, amqp_name, channel, url, tmp_path):
    name = amqp_name()
    exchange = f"{amqp_url}?exchange={amqp_name()}"
    counter = Counter(f"{exchange}&queue={name}&routing_key=other&routing_key=brokers.%23")
    async with (
        counter.app.run(url),
        counter.app.run(url),
        forwarder(exchange).run(f"sqlite:///{tmp_path}/sender.db") as bus,
    ):
        await bus.send_all([Counted(n) for n in range(30)])
        assert await counter.until(29) == list(range(30))
    # Declaring fails if the queue differs.
    await channel.declare_queue(name, durable=True, arguments={"x-single-active-consumer": True})


async def test_bad_messages_are_kept_and_the_rest_stays_in_order(amqp_url, channel, queue, sqlite_url):
    bad = {
        b"not json": "JSON",
        event(7, type="brokers.unknown"): "brokers.unknown",
        event(8, data={"n": "eight"}): "InvalidMessage",
        event(9) + b"," + event(10): "JSON",
    }
    await put(queue, event(0), event(1), *bad, event(1), event(2), expiration=600)
    binary = {"specversion": "1.0", "id": "50%", "source": "/counter", "type": "brokers.counted"}
    binary["time"] = datetime.now(UTC)
    await put(queue, b'{"n": 3}', headers={f"cloudEvents_{name}": value for name, value in binary.items()})
    await put(queue, b"[%b,%b]" % (event(4), event(5)), content_type="application/cloudevents-batch+json")
    counter = Counter(f"{amqp_url}?queue={queue.name}")
    async with counter.app.run(sqlite_url):
        assert await counter.until(5) == list(range(6))
        rejected = await channel.get_queue(f"{queue.name}.rejected")
        for body, reason in bad.items():
            kept = await eventually(lambda: rejected.get(fail=False))
            assert (kept.body, kept.expiration, kept.delivery_mode) == (body, None, 2)
            assert reason in kept.headers["x-postroom-reason"]


async def test_a_bad_message_with_odd_headers_blocks_nothing(
    amqp_url, channel, queue, sqlite_url, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("pamqp.encode.long_string", lambda text: b"\0\0\0\1\xeb")
        await put(queue, b"{}", headers={"who": "in Latin-1"})
    await put(queue, b"[]", headers={"CC": [queue.name]})
    await put(queue, event(0))
    counter = Counter(f"{amqp_url}?queue={queue.name}")
    async with counter.app.run(sqlite_url):
        await counter.until(0)
        rejected = await channel.get_queue(f"{queue.name}.rejected")
        first, second = [await eventually(lambda: rejected.get(fail=False)) for _ in range(2)]
    assert first.headers["who"] == repr(b"\xeb")
    assert list(second.headers) == ["x-postroom-reason"]


async def test_a_backlog_is_stored_in_batches_and_only_then_acknowledged(amqp_url, channel, queue, listening):
    await put(queue, *map(event, range(150)))
    address, entered, batches = f"{amqp_url}?queue={queue.name}", asyncio.Event(), []

    async def away(body, headers):
        entered.set()
        raise Unavailable("away")

    async def receive(body, headers):
        events = json.loads(body)
        batches.append([each["data"]["n"] for each in (events if isinstance(events, list) else [events])])
        await asyncio.sleep(0.01)  # as a commit takes time

    async def all_are_back():
        return await depth(channel, queue.name) == 150

    first = listening(AmqpListener(address), away)
    await entered.wait()
    first.cancel()
    await eventually(all_are_back)
    listening(AmqpListener(address), receive)
    await eventually(lambda: batches and batches[-1][-1] == 149)
    assert [n for batch in batches for n in batch] == list(range(150))
    assert len(batches) < 75


async def test_a_database_outage_loses_and_sidelines_nothing(amqp_url, channel, queue, cluster, caplog):
    counter = Counter(f"{amqp_url}?queue={queue.name}")
    async with counter.app.run(cluster.url) as bus:
        await put(queue, event(0))
        await counter.until(0)
        await bus.drain()
        await asyncio.to_thread(cluster.stop)
        await put(queue, event(1), event(2))
        await eventually(lambda: "A listener waits" in caplog.text, 60)
        await asyncio.to_thread(cluster.start)
        assert await counter.until(2) == [0, 1, 2]
    assert await depth(channel, f"{queue.name}.rejected") == 0


async def test_it_reconnects_and_drops_what_comes_again(amqp_url, queue, sqlite_url):
    async with Proxy(amqp_url) as proxy:
        counter = Counter(f"{proxy.url}?queue={queue.name}")
        async with counter.app.run(sqlite_url):
            await put(queue, event(0))
            await counter.until(0)
            proxy.mute = True  # so the acknowledgement is lost
            await put(queue, event(1))
            await counter.until(1)
            proxy.down = True
            proxy.cut()
            await put(queue, event(2))
            await eventually(lambda: proxy.connections > 1)
            proxy.down = False
            assert await counter.until(2) == [0, 1, 2]


async def test_a_deleted_queue_is_declared_again(amqp_url, queue, sqlite_url):
    counter = Counter(f"{amqp_url}?queue={queue.name}")

    async def routed():
        with contextlib.suppress(aio_pika.exceptions.PublishError):
            await put(queue, event(1))
            return True

    async with counter.app.run(sqlite_url):
        await put(queue, event(0))
        await counter.until(0)
        await queue.delete(if_unused=False, if_empty=False)
        await eventually(routed)
        assert await counter.until(1) == [0, 1]
