"""Runs the planted apps under `explore`."""

import asyncio
import importlib
import inspect
import pkgutil
from contextlib import contextmanager, nullcontext
from itertools import count

from postroom import Failed
from postroom.testing import explore, explore_sync
from tests.planted import apps

APPS = {
    each.name: importlib.import_module(f"{apps.__name__}.{each.name}")
    for each in pkgutil.iter_modules(apps.__path__)
}


class Caught(BaseException):
    """Ends an exploration at once, as it is no `Exception`."""


def run_explored(name, *, fixed, around=nullcontext, **options):
    """Explore an app or its twin, with each run inside `around()`."""
    scenario = APPS[name].scenario

    def blocking():
        with around():
            scenario(fixed)

    async def awaiting():
        with around():
            await scenario(fixed)

    if inspect.iscoroutinefunction(scenario):
        return asyncio.run(explore(awaiting, **options))
    return explore_sync(blocking, **options)


def first_failing_run(name, seed):
    """The number of the run, out of 200, that catches an app's bug, or None. It spares the shrinking."""
    numbers = count(1)

    @contextmanager
    def stopping():
        number = next(numbers)
        try:
            yield
        except (AssertionError, Failed) as error:
            assert number > 1, f"the plain run of {name} already fails"
            raise Caught(number) from error

    try:
        run_explored(name, fixed=False, around=stopping, runs=200, seed=seed)
    except Caught as caught:
        return caught.args[0]
    return None
