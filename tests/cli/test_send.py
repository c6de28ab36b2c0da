import json
import re
from decimal import Decimal

import pytest

from postroom.model.limits import MAX_BYTES

FIELDS = '{"item": "thé\u2028"}\n{"item": "jam", "count": 2}\n'
GOOD = b'{"name": "Sell", "data": {"item": "tea"}}'
PRICE = "0.12345678901234567890123"


def test_one_message_is_stored_with_its_options(any_kiosk):
    args = "Sell", '{"item": "tea"}', "--id", "s1", "--actor", "till"
    assert any_kiosk("send", *args, "--json").data == {"id": "s1", "duplicate": False}
    assert any_kiosk("send", *args).text == "Already sent Sell s1\n"
    assert "s1" in any_kiosk("send", "Sell", '{"item": "jam"}', "--id", "s1").refusal
    assert any_kiosk.stored("s1")["item"] == "tea"
    assert any_kiosk("trace", "s1", "--json").data[0]["envelope"]["actor"] == "till"


def test_an_event_can_be_sent_even_if_the_app_does_not_handle_it(kiosk):
    id = kiosk("send", "Swept", "{}").text.split()[-1]
    assert "(event, no handler" in kiosk("trace", id).text


def test_a_delayed_message_is_a_timer(kiosk):
    assert kiosk("send", "Sell", '{"item": "tea"}', "--delay", "1.5h").code == 0
    assert kiosk.status().timers.count == 1


def test_a_named_timer_replaces_the_last_and_is_due_by_its_cap(kiosk):
    args = "Sell", '{"item": "tea"}', "--timer", "sale", "--delay", "1h"
    assert kiosk("send", *args, "--id", "first").code == 0
    assert kiosk("send", *args, "--id", "second", "--timer-cap", "0", "--priority", "-5").code == 0
    kiosk.drain()
    assert [kiosk.outcome(id) for id in ("first", "second")] == ["cancelled", "done"]


def test_the_options_apply_to_every_line_of_a_file(kiosk):
    assert kiosk("send", "Sell", "--file", "-", "--delay", "1h", stdin=FIELDS.encode()).code == 0
    ids = kiosk("send", "Sell", "--file", "-", "--expires", "0", "--json", stdin=FIELDS.encode()).data["ids"]
    kiosk.drain()
    assert [kiosk.outcome(id) for id in ids] == ["cancelled"] * 2
    assert kiosk.status().timers.count == 2


def test_abort_ends_a_command_once_and_the_trace_says_why(kiosk):
    assert kiosk("send", "Sell", '{"item": "tea"}', "--id", "s1").code == 0
    assert kiosk("abort", "s1", "--reason", "wrong till", "--json").data == {"id": "s1", "aborted": True}
    assert "already ended" in kiosk("abort", "s1").text
    assert "s2" in kiosk("abort", "s2").refusal
    trace = kiosk("trace", "s1").text
    assert "(command, cancelled" in trace and "| wrong till" in trace and "CommandFailed" in trace


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["sell", "{}"], "Did you mean 'Sell'?"),
        (["Zzzzzzzz", "{}"], "It handles CountDown, Fail"),
        (["Sell", "{}"], "item"),
        (["Sell", '{"item": "a", "cuont": 1}'], "Did you mean 'count'?"),
        (["Sell", "{item: 1}"], "not valid JSON"),
        (["Sell"], "NAME and its JSON"),
        ([], "NAME and its JSON"),
        (["Sell", "-"], "--file -"),
        (["Sell", "{}", "--file", "-"], "do not go with --file"),
        (["--file", "-", "--timer", "t"], "do not go with --file"),
        (["Sell", '{"item": "a"}', "--timer-cap", "1"], "Give timer too"),
        (["Sell", '{"item": "a"}', "--priority", "101"], "from -100 to 100"),
        (["Swept", "{}", "--expires", "1"], "is an event"),
        (["--file", "absent.jsonl"], "does not exist"),
    ],
)
def test_a_mistake_is_one_line(kiosk, args, cause):
    assert cause in kiosk("send", *args).refusal
    assert kiosk.status().backlog == 0


