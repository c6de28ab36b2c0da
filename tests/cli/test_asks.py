import asyncio

from tests.support.apps.grants import Review, make_app

app = make_app()


def test_a_workflows_item_is_listed_shown_and_answered(kiosk, postroom):
    async def run(*commands):
        async with make_app().connect(kiosk.url) as bus:
            await bus.send_all(commands, actor="ann")
            await bus.drain()
            return await bus.workflows.get("grants.review", "r1")

    asyncio.run(run(Review("r1"), Review("r2")))
    listed = kiosk("worklist list", "--workflow-id", "r1").text
    [id] = [line.split()[0] for line in listed.splitlines() if "workflow:grants.review" in line]
    assert "Workflow run" in kiosk("worklist show", id).text
    assert "excluded" in kiosk("worklist complete", id, '{"amount": 2}', "--actor", "ann").refusal
    assert "Completed" in kiosk("worklist complete", id, '{"amount": 2}', "--actor", "bob").text
    assert asyncio.run(run()).result == "Decimal('2') by bob"
    shown = postroom("workflows", "show", f"{__name__}:app", "grants.review", "r1", "--db", kiosk.url).text
    assert '{"actor":"bob","answer":{"amount":"2"}}' in shown
