"""`dead`, `pause`, `resume`, `forget`, `prune` and `migrate`."""

import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from postroom import Context
from postroom.engine.errors import PermanentFailure
from postroom.storage.migrations import FORMAT
from tests.cli.kiosk import Fail, Sell


def bury(kiosk, count):
    kiosk.with_bus(lambda bus: bus.send_all([Fail(f"no {n}") for n in range(count)]))
    kiosk.drain()
    return [letter["id"] for letter in kiosk("dead list", "--limit", count, "--json").data]


def test_dead_letters_are_listed_exactly(any_kiosk):
    assert any_kiosk("dead list").text == "No dead letters.\n"
    any_kiosk.send(Fail("out of tea", 2**70 + 1, Decimal("0.12345678901234567890")), id="f1")
    any_kiosk.drain()
    [letter] = any_kiosk("dead list", "--json").data
    assert letter["message"] == {"text": "out of tea", "count": 2**70 + 1, "price": "0.12345678901234567890"}
    _, row = any_kiosk("dead list").text.splitlines()
    assert row.split(maxsplit=5) == [letter["id"], "kiosk.fail", "Fail", "f1", "1", "ValueError: out of tea"]


def test_a_list_that_is_cut_says_how_to_go_on(kiosk):
    ids = bury(kiosk, 3)
    first = kiosk("dead list", "--limit", 2, "--json")
    assert [each["id"] for each in first.data] == ids[:2] and f"--cursor {ids[1]}" in first.err
    rest = kiosk("dead list", "--limit", 1, "--cursor", ids[1], "--json")
    assert [each["id"] for each in rest.data] == ids[2:] and rest.err == ""


def test_retry_and_discard(any_kiosk, monkeypatch):
    first, second = bury(any_kiosk, 2)
    messages = [letter["envelope"]["id"] for letter in any_kiosk("dead list", "--json").data]
    monkeypatch.setenv("KIOSK_MENDED", "1")
    assert any_kiosk("dead retry", first, "--actor", "ops").text == "Retried 1 dead letter.\n"
    assert any_kiosk("dead discard", second, "--json").data == {"discarded": [second]}
    any_kiosk.drain()
    states = [any_kiosk("trace", id, "--json").data[0]["deliveries"][0]["status"] for id in messages]
    assert states == ["done", "discarded"]
    assert "not a dead letter" in any_kiosk("dead retry", first).refusal


@pytest.mark.parametrize("every", [False, True])
def test_a_retry_out_of_order_needs_its_option(kiosk, monkeypatch, every):
    def break_down(context, event):
        raise PermanentFailure("The till is down.")

    with monkeypatch.context() as patch:
        patch.setattr(Context, "publish", break_down)
        kiosk.send(Sell("tea"))
        kiosk.drain()
    kiosk.send(Sell("tea"))
    kiosk.drain()
    [letter] = kiosk("dead list", "--json").data
    which = "--all" if every else letter["id"]

    assert "key 'item:tea' has committed" in kiosk("dead retry", which).refusal
    assert kiosk("dead retry", which, "--out-of-order").text == "Retried 1 dead letter.\n"


def test_all_goes_past_one_page_and_keeps_to_its_handler(kiosk):
    ids = bury(kiosk, 105)
    assert kiosk("dead discard", "--all", "--handler", "kiosk.sell").text == "Discarded 0 dead letters.\n"
    assert kiosk("dead discard", "--all", "--json").data == {"discarded": ids}
    assert kiosk.status().dead_letters == 0


@pytest.mark.parametrize(("action", "done"), [("retry", "retried"), ("discard", "discarded")])
def test_all_prints_the_ids_of_the_dead_letters(any_kiosk, monkeypatch, action, done):
    any_kiosk("resume", "kiosk.fail")  # so that the ids of actions are not those of deliveries
    ids = bury(any_kiosk, 3)
    monkeypatch.setattr("postroom.admin.dead_letters._BATCH", 2)
    assert "actor" in any_kiosk(f"dead {action}", "--all", "--actor", "").refusal
    assert "Did you mean 'kiosk.fail'" in any_kiosk(f"dead {action}", "--all", "--handler", "fail").refusal
    assert any_kiosk(f"dead {action}", "--all", "--json").data == {done: ids}
    assert any_kiosk(f"dead {action}", "--all", "--json").data == {done: []}


