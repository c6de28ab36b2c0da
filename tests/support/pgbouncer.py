"""PgBouncer in transaction mode, on loopback, in front of a test's database."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.servers import free_ports
from tests.support.waiting import wait_until

# Round robin gives consecutive transactions different sessions, so whatever relies on one fails at once.
_SETTINGS = """
[databases]
{name} = {server}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
default_pool_size = {size}
max_client_conn = 200
"""


def find_program():
    """Without it the test is skipped."""
    if program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin"):
        return program
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail("CI must test PgBouncer, but it is not installed", pytrace=False)
    pytest.skip("pgbouncer is not installed")


class PgBouncer:
    """It runs inside the `with` block, with at most `size` sessions on the server."""

    def __init__(self, server_url, size, **parameters):
        import psycopg

        self._program = find_program()
        with psycopg.connect(server_url) as connection:
            info = connection.info
            name, user = info.dbname, info.user
            server = {"host": info.host, "port": info.port, "user": user, "password": info.password}
        [self._port] = free_ports(1)
        given = " ".join(f"{key}='{value}'" for key, value in (server | parameters).items() if value)
        self._settings = _SETTINGS.format(name=name, server=given, port=self._port, size=size)
        self.url = f"postgresql://{user}@127.0.0.1:{self._port}/{name}"

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            # Not under pytest's tmp_path, which only its owner may enter.
            self._folder = Path(
                stack.enter_context(tempfile.TemporaryDirectory(prefix="postroom-pgbouncer-"))
            )
            (self._folder / "pgbouncer.ini").write_text(self._settings)
            self._account = {}
            if os.geteuid() == 0:  # PgBouncer refuses to run as root
                nobody = pwd.getpwnam("nobody")
                for path in (self._folder, self._folder / "pgbouncer.ini"):
                    os.chown(path, nobody.pw_uid, nobody.pw_gid)
                self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            self._process = None
            stack.callback(self.stop)
            self.start()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exc):
        self._stack.close()

    def start(self):
        """Return once it accepts connections."""
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [self._program, "pgbouncer.ini"], cwd=self._folder, stdout=log, stderr=log, **self._account
            )
        wait_until(self._answers)

    def stop(self):
        """Stop as a crash does."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def log(self):
        return (self._folder / "log").read_text()

    def _answers(self):
        assert self._process.poll() is None, self.log()
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
            return True
