"""Runs under `pytest --explore`, in the process that tests/testing/test_pytest_plugin.py starts.

A test with `card` in its arguments passes its plain run. It has a bug to find if its id is "careless".
"""

import itertools
import unittest
from collections import Counter

import pytest
import pytest_asyncio
from till import Card, Charge, app

from postroom.django import testing
from postroom.testing import Harness, SyncHarness

calls = Counter()
numbers = itertools.count(1)


@pytest.fixture(autouse=True)
def _counted(request):
    calls[request.node.name] += 1


@pytest.fixture(params=["careful", "careless"])
def card(request):
    return Card(uses_keys=request.param == "careful")


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def lasting():
    """It keeps anyio's runner, and that one's context, from one run to the next."""
    calls["lasting"] += 1
    async with Harness(app, provide={Card: Card(uses_keys=False)}) as harness:
        yield harness


@pytest_asyncio.fixture
async def harness(card):
    async with Harness(app, provide={Card: card}) as harness:
        yield harness


def charge(card, amounts=(5,)):
    with SyncHarness(app, provide={Card: card}) as harness:
        harness.send_all([Charge(amount) for amount in amounts])
    return card.total


@pytest.mark.asyncio
async def test_asyncio(harness, card, tmp_path, caplog):
    (tmp_path / "once").touch(exist_ok=False)
    print("sending")
    await harness.send(Charge(5))
    assert card.total == 5


def test_django(transactional_db, card):
    with testing.harness(provide={Card: card}) as harness:
        harness.send(Charge(5))
    assert card.total == 5


class TestMethods:
    def test_method(self, card):
        assert not vars(self)
        self.total = charge(card)
        assert self.total == 5


class TestUnittest(unittest.TestCase):
    def setUp(self):
        self.card = Card(uses_keys=False)

    def test_case(self):
        self.assertEqual(charge(self.card), 5)


@pytest.fixture
def audited():
    yield (card := Card(uses_keys=False))
    assert card.total == 5


@pytest.mark.explore(runs=1)  # too few to catch it, unless --explore raises them
def test_checked_in_teardown(audited):
    assert charge(audited) >= 5


@pytest.mark.xfail(strict=True)
def test_known_bug():
    assert charge(Card(uses_keys=False)) == 5


@pytest.mark.explore(runs=0)
def test_exempt():
    assert charge(Card(uses_keys=False)) == 5


@pytest.mark.explore(crashes=0)
def test_without_crashes():
    assert charge(Card(uses_keys=False)) == 5


@pytest.mark.explore(runs=21)
def test_more_runs():
    assert charge(Card(uses_keys=True), (1, 2, 3)) == 6


@pytest.mark.explore(5)
def test_wrong_marker():
    raise AssertionError("It must not run.")


def test_unrepeatable():
    assert charge(Card(uses_keys=True), [5] * next(numbers))


def test_skipped():
    charge(Card(uses_keys=True))
    pytest.skip("after opening a harness")


@pytest.mark.anyio
async def test_anyio(lasting, card):
    async with Harness(app, provide={Card: card}) as harness:
        await harness.send(Charge(5))
    assert card.total == 5


@pytest.mark.anyio
async def test_lasting_harness(lasting):
    await lasting.send(Charge(5))
    assert lasting.messages(Charge) == [Charge(5)]


def test_how_often_each_ran():
    once = ["test_exempt", "test_skipped", "test_lasting_harness", "lasting", "test_how_often_each_ran"]
    assert {name: calls[name] for name in once} == dict.fromkeys(once, 1)
    assert calls["test_more_runs"] == 21
    assert calls["test_asyncio[careful]"] > 1
