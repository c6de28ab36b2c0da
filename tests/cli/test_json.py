"""The keys that `--json` prints. Scripts rely on them, and most are the fields of internal records."""

import json

from pydantic_core import to_json

from tests.cli.kiosk import Fail
from tests.support.apps.depot import Open

ENVELOPE = "id name created_at actor correlation_id causation_id saga_id headers"
DELIVERY = "id handler status attempts error keys blocked_by"
WAIT = "reason text key delivery_id handler until limit"
SLIP = "id status document routes failure uri history"


def keys(data):
    return " ".join(data)


def test_status(kiosk):
    kiosk.send(Fail("no"))
    status = kiosk("status", "--json").data
    assert keys(status) == (
        "backlog dead_letters handlers read_models workers timers unknown sagas slips workflows "
        "oldest_transaction_age stalled_schedules"
    )
    assert (
        keys(status["handlers"][0])
        == "name states limited filling unrouted backlog oldest_age paused has_worker"
    )
    assert (
        keys(status["handlers"][0]["states"])
        == "waiting ready running retrying deferred parked suspended dead"
    )
    assert keys(status["timers"]) == "count next_due"
    assert keys(status["unknown"][0]) == "name version count known_version"


def test_a_dead_letter_and_its_trace(kiosk):
    id = kiosk.send(Fail("no"))
    kiosk.drain()
    [letter] = kiosk("dead list", "--json").data
    assert set(letter) == {*DELIVERY.split(), "envelope", "message"}
    message = kiosk("trace", id, "--json").data[0]
    assert keys(message) == "depth envelope kind version status position waits deliveries step cancellation"
    assert keys(message["envelope"]) == keys(letter["envelope"]) == ENVELOPE
    assert keys(message["deliveries"][0]) == f"{DELIVERY} waits"
    assert keys(message["deliveries"][0]["waits"][0]) == WAIT


def test_an_instance_is_the_same_from_every_command(depot):
    depot.run(lambda bus: bus.send(Open("a")))
    cancelled = depot("sagas cancel", "Order", "a", "--json").data
    assert keys(cancelled) == "id status state version timeouts correlation_id updated_at"
    assert depot("sagas show", "Order", "a", "--json").data == cancelled
    assert depot("sagas list", "Order", "--json").data == [cancelled]


def test_a_slip_and_its_work_item(depot):
    id = depot.hold("s1")
    assert depot("status", "--json").data["slips"] == {"held": 1}
    slip = depot.slip("s1")
    assert (keys(slip), keys(slip["waits"][0])) == (f"{SLIP} waits", WAIT)
    assert depot("trace", "s1", "--json").data[0]["step"] == {"slip_id": "s1", "task": "run"}
    as_over_http = []

    async def read(bus):
        as_over_http.append(json.loads(to_json(await bus.worklist.get(id))))

    depot.run(read)
    assert [depot("worklist show", id, "--json").data] == as_over_http
    completed = depot("worklist complete", id, '{"kilos": 1}', "--actor", "ann", "--json").data
    assert keys(completed) == "completed message_id"
    assert depot("trace", completed["message_id"], "--json").data[0]["step"]["task"] == "answer"
