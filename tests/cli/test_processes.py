"""`sagas`, `slips` and `worklist`, and what the other commands say about sagas and slips."""

import pytest

from postroom import RoutingSlip
from tests.support.apps.admin_shop import actions
from tests.support.apps.depot import Close, Impatient, Open
from tests.support.waiting import eventually


def test_sagas_are_listed_shown_and_cancelled(any_depot):
    depot = any_depot
    assert depot("sagas list", "Order").text == "No instances of Order.\n"
    depot.run(lambda bus: bus.send_all([Open("a", "café"), Open("b b"), Open("c")]))
    assert depot("sagas list", "--json").data == [{"name": "Order", "running": 3}]
    first = depot("sagas list", "Order", "--limit", 2)
    assert '{"note": "café"}' in first.text and "--cursor 'b b'" in first.err
    assert [each["id"] for each in depot("sagas list", "Order", "--cursor", "b b", "--json").data] == ["c"]

    assert depot("sagas cancel", "Order", "a", "--actor", "ops").text == "Cancelled Order a.\n"
    assert "already finished" in depot("sagas cancel", "Order", "a").text
    assert actions(depot.url) == [("cancel", "saga:Order/a", "ops")]
    [finished] = depot("sagas list", "Order", "--status", "cancelled", "--json").data
    assert (finished["id"], finished["status"], finished["state"]) == ("a", "cancelled", {"note": "café"})
    assert len(depot("sagas list", "Order", "--status", "running", "--json").data) == 2
    assert "Running sagas: 2 Order." in depot("status").text
    depot("prune", "--older-than", 0)
    assert depot("sagas show", "Order", "a").text.startswith("Order a: pruned\n")
    assert [each["id"] for each in depot("sagas list", "Order", "--json").data] == ["b b", "c"]


def test_instances_are_listed_though_this_app_cannot_read_their_state(depot):
    depot.run(lambda bus: bus.send(Open("a", "not a number")))
    [instance] = depot("sagas list", "Order", "--json", app="changed").data
    assert instance["state"] == {"note": "not a number"}


def test_an_item_is_claimed_released_and_completed(any_depot):
    depot = any_depot
    item = depot.hold("s1")
    assert "kilos" in depot("worklist show", item).text
    assert depot("worklist claim", item, "--actor", "ann", "--json").data == {"claimed": item}
    assert "'ann' has claimed it" in depot("worklist claim", item, "--actor", "bob").refusal
    assert item in depot("worklist list", "--claimed-by", "ann", "--assignee", "scales").text
    waiting = f"waits for a person: work item {item}, 'Weigh it', for scales, claimed by ann"
    assert waiting in depot("trace", "s1").text and waiting in depot("slips show", "s1").text
    assert "Slips: 1 held." in depot("status").text
    assert depot("worklist release", item, "--actor", "ann").text == f"Released {item}.\n"

    assert depot("worklist complete", item, '{"kilos": 2.50}', "--actor", "bob").text.startswith("Completed")
    slip = depot.slip("s1")
    assert (slip["status"], slip["document"]["kilos"]) == ("completed", "2.50")
    assert [each["actor"] for each in slip["history"] if each["actor"]] == ["ann", "ann", "bob"]
    assert "no longer open" in depot("worklist complete", item, "{}", "--actor", "bob").refusal


@pytest.mark.parametrize("app", ["app", "stranger"])
def test_an_answer_is_checked_and_exact_with_or_without_its_class(depot, app):
    item = depot.hold("s1")
    for answer, cause in [
        ("{", "not valid JSON"),
        ("[1]", "JSON object"),
        ("{}", "kilos"),
        ('{"kilos": "heavy"}', "kilos"),
        ('{"kilos": 1, "kilos": 2}', "more than once"),
        ('{"kilos": 1, "kilo": 2}', "Did you mean 'kilos'"),
    ]:
        assert cause in depot("worklist complete", item, answer, "--actor", "ann", app=app).refusal
    saved = '{"kilos": 0.12345678901234567891}\r\n'.encode("utf-8-sig")
    assert depot("worklist complete", item, "--file", "-", "--actor", "ann", app=app, stdin=saved).code == 0
    assert depot.slip("s1")["document"]["kilos"] == "0.12345678901234567891"


def test_failing_an_item_and_cancelling_a_slip_undo(depot):
    item, _ = depot.hold("s1"), depot.hold("s2")
    assert depot("worklist fail", item, "--reason", "lost", "--actor", "ann", "--json").data["failed"] == item
    assert depot("slips cancel", "s2", "--reason", "no").text.startswith("Cancelled. Slip s2 is undoing")
    assert depot.slip("s1")["document"] == depot.slip("s2")["document"] == {"charged": False}
    assert depot("slips cancel", "s2", "--reason", "no").text == "Nothing changed. Slip s2 was cancelled.\n"
    page = depot("slips list", "--status", "Failed", "--limit", 1)
    assert "rejected: lost" in page.text and "--cursor s1" in page.err
    assert depot("slips list", "--status", "held").text == "No slips.\n"


