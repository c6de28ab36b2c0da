"""postroom.fastapi tells a client of bad data what the HTTP API does, and no more."""

from dataclasses import dataclass

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from postroom import Command
from postroom.fastapi import install


@dataclass
class Brew(Command, name="web.Brew"):
    cups: int

    def __post_init__(self):
        if self.cups == 13:
            raise KeyError("a secret")


@pytest.fixture
def client():
    api = FastAPI()
    install(api)

    @api.post("/")
    async def brew(command: Brew) -> int:
        return command.cups

    with TestClient(api) as client:
        yield client


def test_the_fields_at_fault_are_named(client):
    response = client.post("/", json={"cups": "many"})
    assert (response.status_code, list(response.json()["fields"])) == (422, ["cups"])


def test_a_crash_of_the_class_goes_to_the_log_and_not_to_the_client(client, caplog):
    response = client.post("/", json={"cups": 13})
    assert response.status_code == 422 and "secret" not in response.text
    assert "KeyError" in caplog.text
