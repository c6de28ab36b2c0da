"""Django is set up only in subprocesses: its settings are global, and can be set once."""

import json
import subprocess
from pathlib import Path

import dj_database_url
import pytest

PROJECT = Path(__file__).parent / "project"


class Project:
    def __init__(self, spawn, folder, url):
        self.database = dj_database_url.parse(url)
        if url.startswith("sqlite"):
            self.database["TEST"] = {"NAME": str(folder / "test_ledger.db")}
        self.path = PROJECT
        self._spawn = spawn
        self._folder = folder

    def start(self, *args, **options):
        env = {
            "DATABASE": json.dumps(self.database),
            "DJANGO_SETTINGS_MODULE": "settings",
            "PYTHONPATH": str(self.path),
        }
        return self._spawn(*args, env=env, cwd=self._folder, **options)

    def manage(self, *args, code=0):
        """What it printed or, if it is to fail, its errors."""
        errors = subprocess.PIPE if code else None
        process = self.start("-m", "django", *args, stdout=subprocess.PIPE, stderr=errors)
        printed, complaint = process.communicate()
        assert process.returncode == code, complaint
        return complaint if code else printed

    def python(self, source, code=0):
        return self.manage("shell", "-v", "0", "-c", source, code=code)


@pytest.fixture
def project_on(spawn, tmp_path):
    return lambda url: Project(spawn, tmp_path, url)
