import copy
import json
from dataclasses import dataclass, field, make_dataclass, replace

import pytest
from pydantic import BaseModel
from typing_extensions import TypedDict

from postroom import App, InvalidMessage, RoutingSlip, Saga, View, applies, handles, starts
from postroom.model.codec import codec_for
from tests.support.bus import Entered, Noted


@dataclass
class Line:
    sku: str
    units: int = 1


@dataclass
class Basket(View, version=2):
    first: Line | None = None
    lines: list[Line] = field(default_factory=list)
    by_name: dict[str, Line] = field(default_factory=dict)

    @classmethod
    def upcast(cls, data, version):
        del data["former"]
        return data


def changed(stored, change, version=2, kind=Basket):
    codec, text = codec_for(kind), json.dumps(stored)
    value, unknown = codec.decode_to_change(text, version)
    change(value)
    return json.loads(codec.encode_with(value, unknown))


def line(sku, units=1):
    return {"sku": sku, "units": units, "note": f"on {sku}"}


def test_unknown_fields_are_kept_at_every_depth_but_removed_keys_are_not():
    stored = {"new": [1], "first": line("a"), "lines": [], "by_name": {"b": line("b"), "c": line("c")}}
    assert changed(stored, lambda basket: basket.by_name.pop("b")) == stored | {"by_name": {"c": line("c")}}


def test_an_item_keeps_its_own_fields_when_it_moves_or_changes():
    stored = {"lines": [line("a"), line("b")]}
    assert changed(stored, lambda basket: basket.lines.reverse())["lines"] == [line("b"), line("a")]
    assert changed(stored, lambda basket: basket.lines.pop(0))["lines"] == [line("b")]
    assert changed(stored, lambda basket: setattr(basket.lines[1], "units", 5))["lines"][1] == line("b", 5)
    shifted = changed(stored, lambda basket: setattr(basket, "lines", [basket.lines[1], Line("c")]))
    assert shifted["lines"] == [line("b"), {"sku": "c", "units": 1}]


def test_what_an_upcast_removes_stays_removed():
    data = changed({"former": 1, "other": 2}, lambda basket: None, version=1)
    assert "former" not in data and data["other"] == 2


def test_a_model_that_allows_extras_can_remove_one():
    class Open(BaseModel, extra="allow"):
        pass

    assert changed({"a": 1, "b": 2}, lambda value: delattr(value, "a"), 1, Open) == {"b": 2}


def test_fields_follow_the_object_through_every_change():
    def change(basket):
        edited, moved, twin, _ = basket.lines
        edited.units = 2
        basket.by_name["moved"], basket.first = moved, Line("first")
        basket.lines = [Line("z", 9), twin, edited, basket.by_name.pop("k"), Line("gone")]

    twin = line("a") | {"note": "the twin's"}
    stored = {"first": line("first"), "lines": [line("a"), line("b"), twin, line("gone")]}
    assert changed(stored | {"by_name": {"k": line("k")}}, change) == {
        "first": {"sku": "first", "units": 1},
        "lines": [{"sku": "z", "units": 9}, twin, line("a", 2), line("k"), {"sku": "gone", "units": 1}],
        "by_name": {"moved": line("b")},
    }


@dataclass(frozen=True, slots=True)
class FrozenLine:
    sku: str
    units: int = 1


class ModelLine(BaseModel):
    sku: str
    units: int = 1


@pytest.mark.parametrize("item", [Line, FrozenLine, ModelLine])
def test_a_copy_has_the_fields_of_its_source_and_an_equal_new_object_has_none(item):
    def change(order):
        a, b = order.lines
        edited = b.model_copy(update={"units": 5}) if item is ModelLine else replace(b, units=5)
        order.lines = [edited, copy.copy(a), *copy.deepcopy([edited]), item(sku=a.sku, units=a.units)]

    kind = make_dataclass("Order", [("lines", list[item])])
    lines = changed({"lines": [line("a"), line("b")]}, change, 1, kind)["lines"]
    assert lines == [line("b", 5), line("a"), line("b", 5), {"sku": "a", "units": 1}]


def test_fields_follow_into_sets_typed_dicts_and_nested_collections():
    class Typed(TypedDict):
        sku: str

    @dataclass
    class Mixed:
        members: set[FrozenLine]
        typed: list[Typed]
        nested: dict[int, list[tuple[Line, int]]]

    def change(mixed):
        mixed.members.remove(FrozenLine("c"))
        mixed.typed.reverse()
        mixed.nested[3] = mixed.nested.pop(1)

    a, b, *rest = map(line, "abcdef")
    stored = {"members": [*rest, b, a], "typed": [a, b], "nested": {"1": [[a, 0]], "2": [[b, 0]]}}
    assert changed(stored, change, 1, Mixed) == {
        "members": [a, b, *rest[1:]],
        "typed": [b, a],
        "nested": {"2": [[b, 0]], "3": [[a, 0]]},
    }


def test_items_that_the_class_sorts_keep_their_own_or_are_refused():
    @dataclass
    class Sorted:
        lines: list[Line]

        def __post_init__(self):
            self.lines.sort(key=lambda each: each.sku)
            for each in self.lines:
                each.units = min(each.units, 10)

    def read(*lines):
        return changed({"lines": lines}, lambda value: None, 1, Sorted)["lines"]

    assert read(line("b"), line("a")) == [line("a"), line("b")]
    assert read(line("a"), line("b", 11)) == [line("a"), line("b", 10)]
    with pytest.raises(InvalidMessage, match="cannot be told apart"):
        read(line("b", 11), line("a"))


def amend(lines):
    lines[0].units = 2
    lines[1] = type(lines[1])("z")
    lines.append(replace(lines[0], sku="c"))


async def test_a_slip_a_saga_and_a_view_keep_what_a_newer_release_wrote(url):
    def release(item, make):
        app = App("shop")

        @app.saga
        @dataclass
        class Process(Saga):
            lines: list[item] = field(default_factory=make)

            @starts(by="n")
            async def noted(self, event: Noted): ...

            @handles(by="n")
            async def entered(self, event: Entered):
                amend(self.lines)

        @app.view
        @dataclass
        class Summary(View):
            lines: list[item] = field(default_factory=make)

            @applies(by="n")
            def either(self, event: Noted | Entered):
                if isinstance(event, Entered):
                    amend(self.lines)

        @app.activity("app://shop/amend")
        async def step(document: Basket):
            amend(document.lines)

        return app, Process, Summary

    noted = make_dataclass("Line", [("sku", str), ("units", int, 1), ("note", str, "")])
    new, process, summary = release(noted, lambda: [noted(**line("a")), noted(**line("b"))])
    async with new.run(url) as bus:
        await bus.publish(Noted(1))
        await bus.drain()
    async with release(Line, list)[0].run(url) as bus:
        await bus.publish(Entered(1))
        await bus.slips.start({"lines": [line("a"), line("b")]}, RoutingSlip(["app://shop/amend"]), id="s")
        await bus.drain()
    async with new.connect(url) as bus:
        expected = [noted("a", 2, "on a"), noted("z"), noted("c", 2, "on a")]
        assert (await bus.sagas.get(process, "1")).state.lines == expected
        assert (await bus.views.get(summary, "1")).lines == expected
        assert [noted(**each) for each in (await bus.slips.get("s")).document["lines"]] == expected
