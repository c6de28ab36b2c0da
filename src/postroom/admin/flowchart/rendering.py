"""A flowchart as SVG, with names as text nodes and colours from CSS, or in Mermaid's language."""

import re
from collections.abc import Callable
from importlib.resources import files
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from rich.cells import cell_len

from postroom.admin.flowchart.chart import ALARMS, MESSAGE_KINDS, Badge, Chart, Kind, Line, Node, printable
from postroom.admin.flowchart.layout import HEIGHT, Point, lay_out

Links = Callable[[Node, Badge | None], str | None]  # the page of a node, or of one of its badges

_MAX_LABEL = 48  # characters of a label; the tooltip has them all
_ICON = 20
_LEAST_PART = 150  # wide enough for the usual badges, so that those do not move the nodes
_OVERHANG = 8  # of a badge past its node's side: under half the gap between nodes
_CLEARANCE = 5  # between a badge and the middle of its node, where the arrows are
_PERSON = "m-3.5 -5a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0m-3.5 13a7 7 0 0 1 14 0z"

_SHAPES: dict[Kind, tuple[str, str, str]] = {
    "command": ("([", "])", "#2f7de1"),
    "event": ("([", "])", "#e58a17"),
    "handler": ("[", "]", "#7c8798"),
    "saga": ("{{", "}}", "#9161e0"),
    "workflow": ("{{", "}}", "#5560d8"),
    "step": ("[[", "]]", "#12a0a8"),
    "person": ("[/", "\\]", "#dd4f9b"),
    "view": ("[(", ")]", "#37a24e"),
    "forward": (">", "]", "#a07c50"),
    "schedule": ("[/", "/]", "#8a9a1b"),
    "module": ("[", "]", "#7c8798"),
}
_ARROWS: dict[Line, str] = {"flow": "-->", "failure": "-. on failure .->", "feed": "-.->"}
# An underscore within a word is no emphasis, and so stays readable in the source.
_MARKUP = re.compile(r"[^\w ,./-]|(?<![^\W_])_|_(?![^\W_])")


def stylesheet() -> str:
    return files(__package__).joinpath("flowchart.css").read_text("utf-8")


def as_svg(chart: Chart, links: Links | None = None) -> str:
    """The chart as SVG: for a page that has the stylesheet if `links` is given, or else standalone."""
    numbers = {node: number for number, node in enumerate(chart.nodes)}
    # Failures last, so that a cycle is laid out along its ordinary way.
    ordered = sorted(chart.edges.items(), key=lambda each: each[1] == "failure")
    edges = tuple(
        (numbers[a], numbers[b], line + " expected" * ((a, b) in chart.expected)) for (a, b), line in ordered
    )
    layout = lay_out(tuple(map(_width, chart.nodes)), edges)
    width, height = round(layout.width), round(layout.height)
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "class": "flowchart"})
    root.attrib |= {"viewBox": f"0 0 {width} {height}", "width": str(width), "height": str(height)}
    root.set("aria-label", printable(f"Flowchart of {chart.app}"))
    if links is None:
        _add(root, "style").text = stylesheet()
        _add(root, "rect", "paper", width=width, height=height)
    for edge, points in layout.paths.items():
        _draw_edge(_add(root, "g", f"edge {edge[2]}"), points)
    # In reading order, which the keyboard follows.
    for number, centre in sorted(layout.centres.items(), key=lambda each: each[1][::-1]):
        node = chart.nodes[number]
        is_outside = chart.module and node.module not in ("", chart.module)
        _draw_node(
            _add(root, "g", "outside") if is_outside else root, node, centre, links or (lambda *_: None)
        )
    return tostring(root, encoding="unicode")


def _draw_edge(group: Element, points: list[Point]) -> None:
    """Draws an edge.

    It curves only between layers, where no node is. One that leads up keeps to the right.
    """
    half, aside, tip = (HEIGHT / 2, 0, 7) if points[0][1] < points[-1][1] else (-HEIGHT / 2, 22, -7)
    waypoints = [(points[0][0] + aside, points[0][1]), *points[1:-1], (points[-1][0] + aside, points[-1][1])]
    path = f"M{waypoints[0][0]:.0f} {waypoints[0][1] + half:.0f}"
    for (x0, y0), (x1, y1) in pairwise(waypoints):
        start, end = y0 + half, y1 - half - (tip if y1 == waypoints[-1][1] else 0)
        middle = (start + end) / 2
        path += f"V{start:.0f}C{x0:.0f} {middle:.0f} {x1:.0f} {middle:.0f} {x1:.0f} {end:.0f}"
    _add(group, "path", "line", d=path)
    _add(group, "path", "head", d=f"M{waypoints[-1][0]:.0f} {waypoints[-1][1] - half:.0f}l-4 {-tip}h8z")


