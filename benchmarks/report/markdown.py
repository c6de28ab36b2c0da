"""Figures and tables as the docs write them."""

from statistics import median


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def spread(samples):
    """The median, and the range if there is one."""
    if len(samples) == 1:
        return number(samples[0])
    return f"{number(median(samples))} ({number(min(samples))}\N{EN DASH}{number(max(samples))})"


def times(ratio):
    return f"{ratio:.2f}\N{MULTIPLICATION SIGN}"


def held(holds):
    return "yes" if holds else "**no**"


def section(title, header, rows, *notes):
    """A titled table with notes, or nothing if there are no rows. A row's label is not repeated below it."""
    if not rows:
        return []
    lines = [f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
    above = None
    for first, *rest in rows:
        lines.append(f"| {' | '.join(['' if first == above else first, *rest])} |")
        above = first
    return [f"### {title}", "\n".join(lines), *notes]
