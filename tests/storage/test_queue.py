"""Only storage/queue.py and the stores beneath it write the queue's tables."""

import re
from pathlib import Path

import postroom

PACKAGE = Path(postroom.__file__).parent
TABLES = (
    "messages|log|unnumbered_messages|delayed_messages|routing_cursors|deliveries|key_queue|released_keys"
    "|outcomes|failures|worker_leases|worker_capabilities|paused_handlers|routed_ahead"
)
WRITE = re.compile(
    rf"\b(?:INTO|UPDATE(?:\s+OR\s+\w+)?|DELETE\s+FROM|TRUNCATE)\s+postroom[._](?:{TABLES})\b", re.IGNORECASE
)


def files_with(pattern):
    sources = [*PACKAGE.rglob("*.sql"), *PACKAGE.rglob("*.py")]
    return {
        path.relative_to(PACKAGE).as_posix() for path in sources if pattern.search(path.read_text("utf-8"))
    }


def outside(paths, *allowed):
    return {path for path in paths if not path.startswith(allowed)}


def test_only_the_queue_and_the_stores_write_its_tables():
    assert outside(files_with(WRITE), "storage/sqlite/", "storage/postgres/") == {"storage/queue.sql"}


def test_only_the_queue_asks_a_store_to_commit_or_tick():
    assert files_with(re.compile(r"database\.(commit|tick)\(")) == {"storage/queue.py"}


def test_only_storage_and_reports_read_deliveries():
    readers = files_with(re.compile(r"postroom[._](deliveries|key_queue|worker_capabilities)\b"))
    assert "storage/progress.sql" in readers
    assert not outside(readers, "storage/", "admin/")
