from postroom import Context
from postroom.testing import Harness
from tests.support.bus import Job, Noted


async def test_a_batch_links_to_its_messages_and_each_goes_on_in_its_own_trace(app, spans):
    @app.handler(batch=2)
    async def job(jobs: list[Job], ctx: Context):
        assert len(jobs) == 1
        ctx.of(jobs[0]).publish(Noted())

    async with Harness(app) as harness:
        await harness.send_all(map(Job, range(2)))

    def named(start, end):
        return [each for each in spans() if each.name.startswith(start) and each.name.endswith(end)]

    sent, calls = named("create", "Job"), named("process", "Job")
    assert [
        (each.attributes["messaging.batch.message_count"], each.attributes["postroom.outcome"])
        for each in calls
    ] == [(2, "split"), (1, "done"), (1, "done")]
    assert calls[0].attributes["error.type"] == "AssertionError"
    assert [link.context.span_id for link in calls[0].links] == [each.context.span_id for each in sent]
    assert [each.context.trace_id for each in named("create", "Noted")] == [e.context.trace_id for e in sent]