def test_a_wrong_id_fails_the_command_but_not_the_other_ids(kiosk):
    [id] = bury(kiosk, 1)
    result = kiosk("dead discard", "999", id)
    assert (result.code, result.out) == (1, "Discarded 1 dead letter.\n") and "'999'" in result.err


@pytest.mark.parametrize("args", [[], ["1", "--all"], ["--handler", "kiosk.fail"], ["1", "--handler", "x"]])
def test_discard_must_be_told_which(kiosk, args):
    assert "Give either ids" in kiosk("dead discard", *args).refusal


@pytest.mark.parametrize("command", ["pause", "resume", "forget", "dead list"])
def test_a_mistyped_handler_gets_the_nearest_name(kiosk, command):
    args = ["--handler"] * (command == "dead list")
    assert "Did you mean 'kiosk.book'?" in kiosk(command, *args, "kiosk.bok").refusal


def test_pause_and_resume(any_kiosk):
    assert any_kiosk("pause", "kiosk.sell").text == "kiosk.sell is paused.\n"
    id = any_kiosk.send(Sell("tea"))
    any_kiosk.drain()
    assert any_kiosk.outcome(id) is None
    assert any_kiosk("resume", "kiosk.sell", "--json").data == {"resumed": "kiosk.sell"}
    any_kiosk.drain()
    assert any_kiosk.outcome(id) == "done"


def test_forget_drops_a_removed_handlers_backlog(any_kiosk, postroom):
    assert any_kiosk("pause", "kiosk.book").code == 0
    any_kiosk.send(Sell("tea"))
    any_kiosk.drain()
    assert any_kiosk.status().backlog == 1
    assert "Cannot forget" in any_kiosk("forget", "kiosk.book").refusal
    forgotten = postroom("forget", "tests.cli.emptied:app", "kiosk.book", "--db", any_kiosk.url)
    assert forgotten.text == "kiosk.book is forgotten.\n"
    assert any_kiosk.status().backlog == 0


def test_prune(any_kiosk):
    any_kiosk.send(Sell("tea"), id="s1")
    any_kiosk.drain()
    assert "Pruned ids" in any_kiosk("status", "--sizes").text
    assert any_kiosk("prune", "--older-than", "30d").text == "Removed 0 records older than 30d.\n"
    assert any_kiosk("prune", "--older-than", "0", "--json").data["removed"] > 0
    assert "pruned" in any_kiosk("trace", "s1").text
    sizes = any_kiosk("status", "--sizes", "--json").data
    assert {"name": "Sell", "kind": "command", "count": 0, "bytes": 0, "pruned_ids": 1} in sizes["messages"]


@pytest.mark.parametrize("age", ["-1", "soon", "nan", "inf", "1,5h", "3M", ""])
def test_prune_refuses_what_is_no_length_of_time(kiosk, age):
    assert "--older-than" in kiosk("prune", "--older-than", age).refusal


@pytest.mark.no_schema
def test_migrate_sets_up_once(any_kiosk):
    assert any_kiosk("migrate", "--json").data == {"from": 0, "to": FORMAT}
    assert "was already at" in any_kiosk("migrate").text
    assert any_kiosk("migrate", "--sql").text.startswith("-- Already")


@pytest.mark.no_schema
def test_the_printed_sql_sets_up_a_working_database(any_kiosk, tmp_path):
    script = any_kiosk("migrate", "--sql").text
    assert any_kiosk("migrate", "--sql", "--json").data == {"from": 0, "to": FORMAT, "sql": script.rstrip()}
    assert list(tmp_path.iterdir()) == []
    if any_kiosk.url.startswith("sqlite"):
        with closing(sqlite3.connect(tmp_path / "test.db")) as connection:
            connection.executescript(script)
    else:
        import psycopg

        with psycopg.connect(any_kiosk.url, autocommit=True) as connection:
            connection.execute(script)
    assert any_kiosk("migrate", "--json").data["from"] == FORMAT
    id = any_kiosk.send(Sell("tea"))
    any_kiosk.drain()
    assert any_kiosk.outcome(id) == "done"
