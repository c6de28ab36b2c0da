from dataclasses import dataclass
from decimal import Decimal

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from postroom import App, Command, ConfigurationError
from postroom.fastapi import BusDep, SyncBusDep, install, lifespan

app = App("till")


@dataclass
class Pay(Command):
    amount: Decimal


@app.handler
async def pay(command: Pay) -> None:
    pass


@pytest.fixture
def client():
    api = FastAPI(lifespan=lifespan(app, "sqlite:///:memory:"))
    install(api)

    @api.post("/one")
    def one(command: Pay, bus: SyncBusDep) -> None:
        bus.send(command)

    @api.post("/many")
    async def many(commands: list[Pay], bus: BusDep) -> None:
        await bus.send_all(commands)

    with TestClient(api, headers={"Content-Type": "application/json"}) as client:
        yield client


def test_a_blocking_bus_is_refused_a_database_in_memory(client):
    with pytest.raises(ConfigurationError, match="no worker reads"):
        client.post("/one", json={"amount": 1})
    assert client.post("/many", json=[{"amount": 1.5}]).status_code == 200


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e5000", "1e999999999"])
def test_a_number_that_no_response_could_repeat_is_refused(client, number):
    response = client.post("/many", content=f'[{{"amont": {number}}}]')
    assert response.status_code == 422
    assert number in response.json()["detail"]
