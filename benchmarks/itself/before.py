"""Workloads that use no scheduling, on this postroom and on that of an earlier commit."""

import os
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from benchmarks.catalog import WORKLOADS
from benchmarks.rounds import run_trial
from benchmarks.trial import Skipped, WrongResult, expect

ROOT = Path(__file__).parents[2]
SHARE = 0.5  # of the sizes that these workloads have beside the peers


def plain_sender(trial, url):
    return _in_turn(trial, "one_sender")


def plain_bulk(trial, url):
    return _in_turn(trial, "bulk")


def plain_sagas(trial, url):
    return _in_turn(trial, "sagas")


def _in_turn(trial, name):
    samples = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="postroom-bench-") as folder:
        sources = {"before": _extract(trial.before, folder), "now": ROOT / "src"}
        environments = {side: _importing_from(source) for side, source in sources.items()}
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


def _extract(commit, folder):
    try:
        command = ["git", "archive", "--end-of-options", commit, "src"]
        archive = subprocess.check_output(command, cwd=ROOT, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        raise Skipped(f"git cannot read the commit {commit}; name another with --before") from None
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return Path(folder) / "src"


def _importing_from(source):
    """The environment of a process that takes postroom from there, whichever is installed."""
    environment = {**os.environ, "PYTHONPATH": str(source)}
    code = "from importlib.util import find_spec; print(find_spec('postroom').origin)"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment, text=True)
    expect("the postroom that is imported", Path(found.strip()).parents[1], source)
    return environment
