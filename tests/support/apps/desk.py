"""A small app. Run as a module, it works until at rest, with an SDK set up late, and prints its spans."""

import asyncio
import logging
import sys
from dataclasses import dataclass

from postroom import App, Command, Context, Event, Reject, Retry, View, applies

SECRET = "4111-1111"
app = App("desk")


@dataclass
class Pay(Command):
    card: str
    how: str = "well"


@dataclass
class Paid(Event):
    card: str


@dataclass
class Counted(Event):
    count: int


@app.handler(name="pay", retry=Retry(2, delay=0.001))
def pay(command: Pay, ctx: Context) -> None:
    logging.getLogger("desk").warning("paying")
    if command.how == "reject":
        raise Reject(f"{command.card} is blocked")
    if command.how == "raise":
        raise ValueError(f"cannot charge {command.card}")
    ctx.publish(Counted(command.card) if command.how == "invalid" else Paid(command.card))


@app.handler(name="thank")
async def thank(event: Paid) -> None:
    pass


@app.view
@dataclass
class Payments(View):
    count: int = 0

    @applies(by=lambda event: "all")
    def paid(self, event: Paid) -> None:
        self.count += 1


async def work(url):
    async with app.connect(url) as bus:
        from opentelemetry import trace
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

        provider = TracerProvider()
        exporter = ConsoleSpanExporter(formatter=lambda span: span.to_json(indent=None) + "\n")
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        trace.set_tracer_provider(provider)
        await bus.drain()


if __name__ == "__main__":
    asyncio.run(work(sys.argv[1]))
