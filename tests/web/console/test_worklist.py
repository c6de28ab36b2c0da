"""The worklist's pages, over HTTP."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum

import pytest

from postroom import App, Hold, Reject, RoutingSlip
from tests.support.timings import set_timings
from tests.web.console.support import client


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
        return Hold(title="Sweep")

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
        ("price", "1,250", "The comma can be read in two ways. Write 1250 or 1.250."),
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
        assert "ann has claimed this" in refused.text and 'value="kept"' in refused.text
        await ann.post(f"{path}/release")
        assert (await bob.post(f"{path}/fail", data={"reason": " "})).status_code == 422
        await bob.post(f"{path}/fail", data={"reason": "Gone"})
    await bus.drain()
    assert (await bus.slips.get("s")).failure.reason == "Gone"
    assert await deeds(bus) == [("claimed", "ann"), ("released", "ann"), ("declined", "bob")]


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
