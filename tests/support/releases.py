"""The source and the docs of earlier releases, taken from the repository's history."""

import os
import subprocess

import pytest

from tests.support.processes import ROOT

RELEASES = {1: "17ef084"}  # the commit that writes each released storage format


def extract_release(number, folder):
    """Returns the environment in which Python imports that format's release of postroom."""
    subprocess.run(["tar", "-x", "-C", folder], input=_git("archive", RELEASES[number], "src"), check=True)
    return {"PYTHONPATH": os.path.join(folder, "src")}


def released_text(number, path):
    """A file as that format's release had it."""
    return _git("show", f"{RELEASES[number]}:{path}").decode()


def released_paths(number):
    return _git("ls-tree", "-r", "--name-only", RELEASES[number]).decode().splitlines()


def _git(*arguments):
    done = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)
    if done.returncode:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"the repository's history lacks a release: {done.stderr.decode().strip()}")
    return done.stdout