@pytest.mark.parametrize(
    "text",
    [
        FIELDS,
        FIELDS.rstrip("\n"),
        "\ufeff" + FIELDS.replace("\n", "\r\n"),
        FIELDS.replace("\n", "\r"),
        "\n" + FIELDS.replace("\n", " \t\n\n  "),
    ],
)
def test_a_file_is_read_as_editors_save_it(kiosk, tmp_path, text):
    (tmp_path / "sales.jsonl").write_bytes(text.encode())
    sent = kiosk("send", "Sell", "--file", "sales.jsonl", "--id", "day", "--json").data
    assert sent == {"sent": 2, "duplicates": 0, "ids": ["day:1", "day:2"]}
    assert [kiosk.stored(id)["item"] for id in sent["ids"]] == ["thé\u2028", "jam"]


def test_named_lines_keep_their_order_and_ids(any_kiosk):
    lines = GOOD + b'\n{"data": {"item": "jam"}, "id": "own", "name": "Sold"}\n' + GOOD
    ids = any_kiosk("send", "--file", "-", "--json", stdin=lines).data["ids"]
    assert ids[1] == "own"
    any_kiosk.drain()
    positions = [any_kiosk("trace", id, "--json").data[0]["position"] for id in ids]
    assert positions == sorted(set(positions))
    assert any_kiosk("send", "--file", "-", stdin=lines).text == "Sent 2 messages; 1 had been sent before.\n"


def test_an_empty_file_sends_nothing(kiosk):
    assert kiosk("send", "--file", "-").text == "Sent 0 messages.\n"


def test_numbers_keep_every_digit(kiosk):
    data = f'{{"item": "tea", "price": {PRICE}, "count": {2**70 + 1}}}'
    assert kiosk("send", "Sell", data, "--id", "one").code == 0
    line = f' {{ "name" : "Sell", "data" :{data} , "id": "two" }} '
    assert kiosk("send", "--file", "-", stdin=line.encode()).code == 0
    for stored in map(kiosk.stored, ["one", "two"]):
        assert (Decimal(stored["price"]), stored["count"]) == (Decimal(PRICE), 2**70 + 1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"name": "Sell", "data": {"item": 5}}', "item"),
        (b'{"name": "Sel", "data": {}}', "Did you mean 'Sell'?"),
        (b'{"name": "Sell", "data": []}', "must be a JSON object"),
        (b'{"name": "Sell" "data": {}}', "column 17"),
        (b'{"item": "tea"}', "give NAME"),
        (b'{"name": "Swept", "data": {}, "delay": 5}', "not 'delay'"),
        (b'{"name": "Swept", "data": {}, "data": {}}', "more than once"),
        (b'{"name": "Swept", "data": {}, "id": 7}', "id must be a str"),
        (b'{"name": "Swept", "data": {}, "id": "first"}', "Line 1 has the same id"),
        (b'{"name": "Sell", "data": {"item": "th\xe9"}}', "not UTF-8"),
        (GOOD + b",", "no commas"),
        (b"[" + GOOD + b"]", "no brackets"),
        pytest.param(b'{"data": ' + b"[" * 50_000 + b"]" * 50_000 + b"}", "100", id="deep"),
        pytest.param(b'{"data": "' + b"x" * 2 * MAX_BYTES + b'"}', "4 MiB", id="long"),
        pytest.param(b'{"data": ' + b"9" * 5000 + b"}", "too many digits", id="digits"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_sent(kiosk, line, cause):
    first = json.dumps({**json.loads(GOOD), "id": "first"}).encode()
    refusal = kiosk("send", "--file", "-", stdin=b"\n".join([first, b"", line, GOOD])).refusal
    assert "stdin, line 3: " in refusal and cause in refusal and refusal.endswith("Nothing was sent.")
    assert kiosk.status().backlog == 0


@pytest.mark.parametrize("line", [b'{"item": "tea",}', b'{"item": "tea"},', b'{"item": "\\ud800"}'])
def test_a_bad_line_of_fields_has_one_line_number(kiosk, line):
    refusal = kiosk("send", "Sell", "--file", "-", stdin=b'{"item": "jam"}\n' + line).refusal
    assert re.findall(r"line \d+", refusal) == ["line 2"]


def test_an_id_used_before_for_other_content_stops_the_whole_file(any_kiosk):
    assert any_kiosk("send", "Sell", '{"item": "old"}', "--id", "day:2").code == 0
    assert "day:2" in any_kiosk("send", "Sell", "--file", "-", "--id", "day", stdin=FIELDS.encode()).refusal
    assert any_kiosk.status().backlog == 1
