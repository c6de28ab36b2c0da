import pytest

from postroom import Context, Reject
from tests.support.bus import ONCE, Job


@pytest.fixture
def ran(app):
    """The envelopes of the jobs that ran. Job -1 is rejected, and job -2 fails."""
    envelopes = []

    @app.handler(retry=ONCE, name="job")
    async def job(command: Job, ctx: Context):
        envelopes.append(ctx.envelope)
        if command.n < 0:
            raise Reject("No.") if command.n == -1 else ValueError

    return envelopes
