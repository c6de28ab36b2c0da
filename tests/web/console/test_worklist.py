"""The worklist's pages, over HTTP."""

import asyncio
import secrets
from dataclasses import dataclass, field, make_dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from functools import partial

import pytest

from postroom import App, Hold, Reject, RoutingSlip
from postroom.items.forms import schema_of
from postroom.web.console.forms import build_form, write_answer
from tests.support.timings import set_timings
from tests.web.console import support

client = partial(support.client, groups={"checkers": ["ann", "bob"]})


class Grade(Enum):
    GOOD = 1
    POOR = 2


@dataclass
class Finding:
    sku: str
    units: int


@dataclass
class Referral:
    to: str
    onward: "Referral | None" = None


@dataclass
class Inspection:
    price: Decimal
    count: int
    grade: Grade
    day: date
    seen_at: datetime | None = None
    ratio: float = 0.5
    sealed: bool = True
    dry: bool | None = None
    remark: str = "fine"
    findings: list[Finding] = field(default_factory=list)
    bins: dict[str, int] = field(default_factory=dict)
    referral: Referral | None = None
    code: int | str = 0


LEAST = {"price": "1", "count": "1", "grade": "1", "day": "2030-01-02"}


def typed(**more):
    return {f"answer.{name}": text for name, text in {**LEAST, **more}.items()}


@pytest.fixture
def answers():
    return []


@pytest.fixture
async def bus(sqlite_url, answers):
    app = App("depot")

    @app.activity("app://inspect")
    async def inspect(document: dict) -> Hold:
        return Hold(Inspection, title="Inspect <b>it</b>", assignee="checkers")

    @inspect.answered
    async def inspected(document: dict, answer: Inspection) -> None:
        if answer.count == 13:
            raise Reject("Count again.")
        answers.append(answer)

    @app.activity("app://sweep")
    async def sweep(document: dict) -> Hold:
        return Hold(title="Sweep", assignee="ann")

    @app.activity("app://approve")
    async def approve(document: dict) -> Hold:
        return Hold(title="Approve", assignee="ann", excluded=["ann", "root"])

    async with app.run(sqlite_url) as bus:
        yield bus


async def hold(bus, uri="app://inspect"):
    await bus.slips.start({"note": "<script>", "big": 2**70}, RoutingSlip([uri]), id="s")
    await bus.drain()
    (item,) = await bus.worklist.find()
    return f"/console/worklist/{item.id}"


async def deeds(bus):
    return [(entry.action, entry.actor) for entry in (await bus.slips.get("s")).history if entry.actor]


async def test_every_kind_of_field_arrives_exactly(bus, answers):
    path = await hold(bus)
    more = {
        "price": "12345678901234567890,10",
        "count": str(2**70 + 1),
        "grade": "2",
        "seen_at": "2030-01-02T03:04",
        "sealed:shown": "",
        "dry": "false",
        "remark": "",
        "findings:rows": "3 ",
        "findings.3.sku": 'a "b"',
        "findings.3.units": "-2",
        "bins:rows": "0",
        "bins.0:key": "A 1",
        "bins.0": "7",
        "referral:rows": "0",
        "referral.0.to": "legal",
        "code": '"x"',
    }
    async with client(bus, "ann") as ann:
        shown = (await ann.get(path)).text
        assert "&lt;script&gt;" in shown and str(2**70) in shown and "<b>" not in shown
        assert "Answer saved" in (await ann.post(path, data=typed(**more))).text
        assert (await ann.get(path)).status_code == 404
    await bus.drain()
    price, moment = Decimal("12345678901234567890.10"), datetime(2030, 1, 2, 3, 4, tzinfo=UTC)
    rest = [Finding('a "b"', -2)], {"A 1": 7}, Referral("legal"), "x"
    assert answers == [
        Inspection(price, 2**70 + 1, Grade.POOR, date(2030, 1, 2), moment, 0.5, False, False, "", *rest)
    ]
    assert str(answers[0].price) == str(price)
    assert await deeds(bus) == [("answered", "ann")]


