"""Runs the planted apps under `explore`."""

import asyncio
import importlib
import inspect
import pkgutil
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from postroom.testing import Counterexample, explore, explore_sync
from tests.planted import apps

APPS = {
    each.name: importlib.import_module(f"{apps.__name__}.{each.name}")
    for each in pkgutil.iter_modules(apps.__path__)
}


@dataclass
class Catch:
    run: int  # the first that failed, from 1
    counterexample: Counterexample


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


def hunt(name, seed):
    """Look for an app's bug in 200 runs. Return a Catch, or None."""
    passed = []

    @contextmanager
    def counting():
        passed.append(False)
        yield
        passed[-1] = True

    try:
        run_explored(name, fixed=False, around=counting, runs=200, seed=seed)
    except Counterexample as found:
        assert passed[0], f"the plain run of {name} already fails:\n{found}"
        return Catch(passed.index(False) + 1, found)
    return None
