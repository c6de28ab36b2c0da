"""Who may see and decide a work item."""

import pytest

from postroom import Actor, App, Conflict, Hold, InvalidMessage, NotFound, RoutingSlip
from tests.support.slips import Parcel

ANN, BOB, EVE = Actor("ann", ["pickers"]), Actor("bob", ["pickers", "packers"]), Actor("eve")


async def held(bus, *assignees):
    for assignee in assignees:
        await bus.slips.start(Parcel(assignee or ""), RoutingSlip(["app://ask"]))
        await bus.drain()
    return await bus.worklist.find()


@pytest.fixture(autouse=True)
def ask(app):
    @app.activity("app://ask")
    async def ask(parcel: Parcel):
        return Hold(assignee=parcel.order or None, excluded=["bob"])


def decisions(worklist, id, actor):
    yield lambda: worklist.claim(id, actor=actor)
    yield lambda: worklist.claim(id, actor=actor, force=True)
    yield lambda: worklist.complete(id, actor=actor)
    yield lambda: worklist.fail(id, reason="no", actor=actor)


async def test_an_actor_finds_what_is_assigned_to_its_name_or_its_groups(app, url):
    async with app.run(url) as bus:
        pack, pick, eves, nobodys, bobs = await held(bus, "packers", "pickers", "eve", None, "bob")
        find = bus.worklist.find
        assert await find(visible_to=BOB) == [pack, pick, bobs]
        assert await find(visible_to=BOB, cursor=pack.id, limit=1) == [pick]
        assert await find(visible_to=EVE) == [eves] == [await bus.worklist.get(eves.id, visible_to=EVE)]
        assert await find(visible_to=BOB, assignee="pickers") == [pick]
        assert await find(visible_to=ANN, assignee="packers") == []
        assert await find(visible_to=ANN, slip_id=pack.slip_id) == []
        assert await bus.worklist.get(nobodys.id, visible_to=BOB) is None
        with pytest.raises(InvalidMessage, match="takes an Actor"):
            await find(visible_to="ann")


async def test_anothers_item_is_unknown_whether_open_claimed_or_decided(app, url):
    async with app.run(url) as bus:
        [item] = await held(bus, "pickers")
        worklist = bus.worklist
        for change in (worklist.release, worklist.claim, worklist.complete):
            await change(item.id, actor=ANN)
            for act in (
                *decisions(worklist, item.id, EVE),
                lambda: worklist.release(item.id, actor=EVE, force=True),
                lambda: worklist.reassign(item.id, to="eve", actor=EVE),
            ):
                with pytest.raises(NotFound, match=f"^No work item has the id '{item.id}'.$"):
                    await act()
        with pytest.raises(Conflict, match="no longer open"):
            await worklist.complete(item.id, actor=ANN)


async def test_the_excluded_decide_nothing_even_if_trusted_or_assigned(app, url):
    async with app.run(url) as bus:
        [item] = await held(bus, "pickers")
        for assignee in ("pickers", "bob"):
            await bus.worklist.reassign(item.id, to=assignee, actor="bob")
            for actor in (BOB, "bob"):
                for act in decisions(bus.worklist, item.id, actor):
                    with pytest.raises(Conflict, match="'bob' is excluded"):
                        await act()
        await bus.wait(await bus.worklist.complete(item.id, actor="root"), downstream=True)
        assert (await bus.slips.get(item.slip_id)).status == "completed"


async def test_a_claim_is_ended_by_others_under_their_own_names(app, url):
    async with app.run(url) as bus:
        [item] = await held(bus, "pickers")
        await bus.worklist.claim(item.id, actor=ANN)
        await bus.worklist.release(item.id, actor="root", force=True)
        await bus.worklist.claim(item.id, actor=ANN)
        await bus.worklist.claim(item.id, actor="root", force=True)
        await bus.worklist.reassign(item.id, to="eve", actor="lead")
        assert await bus.worklist.find(visible_to=ANN) == []
        assert [(each.id, each.claimed_by) for each in await bus.worklist.find(visible_to=EVE)] == [
            (item.id, None)
        ]
        history = (await bus.slips.get(item.slip_id)).history
        assert [(each.action, each.actor, each.detail) for each in history if each.actor] == [
            ("claimed", "ann", ""),
            ("released", "root", "from ann"),
            ("claimed", "ann", ""),
            ("claimed", "root", "from ann"),
            ("reassigned", "lead", "eve"),
        ]


async def test_a_reassignment_between_the_check_and_the_commit_wins(app, url, monkeypatch):
    async with app.run(url) as bus, App("desk").connect(url) as desk:
        [item] = await held(bus, "pickers")
        commit = type(bus._runtime).commit

        async def overtaken(runtime, *arguments):
            if runtime is desk._runtime:
                await bus.worklist.reassign(item.id, to="packers", actor="root")
            return await commit(runtime, *arguments)

        monkeypatch.setattr(type(bus._runtime), "commit", overtaken)
        with pytest.raises(NotFound):
            await desk.worklist.complete(item.id, actor=ANN)
        assert (await bus.worklist.get(item.id)).assignee == "packers"


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: Hold(excluded=[None]), "send that message with actor="),
        (lambda: Hold(excluded="ann"), r"Write excluded=\['ann'\]"),
        (lambda: Hold(excluded=[7]), "A name in excluded"),
        (lambda: Actor("ann", "pickers"), "list of names"),
        (lambda: Actor(""), "An actor's name"),
    ],
)
def test_names_that_would_not_bind_are_refused(make, error):
    with pytest.raises(InvalidMessage, match=error):
        make()