def test_a_route_that_no_worker_knows_waits_visibly_until_it_is_revised(any_depot):
    depot = any_depot
    depot.run(lambda bus: bus.slips.start({}, RoutingSlip(["app://depot/gone"]), id="s1"))
    for command in (["status"], ["slips list"], ["slips show", "s1"], ["trace", "s1"]):
        text = depot(*command).text
        assert "no live worker has" in text and "app://depot/gone" in text
    assert "Did you mean 'app://depot/charge'" in depot("slips revise", "s1", "app://depot/chrage").err
    assert depot("slips revise", "s1", "app://depot/charge").err == ""
    assert depot.slip("s1")["status"] == "completed"
    depot.hold("s2")
    seen = len(depot.slip("s2")["history"])
    assert (
        "changed since you read it (held at"
        in depot("slips revise", "s2", "--none", "--seen", seen - 1).refusal
    )
    assert depot("slips revise", "s2", "--none", "--seen", seen).text == "Revised. Slip s2 has completed.\n"


def test_a_claim_is_ended_and_an_item_reassigned(depot):
    depot.hold("s1")
    [id] = [item["id"] for item in depot("worklist list", "--json").data]
    depot("worklist claim", id, "--actor", "ann")
    depot("worklist claim", id, "--actor", "lead", "--force")
    depot("worklist release", id, "--actor", "root", "--force")
    assert (
        depot("worklist reassign", id, "--to", "bob", "--actor", "root").text == f"Reassigned {id} to bob.\n"
    )
    depot("worklist reassign", id, "--to-admins", "--actor", "root")
    assert "(admins only)" in depot("worklist show", id).text
    assert [(each["action"], each["actor"], each["detail"]) for each in depot.slip("s1")["history"][-4:]] == [
        ("claimed", "lead", "from ann"),
        ("released", "root", "from lead"),
        ("reassigned", "root", "bob"),
        ("reassigned", "root", ""),
    ]


def test_a_stuck_slip_names_its_dead_letter(depot, monkeypatch):
    depot.hold("s1")
    monkeypatch.setenv("DEPOT_BROKEN", "1")
    depot("slips cancel", "s1", "--reason", "no")
    depot.run()
    [letter] = depot("dead list", "--json").data
    assert "undo of slip s1" in depot("dead list").text
    shown = depot("slips show", "s1").text
    assert "is stuck" in shown and f"delivery {letter['id']} (OSError" in shown
    assert "secret" not in shown + depot("slips show", "s1", "--json").text
    depot("dead discard", letter["id"])
    assert "its slip is stuck here" in depot("trace", "s1").text
    assert (
        depot("slips cancel", "s1", "--reason", "by hand").text == "Gave up an undo. Slip s1 was cancelled.\n"
    )


def test_early_messages_say_what_they_wait_for(depot):
    async def early(bus):
        async def died():
            await bus.drain()
            return await bus.admin.dead_letters()

        await bus.publish(Close("a"), id="early")
        await bus.publish(Impatient("b"))
        await eventually(died)

    depot.run(early)
    assert "1 parked" in depot("status").text
    trace = depot("trace", "early").text
    assert "Order a: parked" in trace and "is parked until its saga starts" in trace
    assert "depot.Impatient for b" in depot("dead list").text


def test_users_text_stays_text(depot):
    odd = "\x1b[2J[bold]\u202e\x9b\nx"
    item = depot.hold("s1", title=odd)
    depot.run(lambda bus: bus.send(Open("a", odd)))
    for command in (
        ["sagas list", "Order"],
        ["sagas show", "Order", "a"],
        ["slips show", "s1"],
        ["worklist list"],
        ["worklist show", item],
        ["trace", "s1"],
    ):
        text = depot(*command).text
        assert "[2J[bold]" in text and text.replace("\n", "").isprintable()


def test_mistakes_are_one_line(depot):
    for command, cause in [
        (["sagas list", "order"], "Did you mean 'Order'"),
        (["sagas list", "--status", "running"], "name of a SAGA"),
        (["sagas cancel", "Order", "x"], "No instance of Order"),
        (["slips show", "x"], "No slip has the id"),
        (["slips list", "--status", "late"], "stuck"),
        (["slips cancel", "x"], "--reason"),
        (["slips revise", "x"], "--none"),
        (["slips revise", "x", "ftp://a"], "unknown scheme"),
        (["worklist show", "x"], "No open work item"),
        (["worklist claim", "x"], "--actor"),
        (["worklist complete", "x", "--actor", "a"], "No work item"),
        (["worklist complete", "x", "--file", "nowhere", "--actor", "a"], "nowhere"),
    ]:
        assert cause in depot(*command).refusal


def test_status_suggests_the_route_that_was_meant(depot):
    depot.run(lambda bus: bus.slips.start({}, RoutingSlip(["app://depot/wiegh"])))
    depot.run(lambda bus: bus.slips.start({}, RoutingSlip(["app://depot/gone"])))
    gone, misspelt = depot("status").text.splitlines()[-2:]
    assert gone.endswith("this app has no activity for it, and no live worker has one.")
    assert misspelt.endswith("Did you mean 'app://depot/weigh'?")


def test_trace_says_when_an_event_names_no_instance(any_depot):
    any_depot.run(lambda bus: bus.publish(Close(""), id="c"))
    text = any_depot("trace", "c").text
    assert "(event, names no instance of Order, " in text and "saga_id=" in text
