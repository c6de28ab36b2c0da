"""Runs the systems in turn, each trial in a new process, so that a slow minute falls on all alike."""

import json
import subprocess
import sys
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path

from benchmarks.catalog import EARLIER, OPTIONAL_PEERS, tunings
from benchmarks.earlier import environment_at
from benchmarks.results import summary
from benchmarks.trial import Skipped


def compete(workload, systems, trial):
    """An entry for each system. The first round tries each of a peer's tunings, and the best goes on."""
    entries = {}
    for system in systems:
        tried = [
            run_trial(workload, system, replace(trial, tuning=each))
            for each in tunings(system, workload.peers_do or workload.name, trial.store)
        ]
        entries[system] = max(tried, key=_rate)
    for _ in range(0 if workload.repeats_itself else trial.repeats - 1):
        for system, entry in entries.items():
            if "samples" in entry:
                again = run_trial(workload, system, replace(trial, tuning=entry["tuning"]))
                entries[system] = _joined(entry, again)
    return entries


def _rate(entry):
    return entry["samples"].get("rate", [0])[0] if "samples" in entry else -1


def _joined(entry, again):
    if "samples" not in again:
        return again
    samples = {figure: values + again["samples"][figure] for figure, values in entry["samples"].items()}
    return {**entry, "samples": samples}


def run_trial(workload, system, trial, environment=None):
    if system in OPTIONAL_PEERS and not find_spec(system):
        return {"skipped": "it is not installed, as it has no wheel for this machine", "tuning": {}}
    try:
        environment = environment_at(EARLIER) if system == EARLIER else environment
    except Skipped as reason:
        return {"skipped": str(reason), "tuning": {}}
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.measure"],
        input=json.dumps({"workload": workload.name, "system": system, "trial": asdict(trial)}),
        cwd=Path(__file__).parents[1],
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        error = done.stderr.strip() or f"exit status {done.returncode}"
        entry, said = {"failed": error.splitlines()[-1][:200]}, f"FAILED\n{error[-4000:]}"
    else:
        entry = json.loads(done.stdout)
        said = summary(entry["samples"]) if "samples" in entry else f"skipped: {entry['skipped']}"
    name = " ".join(map(str, [system, *trial.tuning.values()]))
    print(f"{workload.name:16} {trial.store:8} {name:32} {said}", file=sys.stderr)
    return {**entry, "tuning": trial.tuning}
