"""The app that workers run, with its retention and the import."""

from dataclasses import dataclass
from datetime import timedelta

from postroom import App, Command, Flow, Reject

from .billing import Subscribe, billing
from .mail import mail
from .payments import payments

app = App("subscriptions", retention=timedelta(days=30))
app.include(billing, payments, mail)


@dataclass
class Import(Command[list[str]]):
    id: str
    rows: list[Subscribe]


@app.workflow(by="id")
async def import_rows(job: Import, flow: Flow) -> list[str]:
    calls = [flow.call(row) for row in job.rows]  # the run's record counts them as they end
    problems = []
    for number, call in enumerate(calls, 1):
        try:
            await call
        except Reject as rejection:
            problems.append(f"Row {number}: {rejection.reason}")
    return problems
