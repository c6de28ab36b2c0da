import enum
import itertools
from dataclasses import replace

import pytest

from postroom import App
from postroom.model.errors import InvalidMessage
from postroom.model.limits import MAX_KEYS
from postroom.wiring.handlers import TooManyKeys
from tests.wiring.shop import Place, wired


def handler_with(keys, serial=False):
    app = App("shop", serial=serial)

    @app.handler(keys=keys)
    def place(command: Place): ...

    return wired(app).handlers["shop.place"]


def keys_of(keys, serial=False):
    return handler_with(keys, serial).keys_for(Place(), None)


def test_keys_keep_their_order_without_repeats():
    assert keys_of(["b", "a", "b"]) == ("b", "a")
    assert keys_of(lambda command: iter(["b", command.order, "b"])) == ("b", "A1")
    assert keys_of(lambda command: []) == ()
    both = replace(handler_with(lambda command: ["b", "a"]), fixed_keys=("a",))
    assert both.keys_for(Place(), None) == ("a", "b")


def test_the_serial_key_comes_last_and_is_not_counted():
    assert keys_of(["a"], serial=True) == ("a", "postroom:serial:shop")
    keys = keys_of(lambda command: map(str, range(MAX_KEYS)), serial=True)
    assert (len(keys), keys[-1]) == (MAX_KEYS + 1, "postroom:serial:shop")


@pytest.mark.parametrize("serial", [False, True])
@pytest.mark.parametrize(
    "keys",
    [
        lambda command: map(str, range(MAX_KEYS + 1)),
        lambda command: map(str, itertools.count()),
        lambda command: itertools.repeat("a"),
    ],
)
def test_too_many_keys(keys, serial):
    with pytest.raises(TooManyKeys, match=r"keys.*shop\.place") as raised:
        keys_of(keys, serial)
    assert isinstance(raised.value, InvalidMessage)


def test_repeats_do_not_count():
    assert keys_of(lambda command: ("a" for _ in range(3 * MAX_KEYS))) == ("a",)


@pytest.mark.parametrize("returned", [None, "A1", b"A1", 7, [7], ["a", None]])
def test_a_keys_function_must_return_strings(returned):
    with pytest.raises(TypeError, match=r"keys function of shop\.place"):
        keys_of(lambda command: returned)


def test_the_engine_s_own_keys_function_may_decline():
    assert replace(handler_with([]), compute_keys=lambda *_: None).keys_for(Place(), None) is None


def test_awkward_keys_become_storable_and_stay_distinct():
    awkward = ["sku:" + end for end in ("x" * 197, "x" * 198, "é" * 99, "\0", "\0\0", "\ud800", "\ud801")]
    keys = keys_of(awkward)
    assert keys == keys_of(lambda command: awkward)
    assert len(keys) == len(awkward)
    assert all(key.startswith("sku:") and "\0" not in key and len(key.encode()) <= 200 for key in keys)
    assert keys_of(["x" * 200, "é" * 100]) == ("x" * 200, "é" * 100)


def test_a_str_enum_gives_its_value():
    lane = enum.Enum("Lane", {"FAST": "fast"}, type=str)
    [key] = keys_of(lambda command: [lane.FAST])
    assert (type(key), key) == (str, "fast")
