"""`manage.py postroom`, and what its worker survives."""

import signal

import psycopg
import pytest

from tests.django.support import IMPORTS, MIGRATE, WORKER
from tests.support import wait_until
from tests.support.pgbouncer import PgBouncer


def test_a_kill_between_the_write_and_the_commit_loses_and_doubles_nothing(url, project_on, tmp_path):
    project = project_on(url)
    project.python(IMPORTS + MIGRATE + "for text in 'abc': bus.send(Write(text))")
    (tmp_path / "die-at-b").touch()
    assert project.start(*WORKER, "--lease", "1").wait() == -signal.SIGKILL

    worker = project.start(*WORKER, "--processes", "1", "--settings", "settings")
    output = project.python(
        IMPORTS + "bus.drain(); print(sorted(Entry.objects.values_list('text', flat=True)))"
    )
    assert output.strip() == str(["a", "b", "c", "echo a", "echo b", "echo c"])
    worker.terminate()
    assert worker.wait() == 0


@pytest.mark.parametrize("max_age", [0, None])
def test_a_worker_recovers_from_an_outage_and_leaks_nothing(cluster, project_on, max_age):
    project = project_on(cluster.url)
    project.database |= {"CONN_MAX_AGE": max_age, "OPTIONS": {"application_name": "the ledger"}}
    project.python(MIGRATE)
    project.start(*WORKER, "--concurrency", "4")
    calls = IMPORTS + "bus.call(Write('a')); bus.drain(); print(bus.call(Count()), bus.call(CountAsync()))"
    assert project.python(calls).split() == ["2", "2"]
    cluster.stop()
    cluster.start()
    assert project.python(calls).split() == ["4", "4"]

    project.python(IMPORTS + "for _ in range(30): bus.send(Count())\nbus.drain()")
    with psycopg.connect(cluster.url, autocommit=True) as admin:
        counters = "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'SELECT COUNT(*) AS%ledger_entry%'"
        most = 1 if max_age == 0 else 5  # the async ORM's, and one for each thread
        wait_until(lambda: 1 <= admin.execute(counters).fetchone()[0] <= most)


@pytest.mark.parametrize(
    ("options", "owner"),
    [
        ({"assume_role": "the owner", "isolation_level": 3}, "the owner"),
        ({"pool": True, "server_side_binding": True}, "postgres"),
    ],
)
def test_options_and_odd_names_reach_postgres(cluster, project_on, options, owner):
    with psycopg.connect(cluster.url, autocommit=True) as admin:
        admin.execute('CREATE ROLE "the owner"')
        admin.execute('CREATE DATABASE "a b/c?" OWNER "the owner"')
    project = project_on(cluster.url)
    project.database |= {"NAME": "a b/c?", "PASSWORD": "p@ss &/", "OPTIONS": options}
    script = """
from postroom.django import database_url
with app.run_sync(database_url()) as running:
    running.call(Write('a'))
    running.drain()
    print(running.call(Count()))
"""
    assert project.python(IMPORTS + MIGRATE + script).strip() == "2"
    with psycopg.connect(cluster.url, dbname="a b/c?") as admin:
        owners = admin.execute("SELECT DISTINCT tableowner FROM pg_tables WHERE schemaname = 'postroom'")
        assert owners.fetchall() == [(owner,)]


def test_other_commands_need_no_app_and_no_url(sqlite_url, project_on):
    project = project_on(sqlite_url)
    assert project.manage("postroom", "dead", "list", "--json").strip() == "[]"
    usage = project.manage("postroom", "worker", "--help")
    assert "--concurrency" in usage
    assert "--db" not in usage


@pytest.mark.parametrize(
    ("database", "words"),
    [
        ({"NAME": ":memory:"}, "set DATABASES['default']['TEST']"),
        ({"ENGINE": "django.db.backends.dummy"}, "needs SQLite or PostgreSQL"),
    ],
)
def test_an_unfit_database_is_named_with_the_fix(sqlite_url, project_on, database, words):
    project = project_on(sqlite_url)
    project.database |= database
    output = project.manage("postroom", "worker", code=1)
    assert words in output
    assert "Traceback" not in output


def test_the_harness_leaves_a_real_database_alone(sqlite_url, project_on):
    source = "from postroom.django.testing import harness\nwith harness(): pass"
    assert "is not Django's test database" in project_on(sqlite_url).python(source, code=1)


def test_assume_role_works_behind_pgbouncer(cluster, project_on):
    with psycopg.connect(cluster.url, autocommit=True) as admin:
        admin.execute("CREATE ROLE owner; ALTER DATABASE postgres OWNER TO owner")
    options = {"OPTIONS": {"assume_role": "owner"}}
    script = """
from postroom.django import database_url
with app.run_sync(database_url()) as running:
    running.call(Write('a'))
"""
    direct = project_on(cluster.url)
    direct.database |= options
    direct.python(MIGRATE)
    with PgBouncer(cluster.url, 1) as pooler:
        project = project_on(pooler.url)
        project.database |= options
        project.python(IMPORTS + script)
        with psycopg.connect(pooler.url) as client:
            owners = "SELECT DISTINCT tableowner, current_user FROM pg_tables WHERE schemaname = 'postroom'"
            assert client.execute(owners).fetchall() == [("owner", "postgres")]
