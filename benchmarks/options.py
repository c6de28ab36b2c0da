"""The options that a whole run and a single workload share."""

import argparse
import math

from benchmarks.trial import BEFORE, ORDERS, Trial


def add_trial_options(parser, repeats):
    parser.add_argument("--repeats", type=_positive(int), default=repeats, help=f"default: {repeats}")
    parser.add_argument("--scale", type=_positive(float), default=1.0, help="multiplies counts and durations")
    parser.add_argument(
        "--postgres",
        type=_url,
        metavar="URL",
        help="a server to create databases on, whose CPU is not measured; default: a cluster of its own",
    )
    parser.add_argument(
        "--orders",
        metavar="FOLDER",
        default=str(ORDERS),
        help="Online Retail CSV files; default: ../shared/data/online-retail",
    )
    parser.add_argument(
        "--before",
        metavar="COMMIT",
        default=BEFORE,
        help=f"what the plain_* workloads are compared with; default: {BEFORE}",
    )


def trial_for(options, store, server):
    return Trial(
        store,
        *server,
        scale=options.scale,
        repeats=options.repeats,
        orders=options.orders,
        before=options.before,
    )


def _positive(kind):
    def number(text):
        if not 0 < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
        return kind(text)

    return number


def _url(text):
    if not text.startswith("postgresql://"):
        raise argparse.ArgumentTypeError("it must start with postgresql://")
    return text
