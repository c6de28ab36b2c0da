"""`status` and `trace`."""

import re
from datetime import datetime, timedelta

import pytest

from postroom import App
from postroom.cli.output import length
from tests.cli.kiosk import CountDown, Fail, Sell

ODD = "[bold]:smile:[/x]\x1b[2J\u202e"
ODD_SHOWN = r"[bold]:smile:[/x]\x1b[2J\u202e"


def test_status_shows_the_backlog_by_handler(any_kiosk):
    any_kiosk.send(Fail("no"))
    any_kiosk.send(Sell("tea"))
    any_kiosk.send(Sell("jam"), delay=3600)
    assert any_kiosk("pause", "kiosk.book").code == 0
    any_kiosk.drain()

    text = any_kiosk("status").text
    assert text.startswith("Backlog 1, 1 dead letter, 1 timer, 0 live workers.\nThe next timer is due at 2")
    assert re.search(r"^kiosk.book +1 +\d+s +0 +0 +0 +paused, no worker$", text, re.MULTILINE)
    data = any_kiosk("status", "--json").data
    assert (data["backlog"], data["dead_letters"]) == (1, 1)
    assert [each["name"] for each in data["handlers"] if each["paused"]] == ["kiosk.book"]
    assert datetime.fromisoformat(data["timers"]["next_due"]).utcoffset() == timedelta(0)


def test_status_names_what_no_worker_knows(kiosk, sqlite_url):
    kiosk.send(Sell("tea"))
    assert re.search(r"^Sell +1 +1 +no worker is running; start one", kiosk("status").text, re.MULTILINE)
    with App("other").run_sync(sqlite_url):
        assert re.search(r"^Sell +1 +1 +no live worker knows it$", kiosk("status").text, re.MULTILINE)


def test_trace_shows_the_tree(any_kiosk):
    any_kiosk.send(Sell("tea"), id="s1", actor="till")
    any_kiosk.drain()
    assert re.fullmatch(
        r"Sell s1 \(command, sent .* UTC by till\)\n"
        r"  - kiosk.sell: done \(delivery \d+\)\n"
        r"  Sold \S+ \(event\)\n"
        r"    - kiosk.book: done \(delivery \d+\)\n",
        any_kiosk("trace", "s1").text,
    )
    root, event = any_kiosk("trace", "s1", "--json").data
    assert (root["depth"], event["depth"], event["envelope"]["causation_id"]) == (0, 1, "s1")
    assert root["deliveries"][0]["keys"] == ["item:tea"]


def test_trace_says_what_each_part_waits_for(any_kiosk):
    assert any_kiosk("pause", "kiosk.sell").code == 0
    any_kiosk.send(Sell("tea"), id="s1")
    any_kiosk.send(Sell("tea"), id="s2")
    any_kiosk.send(Sell("tea"), id="s3", delay=3600)
    assert "no live worker knows Sell" in any_kiosk("trace", "s1").text
    any_kiosk.drain()

    ahead = any_kiosk("trace", "s1", "--json").data[0]["deliveries"][0]["id"]
    text = any_kiosk("trace", "s2").text
    assert f"waits for key 'item:tea' behind delivery {ahead}" in text and "kiosk.sell is paused" in text
    [delivery] = any_kiosk("trace", "s2", "--json").data[0]["deliveries"]
    assert delivery["blocked_by"] == [ahead] and delivery["waits"][0]["reason"] == "key"
    assert "is due at" in any_kiosk("trace", "s3").text


def test_a_long_chain_stays_narrow(kiosk):
    kiosk.send(CountDown(60), id="c")
    kiosk.drain()
    text = kiosk("trace", "c").text
    assert "depth 60" in text and max(map(len, text.splitlines())) < 100
    assert [each["depth"] for each in kiosk("trace", "c", "--json").data] == list(range(61))


def test_an_unknown_id_is_one_line(kiosk):
    assert "No message has the id 'nope'" in kiosk("trace", "nope").refusal


def test_users_text_stays_text(kiosk):
    assert kiosk("send", "Sell", '{"item": "a"}', "--id", ODD + "!").text == f"Sent Sell {ODD_SHOWN}!\n"
    kiosk.send(Fail(ODD), id=ODD, actor=ODD)
    kiosk.drain()
    assert kiosk("trace", ODD).text.count(ODD_SHOWN) >= 3
    assert kiosk("dead list").text.count(ODD_SHOWN) == 2
    as_json = kiosk("dead list", "--json")
    assert as_json.text.isascii() and as_json.data[0]["message"]["text"] == ODD


@pytest.mark.parametrize(
    ("seconds", "text"), [(0.4, "0s"), (61, "1m 1s"), (3605, "1h"), (7500, "2h 5m"), (30 * 86400, "30d")]
)
def test_lengths_of_time(seconds, text):
    assert length(seconds) == text
