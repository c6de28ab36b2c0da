"""One slip over every protocol, there and back."""

import json
import subprocess
from pathlib import Path

from examples.tcp_transport import TcpTransport, serve
from postroom import Reject, RoutingSlip
from tests.slips.remote.support import ended
from tests.support.slips import Parcel, Shop


async def stamp(body):
    event = json.loads(body)
    document = event["data"]["document"]
    document["marks"].append("-tcp" if event["type"] == "postroom.undo" else "tcp")
    return json.dumps({"document": document}).encode()


def service(name, address):
    app = Shop()
    app.expose(app.step(name))
    app.listen(address)
    return app


async def test_a_slip_passes_every_protocol_and_is_undone_across_all(
    url, amqp_url, amqp_name, spawn, tmp_path
):
    web = spawn("-I", "-S", Path(__file__).with_name("plain.py"), stdout=subprocess.PIPE)
    queue, folder = f"{amqp_url}?queue={amqp_name()}", (tmp_path / "in").as_uri()
    home = service("app", f"{amqp_url}?queue={amqp_name()}")
    home.listen((tmp_path / "replies").as_uri())
    home.transport("tcp://", TcpTransport())
    home.faults["last"] = Reject("No van")
    last = home.step("last")

    async with (
        await serve(stamp) as tcp,
        service("amqp", queue).run(f"sqlite:///{tmp_path}/amqp.db"),
        service("file", folder).run(f"sqlite:///{tmp_path}/file.db"),
        home.run(url) as bus,
    ):
        http = f"http://127.0.0.1:{int(web.stdout.readline())}"
        routes = ["app://app", http, queue, folder, f"tcp://127.0.0.1:{tcp.sockets[0].getsockname()[1]}"]
        slip = await ended(bus, await bus.slips.start(Parcel(), RoutingSlip([*routes, last])))
        missing = await ended(bus, await bus.slips.start(Parcel(), RoutingSlip([f"{http}/missing"])))

    there = ["app", "http", "amqp", "file", "tcp"]
    assert (slip.status, slip.failure.reason) == ("failed", "No van")
    assert slip.document["marks"] == there + [f"-{each}" for each in reversed(there)]
    assert (missing.status, missing.failure.kind) == ("failed", "no_route")
