"""Read by type checkers, and never run. Each ignored error is one that they must find."""

# pyright: strict, reportUnnecessaryTypeIgnoreComment=true

from datetime import datetime
from typing import assert_type

from postroom import Answer, App, Change, Flow, Hold, Receipt, SlipRecord, SyncBus
from postroom.testing import SyncHarness
from tests.support.apps.bank import Account, Deposit, Deposited, Statement


def use(app: App) -> None:
    with app.run_sync() as bus:
        assert_type(bus, SyncBus)
        assert_type(bus.call(Deposit("a", 1), actor="ann"), int)
        assert_type(bus.send(Deposit("a", 1)), Receipt)
        assert_type(bus.views.get(Statement, "a"), Statement | None)
        assert_type(bus.slips.find(), list[SlipRecord])
        assert_type(bus.streams.update(Account, "a", lambda account: account.deposit(1)), int)
        assert_type(next(bus.events(Deposited)), Change)
        with bus.streams.edit(Account, "a") as account:
            assert_type(account, Account)
        bus.send(Deposited(1))  # type: ignore[arg-type]
        bus.send(Deposit("a", 1), dely=1)  # type: ignore[call-arg]
        bus.sned(Deposit("a", 1))  # type: ignore[attr-defined]
    with SyncHarness(app, allow_failures=True) as harness:
        assert_type(harness.call(Deposit("a", 1)), int)
        assert_type(harness.messages(Deposited), list[Deposited])
        assert_type(harness.now, datetime)
        harness.advance("1s")  # type: ignore[arg-type]


async def use_flow(flow: Flow) -> None:
    call = flow.call(Deposit("a", 1), undo=lambda balance: Deposit("a", -assert_type(balance, int)))
    assert_type(await call, int)
    assert_type(await flow.all([call, call]), list[int])
    assert_type(await flow.first(call, call), int)
    assert_type(await flow.receive(Deposited), Deposited)
    assert_type(await flow.ask(Hold(Deposited), {}), Answer[Deposited])
    flow.call(Deposited(1))  # type: ignore[arg-type]
    flow.publish(Deposit("a", 1))  # type: ignore[arg-type]
