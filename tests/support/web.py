"""A real server on loopback, and clients for it."""

import asyncio
import socket
from contextlib import asynccontextmanager

import httpx2
import uvicorn

TOKENS = {"ann": "ann-secret", "bob": "bob-secret", "root": "root-secret"}
WAIT = {"Prefer": "wait=30"}


def bearer(actor):
    return {"Authorization": f"Bearer {TOKENS[actor]}"}


def client(base, actor=None):
    headers = bearer(actor) if actor else {}
    return httpx2.AsyncClient(base_url=base, headers=headers, timeout=60, trust_env=False, verify=False)


@asynccontextmanager
async def serving(api):
    server = uvicorn.Server(uvicorn.Config(api, lifespan="off", ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await task


def problem(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()
