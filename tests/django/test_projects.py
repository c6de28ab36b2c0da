"""Test suites that run under pytest-django."""

from tests.django.conftest import PROJECT
from tests.django.support import PYTEST
from tests.support.markdown import blocks_of
from tests.support.processes import ROOT


def test_the_example(url, spawn, tmp_path):
    env = {"DATA_DIR": str(tmp_path), "DATABASE_URL": "" if url.startswith("sqlite") else url}
    assert spawn(*PYTEST, env=env, cwd=ROOT / "examples" / "django_tickets").wait() == 0


def test_handles_and_the_harness(url, project_on):
    assert project_on(url).start(*PYTEST, PROJECT).wait() == 0


def test_the_test_in_the_manual(spawn, tmp_path):
    for block in blocks_of((ROOT / "docs" / "guide" / "django.md").read_text(encoding="utf-8")):
        if block.title:
            (tmp_path / block.title).parent.mkdir(exist_ok=True)
            (tmp_path / block.title).write_text(block.text, encoding="utf-8")
    assert spawn(*PYTEST, "--ds", "settings", cwd=tmp_path).wait() == 0
