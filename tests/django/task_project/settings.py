"""A project with tasks and no App. Django 6 and the backport serve it alike."""

import json
import os

import django

from postroom import Retry

BACKEND = "postroom.django.tasks.PostroomBackend"
API = "django.tasks" if django.VERSION >= (6,) else "django_tasks"

SECRET_KEY = "tests"
INSTALLED_APPS = ["postroom.django", "mail", *([] if django.VERSION >= (6,) else [API])]
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATABASES = {"default": json.loads(os.environ["DATABASE"])}
ROOT_URLCONF = "urls"
SILENCED_SYSTEM_CHECKS = ["postroom.W001"]  # SQLite keeps Django's defaults here
TASKS = {
    "default": {"BACKEND": BACKEND, "QUEUES": ["default", "bulk"]},
    "patient": {"BACKEND": BACKEND, "QUEUES": [], "OPTIONS": {"retry": Retry(3, delay=0)}},
    "hasty": {"BACKEND": BACKEND, "OPTIONS": {"timeout": 0.05}},
    "immediate": {"BACKEND": f"{API}.backends.immediate.ImmediateBackend"},
}
