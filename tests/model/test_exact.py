"""G10: a value comes back equal and of its declared type, or is refused when sent."""

import enum
import itertools
import json
import math
from collections import OrderedDict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, make_dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    RootModel,
    SecretStr,
    computed_field,
    create_model,
)
from typing_extensions import TypedDict

from postroom.model.codec import codec_for
from postroom.model.errors import InvalidMessage

BERLIN = ZoneInfo("Europe/Berlin")


class Colour(enum.StrEnum):
    RED = "red"


class Size(enum.Enum):
    SMALL = 1


@dataclass(frozen=True)
class Line:
    sku: str
    price: Decimal = Decimal(0)


@dataclass(frozen=True)
class GiftLine(Line):
    note: str = ""


@dataclass(frozen=True)
class Twin:
    sku: str
    price: Decimal = Decimal(0)


class Point(NamedTuple):
    x: int
    y: Decimal


class Address(TypedDict):
    city: str


class Customer(BaseModel):
    name: str


class Vip(Customer):
    level: int = 1


def as_dataclass(annotation, value):
    return make_dataclass("Box", [("item", annotation)])(value)


def as_model(annotation, value):
    return create_model("Box", item=(annotation, ...)).model_construct(item=value)


def round_trip(value):
    codec = codec_for(type(value))
    text = codec.encode(value)
    assert codec.encode_with(value, None) == text
    json.loads(text, parse_constant=pytest.fail)
    assert "\0" not in text
    return codec.decode(text, 1)


both = pytest.mark.parametrize("box", [as_dataclass, as_model])


@both
@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (Decimal, Decimal("999999999999.99999")),
        (Decimal, Decimal("1.10")),
        (Decimal, Decimal("1E+400")),
        (int, -(10**60)),
        (float, 0.1 + 0.2),
        (float, 5e-324),
        (str, 'a\0b"\\\U0001f600 NaN Infinity'),
        (bytes, b"plain"),
        (datetime, datetime(2024, 1, 2, 3, 4, 5, 6)),
        (date, date(1, 1, 1)),
        (time, time(1, 2, 3, 4)),
        (timedelta, timedelta(days=-400, microseconds=1)),
        (UUID, UUID(int=7)),
        (PurePosixPath, PurePosixPath("/a/b")),
        (Colour, Colour.RED),
        (Size, Size.SMALL),
        (Literal["a", "b"], "b"),
        (tuple[int, str], (1, "a")),
        (tuple[Line, ...], (Line("a", Decimal("2.50")),)),
        (Point, Point(1, Decimal(2))),
        (Address, {"city": "Leeds"}),
        (set[int], {3}),
        (frozenset[Line], frozenset({Line("a")})),
        (deque[int], deque([1])),
        (dict[int, str], {2: "a", 1: "b"}),
        (dict[UUID, list[date]], {UUID(int=1): [date(2020, 1, 1)]}),
        (Sequence[int], [1]),
        (int | str, "1"),
        (int | float, 1.0),
        (int | bool, True),
        (int | None, None),
        (Line | GiftLine, GiftLine("a", note="x")),
        (Customer, Customer(name="a")),
        (RootModel[set[int]], RootModel[set[int]]({1})),
        (Any, {"a": [1, 1.0, True, None, "x"]}),
    ],
    ids=repr,
)
def test_comes_back_identical(box, annotation, value):
    assert repr(round_trip(box(annotation, value)).item) == repr(value)


@both
@pytest.mark.parametrize(
    ("annotation", "value", "declared"),
    [
        (float, 2, float),
        (Decimal, 10**30 + 1, Decimal),
        (str, Colour.RED, str),
        (Colour, "red", Colour),
        (frozenset[int], {1}, frozenset),
        (dict[str, Any], OrderedDict(a=1), dict),
        (Mapping[str, Any], MappingProxyType({"a": 1}), dict),
        (datetime, datetime(2024, 7, 1, tzinfo=BERLIN), datetime),
        (datetime, datetime(2024, 7, 1, tzinfo=UTC), datetime),
    ],
    ids=repr,
)
def test_an_equal_value_becomes_the_declared_type(box, annotation, value, declared):
    sent = box(annotation, value)
    back = round_trip(sent)
    assert back.item == value
    assert type(back.item) is declared
    assert codec_for(type(sent)).encode(sent) == codec_for(type(sent)).encode(back)


