"""The source of earlier releases, taken from the repository's history."""

import os
import subprocess

import pytest

from tests.support.processes import ROOT

RELEASES = {1: "17ef084"}  # the commit that writes each released storage format


def extract_release(number, folder):
    """Returns the environment in which Python imports that format's release of postroom."""
    archive = subprocess.run(["git", "archive", RELEASES[number], "src"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"the repository's history lacks {RELEASES[number]}: {archive.stderr.decode().strip()}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return {"PYTHONPATH": os.path.join(folder, "src")}
