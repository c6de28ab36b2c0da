import asyncio
from decimal import Decimal

import pytest
from sqlalchemy import create_engine
from sqlalchemy.orm import Session

from examples.fastapi_orders.orders import Base, Order, OrderPlaced, Product, Restock, app
from postroom.testing import Harness


@pytest.fixture
def engine(url):
    engine = create_engine(url.replace("postgresql://", "postgresql+psycopg://", 1))
    Base.metadata.create_all(engine)
    yield engine
    engine.dispose()


async def test_of_two_orders_for_the_last_lamps_one_gets_them(url, engine):
    with Session(engine) as session, session.begin():
        session.add_all(Order(id=id, sku="LAMP", quantity=2) for id in (1, 2))
    async with Harness(app, url=url) as bus:
        await bus.call(Restock("LAMP", 3, Decimal("19.95")))
        await asyncio.gather(bus.publish(OrderPlaced(1, "LAMP")), bus.publish(OrderPlaced(2, "LAMP")))
    with Session(engine) as session:
        assert {session.get_one(Order, id).status for id in (1, 2)} == {"reserved", "out of stock"}
        assert session.get_one(Product, "LAMP").stock == 1
