from functools import partial

import pytest

from tests.support.releases import extract_release

pytest.register_assert_rewrite("tests.formats.shop_checks")


@pytest.fixture(scope="session")
def _release_1(tmp_path_factory):
    return extract_release(1, tmp_path_factory.mktemp("release"))


@pytest.fixture
def spawn_release_1(spawn, _release_1):
    """As `spawn`, with the real release of format 1 as postroom."""
    return partial(spawn, env=_release_1)
