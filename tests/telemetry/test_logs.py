import logging
from dataclasses import dataclass

import pytest

from postroom import App, Context, LogFilter, Retry, View, applies
from tests.support.apps.desk import SECRET, Paid, Pay, app


def fields(record):
    return record.message_id, record.message_name, record.correlation_id, record.handler


async def run(app, url, message):
    async with app.connect(url) as bus:
        await bus.send_all([message], ids=["m"])
        await bus.drain()


async def test_our_records_name_the_message_and_keep_a_handlers_own_exception(sqlite_url, caplog):
    await run(app, sqlite_url, Pay("1", "raise"))
    ours = [record for record in caplog.records if record.name == "postroom"]
    assert [fields(record) for record in ours] == [("m", "Pay", "m", "pay")] * 2
    assert [record.exc_info[0] for record in ours] == [ValueError] * 2


async def test_the_filter_gives_the_fields_to_any_record(sqlite_url, caplog, monkeypatch):
    monkeypatch.setattr(caplog.handler, "filters", [LogFilter()])
    await run(app, sqlite_url, Pay("1"))
    logging.getLogger("desk").warning("outside", extra={"handler": "mine"})
    assert [fields(record) for record in caplog.records if record.name == "desk"] == [
        ("m", "Pay", "m", "pay"),
        (None, None, None, "mine"),
    ]


@pytest.mark.parametrize("shown", [False, True])
async def test_an_invalid_value_is_logged_only_on_request(sqlite_url, caplog, monkeypatch, shown):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("POSTROOM_LOG_VALUES", str(int(shown)))
    await run(app, sqlite_url, Pay(SECRET, "invalid"))
    assert "InvalidMessage" in caplog.text and "desk.py" in caplog.text
    assert (SECRET in caplog.text) == shown
    async with app.connect(sqlite_url) as bus:
        assert SECRET in (await bus.outcome("m")).errors["pay"]


async def test_what_a_keys_function_returned_is_not_logged(sqlite_url, caplog):
    keyed = App("keyed")

    @keyed.handler(keys=lambda command: command.card)
    async def pay(command: Pay) -> None:
        pass

    await run(keyed, sqlite_url, Pay(SECRET))
    assert "dead letter" in caplog.text and SECRET not in caplog.text
    assert "must return a list of str" in caplog.text and "`postroom trace MODULE:APP 'm'`" in caplog.text
    assert "postroom.Failed" in caplog.text and "endings.Hopeless" not in caplog.text


async def test_advice_that_holds_no_value_is_logged(sqlite_url, caplog):
    mistaken = App("mistaken")

    @mistaken.handler(retry=Retry(1))
    async def pay(command: Pay, ctx: Context) -> None:
        ctx.send(Paid(command.card))

    await run(mistaken, sqlite_url, Pay(SECRET))
    assert caplog.text.endswith("InvalidMessage: send takes a Command, and Paid is an Event. Use publish.\n")
    assert SECRET not in caplog.text


async def test_a_stopped_view_names_its_event_and_no_value(sqlite_url, caplog):
    viewed = App("viewed")

    @viewed.view
    @dataclass
    class Last(View):
        number: int = 0

        @applies(by=lambda event: "last")
        def paid(self, event: Paid) -> None:
            self.number = event.card

    await run(viewed, sqlite_url, Paid(SECRET))
    [record] = [record for record in caplog.records if "has stopped" in record.message]
    assert fields(record) == ("m", "Paid", "m", "Last")
    assert "`postroom status MODULE:APP`" in record.message
    assert SECRET not in caplog.text
