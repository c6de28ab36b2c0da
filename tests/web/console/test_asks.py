"""The work items of workflows, over HTTP and in the console."""

import re
from functools import partial

import pytest

from tests.support.apps.grants import Review, make_app
from tests.support.web import WAIT, problem
from tests.web.console import support

client = partial(support.client, groups={"leads": ["ann", "bob"]})


@pytest.fixture
async def bus(sqlite_url):
    async with make_app().run(sqlite_url) as bus:
        await bus.send(Review("<i>r1"), actor="ann", id="review")
        await bus.drain()
        yield bus


async def test_over_http(bus):
    async with client(bus, "ann") as ann, client(bus, "bob") as bob, support.client(bus, "bob") as outsider:
        [item] = (await bob.get("/worklist", params={"workflow_id": "<i>r1"})).json()["items"]
        assert (item["workflow_id"], item["slip_id"]) == ("<i>r1", None)
        assert (await bob.get("/worklist", params={"workflow_id": "r2"})).json()["items"] == []
        path = f"/worklist/{item['id']}/complete"
        problem(await outsider.post(path, json={"amount": 1}), 404)
        problem(await ann.post(path, json={"amount": 1}), 409)
        assert list(problem(await bob.post(path, json={}), 422)["fields"]) == ["amount"]
        done = await bob.post(path, content='{"amount": 1.00000000000000000000001}', headers=WAIT)
        assert (await bob.get(done.headers["location"])).json()["status"] == "done"
    await bus.wait("review")
    record = await bus.workflows.get("grants.review", "<i>r1")
    assert record.result == "Decimal('1.00000000000000000000001') by bob"


async def test_in_the_console(bus):
    [item] = await bus.worklist.find()
    path = f"/console/worklist/{item.id}"
    async with client(bus, "bob") as bob, client(bus) as root:
        assert "Grant it" in (await bob.get("/console/worklist")).text
        run = re.search(r'href="([^"]+)">Its run<', (await root.get(path)).text)[1]
        assert "grants.review <i>r1" in support.words(await root.get(run))
        refused = await bob.post(path, data={"answer.amount": "-7"})
        assert refused.status_code == 422
        assert "cannot be negative" in refused.text and 'value="-7"' in (await bob.get(path)).text
        for _ in range(2):  # a second tap is a success too
            saved = await bob.post(path, data={"answer.amount": "7"})
            assert (saved.status_code, saved.url.path) == (200, "/console/worklist")
        assert "<bdi>bob</bdi> completed this" in (await root.get(path)).text
