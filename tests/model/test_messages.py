from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pytest
from pydantic import BaseModel

from postroom.model.codec import codec_for
from postroom.model.errors import ConfigurationError
from postroom.model.messages import (
    Command,
    Event,
    result_type,
    stored_aliases,
    stored_name,
    stored_version,
    subclasses,
)

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Slotted(Command[int], name="new", aliases=["old"], version=2):
    n: int


class ModelFirst(BaseModel, Command[int], name="new", aliases=["old"], version=2):
    n: int


class ModelLast(Command[int], BaseModel, name="new", aliases=["old"], version=2):
    n: int


def stored(cls):
    return stored_name(cls), stored_aliases(cls), stored_version(cls)


@pytest.mark.parametrize("kind", [Slotted, ModelFirst, ModelLast])
def test_keywords_hold_and_are_not_inherited(kind):
    class Child(kind):
        pass

    assert stored(kind) == ("new", ("old",), 2)
    assert stored(Child) == ("Child", (), 1)
    assert result_type(kind) is result_type(Child) is int
    assert codec_for(kind).decode(codec_for(kind).encode(kind(n=1)), 2) == kind(n=1)


def test_slots_take_effect():
    assert not hasattr(Slotted(1), "__dict__")


def test_a_plain_dataclass_has_the_defaults():
    @dataclass
    class Plain:
        pass

    assert stored(Plain) == ("Plain", (), 1)
    assert result_type(Plain) is Any


@pytest.mark.parametrize(
    "keywords", [{"name": ""}, {"name": "a\0"}, {"aliases": "old"}, {"aliases": [1]}, {"version": 0}]
)
def test_bad_keywords_are_reported(keywords):
    with pytest.raises(ConfigurationError, match=next(iter(keywords))):
        type("Bad", (Event,), {}, **keywords)


def test_result_type_through_generic_bases():
    class Untyped(Command): ...

    class Query(Command[list[T]]): ...

    class Lookup(Command[T], Generic[T]): ...

    class Names(Query[str]): ...

    class Count(Lookup[int]): ...

    assert result_type(Untyped) is result_type(Lookup) is Any
    assert result_type(Names) == list[str]
    assert result_type(Count) is int


@pytest.mark.parametrize("root", [Event, object])
def test_subclasses_leave_out_what_slots_left_behind(root):
    class Base(root): ...

    @dataclass(slots=True)
    class First(Base): ...

    @dataclass
    class Second(First): ...

    assert subclasses(Base) == [First, Second]


def test_subclasses_come_in_order_of_definition():
    class Base(Event): ...

    class First(Base): ...

    class Second(First): ...

    class Third(Base): ...

    class Fourth(Second, Third): ...

    assert subclasses(Base) == [First, Second, Third, Fourth]


def test_finding_subclasses_neither_hashes_nor_compares_them():
    class Unequal(type):
        def __eq__(cls, other):
            raise AssertionError("A class was compared.")

    class Base:
        pass

    class Odd(Base, metaclass=Unequal):
        pass

    [found] = subclasses(Base)
    assert found is Odd