def _draw_node(root: Element, node: Node, centre: Point, links: Links) -> None:
    classes = f"node {node.kind}" + " stopped" * any(mark.word in ALARMS for mark in node.marks)
    group = _add(root, "g", classes, transform=f"translate({centre[0]:.0f} {centre[1]:.0f})")
    width, body = _width(node), _linked(group, links(node, None), "body")
    _add(body, "title").text = printable(f"{node.caption}: {node.label if node.role else node.name}")
    corner = HEIGHT / 2 if node.kind in MESSAGE_KINDS else 5
    _add(body, "rect", x=-width / 2, y=-HEIGHT / 2, width=width, height=HEIGHT, rx=corner)
    shift = _ICON / 2 if node.kind == "person" else 0
    if shift:
        _add(body, "path", "icon", d=f"M{17 - width / 2} 0{_PERSON}")
    _add(body, "text", "caption", x=shift, y=-5).text = _short(node.caption)
    _add(body, "text", "label", x=shift, y=11).text = _short(node.label)
    for (side, top), badges in _corners(node).items():
        outer = width / 2 + _OVERHANG
        for badge in badges:
            tone = "alarm" if badge.word in ALARMS else "paused" if badge.word == "paused" else "open"
            link, size = _linked(group, links(node, badge), f"count {tone}"), _badge_width(badge)
            x, y = side * (outer - size / 2), -HEIGHT / 2 - 12 if top else HEIGHT / 2 - 4
            _add(link, "rect", x=x - size / 2, y=y, width=size, height=16, rx=8)
            _add(link, "text", x=x, y=y + 11.5).text = str(badge)
            outer -= size + 2


def _corners(node: Node) -> dict[tuple[int, bool], list[Badge]]:
    """The badges by side and by whether they are on top: open work above and trouble below, right first."""
    corners = {}
    for top in (True, False):
        row = [each for each in node.badges if top != (each.word in (*ALARMS, "paused"))]
        corners[1, top], corners[-1, top] = row[::2], row[1::2]
    return corners


def _badge_width(badge: Badge) -> int:
    return 6 * len(str(badge)) + 12


def _linked(parent: Element, href: str | None, classes: str) -> Element:
    return _add(parent, "a", classes, href=href) if href else _add(parent, "g", classes)


def _add(parent: Element, tag: str, classes: str = "", **attributes: object) -> Element:
    given = {"class": classes, **attributes} if classes else attributes
    return SubElement(parent, tag, {name: str(value) for name, value in given.items()})


def _short(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _MAX_LABEL else f"{text[: _MAX_LABEL - 1]}…"


def _width(node: Node) -> int:
    """A node's width in pixels, estimated on the wide side as the reader's font is not known."""
    label, caption = (
        sum(
            12 if c in "mwMW" else 9.5 if c.isupper() else 5 if c in "ijltfr .:/-" else 8 * cell_len(c)
            for c in text
        )
        for text in (_short(node.label), _short(node.caption))
    )
    text = round(max(label, caption * 0.78, 50)) + 22 + _ICON * (node.kind == "person")
    if node.kind in MESSAGE_KINDS:
        return text
    corner = max(sum(_badge_width(each) + 2 for each in badges) for badges in _corners(node).values())
    return max(text, _LEAST_PART, 2 * (corner - 2 + _CLEARANCE - _OVERHANG))


def as_mermaid(chart: Chart) -> str:
    ids = {node: f"n{number}" for number, node in enumerate(chart.nodes)}
    lines = ["flowchart TD"]
    for node, id in ids.items():
        opening, closing, _ = _SHAPES[node.kind]
        caption = f"{node.caption}, by a person" if node.kind == "person" else node.caption
        text = "<br>".join(map(_escaped, [caption, node.label, *map(str, node.badges)]))
        lines.append(f'{id}{opening}"{text}"{closing}:::{node.kind}')
    for (a, b), line in chart.edges.items():
        arrow = "-. expected .->" if line == "flow" and (a, b) in chart.expected else _ARROWS[line]
        lines.append(f"{ids[a]} {arrow} {ids[b]}")
    # A translucent fill suits both a light theme and a dark one.
    lines += [f"classDef {kind} fill:{hue}30,stroke:{hue}" for kind, (_, _, hue) in _SHAPES.items()]
    return "\n    ".join(lines)


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"#{ord(found[0])};", printable(text))
