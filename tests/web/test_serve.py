import asyncio
import socket
from subprocess import PIPE

import pytest

from postroom import ConfigurationError, RoutingSlip
from postroom.cli.commands.serve import read_credentials
from tests.support.web import WAIT, bearer, client
from tests.web.shop import Parcel, weigh


@pytest.fixture
def serve(spawn, sqlite_url):
    def serve(*options, tokens="", admins="", groups=""):
        command = ["-m", "postroom", "serve", "tests.web.shop:app", "--db", sqlite_url, "--port", 0, *options]
        env = {"POSTROOM_TOKENS": tokens, "POSTROOM_ADMINS": admins, "POSTROOM_GROUPS": groups}
        return spawn(*command, env=env, stdout=PIPE, stderr=PIPE)

    return serve


async def test_with_no_tokens_it_makes_one_up_and_stays_on_loopback(serve):
    server = serve()
    token, base = (server.stdout.readline().split()[-1] for _ in range(2))
    assert base.startswith("http://127.0.0.1:")
    async with client(base) as http:
        http.headers["Authorization"] = f"Bearer {token}"
        answer = await http.post("/commands/Order", json={"price": 1}, headers=WAIT)
        assert answer.json()["result"]["actor"] == "admin"
        assert (await http.get("/metrics")).status_code == 200


async def test_a_signal_ends_streams_and_waits_in_good_order(serve):
    server = serve("--no-worker", tokens=" ann:a:b, root:root-secret,", admins="root")
    async with client(server.stdout.readline().split()[-1], "root") as root:
        sent = await root.post("/commands/Order", json={"price": 1}, headers={"Authorization": "bearer a:b"})
        waiting = asyncio.create_task(root.get(sent.headers["location"], headers={"Prefer": "wait=300"}))
        async with root.stream("GET", "/events") as stream:
            assert "postroom_workers 0" in (await root.get("/metrics")).text
            server.terminate()
            await stream.aread()  # raises if the stream is cut off
        assert (await waiting).json()["status"] == "pending"
    _, errors = server.communicate()
    assert (server.returncode, "ERROR" in errors) == (0, False), errors


async def test_groups_come_from_the_environment(serve, bus, monkeypatch):
    await bus.wait(await bus.slips.start(Parcel(1), RoutingSlip([weigh])))
    server = serve("--no-worker", tokens="ann:ann-secret,bob:bob-secret", groups="dock: cy + ann, desk:bob")
    async with client(server.stdout.readline().split()[-1]) as http:
        pages = [await http.get("/worklist", headers=bearer(actor)) for actor in ("ann", "bob")]
    assert [len(each.json()["items"]) for each in pages] == [1, 0]
    for malformed in ("dock:ann,bob", "dock:ann,desk:bob+", "dock:ann,:bob"):
        monkeypatch.setenv("POSTROOM_GROUPS", malformed)
        with pytest.raises(ConfigurationError, match="Entry 2 of POSTROOM_GROUPS"):
            read_credentials()


def test_mistakes_are_one_line_without_a_secret(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        malformed, busy = serve(tokens="ann:a,hunter2"), serve("--port", taken.getsockname()[1])
        assert (
            malformed.communicate()[1]
            == "Error: Entry 2 of POSTROOM_TOKENS is not of the form actor:secret.\n"
        )
        assert busy.communicate()[1].startswith("Error: Cannot listen on 127.0.0.1, port")
    assert (malformed.returncode, busy.returncode) == (1, 1)
