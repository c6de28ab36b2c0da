import math
from datetime import timedelta

import pytest

from postroom.model.errors import ConfigurationError
from postroom.model.retry import Retry, backoff


@pytest.mark.parametrize(("failures", "longest"), [(1, 0.5), (2, 2), (3, 8), (6, 300), (10**9, 300)])
def test_backoff_grows_with_jitter_up_to_its_limit(failures, longest):
    waits = {backoff(Retry(), failures) for _ in range(50)}
    assert len(waits) > 1
    assert all(0.75 * longest <= wait <= longest for wait in waits)


def test_backoff_is_always_finite():
    assert backoff(Retry(delay=timedelta(0)), 10**9) == 0
    assert math.isfinite(backoff(Retry(max_delay=math.inf), 10**9))


@pytest.mark.parametrize(
    "options",
    [
        {"attempts": 0},
        {"attempts": 1.5},
        {"delay": -1},
        {"delay": "1"},
        {"factor": 0.5},
        {"max_delay": math.nan},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(ConfigurationError, match=next(iter(options))):
        Retry(**options)
