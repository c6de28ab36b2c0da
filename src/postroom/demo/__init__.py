"""A small shop, written against the public API alone. Its domains share nothing but messages."""

from postroom import App
from postroom.demo import (
    accounting,
    audit,
    bank,
    carrier,
    checkout,
    delivery,
    inventory,
    payment,
    reports,
    sales,
    shipping,
    warehouse,
)

MODULES = (
    sales.module,
    inventory.module,
    checkout.module,
    payment.module,
    delivery.module,
    accounting.module,
    warehouse.module,
    shipping.module,
    audit.module,
    reports.module,
    bank.module,
    carrier.module,
)

app = App("shop")
app.include(*MODULES)
