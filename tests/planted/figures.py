"""Measures how reliably `explore` catches each planted bug, and whether it leaves the fixed twins alone.

python -m tests.planted.figures [--seeds 20] [--twin-runs 2000] [APP ...]
"""

import argparse
import statistics
import sys

from tests.planted.collection import APPS, first_failing_run, run_explored


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("apps", nargs="*", metavar="APP", help="all by default")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--twin-runs", type=int, default=2000)
    options = parser.parse_args()
    if unknown := set(options.apps) - set(APPS):
        parser.error(f"no app is called {', '.join(sorted(unknown))}; there are {', '.join(APPS)}")

    print(
        "| App | Seeds that caught it | Median run | Latest run | Runs of the twin |\n|---|---|---|---|---|"
    )
    missed = False
    for name in options.apps or APPS:
        runs = [run for seed in range(options.seeds) if (run := first_failing_run(name, seed))]
        twin = run_explored(name, fixed=True, runs=options.twin_runs)
        missed |= len(runs) < 0.95 * options.seeds
        cells = [
            f"`{name}`",
            len(runs),
            statistics.median_high(runs) if runs else "",
            max(runs, default=""),
            f"{twin.runs:,}{', all orders' if twin.exhausted else ''}",
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())
