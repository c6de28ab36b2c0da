"""Takes one measurement. As a program, it reads its job from standard input and prints the samples."""

import asyncio
import importlib
import inspect
import json
import sys
from contextlib import redirect_stdout
from dataclasses import replace

from benchmarks.catalog import POSTROOMS, WORKLOADS
from benchmarks.trial import Skipped, Trial

_OWN_MODULES = {"apps": "apps", "workflow_peers": "workflows"}  # by suite


def measure(name, system, trial):
    """The samples of each figure."""
    workload = WORKLOADS[name]
    if system == "pure":
        trial = replace(trial, options={"pure": True})
    if workload.repeats_itself:
        module = f"itself.{workload.suite}"
    elif system in POSTROOMS:
        module = f"systems.{_OWN_MODULES.get(workload.suite, 'postroom')}"
    else:
        module, name = f"systems.{system}", workload.peers_do or name
    module = importlib.import_module(f"benchmarks.{module}")
    with trial.database() as url:
        figures = getattr(module, name)(trial, url)
        if inspect.iscoroutine(figures):
            loop_factory = getattr(module, "new_event_loop", asyncio.new_event_loop)
            with asyncio.Runner(loop_factory=loop_factory) as runner:
                figures = runner.run(figures)
    return {figure: value if isinstance(value, list) else [value] for figure, value in figures.items()}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    try:
        with redirect_stdout(sys.stderr):
            answer = {"samples": measure(job["workload"], job["system"], Trial(**job["trial"]))}
    except Skipped as reason:
        answer = {"skipped": str(reason)}
    print(json.dumps(answer))
