import pytest

from tests.support.bus import Gate
from tests.support.slips import Shop


@pytest.fixture
def app():
    shop = Shop()
    shop.gate = Gate()
    return shop
