import gc
import json
import os
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterable
from dataclasses import InitVar, dataclass, field, make_dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, ClassVar

import pytest
from pydantic import BaseModel, Field

from postroom.model.codec import check_result_type, codec_for, decode_result, digest, encode_result
from postroom.model.errors import ConfigurationError, InvalidMessage
from postroom.model.limits import MAX_BYTES, MAX_DEPTH
from postroom.model.messages import Command, Event


@dataclass
class Line:
    sku: str
    price: Annotated[Decimal, Field(max_digits=17, decimal_places=5)]


@dataclass(frozen=True, slots=True)
class Order(Command[Line]):
    customer: str
    quantity: int = 1
    weight: float = 0.0
    lines: list[Line] = field(default_factory=list)


@dataclass
class Note(Event):
    data: Any


@dataclass
class Tree(Event):
    child: "Tree | None" = None


def encode(value):
    return codec_for(type(value)).encode(value)


def nested(depth, wrap=lambda inner: [inner], leaf=0):
    for _ in range(depth):
        leaf = wrap(leaf)
    return leaf


def test_json_is_readable():
    assert encode(Order("Zoë", lines=[Line("A", Decimal("2.50"))])) == (
        '{"customer":"Zoë","quantity":1,"weight":0.0,"lines":[{"sku":"A","price":"2.50"}]}'
    )


