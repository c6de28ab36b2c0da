"""Starts a server once for all the processes of a test run."""

import contextlib
import fcntl
import os
import random
import shutil
import socket
import subprocess

import pytest

from tests.support.postgres import find_binaries
from tests.support.processes import ROOT
from tests.support.waiting import wait_until

# Runs a command until its standard input ends, which is when the last user has left or been killed.
# It then kills its own process group, which is new and holds only the server's processes.
_KEEPER = 'exec 3<&0; ("$@" & cat <&3; kill -9 0) &'


def find_program(name, folder, *, on_path=True):
    """From where `make servers` installs it, or else from PATH. Without it the test is skipped."""
    if program := shutil.which(name, path=ROOT / ".servers" / folder) or (on_path and shutil.which(name)):
        return program
    reason = f"{name} is not installed; run: make servers"
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"CI must run every test, but {reason}", pytrace=False)
    pytest.skip(reason)


def postgres_binaries():
    return find_binaries() or without_postgres(
        "PostgreSQL's initdb is not installed (most tests can use POSTROOM_TEST_POSTGRES_URL instead)"
    )


def without_postgres(reason):
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"CI must test PostgreSQL, but {reason}", pytrace=False)
    pytest.skip(reason)


def free_ports(count):
    """Each is free together with the one 10,000 above, and lies below those that clients are given."""
    ports = []
    for port in random.sample(range(12_000, 22_000), 1000):
        with (
            contextlib.suppress(OSError),
            socket.create_server(("127.0.0.1", port)),
            socket.create_server(("127.0.0.1", port + 10_000)),
        ):
            ports.append(port)
        if len(ports) == count:
            return ports
    raise OSError("no free ports")


@contextlib.contextmanager
def shared_server(tmp_path_factory, server):
    """The port of `server`, a module with `command(folder)`, `ENVIRONMENT` and `prepare(port)`."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / server.__name__
    folder.mkdir(exist_ok=True)
    users = folder / "users"
    with contextlib.ExitStack() as stack:
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not users.exists():
                os.mkfifo(users)
            try:
                stack.callback(os.close, os.open(users, os.O_WRONLY | os.O_NONBLOCK))
            except OSError:  # no keeper is reading
                stack.callback(os.close, os.open(users, os.O_RDWR))
                (folder / "port").write_text(str(_start(server, folder, users)))
            port = int((folder / "port").read_text())
        yield port


def _start(server, folder, users):
    data = folder / "data"
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir()
    port, command = server.command(data)
    with users.open() as lifeline, (folder / "log").open("w") as log:
        subprocess.run(
            ["sh", "-c", _KEEPER, "sh", *command],
            env={"PATH": os.environ["PATH"], "HOME": str(data), **server.ENVIRONMENT},
            cwd=data,
            stdin=lifeline,
            stdout=log,
            stderr=log,
            start_new_session=True,
            check=True,
        )

    def ready():
        with contextlib.suppress(OSError):
            server.prepare(port)
            return True

    try:
        wait_until(ready, 90, interval=0.1)
    except AssertionError:
        pytest.fail(f"{command[0]} did not start:\n{(folder / 'log').read_text()[-3000:]}", pytrace=False)
    return port