async def test_errors_stand_beside_their_fields_and_the_input_is_kept(bus, answers):
    path = await hold(bus)
    cases = [
        ("price", "1,250", "The comma can be read in two ways. Write 1250 or 1,25."),
        ("price", "1.234", "The point can be read in two ways. Write 1234 or 1.2340."),
        ("ratio", "", "Fill this in."),
        ("price", "", "Fill this in."),
        ("count", "2.5", "Enter a whole number"),
        ("grade", "9", "Choose one of these."),
        ("day", "2030-02-31", "It should be a valid date"),
        ("code", "1, 2", "Write this as JSON"),
        ("code", "[]", "It should be a valid"),
        ("findings.4.units", "many", "Enter a whole number"),
    ]
    async with client(bus, "ann") as ann:
        for name, text, error in cases:
            rows = {"findings:rows": "4", "findings.4.sku": "kept", "findings.4.units": "1"}
            response = await ann.post(path, data=typed(**{**rows, name: text}))
            assert response.status_code == 422
            assert f'id="answer.{name}:error">{error}' in response.text
            assert response.text.count('aria-invalid="true"') == 1
            assert 'value="kept"' in response.text
    assert not answers and not await deeds(bus)


async def test_an_answer_that_the_activity_rejects_comes_back_filled_in(bus):
    set_timings(bus, answer_timeout=60)
    path = await hold(bus)
    async with client(bus, "ann") as ann:
        response = await ann.post(path, data=typed(count="13"))
    assert response.status_code == 422
    assert "not accepted: Count again." in response.text and 'value="13"' in response.text


async def test_rows_are_added_and_removed_without_an_answer(bus):
    path = await hold(bus)
    rows = typed(**{"findings:rows": "0 1", "findings.0.sku": "first", "findings.1.sku": "second"})
    async with client(bus, "ann") as ann:
        added = (await ann.post(path, data={**rows, "add": "answer.findings"})).text
        removed = (await ann.post(path, data={**rows, "remove": "answer.findings.0"})).text
    assert 'name="answer.findings.2.sku"' in added and 'value="first"' in added
    assert 'value="second"' in removed and 'value="first"' not in removed
    assert not await deeds(bus)


async def test_a_claim_keeps_others_off_until_it_is_released(bus):
    path = await hold(bus)
    async with client(bus, "ann") as ann, client(bus, "bob") as bob:
        await ann.post(f"{path}/claim")
        assert path in (await ann.get("/console/worklist?mine=on&assignee=checkers")).text
        assert path not in (await bob.get("/console/worklist?mine=on")).text
        refused = await bob.post(path, data=typed(remark="kept"))
        assert refused.status_code == 409
        assert "ann</bdi> has claimed this" in refused.text and 'value="kept"' in refused.text
        await ann.post(f"{path}/release")
        assert (await bob.post(f"{path}/fail", data={"reason": " "})).status_code == 422
        await bob.post(f"{path}/fail", data={"reason": "Gone"})
    await bus.drain()
    assert (await bus.slips.get("s")).failure.reason == "Gone"
    assert await deeds(bus) == [("claimed", "ann"), ("released", "ann"), ("declined", "bob")]


async def test_only_the_same_form_again_counts_as_a_second_tap(bus, answers):
    path = await hold(bus)
    async with client(bus, "ann") as ann, client(bus, "bob") as bob:
        taps = await asyncio.gather(*(ann.post(path, data=typed()) for _ in range(2)))
        assert all("Answer saved" in each.text for each in taps)
        changed, late = await ann.post(path, data=typed(count="2")), await bob.post(path, data=typed())
    assert (changed.status_code, late.status_code) == (409, 409)
    assert "You</bdi> completed this" in changed.text and "was not saved" in changed.text
    assert "ann</bdi> completed this" in late.text
    await bus.drain()
    assert len(answers) == 1


