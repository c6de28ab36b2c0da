"""The report of each kind of bug, word for word, from the real engine."""
# ruff: noqa: E501

import asyncio
import textwrap
from contextlib import suppress
from dataclasses import dataclass

import pytest

from postroom import (
    Aggregate,
    App,
    Command,
    Context,
    Event,
    Flow,
    Reject,
    Saga,
    View,
    applies,
    handles,
    starts,
)
from postroom.testing import Counterexample, Harness, explore


@dataclass
class Order(Command):
    id: str


@dataclass
class Pay(Command):
    id: str


@dataclass
class Placed(Event):
    id: str


@dataclass
class Paid(Event):
    id: str


@dataclass
class Overdue(Event):
    pass


@dataclass
class Stock(Aggregate):
    sold: int = 0

    @applies
    def placed(self, event: Placed) -> None:
        self.sold += 1


def check(condition, text):
    """pytest would add the values to an assert's message."""
    if not condition:
        raise AssertionError(text)


async def assert_report(scenario, expected, **options):
    with pytest.raises(Counterexample) as caught:
        await explore(scenario, **options)
    found = caught.value
    print(found)
    with pytest.raises(Counterexample) as replayed:
        await explore(scenario, replay=found.choices)
    assert replayed.value.story == found.story
    assert "\n\n".join(str(found).split("\n\n")[1:-1]) == textwrap.dedent(expected).strip("\n")


async def test_a_crash_that_repeats_a_call():
    async def scenario():
        app, charges = App("shop"), []

        @app.handler
        async def charge(command: Pay, ctx: Context) -> None:
            charges.append(command.id)
            ctx.publish(Paid(command.id))

        async with Harness(app) as harness:
            await harness.send(Pay("a"))
        check(len(charges) == 1, "charged twice")

    await assert_report(
        scenario,
        """
          1. The test calls send(Pay(id='a')).
        * 2. shop.charge handles Pay(id='a'), but its worker crashes before the commit.
          3. shop.charge runs again on Pay(id='a'), and sends Paid(id='a').
          4. The test fails: charged twice

        Likely fix: shop.charge ran twice, and a crash undoes only what it did through ctx. Pass
        ctx.idempotency_key to the system that it calls, or otherwise make it safe to run again.
        """,
    )


async def test_a_conflict_that_repeats_a_call():
    async def scenario():
        app, mails = App("shop"), []

        @app.handler
        async def sell(command: Order, ctx: Context) -> None:
            stock = await ctx.load(Stock, "tea")
            mails.append(command.id)
            stock.emit(Placed(command.id))

        async with Harness(app) as harness:
            await harness.send_all([Order("a"), Order("b")])
        check(len(mails) == 2, "one mail too many")

    await assert_report(
        scenario,
        """
          1. The test calls send_all([Order(id='a'), Order(id='b')]).
        * 2. shop.sell starts on Order(id='a'), reads Stock 'tea', and is slow to commit.
          3. shop.sell handles Order(id='b'), reads Stock 'tea', and sends Placed(id='b').
          4. shop.sell goes on from step 2, and cannot commit, as what it read has changed.
          5. shop.sell runs again on Order(id='a'), reads Stock 'tea', and sends Placed(id='a').
          6. The test fails: one mail too many

        Likely fix: shop.sell ran twice, as what it had read changed before its commit. Pass
        ctx.idempotency_key to the system that it calls, so that the second call has no effect. A key that
        both deliveries share makes such reruns rare.
        """,
        crashes=0,
    )


async def test_two_handlers_of_one_event():
    async def scenario():
        app, done = App("shop"), []

        @app.handler
        async def charge(event: Placed) -> None:
            done.append("charge")

        @app.handler
        async def ship(event: Placed) -> None:
            done.append("ship")

        async with Harness(app) as harness:
            await harness.publish(Placed("a"))
        check(done == ["charge", "ship"], "shipped unpaid")

    await assert_report(
        scenario,
        """
          1. The test calls publish(Placed(id='a')).
        * 2. shop.charge is slow to start on Placed(id='a').
          3. shop.ship handles Placed(id='a').
          4. shop.charge handles Placed(id='a').
          5. The test fails: shipped unpaid

        Likely fix: shop.charge and shop.ship both handle Placed, in no order. If shop.ship must come
        second, give it:
            after=["shop.charge"]
        """,
        crashes=0,
    )


