from itertools import combinations
from random import Random
from xml.etree.ElementTree import fromstring

import pytest

from postroom import RoutingSlip
from postroom.admin.flowchart.draft import Draft
from postroom.admin.flowchart.layout import lay_out
from postroom.admin.flowchart.reading import read_chart
from postroom.admin.flowchart.rendering import as_mermaid, as_svg
from tests.support.apps.mill import ODD, Grind, app, taste

DECLARED = {
    ("mill.Grind", "grind"),
    ("mill.Ground", "weigh"),
    ("mill.Ground", ODD),
    ("mill.Ground", "ground"),
    ("mill.Ground", "Sacks"),
    ("mill.Bill", "bill"),
}


def edges(chart):
    return {(a.label, b.label): line for (a, b), line in chart.edges.items() if b.kind != "forward"}


def test_declarations_alone():
    chart = Draft(app._wire()).finish()
    assert set(edges(chart)) == DECLARED | {("CommandFailed", "unpaid")}
    assert [node.label for node in chart.nodes if node.kind == "person"] == ["taste"]
    for text in as_mermaid(chart), as_svg(chart):
        assert "127.0.0.1:1" in text or "127.0.0.1#58;1" in text
        assert "secret" not in text and "postroom." not in text


async def test_the_log_shows_which_handler_sent_what_and_what_waits(url):
    async with app.connect(url) as bus:
        await bus.send(Grind(1))
        await bus.send(Grind(0))
        await bus.slips.start({}, RoutingSlip([taste]))
        await bus.drain()
        await bus.send(Grind(2))
        chart = await read_chart(bus._runtime, await bus.admin.status())
    expected = {(a.label, b.label) for a, b in chart.expected}
    assert expected == {
        ("load", "SlipCompleted"),
        ("taste", "SlipCompleted"),
        ("bag", "SlipFailed"),
        ("taste", "SlipFailed"),
    }
    assert {edge: line for edge, line in edges(chart).items() if edge not in DECLARED | expected} == {
        ("grind", "mill.Ground"): "flow",
        ("grind", "mill.Grind failed"): "failure",
        ("weigh", "mill.Weighed"): "flow",
        ("ground", "mill.Bill"): "flow",
        ("bill", "mill.Bill failed"): "failure",
        ("mill.Bill failed", "unpaid"): "flow",
        ("ground", "bag"): "flow",
        ("bag", "load"): "flow",
        ("load", "undo bag"): "failure",
        ("undo bag", "SlipFailed"): "flow",
    }
    counts = {node.label: list(map(str, node.badges)) for node in chart.nodes if node.badges}
    assert counts == {"grind": ["1 waiting", "1 dead"], "unpaid": ["1 dead"], "taste": ["1 to do"]}


def test_names_stay_text():
    chart = Draft(app._wire()).finish()
    chart.nodes[0].label = "a\x1b\nb"
    assert {ODD, r"a\x1b\nb"} <= set(fromstring(as_svg(chart)).itertext())
    assert "#60;b#62;#34;x#34;#60;/b#62; #38; #96;y#96; #35;1#59;" in as_mermaid(chart)


@pytest.mark.parametrize("seed", range(8))
def test_nothing_overlaps_even_with_cycles(seed):
    random = Random(seed)
    widths = tuple(random.randrange(60, 250) for _ in range(20))
    links = tuple(sorted({(*random.sample(range(20), 2), "flow") for _ in range(4 * seed)}))
    layout = lay_out(widths, links)
    boxes = [(*layout.centres[node], width / 2) for node, width in enumerate(widths)]
    assert all(half < x < layout.width - half and 0 < y < layout.height for x, y, half in boxes)
    assert all(abs(a[1] - b[1]) > 40 or abs(a[0] - b[0]) > a[2] + b[2] for a, b in combinations(boxes, 2))
    for link in links:
        first, *bends, last = layout.paths[link]
        assert (first, last) == (layout.centres[link[0]], layout.centres[link[1]])
        assert all(abs(y - box[1]) > 20 or abs(x - box[0]) > box[2] for x, y in bends for box in boxes)


def test_unconnected_parts_go_on_below_rather_than_off_the_page():
    layout = lay_out((200,) * 80, ())
    assert layout.width < 1100 and len(set(layout.centres.values())) == 80


def test_a_shuffled_tree_has_no_crossing():
    names = Random(1).sample(range(31), 31)
    links = tuple(sorted((names[(child - 1) // 2], names[child], "flow") for child in range(1, 31)))
    for (a, b), (c, d) in combinations(lay_out((80,) * 31, links).paths.values(), 2):
        assert a[1] != c[1] or (a[0] - c[0]) * (b[0] - d[0]) >= 0
