"""Writes the fixtures of a storage format: python -m tests.formats.write N

It runs `format_N/work.py` on the release of that format, or on this checkout for the current format.
It needs PostgreSQL's programs.
"""

import asyncio
import logging
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from postroom.storage.migrations import FORMAT
from tests.formats.fixtures import Fixtures, locations
from tests.support.bus import direct, is_sqlite, sql
from tests.support.postgres import Cluster, find_binaries, temporary_database
from tests.support.releases import extract_release

# pg_dump's comments on the server, psql's own commands, and a setting that servers before 17 refuse.
_NOT_PORTABLE = re.compile(
    r"^(-- Dumped (from|by) |\\(un)?restrict |SET transaction_timeout ).*\n", re.MULTILINE
)
_HEADINGS = re.compile(r"\n*^--\n-- .*\n(--\n)\n*", re.MULTILINE)
_VERSIONED_FUNCTIONS = """
    SELECT oid::regprocedure::text FROM pg_proc
    WHERE pronamespace = 'postroom'::regnamespace AND proname ~ '_[0-9a-f]{10}$'
"""
_FOLDERS = re.compile(r'(?<=File ")[^"]*[/\\]')


def write_sqlite(work, target):
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/shop.db"
        fill(work, url)
        with direct(url) as connection:  # a plain copy would keep old rows in its free pages
            connection.execute("VACUUM INTO ?", [str(target)])


def write_dump(work, target):
    binaries = find_binaries() or sys.exit("PostgreSQL's initdb and pg_dump are not installed.")
    with Cluster(binaries) as cluster, temporary_database(cluster.url) as url:
        fill(work, url)
        if FORMAT > 1:  # since then, stored functions belong to a release, and each installs its own
            for (function,) in sql(url, _VERSIONED_FUNCTIONS):
                sql(url, f"DROP FUNCTION {function}")
        # With INSERT in place of COPY, a driver can restore it without psql.
        command = [binaries / "pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=1000", url]
        dump = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.decode()
    target.write_bytes(_HEADINGS.sub("\n\n", _NOT_PORTABLE.sub("", dump)).strip().encode() + b"\n")


def write_store(work, target):
    asyncio.run(work.fill_store(*locations(target)))
    for drafts in target.glob("*/tmp"):
        drafts.rmdir()


def fill(work, url):
    """Then takes out what names this machine, and makes the dead worker's lease old by any clock."""
    asyncio.run(work.fill_database(url))
    past = "'2000-01-01 00:00:00.000000+00:00'"
    leases = "workers" if FORMAT == 1 else "worker_leases"
    sql(url, f"UPDATE postroom.{leases} SET host = 'host', pid = 1, started_at = {past}, expires_at = {past}")
    update = "UPDATE postroom.failures SET traceback = %s WHERE traceback = %s"
    if is_sqlite(url):
        update = update.replace("%s", "?").replace("postroom.", "postroom_")
    for (traceback,) in sql(url, "SELECT traceback FROM postroom.failures"):
        with direct(url) as connection:
            connection.execute(update, (_FOLDERS.sub("", traceback), traceback))


def require_anonymous(folder):
    traces = [
        socket.gethostname(),
        sys.prefix,
        sys.base_prefix,
        str(Path(__file__).parents[2]),
        tempfile.gettempdir(),
    ]
    for path in filter(Path.is_file, folder.rglob("*")):
        for trace in traces:
            if re.search(rb"(?<!\w)%b(?!\w)" % re.escape(trace.encode()), path.read_bytes()):
                sys.exit(f"{path} holds {trace!r}. Have `fill` remove it.")


def main(number):
    if number != FORMAT:
        with tempfile.TemporaryDirectory() as folder:
            environment = {**os.environ, **extract_release(number, folder)}
            sys.exit(subprocess.call([sys.executable, "-m", __spec__.name, str(number)], env=environment))
    logging.disable()  # the app fails on purpose
    fixtures, work = Fixtures(FORMAT), import_module(f"tests.formats.format_{FORMAT}.work")
    shutil.rmtree(fixtures.root, ignore_errors=True)
    fixtures.root.mkdir()
    write_sqlite(work, fixtures.sqlite)
    write_dump(work, fixtures.dump)
    write_store(work, fixtures.store)
    require_anonymous(fixtures.root)
    print(f"Wrote {fixtures.root}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
