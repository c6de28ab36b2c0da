import asyncio

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from postroom.model.limits import MAX_BYTES
from postroom.web import create_app
from tests.support.web import TOKENS, WAIT, bearer, client, problem, serving
from tests.web.shop import Order, app

MISBEHAVE = "/commands/shop%2Fmisbehave%20%C3%A9"


async def test_a_command_is_stored_and_its_outcome_is_for_its_sender_or_an_admin(url):
    async with (
        app.connect(url) as bus,
        serving(
            Starlette(routes=[Mount("/a b/v1", create_app(bus, tokens=TOKENS, admins=["root"]))])
        ) as base,
        client(base, "ann") as ann,
    ):
        sent = await ann.post("/a b/v1/commands/Order", json={"price": 2}, headers={"Prefer": "wait=0.05"})
        place = sent.headers["location"]
        assert (sent.status_code, place) == (202, f"/a%20b/v1/messages/{sent.json()['id']}")
        pending = await ann.get(place)
        assert (pending.status_code, pending.json()["status"]) == (202, "pending")
        await bus.drain()
        assert (await ann.get(place)).json()["result"] == {"amount": "2", "count": 0, "actor": "ann"}
        assert (await ann.get(place, headers=bearer("root"))).json()["status"] == "done"
        problem(await ann.get(place, headers=bearer("bob")), 404)
        assert (await ann.get("/a b/v1/openapi.json")).json()["servers"] == [{"url": "/a%20b/v1"}]


async def test_an_aborted_command_is_cancelled_with_its_reason(sqlite_url):
    async with (
        app.connect(sqlite_url) as bus,
        serving(create_app(bus, tokens=TOKENS)) as base,
        client(base, "ann") as ann,
    ):
        sent = await ann.post("/commands/Order", json={"price": 2})
        assert await bus.abort(sent.json()["id"], reason="sold out")
        body = (await ann.get(sent.headers["location"])).json()
        assert (body["status"], body["code"], body["reason"]) == ("cancelled", "aborted", "sold out")


async def test_numbers_are_exact_both_ways(ann):
    body = '{"price": 0.12345678901234567890123456789012, "lines": [{"sku": "A", "count": N}]}'
    body = body.replace("N", str(2**80 + 1))
    answer = await ann.post("/commands/Order", content=body, headers={"Prefer": "respond-async, Wait=30"})
    assert answer.status_code == 200
    assert answer.json()["result"]["amount"] == "0.12345678901234567890123456789012"
    assert answer.json()["result"]["count"] == 2**80 + 1


async def test_an_idempotency_key_is_the_actors_and_is_bound_to_its_body(ann):
    def send(key, body='{"price": 1.00000000000000000001, "lines": []}', actor="ann"):
        return ann.post("/commands/Order", content=body, headers={"Idempotency-Key": key, **bearer(actor)})

    key = b'a/"b" \xc3\xa9\\'
    first = (await send(key)).json()
    again = await send(b'"a/\\"b\\" \xc3\xa9\\\\"', '{"lines":[],"price":1.00000000000000000001}')
    assert again.json() == {"id": first["id"], "duplicate": True}
    assert (await send(key, actor="bob")).json()["id"] != first["id"]
    other = await send(key, '{"price": 1.00000000000000000002, "lines": []}')
    for refused in (other, await send('""'), await send("k" * 256)):
        assert list(problem(refused, 422)["fields"]) == ["Idempotency-Key"]


async def test_an_id_may_hold_any_character(bus, ann):
    for id in ("a/b/", "é ?#%2F", "line\nbreak\n", ".."):
        await bus.send(Order(1), id=id, actor="ann")
        path = "".join(f"%{byte:02X}" for byte in id.encode())
        assert (await ann.get(f"/messages/{path}", headers=WAIT)).json()["id"] == id
    for path in ("%00", "x" * 300, "", "%FF"):
        problem(await ann.get(f"/messages/{path}", headers=bearer("root")), 404)


async def test_bad_bodies_name_their_fields_and_hidden_names_stay_hidden(ann):
    for body, fields in {
        '{"lines": [{"sku": 1}], "due": "soon"}': {"price", "lines[0].sku", "due"},
        '{"price": 1, "lins": []}': {"lins"},
        '{"price": 1': {""},
        "[" * 100_000: {""},
        b"\xff": {""},
    }.items():
        assert set(problem(await ann.post("/commands/Order", content=body), 422)["fields"]) == fields
    for name in ("Private", "Privat", "Paid", ""):
        assert "mean" not in problem(await ann.post(f"/commands/{name}", json={}), 404)["detail"]
    assert "Did you mean 'Order'?" in (await ann.post("/commands/order", json={})).text
    problem(await ann.get("/nothing"), 404)
    problem(await ann.get("/commands/Order"), 405)


async def test_a_rejection_is_told_but_an_exception_only_to_admins(ann):
    rejected = (await ann.post(MISBEHAVE, json={"how": "reject"}, headers=WAIT)).json()
    assert (rejected["status"], rejected["reason"], rejected["code"]) == ("rejected", "Out of stock", "stock")
    failed = await ann.post(MISBEHAVE, json={"how": "crash"}, headers=WAIT)
    assert failed.json()["status"] == "failed"
    assert "hunter2" not in failed.text
    assert "hunter2" in (await ann.get(failed.headers["location"], headers=bearer("root"))).text
    assert "hunter2" not in str(problem(await ann.post(MISBEHAVE, json={"how": "early"}), 422))


@pytest.mark.parametrize("path", ["/commands/Order", "/events"])
@pytest.mark.parametrize("chunked", [False, True])
async def test_an_oversized_body_is_refused_before_it_ends(base, path, chunked):
    size = 2 * MAX_BYTES
    reader, writer = await asyncio.open_connection("127.0.0.1", int(base.rpartition(":")[2]))
    framing = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {size}"
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ann-secret\r\n{framing}\r\n\r\n"
    writer.write(head.encode() + (b"%x\r\n" % size + b" " * size if chunked else b""))
    assert b" 413 " in await reader.readline()
    writer.transport.abort()


async def test_a_command_joins_its_senders_trace(bus, ann):
    trace = "0af7651916cd43dd8448eb211c80319c"
    headers = {**WAIT, "traceparent": f"00-{trace}-b7ad6b7169203331-01"}
    sent = await ann.post("/commands/Order", json={"price": 1}, headers=headers)
    [delivery] = await bus.admin.trace(sent.json()["id"])
    assert trace in delivery.envelope.headers["traceparent"]
