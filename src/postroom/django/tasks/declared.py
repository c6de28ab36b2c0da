"""The functions that were declared as tasks. A stored name is looked up among them, and never imported."""

import sys
from collections.abc import Callable
from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.module_loading import autodiscover_modules

from postroom.django.tasks.api import InvalidTask, Task

if TYPE_CHECKING:
    AnyTask = Task[..., Any]
else:
    AnyTask = Task  # only the backport's is generic

# By the path of its function, the first Task that was made of each.
_declared: dict[str, AnyTask] = {}


def declare(task: AnyTask) -> None:
    _declared.setdefault(task.module_path, task)


def require_own_name(task: AnyTask) -> None:
    """Refuse a task whose stored name could lead a worker to another function."""
    if task.name == "<lambda>" or _declared[task.module_path].func is not task.func:
        raise InvalidTask(
            f"A worker finds a task by its name, and {task.module_path} is not that of this function alone. "
            "Define it with `def`, under a name of its own."
        )


def import_task_modules() -> None:
    """Import each installed app's `tasks`, and the URLconf, through which views import their tasks."""
    autodiscover_modules("tasks")
    if isinstance(urlconf := getattr(settings, "ROOT_URLCONF", None), str):
        import_module(urlconf)


def find_task(path: str) -> AnyTask | None:
    """The task whose function has this path, among the modules that are imported."""
    if known := _declared.get(path):
        return known
    # One that was declared for another backend, and enqueued with using(backend=...).
    module, _, name = path.rpartition(".")
    found: Any = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return found if issubclass(type(found), Task) and found.module_path == path else None


def discover_task(path: str) -> AnyTask | None:
    """As `find_task`, and if that finds none, again after `import_task_modules`."""
    if not find_task(path):
        import_task_modules()
    return find_task(path)


def as_enqueued(path: str, **options: Any) -> AnyTask:
    """The task with the options that it was enqueued with.

    It is not validated again, since a result stays readable after its function or its queue has gone.
    """
    declared = find_task(path)
    if declared is None:
        values = {"func": _missing(path), "takes_context": False}
    else:
        values = {each.name: getattr(declared, each.name) for each in fields(declared)}
    task = object.__new__(Task if declared is None else type(declared))
    for name, value in (values | options).items():
        object.__setattr__(task, name, value)
    return task


def undeclared(path: str) -> str:
    return (
        f"No task is declared as {path}. If it was renamed or removed, keep a task of that name until its "
        "queue is empty. If not, import its module in an installed app's tasks.py."
    )


def _missing(path: str) -> Callable[..., Any]:
    """A function with the name of a task that is not declared."""

    def missing(*args: object, **kwargs: object) -> None:
        raise InvalidTask(undeclared(path))

    missing.__module__, _, missing.__qualname__ = path.rpartition(".")
    missing.__name__ = missing.__qualname__
    return missing
