from urllib.parse import urlsplit

from tests.cli.kiosk import Sell
from tests.support.bus import direct


def with_password(url):
    """The URL and its password. A server that trusts its clients takes any."""
    password = urlsplit(url).password
    return (url, password) if password else (url.replace("@", ":hunter2@", 1), "hunter2")


def test_there_and_back(kiosk, postroom, postgres_url):
    kiosk.send(Sell("tea"), id="sale")
    with direct(kiosk.url) as connection:
        connection.execute("CREATE TABLE customers (name)")
    url, password = with_password(postgres_url)

    there = kiosk("copy", "--to", url)
    assert there.text.startswith("Copied 1 message from sqlite:///")
    assert "Your own tables were not copied, and are yours to move: customers." in there.text
    assert "rows copied" in there.err and "rows verified" in there.err
    again = kiosk("copy", "--to", url).refusal
    assert "already has messages" in again

    kiosk.url = url
    back = kiosk("copy", "--to", "sqlite:///back.db", "--json")
    assert (back.data["messages"], back.data["rows"]["log"], back.data["user_tables"]) == (1, 1, [])
    assert f":{password}@" not in there.out + there.err + again + back.out + back.err
    kiosk.url = "sqlite:///back.db"
    kiosk.drain()
    assert kiosk.outcome("sale") == "done"


def test_an_app_that_could_not_run_there_is_refused(postroom, postgres_url, tmp_path):
    (tmp_path / "local_only.py").write_text(
        "import sqlite3, dataclasses, postroom\n"
        "app = postroom.App('local')\n"
        "@dataclasses.dataclass\n"
        "class StoreLocally(postroom.Command): pass\n"
        "@app.handler\n"
        "def store(command: StoreLocally, db: sqlite3.Connection): pass\n"
    )
    assert "asks for a sqlite3.Connection" in postroom("copy", "local_only:app", "--to", postgres_url).refusal
