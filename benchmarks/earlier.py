"""The postroom of an earlier commit, as a system to compare with."""

import atexit
import os
import subprocess
import sys
import tempfile
from functools import cache
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from benchmarks.trial import Skipped, expect

ROOT = Path(__file__).parents[1]


def importing_from(source):
    """The environment of a process that takes postroom from there, whichever is installed."""
    environment = {**os.environ, "PYTHONPATH": str(source)}
    code = "from importlib.util import find_spec; print(find_spec('postroom').origin)"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment, text=True)
    expect("the postroom that is imported", Path(found.strip()).parents[1], source)
    return environment


@cache
def environment_at(commit):
    """The environment of a process that imports that commit's postroom. Raises Skipped if git lacks it."""
    try:
        command = ["git", "archive", "--format=zip", "--end-of-options", commit, "src"]
        archive = subprocess.check_output(command, cwd=ROOT, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        raise Skipped(f"git cannot read the commit {commit}") from None
    folder = tempfile.TemporaryDirectory(prefix="postroom-bench-")
    atexit.register(folder.cleanup)
    with ZipFile(BytesIO(archive)) as files:
        files.extractall(folder.name)
    return importing_from(Path(folder.name) / "src")
