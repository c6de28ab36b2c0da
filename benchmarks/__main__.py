"""Runs the benchmarks, and merges what it measures into the results file."""

import argparse
import sys
import time
from importlib.util import find_spec

from benchmarks.catalog import OPTIONAL_PEERS, PEERS, STORES, SYSTEMS, WORKLOADS, systems_for
from benchmarks.machine import describe_run
from benchmarks.options import add_trial_options, trial_for
from benchmarks.report.page import tables
from benchmarks.results import DEFAULT, Results
from benchmarks.rounds import compete
from benchmarks.server import postgres_server

GROUPS = {
    "table": ("peers", "limits"),
    "itself": ("growth", "workers", "shop", "exploring"),
    "scheduling": ("scheduling", "before"),
    "apps": ("apps",),
    "workflows": ("workflow_peers", "workflows"),
    "data": ("erasing", "copying", "queries", "retention"),
}


def main(arguments=None):
    parser = _parser()
    options = parser.parse_args(arguments)
    plan = _plan(parser, options)
    results, failed, started = Results(options.results), [], time.monotonic()
    with postgres_server({store for _, store, _ in plan}, options.postgres) as server:
        run = describe_run(options.scale, server[0], own_server=not options.postgres)
        for workload, store, systems in plan:
            for system, entry in compete(workload, systems, trial_for(options, store, server)).items():
                results.put(workload.name, store, system, run, entry)
                if "failed" in entry:
                    failed.append(f"{workload.name} of {system} on {store}")
            results.save()
    print(tables(results))
    print(f"Took {time.monotonic() - started:.0f} s. The results are in {results.path}.", file=sys.stderr)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}.")


def _parser():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join([*GROUPS, *WORKLOADS])}; default: all"
    )
    parser.add_argument("--system", action="append", choices=SYSTEMS, help="repeatable; default: all")
    parser.add_argument("--store", action="append", choices=STORES, help="repeatable; default: both")
    add_trial_options(parser, repeats=3)
    parser.add_argument("--results", metavar="FILE", default=DEFAULT, help="default: benchmarks/results.json")
    return parser


def _plan(parser, options):
    """The (workload, store, systems) to run."""
    names = options.names or list(GROUPS)
    if unknown := [name for name in names if name not in GROUPS | WORKLOADS]:
        parser.error(f"there is no workload {unknown[0]!r}; choose from {', '.join(GROUPS | WORKLOADS)}")
    suites = {suite for name in names for suite in GROUPS.get(name, ())}
    plan = [
        (workload, store, systems)
        for store in dict.fromkeys(options.store or STORES)
        for workload in WORKLOADS.values()
        if workload.name in names or workload.suite in suites
        if (systems := [each for each in systems_for(workload, store) if each in (options.system or SYSTEMS)])
    ]
    if not plan:
        parser.error("none of these systems does these workloads on these stores")
    peers = {system for _, _, systems in plan for system in systems if system in PEERS}
    if missing := sorted(peer for peer in peers - OPTIONAL_PEERS if not find_spec(peer)):
        parser.error(f"not installed: {', '.join(missing)}; use `make bench`, or pass --system postroom")
    return plan


if __name__ == "__main__":
    main()