def checkout_app(**options):
    app = App("shop")

    @app.handler
    async def place(command: Order, ctx: Context) -> None:
        ctx.publish(Placed(command.id))

    @app.handler
    async def pay(command: Pay, ctx: Context) -> None:
        ctx.publish(Paid(command.id))

    @app.saga
    @dataclass
    class Checkout(Saga):
        @starts(by="id")
        async def placed(self, event: Placed, ctx: Context) -> None:
            ctx.timeout(Overdue(), delay=900)

        @handles(by="id", **options)
        async def paid(self, event: Paid) -> None:
            self.complete()

        @handles
        async def overdue(self, event: Overdue) -> None:
            self.complete()

    return app


async def test_an_early_event_among_other_work():
    async def scenario():
        async with Harness(checkout_app()) as harness:
            await harness.send_all([Order("x"), Order("y"), Order("z")])
            await harness.send_all([Order("a"), Pay("x"), Pay("a")])

    await assert_report(
        scenario,
        """
          1. The test calls send_all([Order(id='x'), Order(id='y'), Order(id='z')]).
          2. The test calls send_all([Order(id='a'), Pay(id='x'), Pay(id='a')]).
        * 3. shop.place is slow to start on Order(id='a').
          4. shop.pay handles Pay(id='a'), and sends Paid(id='a').
          5. shop.place handles Order(id='a'), and sends Placed(id='a').
          6. Checkout handles Paid(id='a'), and skips it: Checkout 'a' has not started.
          7. Checkout handles Placed(id='a'), and sends Overdue() with a delay.
          8. The test fails: Paid is a dead letter in Checkout after 0 attempts: Paid came before its instance of Checkout had started.
        (8 other steps are left out.)

        Likely fix: Paid reached Checkout before its start. Give the saga's step, or the workflow, a wait,
        so that the message is kept until then:
            wait=timedelta(hours=1)
        """,
    )


async def test_a_timeout_that_races_a_payment():
    async def scenario():
        async with Harness(checkout_app(wait=60)) as harness:
            await harness.send(Order("a"))
            await asyncio.gather(harness.send(Pay("a")), harness.advance(900))
            check(not harness.messages(Overdue), "paid and overdue")

    await assert_report(
        scenario,
        """
           1. The test calls send(Order(id='a')).
           2. shop.place handles Order(id='a'), and sends Placed(id='a').
           3. Checkout handles Placed(id='a'), and sends Overdue() with a delay.
           4. The test calls send(Pay(id='a')).
           5. shop.pay handles Pay(id='a'), and sends Paid(id='a').
        *  6. Checkout is slow to start on Paid(id='a').
           7. Time passes, in the test's advance(0:15:00).
           8. Checkout handles Paid(id='a').
           9. Checkout handles Overdue(), and skips it: Checkout 'a' has finished.
          10. The test fails: paid and overdue

        Likely fix: A timer can come due while Paid is on its way, and no key prevents that. Let whichever
        comes second check the state, and undo or skip what no longer applies.
        """,
    )


async def test_a_decision_on_a_view_that_trails():
    async def scenario():
        app = App("shop")

        @app.view
        @dataclass
        class Sales(View):
            count: int = 0

            @applies(by=lambda event: "tea")
            def placed(self, event: Placed) -> None:
                self.count += 1

        @app.handler(keys=["tea"])
        async def sell(command: Order, ctx: Context) -> None:
            if not await harness.views.get(Sales, "tea"):
                ctx.publish(Placed(command.id))

        async with Harness(app) as harness:
            await harness.send_all([Order("a"), Order("b")])
            check(len(harness.messages(Placed)) == 1, "the last one was sold twice")

    await assert_report(
        scenario,
        """
          1. The test calls send_all([Order(id='a'), Order(id='b')]).
          2. shop.sell handles Order(id='a'), reads the view Sales 'tea', and sends Placed(id='a').
        * 3. Sales falls behind the log.
          4. shop.sell handles Order(id='b'), reads the view Sales 'tea', and sends Placed(id='b').
          5. Sales catches up.
          6. The test fails: the last one was sold twice

        Likely fix: shop.sell relied on Sales, which trails the log, whatever the keys. Decide from an
        aggregate, with ctx.load, or put what it needs in the message.
        """,
    )


