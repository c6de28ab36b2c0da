"""A workflow that asks a person."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from postroom import App, Command, Flow, Hold, Reject

DAY = timedelta(days=1)


@dataclass
class Review(Command[str]):
    id: str
    patience: float = 1e9


@dataclass
class Grant:
    amount: Decimal

    def __post_init__(self):
        if self.amount < 0:
            raise ValueError("It cannot be negative.")


def make_app(title="Grant it"):
    app = App("grants")

    @app.workflow(by="id")
    async def review(command: Review, flow: Flow) -> str:
        hold = Hold(Grant, title=title, assignee="leads", deadline=DAY, excluded=[flow.envelope.actor])
        try:
            answer = await flow.first(flow.ask(hold, command), flow.sleep(command.patience))
        except Reject as rejection:
            return f"{rejection.code}: {rejection.reason}"
        await flow.sleep(0)
        return f"{answer.value.amount!r} by {answer.actor}" if answer else "too late"

    return app
