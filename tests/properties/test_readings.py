"""What a parser accepts, it reads rightly: each is compared with an independent reading."""

import json
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from postroom.demo.order_table import read_number
from postroom.model.limits import MAX_DEPTH, too_deep
from postroom.model.parsing import items, members
from tests.properties.support import examples

texts = st.text('[]{}",:\\ a\n\0é', max_size=6)
data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
layouts = st.sampled_from(
    [{}, {"indent": "\t"}, {"separators": (",", ":")}, {"separators": (" , ", "\r\n:")}]
)


@examples(60)
@given(st.dictionaries(texts, data, max_size=3), layouts)
def test_json_is_taken_apart_as_the_standard_library_reads_it(value, layout):
    assert {name: json.loads(text) for name, text in members(json.dumps(value, **layout)).items()} == value
    values = list(value.values())
    assert list(map(json.loads, items(json.dumps(values, **layout)))) == values


@examples(60)
@given(texts, texts, st.integers(MAX_DEPTH - 1, MAX_DEPTH + 1))
def test_only_brackets_outside_strings_count_as_nesting(name, text, depth):
    value = text
    for level in range(depth):
        value = [text, value, name] if level % 2 else {name: value}
    assert too_deep(json.dumps(value).encode()) == (depth > MAX_DEPTH)


@examples(100)
@given(
    st.integers(1 - 10**9, 10**9 - 1),
    st.integers(0, 6),
    st.sampled_from([("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\N{NO-BREAK SPACE}", ",")]),
    st.sampled_from(["{}", "£{}", "{} €"]),
)
def test_a_number_is_read_as_its_locale_wrote_it(digits, places, marks, form):
    number = Decimal(digits).scaleb(-places)
    grouping, mark = marks
    cell = f"{number:,f}".translate({ord(","): grouping, ord("."): mark})
    assert read_number(form.format(cell), mark) == number