async def test_a_lost_update_in_a_fake():
    async def scenario():
        app, totals = App("shop"), {"tea": 0}

        @app.handler
        async def count(command: Order, ctx: Context) -> None:
            before = totals["tea"]
            await ctx.load(Stock, command.id)
            totals["tea"] = before + 1

        async with Harness(app) as harness:
            await harness.send_all([Order("a"), Order("b")])
        check(totals["tea"] == 2, "an order is missing")

    await assert_report(
        scenario,
        """
          1. The test calls send_all([Order(id='a'), Order(id='b')]).
        * 2. shop.count starts on Order(id='a'), and is slow to read Stock 'a'.
          3. shop.count handles Order(id='b'), and reads Stock 'b'.
          4. shop.count goes on from step 2, reads Stock 'a', and commits.
          5. The test fails: an order is missing

        Likely fix: Two deliveries to shop.count ran at once. Give them a shared key, so they take turns:
            keys=["name-of-what-they-share"]
        """,
        crashes=0,
    )


async def test_a_chain_without_a_key():
    async def scenario():
        app, seen = App("shop"), []

        @app.handler
        async def place(command: Order, ctx: Context) -> None:
            ctx.publish(Placed(command.id))

        @app.handler(keys=["ledger"])
        async def book(event: Placed) -> None:
            seen.append(event.id)

        async with Harness(app) as harness:
            await harness.send_all([Order("a"), Order("b")])
        check(seen == ["a", "b"], "booked out of order")

    await assert_report(
        scenario,
        """
          1. The test calls send_all([Order(id='a'), Order(id='b')]).
        * 2. shop.place is slow to start on Order(id='a').
          3. shop.place handles Order(id='b'), and sends Placed(id='b').
          4. shop.place handles Order(id='a'), and sends Placed(id='a').
          5. shop.book handles Placed(id='b').
          6. shop.book handles Placed(id='a').
          7. The test fails: booked out of order

        Likely fix: Two deliveries to shop.place share no key, so they run in either order. Make the app
        accept both orders, or give them a key, which keeps the order of the log. Each handler in a chain
        needs it:
            keys=["name-of-what-they-share"]
        """,
        crashes=0,
    )


async def advice_for(scenario):
    with pytest.raises(Counterexample) as caught:
        await explore(scenario, crashes=0)
    return " ".join(str(caught.value).partition("Likely fix:")[2].split())


async def test_the_advice_for_an_early_event_holds_when_its_reason_is_cut_short():
    async def scenario():
        app, id = App("shop"), "a" * 150

        @app.saga
        @dataclass
        class Checkout(Saga):
            @starts(by="id")
            async def placed(self, event: Placed) -> None: ...

            @handles(by="id")
            async def paid(self, event: Paid) -> None: ...

        async with Harness(app) as harness:
            await asyncio.gather(harness.publish(Placed(id)), harness.publish(Paid(id)))

    assert "Paid reached Checkout before its start" in await advice_for(scenario)


async def test_a_rejection_in_the_words_of_the_engine_gets_no_advice_about_sagas():
    async def scenario():
        app, orders = App("shop"), []

        @app.handler
        async def order(command: Order) -> None:
            orders.append(command.id)

        @app.handler
        async def pay(command: Pay) -> None:
            if not orders:
                raise Reject("The sale has not started.")
            orders.clear()

        async with Harness(app) as harness:
            await harness.send_all([Order("a"), Pay("a")])
        check(not orders, "unpaid")

    assert (await advice_for(scenario)).startswith("shop.order and shop.pay share no key")


async def test_an_event_that_is_late_for_a_workflow_gets_advice_about_workflows():
    async def scenario():
        app = App("shop")

        @app.workflow(by="id", receives={Paid: "id"})
        async def collect(command: Order, flow: Flow) -> str:
            with suppress(TimeoutError):
                await flow.receive(Paid, timeout=60)
                return "paid"
            return "unpaid"

        @app.handler
        async def pay(command: Pay, ctx: Context) -> None:
            ctx.publish(Paid(command.id))

        async with Harness(app) as harness:
            receipt = await harness.send(Order("a"))
            await asyncio.gather(harness.send(Pay("a")), harness.advance(60))
            check((await harness.outcome(receipt)).result == "paid", "the payment is lost")

    assert "after that run had finished. Let the workflow wait" in await advice_for(scenario)
