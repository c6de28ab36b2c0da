"""Throwaway PostgreSQL clusters and databases. Importing this needs only the standard library."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path
from urllib.parse import urlsplit


def find_binaries():
    """The folder that holds the server's programs, or None."""
    folders = []
    if initdb := shutil.which("initdb"):
        folders.append(Path(initdb).resolve().parent)
    if pg_config := shutil.which("pg_config"):
        answer = subprocess.run([pg_config, "--bindir"], capture_output=True, text=True)
        if answer.returncode == 0:
            folders.append(Path(answer.stdout.strip()))
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    programs = ("initdb", "pg_ctl", "postgres")
    return next((folder for folder in folders if all((folder / name).exists() for name in programs)), None)


class Cluster:
    """A server of our own, on loopback only. It runs inside the `with` block and is then deleted.

    `copy_of` is a cluster that was shut down. Copying its files is several times quicker than initdb.
    """

    def __init__(self, binaries, *, fsync=False, standby_of=None, copy_of=None):
        self.standby_of = standby_of
        self.copy_of = copy_of
        self.binaries = binaries
        self.fsync = fsync
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def __enter__(self):
        # Not under pytest's tmp_path, which only its owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="postroom-postgres-"))
        self._data = self._folder / "data"
        self._account = {}
        try:
            if os.geteuid() == 0:  # PostgreSQL refuses to run as root
                nobody = pwd.getpwnam("nobody")
                os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
                self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            if self.standby_of:
                self._run("pg_basebackup", "-d", self.standby_of.url, "-R", "--checkpoint=fast", "--no-sync")
            elif self.copy_of:
                subprocess.run(["cp", "-Rp", self.copy_of._data, self._data], check=True)
            else:
                self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
            with (self._data / "postgresql.conf").open("a") as settings:
                # Tests kill processes, never the machine, so they lose nothing without fsync.
                settings.write(
                    f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                    f"unix_socket_directories = ''\nmax_connections = 200\nfsync = {self.fsync}\n"
                )
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exc):
        try:
            self.stop()
        finally:
            shutil.rmtree(self._folder)

    def start(self):
        """Return once the server accepts connections."""
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log")

    def stop(self):
        """Stop as a crash does: no checkpoint, and every connection is cut."""
        if (self._data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def shut_down(self):
        """Stop with a checkpoint, so that the next start has nothing to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "fast")

    def promote(self):
        self._run("pg_ctl", "promote", "--wait")

    def _run(self, program, *args):
        command = [self.binaries / program, "-D", self._data, *args]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, **self._account)
        if done.returncode:
            log = self._folder / "log"
            raise RuntimeError(f"{program} failed: {done.stderr}{log.read_text() if log.exists() else ''}")


@contextlib.contextmanager
def temporary_database(server_url):
    """The URL of a new database on that server, dropped on exit."""
    name = f"postroom_test_{uuid.uuid4().hex[:12]}"
    with _connect(server_url) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    parts = urlsplit(server_url)
    try:
        yield f"{parts.scheme}://{parts.netloc}/{name}" + (f"?{parts.query}" if parts.query else "")
    finally:
        with _connect(server_url) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def empty_database(url):
    """Make a temporary database as good as new, which is far quicker than creating another."""
    with clearing(url) as connection:
        connection.execute("DROP SCHEMA IF EXISTS postroom CASCADE")


@contextlib.contextmanager
def clearing(url):
    """The only connection to a temporary database, whose settings and public schema are as new."""
    with _connect(url) as connection:
        # A connection left by a killed process may still hold locks.
        connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
            " AND pid <> pg_backend_pid() AND backend_type = 'client backend';"
            f"ALTER DATABASE {connection.info.dbname} RESET ALL;"
            "DROP SCHEMA IF EXISTS public CASCADE; CREATE SCHEMA public"
        )
        yield connection


def _connect(url):
    import psycopg

    return psycopg.connect(url, autocommit=True)
