from itertools import count

import pytest

from tests.support.bus import is_sqlite


@pytest.fixture
def new_url(url, request, tmp_path):
    """new_url() gives an empty database each time. The test runs once for each store."""
    numbers = count()

    def new_url():
        if is_sqlite(url):
            return f"sqlite:///{tmp_path}/{next(numbers)}.db"
        request.getfixturevalue("postgres_schema").reset()
        return url

    return new_url
