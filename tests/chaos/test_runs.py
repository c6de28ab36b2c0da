"""Short runs of `make chaos`, and proof that each of its checks can fail."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from chaos import breaks, checks, evidence
from chaos.__main__ import main
from chaos.faults import FAULTS
from chaos.stores import SQLite
from tests.support.servers import postgres_binaries

# A run judges for itself when it is stuck, and says why.
pytestmark = pytest.mark.timeout(900)
# The breaks that tests/properties/controls also tries, for much less.
MODELLED = ("concurrency", "rate", "debounce", "due-times")


@pytest.fixture(params=list(FAULTS))
def store(request):
    if request.param == "postgres":
        postgres_binaries()  # skips, or fails in CI, without a server to start
    return request.param


def chaos(*options):
    return breaks.verdict([sys.executable, "-m", "chaos", "--json", *options])


def test_the_guarantees_hold_under_every_kind_of_fault(store, tmp_path):
    result = chaos(
        f"--store={store}", "--messages=1000", f"--faults={len(FAULTS[store])}", f"--keep={tmp_path}"
    )
    assert {check: found[:5] for check, found in result["violations"].items() if found} == {}
    assert result["struck"].keys() == FAULTS[store].keys()
    assert result["acknowledged"] >= 1000
    assert result["workflows"].keys() == {"done", "refused", "cancelled"}


@pytest.mark.parametrize("store", ["sqlite", pytest.param("postgres", marks=pytest.mark.long)], indirect=True)
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.long] * (name in (*MODELLED, "undo"))) for name in breaks.BREAKS],
)
def test_a_break_is_caught(name, store):
    assert breaks.catch(name, store)


@pytest.mark.parametrize("dialect", list(FAULTS))
@pytest.mark.parametrize("name", list(breaks.BREAKS))
def test_the_breaks_still_apply(name, dialect, tmp_path):
    breaks.broken_copy(name, dialect, tmp_path)
    for file, _, _ in breaks.BREAKS[name].patches[dialect]:
        path = f"postroom/storage/{dialect}/{file}"
        assert (tmp_path / path).read_text() != (breaks.ROOT / "src" / path).read_text()


def test_each_check_notices_false_evidence(tmp_path):
    chaos("--store=sqlite", "--messages=300", "--faults=0", f"--keep={tmp_path}")
    found = evidence.gather(SQLite(tmp_path / "sqlite/bank.db"), tmp_path / "sqlite")
    assert not any(checks.check(found).values())

    def values(name, field):
        return {message.data[field] for message in found.log if message.name == name}

    # Pure and ordinary handlers have shared keys.
    assert values("Transfer", "target") & values("Deposit", "target")
    assert values("Pledge", "vault") & values("Reverse", "vault")

    def without(name):
        lost = next(message for message in found.log if message.name == name)
        return {"log": [message for message in found.log if message is not lost]}

    def notified(**changes):
        return {"log": [m._replace(data=m.data | changes) if m.name == "Notified" else m for m in found.log]}

    beat = next(message for message in found.log if message.name == "Beaten")
    late_beat = beat._replace(data={"due": beat.data["due"] + 1000})
    logged = {message.id for message in found.log}
    notices = {order["id"] for order in found.orders if "customers" in order}
    stray = evidence.Logged(10**9, "x", "WireStep", {"ref": "x", "step": "deliver", "number": 1}, None, None)
    backwards = [message._replace(position=-message.position) for message in found.log]
    for check, forgery in [
        ("once", without("Deposit")),
        ("once", {"entries": found.entries[1:]}),
        ("once", {"rolled_back": [next(order for order in found.orders if order["id"] in logged)]}),
        ("processes", without("PaymentEnded")),
        ("processes", without("WireStep")),
        ("processes", {"log": [*found.log, stray]}),
        ("workflows", without("LoanStep")),
        ("workflows", without("LoanBegan")),
        ("workflows", {"log": [*found.log, next(m for m in found.log if m.name == "Pledge")]}),
        ("workflows", {"log": found.log[::-1]}),
        ("workflows", {"loans": {}}),
        ("workflows", {"loans": {id: (*ending[:2], "[]") for id, ending in found.loans.items()}}),
        ("workflows", {"loans": dict.fromkeys(found.loans, ("rejected", "cancelled", None))}),
        ("log order", {"log": backwards}),
        ("key order", {"log": backwards}),
        ("key order", {"entries": found.entries[:1] + found.entries}),
        ("money", without("Moved")),
        ("views", {"statements": dict(list(found.statements.items())[1:])}),
        ("views", {"turnover": {book: cents + 1 for book, cents in found.turnover.items()}}),
        ("gaps", {"seen": found.seen[1:]}),
        ("gaps", {"seen": found.seen[::-1]}),
        ("limits", notified(limits=["lines"], began=0, ended=1)),
        ("limits", notified(limits=["gateway"], began=0, ended=0)),
        ("notices", {"aborted": notices}),
        ("notices", {"log": [message for message in found.log if message.name != "Notified"]}),
        ("notice order", {"log": backwards}),
        ("notice order", notified(began=0, ended=1)),
        ("notice order", notified(call="one")),
        ("schedule", {"log": [*found.log, beat]}),
        ("schedule", {"log": [*found.log, late_beat]}),
        ("attempts", {"failures": ["OperationalError: disk I/O error"]}),
        ("stuck", {"unfinished": {"deliveries": 1}}),
    ]:
        assert checks.check(found._replace(**forgery))[check], f"{check} missed a change to {list(forgery)}"


def test_the_check_of_erasures_notices_each_kind_of_fault():
    def faults(customer, email, *, had_email=True, announced=()):
        signed_up = {"customer": customer, "email": email, "had_email": had_email}
        log = [SimpleNamespace(name="postroom.SubjectErased", data={"id": id}) for id in announced]
        return len(
            [*checks.erasures(SimpleNamespace(log=[*log, SimpleNamespace(name="SignedUp", data=signed_up)]))]
        )

    assert faults("a.erased", "", announced=["a.erased"]) == faults("a.kept", "a.kept@bank.example") == 0
    assert faults("a.erased", "a.erased@bank.example", had_email=False) == 3
    assert faults("a.kept", "") == 1


def test_only_what_was_unrouted_in_a_gap_between_new_leases_may_be_late():
    def sample(lease, head):
        return {"leases": [lease], "head": head, "routed": {"Transfer": head - 1, "Charge": 0}}

    log = [evidence.Logged(position, position, "Transfer", {}, None, None) for position in range(1, 12)]
    samples = [sample("a", 2), sample("a", 4), sample("b", 6), sample("b", 8), sample("b", 10)]
    assert checks.latecomers(SimpleNamespace(log=log, samples=samples)) == {4, 5, 6, 7, 8}


def test_a_schedule_that_goes_on_alone_is_no_progress(tmp_path):
    store = SQLite(tmp_path / "bank.db")
    with closing(sqlite3.connect(tmp_path / "bank.db")) as db:
        db.executescript(
            "CREATE TABLE postroom_deliveries (name); CREATE TABLE postroom_log (position, name);"
            "CREATE TABLE postroom_read_model_checkpoints (position);"
            "INSERT INTO postroom_log VALUES (1, 'Deposit'), (2, 'postroom.schedules.bank'), (3, 'Beat')"
        )
    assert store.rows(evidence.PROGRESS) == [(0, 1, None)]


def test_the_checker_imports_nothing_of_postroom():
    code = "import sys, chaos.checks; sys.exit('postroom' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=breaks.ROOT, check=True)


def test_only_a_file_system_of_its_own_is_filled(tmp_path):
    result = CliRunner().invoke(main, ["--store=sqlite", f"--disk={tmp_path}"])
    assert result.exit_code == 2
    assert "must be the mount point of an empty file system" in result.output
