"""Django's task API: `django.tasks` on Django 6, and its backport before."""

from tests.django.conftest import PROJECT
from tests.django.support import PYTEST

TASK_PROJECT = PROJECT.with_name("task_project")


def test_tasks(url, project_on):
    project = project_on(url)
    project.path = TASK_PROJECT
    assert project.start(*PYTEST, TASK_PROJECT).wait() == 0


def test_a_test_case_may_enqueue_and_its_database_is_still_dropped(url, project_on):
    project = project_on(url)
    project.path = TASK_PROJECT
    assert "Found 2 test(s)" in project.manage("test", "--noinput", "mail.tests")


def test_a_project_without_the_task_api_survives_celerys_search_for_tasks(sqlite_url, project_on):
    source = """
import sys, django
from django.utils.module_loading import autodiscover_modules
django.VERSION, sys.modules["django_tasks"] = (5, 2), None
autodiscover_modules("tasks")
sys.modules["postroom.django.tasks"].PostroomBackend
"""
    complaint = project_on(sqlite_url).python(source, code=1)
    assert "pip install 'django-tasks" in complaint
    assert "autodiscover_modules" not in complaint
