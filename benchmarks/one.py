"""Runs one of postroom's workloads in this process, where a profiler can see it. It stores nothing.

cProfile sees only the main thread. To see SQLite's writer thread and the worker processes too, run this under
`py-spy record --threads --subprocesses`.
"""

import argparse
import cProfile
from contextlib import nullcontext

from benchmarks.catalog import STORES, WORKLOADS
from benchmarks.measure import measure
from benchmarks.options import add_trial_options, trial_for
from benchmarks.results import summary
from benchmarks.server import postgres_server
from benchmarks.trial import Skipped


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.one", description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("store", choices=STORES)
    add_trial_options(parser, repeats=1)
    parser.add_argument("--pure", action="store_true", help="give the handlers pure=True")
    parser.add_argument("--profile", metavar="FILE", help="write cProfile's statistics of the main thread")
    options = parser.parse_args()
    workload = WORKLOADS[options.workload]
    if options.store not in workload.stores:
        parser.error(f"{workload.name} does not run on {options.store}")
    if options.pure and "pure" not in workload.systems:
        parser.error(f"{workload.name} does not run with --pure")
    system = "pure" if options.pure else workload.systems[0]
    profile = cProfile.Profile() if options.profile else nullcontext()
    with postgres_server([options.store], options.postgres) as server, profile:
        trial = trial_for(options, options.store, server)
        for _ in range(1 if workload.repeats_itself else options.repeats):
            try:
                print(summary(measure(workload.name, system, trial)))
            except Skipped as reason:
                raise SystemExit(f"Skipped: {reason}") from None
    if options.profile:
        profile.dump_stats(options.profile)


if __name__ == "__main__":
    main()
