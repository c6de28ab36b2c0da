"""Checks the shop's views against totals that were found another way."""

from collections import Counter

from postroom.demo.reports import OrderStatus, ProductSales
from postroom.demo.run import Totals


async def read_all(bus, kind):
    documents = await bus.views.find(kind, limit=500)
    while documents and (more := await bus.views.find(kind, cursor=documents[-1].id, limit=500)):
        documents += more
    return {each.id: each for each in documents}


async def check_views(bus, totals):
    """Returns the documents of both views."""
    orders, products = await read_all(bus, OrderStatus), await read_all(bus, ProductSales)
    statuses = Counter(order.status for order in orders.values())
    assert statuses.keys() <= {"shipped", "rejected", "cancelled"}
    units = sum(product.units for product in products.values())
    revenue = sum(product.revenue for product in products.values())
    shipped, cancelled = statuses["shipped"], statuses["cancelled"]
    assert Totals(shipped + cancelled, statuses["rejected"], units, revenue, shipped, cancelled) == totals
    assert sum(order.total for order in orders.values() if order.status == "shipped") == totals.billed
    return orders, products