def test_size_limit_is_exact_and_counts_bytes():
    room = MAX_BYTES - len(encode(Order("")))
    assert len(encode(Order("x" * room))) == MAX_BYTES
    for text in ("x" * (room + 1), "é" * (room // 2 + 1), "\0" * (room // 5)):
        with pytest.raises(InvalidMessage, match=r"Order\.customer .*4 MiB"):
            encode(Order(text))


def test_values_that_share_parts_are_refused_without_being_written():
    with pytest.raises(InvalidMessage, match=r"Note\.data.*4 MiB"):
        encode(Note(nested(80, lambda inner: [inner, inner])))
    with pytest.raises(InvalidMessage, match=r"Order\.lines .*4 MiB"):
        encode(Order("a", lines=[Line("x" * 2**20, Decimal(1))] * 10**6))


@pytest.mark.parametrize(
    "build",
    [lambda depth: Note(nested(depth - 1)), lambda depth: nested(depth, Tree, None)],
    ids=["data", "classes"],
)
def test_depth_limit_is_exact(build):
    deepest = build(MAX_DEPTH)
    codec = codec_for(type(deepest))
    assert codec.decode(codec.encode(deepest), 1) == deepest
    assert codec.parse(codec.encode(deepest)) == deepest
    for depth in (MAX_DEPTH + 1, 5000):
        with pytest.raises(InvalidMessage, match=r"\.(data|child).*100 levels"):
            codec.encode(build(depth))


def test_brackets_in_text_are_not_nesting():
    note = Note(["\\", '"' + "[" * 500])
    assert codec_for(Note).parse(encode(note)) == note


def test_a_cycle_is_refused():
    tree = Tree()
    tree.child = tree
    with pytest.raises(InvalidMessage, match=r"Tree\.child contains itself"):
        encode(tree)


def test_another_class_is_refused():
    with pytest.raises(InvalidMessage, match="instance of Order"):
        codec_for(Order).encode(Note(1))


@dataclass
class Paid(Event, version=3):
    amount: Decimal
    currency: str

    @classmethod
    def upcast(cls, data, version):
        if version == 1:
            return {"amount": Decimal(data["pence"]) / 100}
        return {**data, "currency": "GBP"}


def test_upcasts_step_by_step():
    expected = Paid(Decimal("2.5"), "GBP")
    assert codec_for(Paid).decode('{"pence":250}', 1) == expected
    assert codec_for(Paid).decode('{"amount":"2.5"}', 2) == expected


@pytest.mark.parametrize(
    ("text", "version", "cause"),
    [
        ("{}", 1, "upcast failed on version 1: KeyError: 'pence'"),
        ('{"amount":"x"}', 2, r"Paid\.amount"),
        (
            '{"amount":"1"}',
            3,
            r"Paid\.currency is missing.* a default, or raise `version` and write `upcast`",
        ),
        ("{}", 2, r"Paid\.amount is missing.* a default, or have `upcast` add it"),
        ("{", 3, "Invalid JSON"),
        ("{}", 4, "at version 3 here"),
    ],
)
def test_unreadable_data_names_class_version_and_cause(text, version, cause):
    with pytest.raises(InvalidMessage, match=f"Paid stored at version {version}: .*{cause}"):
        codec_for(Paid).decode(text, version)


def test_unknown_stored_fields_are_ignored():
    class Strict(BaseModel, extra="forbid"):
        n: int

    assert codec_for(Strict).decode('{"n":1,"gone":2}', 1) == Strict(n=1)
    assert codec_for(Order).decode('{"customer":"a","gone":2}', 1) == Order("a")


def test_parse_keeps_a_decimal_s_digits():
    text = '{"customer":"a","weight":1.5,"lines":[{"sku":"A","price":%s}]}'
    for digits in ("999999999999.99999", "1.10", "7"):
        order = codec_for(Order).parse(text % digits)
        assert (str(order.lines[0].price), order.weight) == (digits, 1.5)


def test_parse_takes_aliases_and_a_byte_order_mark():
    class Pay(BaseModel):
        net_amount: Decimal = Field(alias="netAmount")
        extra: Any = None

    for name in ("netAmount", "net_amount"):
        pay = codec_for(Pay).parse(f'\ufeff{{"{name}":0.12345678901234567890123,"extra":0.5}}'.encode())
        assert pay == Pay(netAmount=Decimal("0.12345678901234567890123"), extra=0.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"customer":"a","quantty":2}', "no field 'quantty'. Did you mean 'quantity'"),
        ('{"custmer":"a"}', "'custmer' is given. Did you mean 'customer'"),
        ('{"customer":"a","lines":[{"sku":"A","price":1,"zzz":1}]}', r"lines\[0\] has no field 'zzz'.*sku"),
        ('{"customer":"a","quantity":true}', "quantity must be a number"),
        ('{"customer":"a","quantity":1.5}', r"Order\.quantity"),
        ('{"customer":1.5}', r"Order\.customer"),
        ('{"customer":"a","weight":1e999}', "weight is too large"),
        ('{"customer":"a","weight":NaN}', "NaN"),
        ('{"customer":"a","customer":"b"}', "'customer' more than once"),
        ('{"customer":"\\ud800"}', "customer has a lone surrogate"),
        (b'{"customer":"\xff"}', "not UTF-8"),
        ("[]", "must be a JSON object"),
        ("", "not valid JSON"),
        pytest.param("[" * 100_000, "100 levels", id="deep"),
        pytest.param(" " * (MAX_BYTES + 1), "4 MiB", id="big"),
    ],
)
def test_parse_refuses(text, cause):
    with pytest.raises(InvalidMessage, match=cause):
        codec_for(Order).parse(text)


@pytest.mark.parametrize("kind", [date, datetime])
def test_a_date_in_a_local_spelling_is_refused_with_the_right_one(kind):
    with pytest.raises(InvalidMessage, match=r"got '1/31/2030'\)\. Write it like 2030-01-31"):
        codec_for(make_dataclass("Bill", [("due", kind)])).parse('{"due":"1/31/2030"}')


def test_a_real_field_is_not_taken_for_a_misspelling():
    kind = make_dataclass("Move", [("line_id", int), ("line_no", int)])
    with pytest.raises(InvalidMessage, match=r"^Move\.line_id is missing\.$"):
        codec_for(kind).parse('{"line_no":1}')


def test_a_forgotten_decorator_is_reported():
    class Bare(Event):
        n: int

    class Longer(Note):
        more: int = 0

    class Renamed(Note):
        limit: ClassVar[int] = 1

    codec_for(Note)
    for kind in (Bare, Longer, make_dataclass("Outer", [("inner", Longer)])):
        with pytest.raises(ConfigurationError, match="Put @dataclass above it"):
            codec_for(kind)
    assert codec_for(Renamed).decode(encode(Renamed(1)), 1) == Renamed(1)


