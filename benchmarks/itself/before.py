"""Workloads that use no scheduling, on this postroom and on that of an earlier commit.

They are `one_sender`, `bulk` and `sagas` at half their size. The default commit is the last one that had
no scheduling.
"""

from collections import defaultdict
from dataclasses import replace

from benchmarks.catalog import WORKLOADS
from benchmarks.earlier import ROOT, environment_at, importing_from
from benchmarks.rounds import run_trial
from benchmarks.trial import Skipped, WrongResult

SHARE = 0.5  # of the sizes that these workloads have beside the peers


def plain_sender(trial, url):
    return _in_turn(trial, "one_sender")


def plain_bulk(trial, url):
    return _in_turn(trial, "bulk")


def plain_sagas(trial, url):
    return _in_turn(trial, "sagas")


def _in_turn(trial, name):
    try:
        environments = {"before": environment_at(trial.before), "now": importing_from(ROOT / "src")}
    except Skipped as reason:
        raise Skipped(f"{reason}; name another with --before") from None
    samples = defaultdict(list)
    for _ in range(trial.repeats):
        for side, environment in environments.items():
            entry = run_trial(
                WORKLOADS[name], "postroom", replace(trial, scale=trial.scale * SHARE), environment
            )
            if "samples" not in entry:
                raise WrongResult(f"{name}, {side}: {entry['failed']}")
            found = {figure: values[0] for figure, values in entry["samples"].items()}
            samples[f"{side}_rate"].append(found["rate"])
            samples[f"{side}_cpu_us"].append(found["python_us"] + found.get("server_us", 0))
    return samples