@both
@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (int, True),
        (float, True),
        (list[int], [1, True]),
        (dict[int, int], {True: 1}),
        (bool, 1),
        (int, "1"),
        (int, 1.5),
        (int, None),
        pytest.param(int, 10**5000, id="huge"),
        (str, 1),
        (str, b"a"),
        (str, "a\ud800"),
        (dict[str, int], {"\udfff": 1}),
        (float, 2**53 + 1),
        (float, math.nan),
        (float | None, math.nan),
        (Decimal, 0.1),
        (Decimal, "1.5"),
        (Decimal, Decimal("NaN")),
        (Decimal, Decimal("sNaN")),
        (date, datetime(2024, 1, 1)),
        (datetime, date(2024, 1, 1)),
        (datetime, datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=BERLIN)),
        (datetime, datetime(2024, 1, 1, tzinfo=timezone(timedelta(microseconds=1)))),
        (Literal["a"], "b"),
        (Literal[1, 2], True),
        (Annotated[int, Field(gt=0)], 0),
        (Annotated[int, AfterValidator(lambda n: n + 1)], 1),
        (list[int], (1,)),
        (Line, {"sku": "a"}),
        (Line, GiftLine("a")),
        (list[Line], [GiftLine("a")]),
        (Customer, Vip(name="a")),
        (Line | Twin, Twin("a")),
        (str | Decimal, Decimal(1)),
        (str | date, date(2024, 1, 1)),
        (str | Colour, Colour.RED),
        (SecretStr, SecretStr("hunter2")),
        (Any, (1, 2)),
        (Any, {1: "a"}),
        (Any, {1}),
        (Any, Decimal(1)),
        (Any, Colour.RED),
        (Any, Line("a")),
        (Any, b"\xff"),
        (Any, math.inf),
        (Any, [object()]),
        (Any, itertools.count()),
        (dict, {"when": date(2024, 1, 1)}),
    ],
    ids=lambda value: ascii(value)[:50].split(" at 0x")[0],
)
def test_is_refused_by_name(box, annotation, value):
    sent = box(annotation, value)
    with pytest.raises(InvalidMessage, match=r"^Box\.item") as refused:
        codec_for(type(sent)).encode(sent)
    with pytest.raises(InvalidMessage, match=r"^Box\.item"):
        codec_for(type(sent)).encode_with(sent, None)
    assert "hunter2" not in str(refused.value)
    assert str(refused.value).isprintable()


@pytest.mark.parametrize(("annotation", "value"), [(bytes, b"\xff\0\xfe"), (float, -math.inf)])
def test_a_dataclass_holds_what_a_model_must_opt_into(annotation, value):
    assert round_trip(as_dataclass(annotation, value)).item == value
    with pytest.raises(InvalidMessage, match=r"Box\.item"):
        round_trip(as_model(annotation, value))


def test_a_model_cannot_store_what_is_not_json():
    class Reading(BaseModel):
        model_config = ConfigDict(ser_json_inf_nan="constants")
        level: float

    with pytest.raises(InvalidMessage, match=r"Reading\.level is Infinity"):
        round_trip(Reading(level=math.inf))


def test_a_class_s_own_equality_is_not_trusted():
    @dataclass(eq=False)
    class Never:
        n: int

    @dataclass
    class Always:
        line: Line

        def __eq__(self, other):
            return True

    @dataclass
    class Partly:
        line: Line = field(compare=False)

    assert round_trip(Never(1)).n == 1
    for value in (Always(GiftLine("a")), Partly(GiftLine("a"))):
        with pytest.raises(InvalidMessage, match=r"\.line .*Declare the subclass"):
            round_trip(value)


def test_fields_outside_init_come_back():
    @dataclass
    class Basket:
        n: int
        double: int = field(init=False)
        seen: list[str] = field(init=False, default_factory=list)

        def __post_init__(self):
            self.double = self.n * 2

    basket = Basket(2)
    basket.seen.append("a")
    assert round_trip(basket) == basket
    basket.double = 5
    with pytest.raises(InvalidMessage, match=r"Basket\.double"):
        round_trip(basket)


def test_pydantic_features():
    class Order(BaseModel):
        model_config = ConfigDict(extra="forbid", strict=True, serialize_by_alias=True)
        order_id: int = Field(alias="orderId")
        placed: date = Field(validation_alias="in", serialization_alias="out")
        scratch: int = Field(default=0, exclude=True)
        _cache: int = PrivateAttr(default=0)

        @computed_field
        def double(self) -> int:
            return self.order_id * 2

    given = {"orderId": 1, "in": date(2024, 1, 1)}
    order = Order(**given)
    assert codec_for(Order).encode(order) == '{"order_id":1,"placed":"2024-01-01"}'
    assert round_trip(order) == order
    with pytest.raises(InvalidMessage, match=r"Order\.scratch is excluded"):
        round_trip(Order(**given, scratch=1))
    order._cache = 1
    with pytest.raises(InvalidMessage, match=r"Order\._cache is private"):
        round_trip(order)


def test_extra_fields_of_a_model_that_allows_them():
    class Loose(BaseModel, extra="allow"):
        pass

    assert round_trip(Loose(a=[1])) == Loose(a=[1])
    for value in (Decimal(1), Colour.RED):
        with pytest.raises(InvalidMessage, match=r"Loose\.a"):
            round_trip(Loose(a=value))


def test_the_path_to_a_nested_field_is_named():
    with pytest.raises(InvalidMessage, match=r"Box\.item\[1\]\.sku"):
        round_trip(as_dataclass(list[Line], [Line("a"), Line(5)]))


json_data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@dataclass
class Everything:
    text: str
    raw: bytes
    amount: Decimal
    ratio: float
    moment: datetime
    span: timedelta
    tags: frozenset[int]
    data: Any


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(
    st.builds(
        Everything,
        amount=st.decimals(allow_nan=False, allow_infinity=False),
        ratio=st.floats(allow_nan=False),
        moment=st.datetimes(timezones=st.sampled_from([None, UTC, timezone(timedelta(minutes=-210))])),
        span=st.timedeltas(timedelta(days=-99999), timedelta(days=99999)),
        data=json_data,
    )
)
def test_any_well_typed_value_comes_back(value):
    assert round_trip(value) == value
