"""Where, when and with which versions a run took place."""

import os
import platform
import re
import sqlite3
import subprocess
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import psutil

from benchmarks import sql
from benchmarks.catalog import DISTRIBUTIONS, PEERS


def describe_run(scale, server_url, own_server):
    versions = {"Python": platform.python_version(), "SQLite": sqlite3.sqlite_version}
    if server_url:
        with sql.connect(server_url) as connection:
            version = connection.info.parameter_status("server_version").split()[0]
        versions["PostgreSQL"] = version if own_server else f"{version} (an existing server)"
    for name in ("postroom", "psycopg", *PEERS, "asyncpg", "uvloop", "sqlalchemy"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(DISTRIBUTIONS.get(name, name))
    memory = psutil.virtual_memory().total / 2**30
    return {
        "id": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "commit": _commit(),
        "scale": scale,
        "hardware": f"{os.cpu_count()} cores of {_processor()}, {memory:.0f} GB, "
        f"{platform.system()}, {_file_system()}",
        "versions": versions,
    }


def _commit():
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "rev-parse", "--short", "HEAD"]
        folder = Path(__file__).parent
        return subprocess.check_output(command, cwd=folder, text=True, stderr=subprocess.DEVNULL).strip()
    return "unknown"


def _processor():
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.machine()


def _file_system():
    """The file system that holds the databases. It is reported because a commit costs nothing on tmpfs."""
    folder = Path(tempfile.gettempdir()).resolve()
    mounts = [each for each in psutil.disk_partitions(all=True) if folder.is_relative_to(each.mountpoint)]
    return max(mounts, key=lambda each: len(each.mountpoint)).fstype if mounts else "an unknown file system"
