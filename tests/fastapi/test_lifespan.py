from dataclasses import dataclass
from decimal import Decimal

import pytest
from fastapi import APIRouter, Depends, FastAPI, HTTPException, WebSocket
from fastapi.testclient import TestClient
from pydantic import BaseModel

from postroom import App, Command, ConfigurationError, Reject, Retry, Unavailable
from postroom.fastapi import BusDep, MessageRoute, SyncBusDep, install, lifespan

EXACT = "12345678901234567.890"
app = App("till")


@dataclass
class Pay(Command[str]):
    amount: Decimal


class Refund(BaseModel, Command[str]):
    amount: Decimal


@app.handler(retry=Retry(1))
async def pay(command: Pay | Refund) -> str:
    if command.amount < 0:
        raise Reject("Too little.", code="amount")
    if command.amount == 13:
        raise RuntimeError("a secret")
    return str(command.amount)


def nobody():
    raise HTTPException(401)


def make_api(url, **options):
    api = FastAPI(lifespan=lifespan(app, url, **options))
    install(api)
    router, plain = APIRouter(route_class=MessageRoute), APIRouter()

    @api.post("/pay")
    @api.post("/private", dependencies=[Depends(nobody)])
    @router.post("/routed")
    @plain.post("/plain")
    async def call(command: Pay, bus: BusDep, id: str = "one", timeout: float = 30):
        return await bus.call(command, id=id, timeout=timeout)

    @api.post("/refund")
    def refund(command: Refund, bus: SyncBusDep):
        return bus.call(command)

    @api.post("/many")
    async def many(commands: list[Pay], bus: BusDep):
        return [await bus.call(each) for each in commands]

    @api.get("/outcome")
    async def outcome(bus: BusDep):
        return await bus.outcome("unknown")

    @api.get("/down")
    async def down():
        raise Unavailable("PostgreSQL at a secret host is unavailable")

    @api.websocket("/socket")
    async def socket(socket: WebSocket, bus: BusDep):
        await socket.accept()
        await socket.send_text(await bus.call(Pay(Decimal(1))))

    api.include_router(router)
    api.include_router(plain)
    return api


@pytest.fixture
def client(sqlite_url):
    with TestClient(make_api(sqlite_url)) as client:
        yield client


def post(client, path, body):
    return client.post(path, content=body, headers={"content-type": "application/json"})


def test_decimals_keep_their_digits(url):
    body = f'{{"amount": {EXACT}}}'
    with TestClient(make_api(url)) as client:
        assert [post(client, path, body).json() for path in ("/pay", "/routed", "/refund")] == [EXACT] * 3
        assert post(client, "/many", f"[{body}]").json() == [EXACT]


def test_a_route_that_would_round_is_refused(client):
    with pytest.raises(ConfigurationError, match="route_class=MessageRoute"):
        post(client, "/plain", '{"amount": 1}')


def test_bad_bodies(client):
    for body, cause in [
        ('{"amout": 1}', "amout"),
        ('{"amount": 1, "tip": 2}', "has no field 'tip'"),
        ('{"amount": NaN}', "not valid JSON"),
        ("{", "not valid JSON"),
        ("null", "must be a JSON object"),
        (b"\xff", "not UTF-8"),
    ]:
        for path in ("/pay", "/refund"):
            response = post(client, path, body)
            assert response.status_code == 422 and cause in response.json()["detail"]
    assert post(client, "/pay", "").status_code == 422
    assert post(client, "/pay", " " * 5_000_000).status_code == 413
    assert post(client, "/private", '{"amout": 1}').status_code == 401


def test_errors_become_responses(client, caplog):
    rejected = client.post("/pay", json={"amount": -1})
    assert (rejected.status_code, rejected.json()) == (422, {"detail": "Too little.", "code": "amount"})
    assert client.post("/pay", json={"amount": 2}).status_code == 409
    assert client.get("/outcome").status_code == 404
    failed, down = client.post("/pay?id=two", json={"amount": 13}), client.get("/down")
    assert (failed.status_code, down.status_code, down.headers["retry-after"]) == (500, 503, "1")
    assert "secret" not in failed.text + down.text and "a secret host" in caplog.text


def test_without_a_worker_a_call_times_out(sqlite_url):
    with TestClient(make_api(sqlite_url, worker=False)) as client:
        assert client.post("/pay?timeout=0.05", json={"amount": 1}).status_code == 504


def test_the_schema_and_websockets(client):
    assert client.get("/openapi.json").json()["components"]["schemas"]["Pay"]["required"] == ["amount"]
    with client.websocket_connect("/socket") as socket:
        assert socket.receive_text() == "1"


def test_the_number_of_handles_reaches_the_worker(url):
    api = make_api(url, handles=3)

    @api.get("/handles")
    async def handles(bus: BusDep):
        return bus._runtime.handles.size

    with TestClient(api) as client:
        assert client.get("/handles").json() == (3 if url.startswith("postgres") else 1)


def test_mistakes(sqlite_url):
    with pytest.raises(ConfigurationError, match="with TestClient"):
        TestClient(make_api(sqlite_url)).get("/outcome")
    with pytest.raises(ConfigurationError, match="postroom App"):
        lifespan(FastAPI())
    with pytest.raises(ConfigurationError, match="a worker's"):
        lifespan(app, worker=False, concurrency=2)
    with pytest.raises(ConfigurationError, match="handles are a worker's"):
        lifespan(app, worker=False, handles=2)
