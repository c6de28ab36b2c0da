import asyncio
import logging
import traceback
from contextlib import aclosing
from urllib.parse import urlsplit

import aio_pika
import pytest

from postroom import App, ConfigurationError, PostroomError, Retry, Unavailable
from postroom.transports import AmqpTransport
from tests.support.amqp import Proxy
from tests.support.brokers import Counted, event, forwarder, send
from tests.support.waiting import eventually


@pytest.fixture
async def transport():
    async with aclosing(AmqpTransport()) as transport:
        yield transport


async def test_a_message_is_persistent_and_routed_by_its_type(amqp_url, amqp_name, channel, transport):
    exchange = await channel.declare_exchange(amqp_name(), "topic")
    queue = await channel.declare_queue(amqp_name(), durable=True)
    await queue.bind(exchange, "brokers.*")
    await send(transport, f"{amqp_url}?exchange={exchange.name}", 1)
    await send(transport, f"{amqp_url}?exchange={exchange.name}&routing_key=brokers.other", 2)
    first, second = await queue.get(), await queue.get()
    assert (first.body, first.message_id, first.routing_key) == (event(1), "e1", "brokers.counted")
    assert first.delivery_mode == aio_pika.DeliveryMode.PERSISTENT
    assert first.content_type == "application/cloudevents+json"
    assert second.routing_key == "brokers.other"


async def test_each_failure_is_named_and_fails_no_other_message(amqp_url, amqp_name, channel, transport):
    good = await channel.declare_queue(amqp_name(), durable=True)
    full = await channel.declare_queue(
        amqp_name(), durable=True, arguments={"x-max-length": 0, "x-overflow": "reject-publish"}
    )
    unbound = await channel.declare_exchange(amqp_name(), "topic")
    cases = {
        f"queue={amqp_name()}": "it has no queue 'postroom-test-",
        f"exchange={unbound.name}": f"no queue is bound to '{unbound.name}' for 'brokers.counted'",
        f"exchange={amqp_name()}": "no exchange 'postroom-test-",
        f"queue={full.name}": "A queue may be full",
    }
    sends = [send(transport, f"{amqp_url}?{query}", 1) for query in [*cases, f"queue={good.name}"]]
    *errors, success = await asyncio.gather(*sends, return_exceptions=True)
    for error, text in zip(errors, cases.values(), strict=True):
        assert text in str(error)
        assert not isinstance(error, Unavailable)  # which would be retried for ever
    assert success is None
    await send(transport, f"{amqp_url}?queue={good.name}", 2)
    assert [(await good.get()).body for _ in range(2)] == [event(1), event(2)]


async def test_one_transport_serves_buses_on_two_loops(amqp_url, amqp_name, channel, transport):
    queue = await channel.declare_queue(amqp_name(), durable=True)

    async def elsewhere():
        async with asyncio.timeout(10), aclosing(transport):
            await send(transport, address, 2)

    async with Proxy(amqp_url) as proxy:
        address = f"{proxy.url}?queue={queue.name}"
        await send(transport, address, 1)
        await asyncio.to_thread(asyncio.run, elsewhere())
        await send(transport, address, 3)
        assert proxy.connections == 2  # the other loop has closed only its own
        await transport.aclose()
    assert [(await queue.get()).body for _ in range(3)] == [event(1), event(2), event(3)]


def test_a_missing_password_is_refused_at_once():
    with pytest.raises(ConfigurationError, match="not str and NoneType"):
        AmqpTransport(username="shop", password=None)


async def test_an_unknown_virtual_host_is_no_outage(amqp_url, transport):
    address = urlsplit(amqp_url)._replace(path="/postroom-nowhere", query="queue=a").geturl()
    with pytest.raises(PostroomError, match=r"postroom-nowhere refused.*virtual host"):
        await send(transport, address, 1)


async def test_a_message_without_a_confirm_is_not_sent(amqp_url, amqp_name, channel, transport):
    queue = await channel.declare_queue(amqp_name(), durable=True)
    async with Proxy(amqp_url) as proxy:
        address = f"{proxy.url}?queue={queue.name}"
        await send(transport, address, 1)
        proxy.mute = True
        sending = asyncio.create_task(send(transport, address, 2))
        await eventually(lambda: proxy.lost)
        proxy.cut()
        with pytest.raises(Unavailable, match="cannot be reached"):
            await sending
        await send(transport, address, 3)
    assert [(await queue.get()).body for _ in range(2)] == [event(1), event(3)]


async def test_an_outage_of_the_broker_uses_no_attempt(amqp_url, amqp_name, channel, sqlite_url):
    queue = await channel.declare_queue(amqp_name(), durable=True)
    async with Proxy(amqp_url) as proxy:
        proxy.down = True
        async with forwarder(f"{proxy.url}?queue={queue.name}", retry=Retry(1)).run(sqlite_url) as bus:
            receipt = await bus.publish(Counted(1))
            await eventually(lambda: proxy.connections)
            proxy.down = False
            assert (await eventually(lambda: queue.get(fail=False))).message_id == receipt.id


async def test_credentials_can_stay_out_of_the_address(amqp_url, amqp_name, channel):
    queue = await channel.declare_queue(amqp_name(), durable=True)
    parts = urlsplit(amqp_url)
    address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}?queue={queue.name}"
    async with aclosing(AmqpTransport(username=parts.username, password=parts.password)) as right:
        await send(right, address, 1)
    async with aclosing(AmqpTransport(username="postroom-nobody", password="a/b@c")) as wrong:
        with pytest.raises(ConfigurationError, match="refused the login"):
            await send(wrong, address, 2)
    assert (await queue.get()).body == event(1)


async def test_a_password_is_in_no_log_and_no_row(amqp_url, amqp_name, tmp_path, sqlite_url, caplog):
    caplog.set_level(logging.DEBUG)
    parts = urlsplit(amqp_url)
    address = f"amqp://postroom-nobody:s3cret@{parts.netloc.rpartition('@')[2]}/?queue={amqp_name()}"
    app = forwarder(address, retry=Retry(1))
    app.listen(address)
    async with app.run(sqlite_url) as bus:
        await bus.publish(Counted(1))
        assert "refused the login" in str(await eventually(bus.admin.dead_letters))
        await eventually(lambda: "keeps trying" in caplog.text)
    assert "s3cret" not in caplog.text
    assert not any(b"s3cret" in file.read_bytes() for file in tmp_path.glob("test.db*"))


@pytest.mark.parametrize(
    ("rest", "advice"),
    [
        ("@broker.invalid/orders", "The path is the virtual host"),
        ("@broker.invalid/?queu=a", "Did you mean 'queue'"),
        ("@broker.invalid/?queue=a&queue=b", "more than once"),
        ("@broker.invalid/?queue=a&routing_key=b", "an exchange for its routing key"),
        ("@broker.invalid/?queue=a&exchange=b&routing_key=c.#", "%23"),
        ("@broker.invalid/?exchange=b", "add &queue=NAME"),
        (f"@broker.invalid/?queue={'q' * 250}", "longer than 255"),
        ("@broker.invalid/?queue=\udcff", "must be UTF-8"),
        ("/x@broker.invalid/?queue=a", "%2F"),
        ("?x@broker.invalid/?queue=a", "%3F"),
    ],
)
def test_a_wrong_address_is_explained_without_its_password(rest, advice):
    address = f"amqp://user:s3cret{rest}"
    with pytest.raises(PostroomError, match=advice) as caught:
        App("a").listen(address)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value, limit=0))
