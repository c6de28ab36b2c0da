"""postroom's speed as a multiple of the fastest peer's, as SVG bars on a logarithmic axis."""

import math
from html import escape

from benchmarks.catalog import STORES
from benchmarks.report.comparison import comparisons
from benchmarks.report.markdown import times

WIDTH, LEFT, RIGHT, TOP, ROW = 780, 250, 720, 58, 22
AHEAD, BEHIND, INK, GRID = "#2a6fbb", "#d9730d", "#1f2328", "#d8dee4"


def chart(results):
    """The chart's SVG, or None if nothing can be compared."""
    groups = {store: [each for each in comparisons(results, store) if each.peers] for store in STORES}
    groups = {store: rows for store, rows in groups.items() if rows}
    if not groups:
        return None
    speeds = [
        row.as_speed(each) for rows in groups.values() for row in rows for each in (row.ratio, row.target)
    ]
    low, high = math.floor(math.log2(min(*speeds, 0.5))), math.ceil(math.log2(max(*speeds, 2)))

    def x(speed):
        return round(LEFT + (RIGHT - LEFT) * (math.log2(speed) - low) / (high - low), 1)

    bottom = TOP + ROW * sum(1 + len(rows) for rows in groups.values())
    title = "postroom's speed as a multiple of the fastest peer's"
    parts = [
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        _text(12, 22, title, 'font-size="15" font-weight="bold"'),
        _text(12, 40, "Blue: postroom is faster. Orange: a peer is. The black mark is the target."),
    ]
    for speed in (2.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{x(speed)} {TOP}V{bottom}" stroke="{INK if speed == 1 else GRID}"/>')
        parts.append(_text(x(speed), bottom + 16, f"{speed:g}", 'text-anchor="middle"'))
    y = TOP
    for store, rows in groups.items():
        parts.append(_text(12, y + 16, STORES[store], 'font-weight="bold"'))
        for row in rows:
            y += ROW
            parts += _bar(row, x, y)
        y += ROW
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 28}" role="img" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">\n' + "\n".join(parts) + "\n</svg>\n"
    )


def _bar(row, x, y):
    speed = row.as_speed(row.ratio)
    start, end = sorted((x(1), x(speed)))
    color = BEHIND if row.peer_wins else AHEAD
    return [
        _text(LEFT - 10, y + 15, row.title.removesuffix(" in ms"), 'text-anchor="end"'),
        f'<rect x="{start}" y="{y + 4}" width="{end - start:.1f}" height="14" fill="{color}"/>',
        f'<path d="M{x(row.as_speed(row.target))} {y + 1}v20" stroke="{INK}" stroke-width="3"/>',
        _text(WIDTH - 8, y + 15, times(speed), 'text-anchor="end"'),
    ]


def _text(x, y, text, style=""):
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
