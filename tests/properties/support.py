"""How the property tests run, and for how long."""

import os

from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

SCALE = int(os.environ.get("POSTROOM_TEST_SCALE", "1"))


def examples(number, *, shrink=True, **more):
    """The same `number` examples on each run, or SCALE times as many new ones."""
    return settings(
        max_examples=number * SCALE,
        derandomize=SCALE == 1,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.explicit, Phase.generate, *[Phase.shrink] * shrink],
        **more,
    )


def run_machine(machine, new_url, *, runs):
    """Gives each run an empty database."""
    options = examples(runs, shrink=False, stateful_step_count=30)
    run_state_machine_as_test(lambda: machine(new_url()), settings=options)
