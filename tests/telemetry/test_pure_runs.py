from postroom import Context, Reject
from postroom.testing import Harness
from tests.support.bus import Job, Noted
from tests.support.timings import set_timings


async def test_each_step_of_a_run_has_its_span_in_its_own_trace_until_the_commit(app, spans):
    set_timings(app, run_limit=60)

    @app.handler(keys=["k"], pure=True)
    async def job(command: Job, ctx: Context):
        ctx.publish(Noted())
        if command.n == 2:
            raise Reject("no")

    async with Harness(app) as harness:
        await harness.send_all(map(Job, range(5)))

    def named(start, end):
        return [each for each in spans() if each.name.startswith(start) and each.name.endswith(end)]

    sent, calls = named("create", "Job"), named("process", "Job")
    assert [each.attributes["postroom.outcome"] for each in calls] == [
        "done",
        "done",
        "rejected",
        "done",
        "done",
    ]
    assert [each.context.trace_id for each in calls] == [each.context.trace_id for each in sent]
    assert [each.parent.span_id for each in named("create", "Noted")] == [e.context.span_id for e in calls]
    assert calls[0].end_time > calls[-1].start_time
