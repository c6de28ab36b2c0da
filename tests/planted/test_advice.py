"""The likely fix in a report is the one that the planted app's twin has."""

import pytest

from postroom.testing import Counterexample
from tests.planted.collection import run_explored

FIXES = {
    "assumed_order": 'after=["accounts.create_account"]',
    "batch_duplicates": "however its messages are divided",
    "batch_key": "ctx.of(message).idempotency_key",
    "cancel_races_step": "Reserved reached Order after that saga had finished",
    "consumed_input": "destroy nothing that it needs",
    "early_event": "wait=",
    "lost_update": 'keys=lambda message: [f"customer:{message.customer}"]',
    "price_changes_between_runs": "Let it only decide, and send a command",
    "rerun_overwrites": 'after=["downloads.mark_paid"]',
    "slip_cancelled_in_doubt": "even_if_failed=True",
    "timeout_races_payment": "Paid reached Booking after that saga had finished",
    "timer_set_late": 'keys=lambda message: [f"cart:{message.cart}"]',
    "workflow_late_undo": "Give that call an undo=",
    "workflow_parallel_calls": "Await CreateUser before it calls AddToGroup",
}


@pytest.mark.long
@pytest.mark.parametrize("name", FIXES)
def test_the_report_names_the_fix(name):
    with pytest.raises(Counterexample) as found:
        run_explored(name, fixed=False)
    _, advice = str(found.value).split("Likely fix:")
    assert FIXES[name] in " ".join(advice.split())
