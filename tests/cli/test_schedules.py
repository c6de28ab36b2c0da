"""`postroom schedules`."""

from datetime import UTC, datetime

from postroom.testing import SyncHarness
from tests.cli.kiosk import Fail, app


def test_list_pause_resume_and_trigger(any_kiosk):
    kiosk = any_kiosk
    assert kiosk("schedules list").text.startswith("No schedules.")
    with SyncHarness(app, url=kiosk.url, start=datetime(2020, 1, 1, tzinfo=UTC)) as harness:
        harness.schedules.set("a\x1b", Fail("no"), cron="30 2 * * *", tz="Europe/Berlin", missed="skip")
    assert (
        "a\\x1b  Fail     30 2 * * * Europe/Berlin  2020-01-01 01:30:00 UTC" in kiosk("schedules list").text
    )
    assert "a\\x1b is stalled. It was due at 2020-01-01 01:30:00 UTC, and no worker" in kiosk("status").text
    [listed] = kiosk("schedules list", "--json").data
    assert " ".join(listed) == "name next_at last_at last_id missed paused message when"
    assert listed["next_at"] == "2020-01-01T01:30:00Z"

    assert kiosk("schedules pause", "a\x1b", "--actor", "ann", "--json").data["paused"] is True
    assert kiosk("schedules list").text.endswith("paused\n")
    assert "It is next due at" in kiosk("schedules resume", "a\x1b").text
    assert kiosk.status().stalled_schedules == {}
    sent = kiosk("schedules trigger", "a\x1b", "--json").data["id"]
    assert kiosk("schedules list", "--json").data[0]["last_id"] == sent
    assert "has no schedule 'b'" in kiosk("schedules pause", "b").refusal
