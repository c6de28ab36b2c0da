from postroom import RoutingSlip
from tests.support.web import WAIT, bearer, problem
from tests.web.shop import Parcel, weigh


async def test_a_scanner_finds_claims_and_decides_items(bus, ann):
    slips = [await bus.slips.start(Parcel(2**70 + n), RoutingSlip([weigh])) for n in range(3)]
    await bus.drain()
    page = (await ann.get("/worklist", params={"assignee": "dock", "limit": 2})).json()
    rest = (await ann.get("/worklist", params={"cursor": page["cursor"]})).json()
    assert (len(page["items"]), len(rest["items"]), rest["cursor"]) == (2, 1, None)
    [item] = (await ann.get("/worklist", params={"slip_id": slips[1].id})).json()["items"]
    assert (item["document"]["number"], item["form"]["required"]) == (2**70 + 1, ["weight"])

    path = f"/worklist/{item['id']}"
    assert (await ann.post(f"{path}/claim", headers=bearer("bob"))).status_code == 204
    problem(await ann.post(f"{path}/claim"), 409)
    assert (await ann.post(f"{path}/release", headers=bearer("bob"))).status_code == 204
    await ann.post(f"{path}/claim")
    assert (await ann.get(path)).json()["claimed_by"] == "ann"
    for answer in ('{"weight": "heavy"}', ""):
        assert list(problem(await ann.post(f"{path}/complete", content=answer), 422)["fields"]) == ["weight"]
    done = await ann.post(f"{path}/complete", content='{"weight": 1.00000000000000000000001}', headers=WAIT)
    assert done.json()["status"] == "done"
    assert (await ann.get(done.headers["location"])).json()["status"] == "done"
    assert (await bus.slips.get(slips[1].id)).document["weight"] == "1.00000000000000000000001"
    problem(await ann.post(f"{path}/complete", json={"weight": 1}), 409)
    problem(await ann.get(path), 404)

    first, second = (await ann.get("/worklist")).json()["items"]
    refused = await ann.post(f"/worklist/{first['id']}/complete", json={"weight": 0}, headers=WAIT)
    assert refused.json()["reason"] == "Nothing weighs that"
    assert (await ann.post(f"/worklist/{second['id']}/fail", json={"reason": "Lost"})).status_code == 202
    await bus.drain()
    assert (await bus.slips.get(second["slip_id"])).failure.reason == "Lost"


async def test_an_admin_frees_takes_over_and_reassigns_an_item(bus, ann):
    slip = await bus.slips.start(Parcel(1), RoutingSlip([weigh]))
    await bus.drain()
    [item] = await bus.worklist.find()
    path, root = f"/worklist/{item.id}", bearer("root")
    for verb in ("release", "take-over"):
        await ann.post(f"{path}/claim")
        problem(await ann.post(f"{path}/claim", headers=root), 409)
        problem(await ann.post(f"{path}/release", headers=bearer("bob")), 409)
        assert (await ann.post(f"{path}/{verb}", headers=root)).status_code == 204
    for to, deciders in [("bob", "assignee"), ("dokc", "admins"), (None, "admins")]:
        assert (await ann.post(f"{path}/reassign", json={"to": to}, headers=root)).status_code == 204
        assert (await ann.get(path, headers=root)).json()["deciders"] == deciders
    problem(await ann.post(f"{path}/complete", json={"weight": 1}), 404)
    assert list(problem(await ann.post(f"{path}/reassign", json={}, headers=root), 422)["fields"]) == ["to"]
    history = (await bus.slips.get(slip.id)).history
    by_root = [each.action for each in history if each.actor == "root"]
    assert by_root == ["released", "claimed", "reassigned", "reassigned", "reassigned"]


async def test_mistakes(ann):
    for name, value in {"limit": "0", "asignee": "dock"}.items():
        assert list(problem(await ann.get("/worklist", params={name: value}), 422)["fields"]) == [name]
    problem(await ann.post("/worklist/none/claim"), 404)
    for body in ({}, {"reason": ""}, {"reason": " \n"}):
        assert list(problem(await ann.post("/worklist/none/fail", json=body), 422)["fields"]) == ["reason"]
