from postroom import Context, Reject
from postroom.testing import Harness
from tests.support.bus import Job


async def test_a_follow_up_has_its_own_span_which_says_whether_it_committed(app, spans):
    @app.handler(pure=True)
    async def job(command: Job, ctx: Context):
        if command.n == 2:
            raise Reject("no")
        ctx.send(Job(command.n + 1))

    async with Harness(app) as harness:
        await harness.send(Job(0))

    by_id = {each.context.span_id: each for each in spans()}
    calls = sorted((e for e in spans() if e.name.startswith("process")), key=lambda each: each.start_time)
    assert [each.attributes["postroom.outcome"] for each in calls] == [
        "done",
        "done",
        "uncommitted",
        "rejected",
    ]
    assert [by_id[each.parent.span_id].parent.span_id for each in calls[1:]] == [
        calls[n].context.span_id for n in (0, 1, 1)
    ]
