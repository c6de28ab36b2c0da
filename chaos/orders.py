"""The seeded orders that senders give the bank, as plain data."""

import random

_MIX = {"transfer": 58, "deposit": 24, "post": 5, "charge": 2, "pay": 8, "approve": 1}


def batch(seed, sender, number, accounts):
    """Orders that are sent together. The same arguments give the same orders."""
    rng = random.Random(f"{seed}/{sender}/{number}")
    prefix = f"{sender}.{number}"
    if rng.random() < 0.2:
        return [{"kind": "wire", "ref": f"{prefix}.0", "refused": rng.random() < 0.4}]
    size = rng.choice([1, 4, 12, 40])
    orders = []
    while len(orders) < size:
        ref = f"{prefix}.{len(orders)}"
        [kind] = rng.choices(list(_MIX), list(_MIX.values()))
        if kind != "approve":
            orders.append({"kind": kind, "ref": ref, **_fields(kind, rng, accounts)})
        elif len(orders) + 2 <= size:
            orders += [{"kind": kind, "ref": ref}, {"kind": "pay", "ref": ref, "approval": "early"}]
    return orders


def message_id(order):
    return f"{order['kind']}:{order['ref']}"


def _fields(kind, rng, accounts):
    if kind == "pay":
        return {"approval": rng.choice(["asked", "asked", "asked", "never"])}
    source = target = None
    while source == target:
        # Skewed, so that some keys are hot.
        among = accounts if kind in ("transfer", "deposit") else accounts // 5
        source, target = (f"a{int(among * rng.random() ** 1.5)}" for _ in range(2))
    cents = rng.randint(1, 5000)
    if kind == "deposit":
        return {"target": target, "cents": cents}
    fields = {"source": source, "target": target, "cents": cents}
    return {**fields, "flaky": rng.random() < 0.005} if kind == "transfer" else fields
