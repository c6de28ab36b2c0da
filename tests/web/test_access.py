from datetime import UTC, datetime

import pytest
from prometheus_client.parser import text_string_to_metric_families

from postroom import ConfigurationError, WorkItem
from postroom.model.timings import Timings
from postroom.web import create_app
from postroom.web.access import Access
from tests.support.waiting import eventually
from tests.support.web import TOKENS, WAIT, bearer, client, problem, serving
from tests.web.shop import Order, app


async def test_only_the_health_check_needs_no_token(base, ann):
    paths = (await ann.get("/openapi.json")).json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path != "/healthz"]
    async with client(base) as nobody:
        assert (await nobody.get("/healthz")).json() == {"status": "ok"}
        for method, path in [*routes, ("get", "/openapi.json"), ("post", "/")]:
            refused = await nobody.request(method, path)
            problem(refused, 401)
            assert refused.headers["www-authenticate"] == "Bearer"
        for wrong in (b"Bearer", b"Bearer ann-secre", b"Bearer \xff", b"Basic ann-secret", b"ann-secret"):
            problem(await nobody.get("/worklist", headers={"Authorization": wrong}), 401)
    problem(await ann.get("/metrics"), 403)
    problem(await ann.get("/events"), 403)


async def test_the_users_own_authentication(bus):
    async def authenticate(request):
        if request.headers.get("x-user") == "crash":
            raise RuntimeError("hunter2")
        return request.headers.get("x-user")

    async with serving(create_app(bus, authenticate=authenticate)) as base, client(base) as http:

        def send(headers):
            return http.post("/commands/Order", json={"price": 1}, headers={**WAIT, **headers})

        assert (await send({"x-user": "eve"})).json()["result"]["actor"] == "eve"
        problem(await send({}), 401)
        problem(await send({"x-user": "eve", "Sec-Fetch-Site": "cross-site"}), 403)
        assert "hunter2" not in str(problem(await send({"x-user": "crash"}), 500))


async def test_mistakes_in_setting_up(bus, caplog):
    for options, text in [
        ({}, "needs tokens"),
        ({"tokens": {"ann": ""}}, "secret of 'ann'"),
        ({"tokens": {"ann": "x", "bob": "x"}}, "share a secret"),
        ({"tokens": TOKENS, "admins": "root"}, "list of names"),
        ({"tokens": TOKENS, "groups": {"dock": "ann"}}, "members of 'dock'"),
        ({"tokens": TOKENS, "groups": ["dock"]}, "map each group"),
    ]:
        with pytest.raises(ConfigurationError, match=text):
            create_app(bus, **options)
    with pytest.raises(ConfigurationError, match="takes the bus"):
        create_app(app, tokens=TOKENS)
    create_app(bus, tokens=TOKENS, admins=["rot"])
    assert "Did you mean 'root'" in caplog.text


async def test_prometheus_reads_the_metrics(bus, ann):
    await bus.admin.pause("shop.order")
    await bus.send(Order(1))
    text = (await ann.get("/metrics", headers=bearer("root"))).text
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    assert ("postroom_backlog", {"messaging_consumer_group_name": "shop.order"}, 1) in [
        s[:3] for s in samples
    ]


async def test_an_outage_is_503_and_names_no_host(cluster):
    async with (
        app.connect(cluster.url) as bus,
        serving(create_app(bus, tokens=TOKENS)) as base,
        client(base, "ann") as ann,
    ):
        cluster.stop()
        for refused in (await ann.post("/commands/Order", json={"price": 1}), await ann.get("/healthz")):
            assert "127.0.0.1" not in str(problem(refused, 503))
            assert refused.headers["retry-after"] == "1"
        cluster.start()

        async def accepted():
            return (await ann.post("/commands/Order", json={"price": 1})).status_code == 202

        await eventually(accepted)


@pytest.mark.parametrize(
    ("assignee", "excluded", "with_tokens", "with_own_users"),
    [
        ("dock", ["ann"], "assignee", "assignee"),
        ("dock", ["ann", "bob"], "admins", "assignee"),
        ("ann", ["ann"], "admins", "admins"),
        ("dokc", ["root"], "nobody", "assignee"),
        (None, ["root"], "nobody", "nobody"),
    ],
)
def test_who_is_left_to_decide_an_item(assignee, excluded, with_tokens, with_own_users):
    async def authenticate(request):
        return None

    item = WorkItem(
        "i", "s", "app://a", "", {}, None, assignee, None, None, datetime.now(UTC), None, excluded
    )
    for own, expected in [(None, with_tokens), (authenticate, with_own_users)]:
        assert Access(TOKENS, own, ["root"], {"dock": ["ann", "bob"]}, Timings()).deciders(item) == expected
