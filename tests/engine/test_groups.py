"""What an exception group from a handler means."""

import asyncio

import pytest

from postroom import Failed, Reject, RoutingSlip, Unavailable
from tests.support.bus import ONCE, Job


def group(*errors):
    return ExceptionGroup("checks", errors)


async def fail_in_a_task_group(error):
    async def check():
        raise error

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(check())


async def test_a_group_of_rejections_is_a_rejection_and_any_other_names_its_errors(app, url):
    credit, stock = Reject("no credit", code="credit"), Reject("no stock", code="stock")
    errors = [
        credit,
        group(credit, group(stock, credit)),
        group(credit, group(KeyError("sku"), Unavailable("away"))),
    ]

    @app.handler(retry=ONCE)
    async def job(command: Job):
        await fail_in_a_task_group(errors[command.n])

    async with app.run(url) as bus:
        for n, reason in enumerate(["no credit", "no credit; no stock"]):
            with pytest.raises(Reject) as rejection:
                await bus.call(Job(n))
            assert (rejection.value.reason, rejection.value.code) == (reason, "credit")
        with pytest.raises(Failed, match="of Reject: no credit; KeyError: 'sku'; Unavailable: away"):
            await bus.call(Job(2))


@pytest.mark.parametrize(
    ("error", "kind", "reason"),
    [(Reject("no van"), "rejected", "no van"), (OSError("no map"), "failed", "OSError: no map")],
)
async def test_a_slip_fails_for_what_is_in_the_group(app, url, error, kind, reason):
    @app.activity("app://step", retry=ONCE)
    async def step(document: dict):
        await fail_in_a_task_group(error)

    async with app.run(url) as bus:
        await bus.slips.start({}, RoutingSlip([step]), id="s")
        await bus.drain()
        failure = (await bus.slips.get("s")).failure
    assert failure.kind == kind
    assert reason in failure.reason