async def test_input_goes_to_nobody_but_its_author(bus):
    path = await hold(bus)
    mine = {**typed(remark="private"), "_author": "ann", "_page": path}
    async with client(bus, "ann") as ann, client(bus, "bob") as bob, client(bus, None) as nobody:
        resent = await bob.post(path, data=mine)  # as by a reload, after he has signed in on her browser
        assert resent.status_code == 403 and "private" not in resent.text
        await nobody.post(path, data=mine)  # as from another site
        mine["_csrf"] = nobody.cookies["postroom_csrf"]
        too_long = await nobody.post(path, data={**mine, "reason": secrets.token_hex(4000)})
        assert "another tab" in too_long.text and "postroom_draft" not in nobody.cookies
        await ann.post(path, data={**mine, "answer.count": "13", "answer.price": "1.25"})
        await bus.drain()
        assert "private" in (await ann.get(path)).text and "private" not in (await bob.get(path)).text
        assert (await ann.get(path, headers={"Cookie": "postroom_draft=eJwL"})).status_code == 200


async def test_an_item_exists_only_for_its_assignee_and_says_who_may_decide(bus):
    path = await hold(bus, "app://approve")
    async with client(bus, "ann") as ann, client(bus, "bob") as bob, client(bus, "root") as root:
        unknown = await bob.get("/console/worklist/none")
        for hidden in (await bob.get(path), await bob.post(path), await bob.post(f"{path}/claim")):
            assert (hidden.status_code, hidden.text) == (404, unknown.text)
        assert "Nothing to do" in (await bob.get("/console/")).text
        assert "nobody may decide" in (await root.get("/console/worklist")).text
        for excluded in (ann, root):
            refused = await excluded.post(path)
            assert refused.status_code == 409 and "Nobody may decide this" in refused.text
        assert (await ann.post(f"{path}/reassign", data={"to": "bob"})).status_code == 403
        assert "You are excluded" in (await root.post(f"{path}/reassign", data={"to": "checkers"})).text
        await bob.post(f"{path}/claim")
        assert (await ann.post(f"{path}/release", data={"from": "bob"})).status_code == 409
        assert (await root.post(f"{path}/release", data={"from": "ann"})).status_code == 409
        await root.post(f"{path}/reassign", data={"to": "bob"})
        await bob.post(path)
        assert (await ann.get(path)).text.count("You have no such work") == 1
    assert await deeds(bus) == [
        ("reassigned", "root"),
        ("claimed", "bob"),
        ("reassigned", "root"),
        ("answered", "bob"),
    ]


def test_a_form_shows_names_exactly_and_keeps_a_default_that_it_wrote():
    fields = [("lamp", int), ("Lamp", int), ("RED_CUP", Grade), ("net_kg", Decimal, Decimal("1.250"))]
    form = build_form(schema_of(make_dataclass("Count", fields)))
    assert [each.label for each in form.parts] == ["lamp", "Lamp", "RED_CUP", "Net kg"]
    assert form.parts[2].choices == {"1": "GOOD", "2": "POOR"}
    assert write_answer(form) == '{"net_kg":"1.250"}'


async def test_work_without_a_form(bus):
    path = await hold(bus, "app://sweep")
    async with client(bus, "ann") as ann:
        assert "nothing to fill in" in (await ann.get(path)).text
        assert "Nothing to do" in (await ann.post(path)).text
    await bus.drain()
    assert (await bus.slips.get("s")).status == "completed"


async def test_a_server_without_the_class_judges_by_the_schema(bus, sqlite_url, answers):
    path = await hold(bus)
    async with App("depot").connect(sqlite_url) as bare, client(bare, "ann") as ann:
        assert 'id="answer.day:error"' in (await ann.post(path, data=typed(day="soon"))).text
        await ann.post(path, data=typed(price="0.10000000000000000010"))
    await bus.drain()
    assert str(answers[0].price) == "0.10000000000000000010"
