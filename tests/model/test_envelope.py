import itertools
import math
import os
import time
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from postroom.model.envelope import check_options, new_id
from postroom.model.errors import InvalidMessage
from postroom.model.random_bits import _unused, random_bits


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ({"delay": 1}, {"dely": 1}, "Did you mean 'delay'"),
        ({"id": "7"}, {"id": 7}, "id must be a str"),
        ({"id": "x" * 255}, {"id": "x" * 256}, "1 to 255"),
        ({"actor": "Zoë"}, {"actor": ""}, "actor must have 1 to 255"),
        ({"saga_id": "a"}, {"saga_id": "a\0"}, "saga_id .*NUL"),
        ({"id": "\U0001f600"}, {"id": "\ud83d"}, "surrogate"),
        ({"delay": 0}, {"delay": -1}, "delay"),
        ({"delay": 0.5}, {"delay": math.nan}, "delay"),
        ({"delay": 1e9}, {"delay": math.inf}, "9999"),
        ({"delay": 10**9}, {"delay": 10**400}, "9999"),
        ({"delay": timedelta(days=1)}, {"delay": timedelta.max}, "9999"),
        ({"delay": 1}, {"delay": True}, "delay"),
        ({"at": datetime(2020, 1, 1, tzinfo=UTC)}, {"at": datetime(2020, 1, 1)}, "time zone"),
        ({"at": datetime(9999, 1, 1, tzinfo=UTC)}, {"at": "2020-01-01"}, "must be a datetime"),
        ({}, {"at": datetime(2020, 1, 1, tzinfo=UTC), "delay": 1}, "not both"),
        ({"headers": {"a": ""}}, {"headers": {"a": 1}}, "str to str"),
        ({"headers": {}}, {"headers": [("a", "b")]}, "str to str"),
        ({"headers": {"a": "é"}}, {"headers": {"a": "\0"}}, "NUL"),
        ({"headers": {"a": "x" * 65535}}, {"headers": {"a": "x" * 65536}}, "64 KiB"),
    ],
)
def test_options(good, bad, cause):
    check_options(good)
    with pytest.raises(InvalidMessage, match=cause):
        check_options(bad)


def test_ids_are_uuids_that_differ_within_one_instant(monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: 1_700_000_000_000_000_000)
    ids = {new_id() for _ in range(1000)}
    assert len(ids) == 1000
    assert all(str(UUID(id)) == id and UUID(id).version == 7 for id in ids)


def test_a_forked_process_draws_other_numbers(monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: 0)
    random_bits()
    next_here = _unused[os.getpid()][-1:]
    monkeypatch.setattr(os, "getpid", lambda: -1)
    assert [random_bits()] != [each >> 2 for each in next_here]


def test_ids_sort_by_time(monkeypatch):
    start = 1_700_000_000_000_000_000
    monkeypatch.setattr(time, "time_ns", itertools.count(start, 499).__next__)
    ids = [new_id() for _ in range(3000)]
    assert ids == sorted(ids)
