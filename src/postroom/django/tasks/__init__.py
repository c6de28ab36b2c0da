"""A backend for Django's task API: `django.tasks`, or before Django 6 the package django-tasks."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from postroom.django.tasks.backend import PostroomBackend

__all__ = ["PostroomBackend"]


def __getattr__(name: str) -> Any:
    """Import the backend on first use.

    Celery and others import the `tasks` of every installed app, also in projects that lack the task API.
    """
    if name != "PostroomBackend":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from postroom.django.tasks.backend import PostroomBackend

    return PostroomBackend
