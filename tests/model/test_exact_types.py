"""State whose types are exact is not read back. It must be written, and refused, as if it were."""

import enum
import sys
from dataclasses import dataclass, field, make_dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import product
from typing import Annotated, Any, Literal
from uuid import UUID

import pytest
from pydantic import BaseModel, ConfigDict, Field

from postroom import InvalidMessage, Saga
from postroom.model.codec import codec_for
from postroom.model.exact_types import ExactWriter
from postroom.model.limits import MAX_BYTES
from postroom.sagas.instances import Instance
from postroom.storage.rows import StoredDocument


class Stage(enum.StrEnum):
    OPEN = "open"


class Rank(enum.IntEnum):
    FIRST = 1


@dataclass
class Part:
    sku: str = ""
    count: int = 0


@dataclass
class Rounded:
    count: int = 0

    def __post_init__(self):
        self.count -= self.count % 2


class Note(BaseModel):
    text: str = Field("", alias="Text", max_length=3)
    tags: set[str] = set()


class Trimmed(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)
    text: str = ""


@dataclass
class Tree:
    children: list["Tree"] = field(default_factory=list)


def changed(value, **fields):
    vars(value).update(fields)
    return value


def nested(depth):
    return [nested(depth - 1)] if depth else []


TYPES = [
    *(
        str,
        int,
        float,
        bool,
        Decimal,
        date,
        datetime,
        UUID,
        Stage,
        Rank,
        Any,
        Part,
        Rounded,
        Note,
        Trimmed,
        Tree,
    ),
    *(
        Literal["open"],
        Literal[1],
        int | None,
        Annotated[int, Field(gt=0)],
        set[str],
        frozenset[int],
        set[UUID],
    ),
    *(tuple[int, ...], list[int], dict[str, int], dict[int, Any], dict[UUID, str], dict, list),
]
VALUES = [
    *(None, True, 0, 1, 2**53 + 1, 2**200, 1.0, -0.0, 1e300, float("inf"), "", "open", "\ud800", Stage.OPEN),
    *(Rank.FIRST, Decimal("1.10"), Decimal("-0E+9"), Decimal("NaN"), date(1, 1, 1), UUID(int=1)),
    *(datetime(2030, 1, 1, tzinfo=zone) for zone in (None, UTC, timezone(-timedelta(hours=23, minutes=59)))),
    datetime(2030, 1, 1, tzinfo=timezone(timedelta(seconds=1))),
    *(Part(), Part(count=True), changed(Rounded(), count=1), Note(), changed(Note(), text="long")),
    *(changed(Note(), other=1), Note(tags={"b", "a", "c"}), changed(Trimmed(), text=" a"), Tree([Tree()])),
    *({"b", "a", 'a"', "a!", "é"}, frozenset({10, 9, -1}), {UUID(int=2), UUID(int=1)}, (1,), [1], [True], {}),
    *({"a": 1}, {1: [1, None, {"b": 0.5}]}, {True: 1}, {UUID(int=1): ""}, nested(90), nested(100)),
]


def outcome(write, *arguments):
    try:
        return write(*arguments)
    except InvalidMessage as error:
        return error.args


def test_every_value_in_every_type_is_written_or_refused_as_by_a_round_trip():
    boxes = [make_dataclass("Box", [("items", list[each])]) for each in TYPES]
    for box, value in product(boxes, VALUES):
        codec, state = codec_for(box), box([value, value])
        assert outcome(codec.encode_with, state, None) == outcome(codec.encode, state), (
            box.__annotations__,
            value,
        )


def test_a_flat_message_is_written_or_refused_as_by_a_round_trip(monkeypatch):
    types = [*TYPES, str | None, float | None, Annotated[str, Field(max_length=1)]]
    boxes = [make_dataclass("Box", [("id", str), ("item", each, None)]) for each in types]
    cases = [(codec_for(box), box("a", value)) for box, value in product(boxes, [*VALUES, float("nan")])]
    cases += [
        (codec_for(boxes[0]), boxes[0](*pair)) for pair in [("a", "x" * (MAX_BYTES + 1)), ["é" * 2**20] * 2]
    ]
    cases += [(codec_for(Rounded), changed(Rounded(), count=1)), (codec_for(Part), changed(Part(), other=1))]
    assert codec_for(Part)._exact.write_flat(Part("a", 1)) == '{"sku":"a","count":1}'

    written = [outcome(codec.encode, value) for codec, value in cases]
    monkeypatch.setattr(ExactWriter, "write_flat", lambda self, value: None)
    assert written == [outcome(codec.encode, value) for codec, value in cases]


def test_shared_parts_and_cycles_are_refused_before_they_are_written():
    wide, circle = Tree(), Tree()
    for _ in range(40):
        wide = Tree([wide, wide])
    circle.children.append(circle)
    for value, problem in ((wide, "limit of 4 MiB"), (circle, "contains itself")):
        with pytest.raises(InvalidMessage, match=problem):
            codec_for(Tree).encode_with(value, None)


def test_a_step_of_ten_times_the_state_makes_no_more_calls_and_one_pass_each_way():
    @dataclass
    class Gathering(Saga):
        parts: list[Part] = field(default_factory=list)
        prices: dict[str, Decimal] = field(default_factory=dict)
        notes: dict[str, Any] = field(default_factory=dict)
        awaited: set[str] = field(default_factory=set)
        total: float = 0

    codec = codec_for(Gathering)

    def calls_of_a_step(size):
        ids = list(map(str, range(size)))
        state = Gathering(
            list(map(Part, ids)), dict.fromkeys(ids, Decimal(1)), {id: [id] for id in ids}, {*ids}
        )
        data = Instance(
            codec.encode_with(state, None), "run", [], {"a": ["1", "2"], "run": ["1", "2"]}
        ).text()
        calls = []
        sys.setprofile(lambda frame, event, function: calls.append(getattr(function, "__name__", "")))
        try:
            instance = Instance.read(StoredDocument("", "", 1, 1, "", data, "", ""))
            state.total = 0.0
            text = codec.encode_with(*codec.decode_to_change(instance.state, 1))
        finally:
            sys.setprofile(None)
        assert codec.decode(text, 1) == state
        return calls

    small, large = calls_of_a_step(50), calls_of_a_step(500)
    assert len(large) < 1.5 * len(small)  # garbage collection may make a few
    assert (large.count("validate_json"), large.count("to_json")) == (2, 2)  # each call begins and returns
