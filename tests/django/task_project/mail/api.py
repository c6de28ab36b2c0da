from importlib import import_module

from django.conf import settings

tasks = import_module(settings.API)
signals = import_module(f"{settings.API}.signals")
exceptions = import_module(f"{settings.API}.exceptions")
task = tasks.task
