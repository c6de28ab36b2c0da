from itertools import combinations
from random import Random
from xml.etree.ElementTree import fromstring

import pytest

from postroom import RoutingSlip
from postroom.admin.flowchart import reading
from postroom.admin.flowchart.chart import Badge
from postroom.admin.flowchart.code import messages_made_by
from postroom.admin.flowchart.draft import Draft
from postroom.admin.flowchart.layout import lay_out
from postroom.admin.flowchart.reading import read_chart
from postroom.admin.flowchart.rendering import as_mermaid, as_svg
from postroom.demo.checkout import Checkout
from postroom.demo.messages import CancelOrder
from tests.support.apps.mill import ODD, Grind, Weighed, app, bag, taste
from tests.support.bus import sql
from tests.support.work import work_of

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


@pytest.mark.parametrize("inward", [False, True])
def test_200_neighbours_of_one_node_go_into_several_layers(inward):
    pairs = [pair for each in range(1, 201) for pair in [(0, each), (each, each + 200)]]
    links = tuple((*pair[:: -1 if inward else 1], "flow") for pair in pairs)
    assert lay_out((150,) * 401, links).width < 2500  # in one layer they would take 33,600


def test_badges_cover_neither_a_node_nor_one_another():
    chart = Draft(app._wire()).finish()
    plain = fromstring(as_svg(chart)).get("viewBox")
    parts = [node for node in chart.nodes if node.module]
    for node in parts:
        node.marks = [Badge("waiting", 999), Badge("to do", 999), Badge("dead", 999), Badge("paused")]
    assert fromstring(as_svg(chart)).get("viewBox") == plain
    for node in parts:
        node.marks += [Badge("under way", 1_000_000), Badge("stuck", 20_000)]
    boxes = []
    for node in fromstring(as_svg(chart)).iterfind(".//*[@transform]"):
        x, y = map(float, node.get("transform").removeprefix("translate(")[:-1].split())
        for part in node:
            left, top, width, height = (
                float(part.find("{*}rect").get(n)) for n in ("x", "y", "width", "height")
            )
            boxes.append((node if part is node[0] else None, node, x + left, y + top, width, height))
    for (body, _, x, y, w, h), (_, other, x2, y2, w2, h2) in combinations(boxes, 2):
        assert body is other or x + w <= x2 or x2 + w2 <= x or y + h <= y2 or y2 + h2 <= y


def test_code_is_expected_to_send_what_it_makes_and_not_what_it_tests_for():
    assert messages_made_by(Checkout.overdue, Checkout) == (CancelOrder,)  # by way of a method


async def test_a_rare_slip_is_found_among_common_ones_and_many_schedules_are_one_node(sqlite_url):
    async with app.connect(sqlite_url) as bus:
        for number in range(12):
            await bus.slips.start({}, RoutingSlip([bag]), id=f"a{number}")
            await bus.schedules.set(f"s{number}", Grind(1), every=86400, missed="skip")
        await bus.slips.start(
            {}, RoutingSlip([taste, "https://user:secret@elsewhere.test/step", bag]), id="z"
        )
        chart = await read_chart(bus._runtime, await bus.admin.status())
    assert {("taste", "another service"), ("another service", "bag")} <= {
        (a.label, b.label) for a, b in chart.expected
    }
    assert [node.label for node in chart.nodes if node.kind == "schedule"] == ["many schedules"]


@pytest.mark.no_schema
async def test_the_chart_and_its_lists_cost_no_more_as_the_log_grows(url, monkeypatch):
    monkeypatch.setattr(reading, "_MOST_OF_A_NAME", 10)
    monkeypatch.setattr(reading, "WINDOW", 10)
    async with app.connect(url) as bus:
        runtime, costs = bus._runtime, []
        await bus.send(Grind(1))
        await bus.drain()
        [letter] = await bus.admin.dead_letters()

        async def read():
            chart = await read_chart(runtime, status)
            for node in chart.nodes:
                await reading.list_messages(runtime.database, node, None, 10)
                if node.work:
                    assert (await reading.list_work(runtime, node, "dead", 0, 10)).ids == [letter.envelope.id]
                if node.kind == "view":
                    await reading.list_lag(runtime.database, node, status, 0, 10)

        for count in (300, 1500):
            await bus.send_all([Weighed()] * count)
            await bus.drain()
            if url.startswith("postgres"):
                sql(url, "ANALYZE")
            status = await bus.admin.status()
            costs.append(await work_of(monkeypatch, read))
    assert costs[1] < costs[0] + 500
