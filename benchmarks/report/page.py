"""All the tables, and their place in the docs."""

from collections import defaultdict

from benchmarks.catalog import STORES
from benchmarks.report.apps import real_apps
from benchmarks.report.chart import chart
from benchmarks.report.itself import against_itself
from benchmarks.report.peers import beside_peers, costs
from benchmarks.report.scheduling import scheduling
from benchmarks.report.workflows import workflows

BEGIN, END = "<!-- results: written by benchmarks.report -->", "<!-- end of results -->"


def tables(results):
    peers = [block for store in STORES for block in beside_peers(results, store)]
    own = [*against_itself(results), *scheduling(results), *workflows(results)]
    return "\n\n".join([*peers, *costs(results), *real_apps(results), *own, *_gaps(results), *_runs(results)])


def write(results, page):
    before, begin, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, end, after = rest.partition(END)
    if not (begin and end):
        raise SystemExit(f"{page} needs the lines {BEGIN} and {END}, in that order.")
    body = tables(results)
    if svg := chart(results):
        picture = page.with_suffix(".svg")
        picture.write_text(svg, encoding="utf-8")
        body = f"![postroom's speed as a multiple of the fastest peer's]({picture.name})\n\n{body}"
    page.write_text(f"{before}{BEGIN}\n\n{body}\n\n{END}{after}", encoding="utf-8")


def _gaps(results):
    lines = [
        f"- `{key}` {how}: {entry[how]}"
        for key, entry in sorted(results.entries.items())
        for how in ("failed", "skipped")
        if how in entry
    ]
    return ["### Not measured", "\n".join(lines)] if lines else []


def _runs(results):
    """One paragraph for all the runs on one machine at one scale."""
    groups = defaultdict(list)
    for run in results.runs_in_use():
        groups[run["hardware"], run["scale"]].append(run)
    return ["### Hardware and versions", *(_describe(*key, runs) for key, runs in groups.items())]


def _describe(hardware, scale, runs):
    commits, versions = defaultdict(list), defaultdict(list)
    for run in runs:
        commits[run["id"][:10]].append(run["commit"])
        for name, version in run["versions"].items():
            versions[name].append(version)
    when = "; ".join(f"{', '.join(dict.fromkeys(each))} on {day}" for day, each in commits.items())
    used = ", ".join(f"{name} {' or '.join(dict.fromkeys(each))}" for name, each in versions.items())
    sizes = "" if scale == 1 else f" **At {scale:g} times the stated sizes.**"
    return f"{hardware}. {used}. Commits: {when}.{sizes}"
