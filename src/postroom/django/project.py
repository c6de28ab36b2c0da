"""The project's App as postroom.django.project:app, for a process in which Django is not set up yet."""

import django
from django.apps import apps

from postroom.django.settings import project_app, task_backends

if not apps.ready:
    django.setup()

for backend in task_backends():  # now, so that a module which fails to import stops the worker
    backend._import_task_modules()

app = project_app()