class Opaque:
    pass


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ("Missing", "'Missing' is not defined"),
        (Opaque, "Opaque"),
        (Callable[[], int], r"Box\.item"),
        (type[int], r"Box\.item"),
        (Iterable[int], r"Box\.item"),
        (InitVar[int], "InitVar"),
    ],
)
def test_an_annotation_that_is_not_data_is_reported(annotation, cause):
    with pytest.raises(ConfigurationError, match=cause):
        codec_for(make_dataclass("Box", [("item", annotation)]))


def test_classes_defined_in_a_function_may_name_each_other_in_quotes():
    @dataclass
    class Part:
        day: "date"

    @dataclass(slots=True)
    class Whole(Command["list[Part]"]):
        part: "Part"

    part = Part(date(2024, 1, 1))
    assert codec_for(Whole).decode(encode(Whole(part)), 1) == Whole(part)
    assert decode_result(Whole, encode_result(Whole, [part])) == [part]


def test_a_codec_is_kept_with_its_class_and_no_longer():
    kind = make_dataclass("Brief", [("n", int)], bases=(Event,))
    namesake = make_dataclass("Brief", [("n", str)], bases=(Event,))
    assert codec_for(kind) is codec_for(kind)
    assert (encode(kind(1)), encode(namesake("1"))) == ('{"n":1}', '{"n":"1"}')
    alive = weakref.ref(kind)
    del kind
    gc.collect()
    assert alive() is None


def test_a_typed_result_is_checked_and_comes_back_typed():
    line = Line("A", Decimal("1.5"))
    assert decode_result(Order, encode_result(Order, line)) == line
    for wrong in (None, "A", Line("A", "x")):
        with pytest.raises(InvalidMessage, match="Order's result"):
            encode_result(Order, wrong)


def test_a_result_of_none():
    class Quiet(Command[None]):
        pass

    assert encode_result(Quiet, None) is None
    assert decode_result(Quiet, None) is None
    with pytest.raises(InvalidMessage, match="Quiet's result"):
        encode_result(Quiet, 1)


def test_a_result_type_that_is_not_data_is_reported():
    class Odd(Command[Opaque]):
        pass

    with pytest.raises(ConfigurationError, match=r"Odd's result.*Opaque"):
        check_result_type(Odd)


def test_an_untyped_result_comes_back_as_json_data():
    class Ask(Command):
        pass

    text = encode_result(Ask, (Line("A", Decimal(1)), 0))
    assert decode_result(Ask, text) == json.loads(text) == [{"sku": "A", "price": "1"}, 0]
    assert encode_result(Ask, None) is None
    for wrong in (object(), [float("nan")], "x" * MAX_BYTES, nested(MAX_DEPTH + 1), iter([1]), "\ud800"):
        with pytest.raises(InvalidMessage, match="Ask's result"):
            encode_result(Ask, wrong)


def test_digest_follows_content():
    assert digest('{"a":1,"b":{"c":2,"d":"é"}}') == digest('{"b": {"d": "\\u00e9", "c": 2}, "a": 1}')
    different = ["[1,2]", "[2,1]", "[true,2]", '["1",2]', f"[{10**30}]", f"[{10**30 + 1}]"]
    assert len(set(map(digest, different))) == len(different)


def test_sets_are_written_alike_in_every_process():
    script = """
import dataclasses, pydantic
from postroom.model.codec import codec_for
class Inner(pydantic.BaseModel):
    tags: set[frozenset[str]]
Outer = dataclasses.make_dataclass("Outer", [("tags", set[str]), ("inner", dict[int, Inner])])
inner = Inner(tags={frozenset("abc"), frozenset("def"), frozenset("ghi")})
print(codec_for(Outer).encode(Outer(set("abcdefgh"), {1: inner})))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second
    assert json.loads(first)["tags"] == list("abcdefgh")
