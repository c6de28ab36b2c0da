"""Python subprocesses that cannot outlive their test."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Spawner:
    """Starts `python ARGS...` in a process group of its own, with `tests` importable."""

    def __init__(self):
        self._started = []

    def __call__(self, *args, env=None, **options):
        """Return the Popen, in text mode. `env` adds to the environment; the rest goes to Popen."""
        environment = {**os.environ, **(env or {})}
        paths = [(env or {}).get("PYTHONPATH"), os.environ.get("PYTHONPATH"), str(ROOT)]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        options = {"stdin": subprocess.DEVNULL, "text": True, **options}
        process = subprocess.Popen(
            [sys.executable, *map(str, args)], env=environment, start_new_session=True, **options
        )
        self._started.append(process)
        return process

    def close(self):
        for process in self._started:
            # macOS answers PermissionError for a group that holds only zombies.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            with contextlib.suppress(BrokenPipeError), process:
                pass  # leaving the block closes the pipes and reaps the process
