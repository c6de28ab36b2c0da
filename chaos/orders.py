"""The seeded orders that senders give the bank, as plain data."""

import random

from chaos.control_checks import NOTICES

_MIX = {"transfer": 58, "deposit": 24, "post": 5, "charge": 2, "pay": 8, "approve": 1}


def batch(seed, sender, number, accounts):
    """Orders that are sent together. The same arguments give the same orders."""
    rng = random.Random(f"{seed}/{sender}/{number}")
    prefix = f"{sender}.{number}"
    if number % 6 == 1:
        return _loans(rng, prefix)
    if rng.random() < 0.2:
        return [{"kind": "wire", "ref": f"{prefix}.0", "refused": rng.random() < 0.4}]
    if rng.random() < 0.2:
        return _notices(rng, prefix, accounts)
    size = rng.choice([1, 4, 12, 40])
    orders = []
    while len(orders) < size:
        ref = f"{prefix}.{len(orders)}"
        [kind] = rng.choices(list(_MIX), list(_MIX.values()))
        if kind != "approve":
            # Every fourth batch moves money among a few accounts, whose lines get long enough for runs.
            is_hot = number % 4 == 3 and kind in ("transfer", "deposit")
            orders.append({"kind": kind, "ref": ref, **_fields(kind, rng, 6 if is_hot else accounts)})
        elif len(orders) + 2 <= size:
            orders += [{"kind": kind, "ref": ref}, {"kind": "pay", "ref": ref, "approval": "early"}]
    return orders


def message_id(order):
    return f"{order['kind']}:{order['ref']}"


def _loans(rng, prefix):
    """Each is signed before its start, after it or never. The unsigned and some others are called off."""
    orders = []
    for index in range(rng.choice([3, 8])):
        ref = f"{prefix}.{index}"
        lend = {"kind": "lend", "ref": ref, "vault": f"v{rng.randrange(3)}", "refused": rng.random() < 0.3}
        sign = {"kind": "sign", "ref": ref}
        own = rng.choice([[sign, lend], [lend, sign], [lend, sign], [lend]])
        if sign not in own or rng.random() < 0.3:
            own.append({"kind": "call_off", "ref": ref, "after": rng.choice([0, 0.1, 0.3, 1])})
        orders += own
    return orders


def _notices(rng, prefix, accounts):
    """A burst for a few customers. Some notices replace one another, expire, or are aborted."""
    usual = rng.choice(NOTICES)
    # A longer run has more of both, or one rate would set its length.
    branches = [f"b{number}" for number in rng.sample(range(accounts // 50), 2)]
    customers = [f"c{number}" for number in rng.sample(range(accounts // 10), 12)]
    orders = []
    for index in range(rng.choice([4, 10, 20])):
        order = {
            "kind": rng.choice([usual, usual, *NOTICES]),
            "ref": f"{prefix}.{index}",
            "branch": rng.choices(branches, [4, 1])[0],
            "customers": rng.sample(customers, rng.choice([0, 0, 1, 1, 2])),
            "trouble": rng.choice([""] * 20 + ["flaky", "busy", "throttled"]),
        }
        terms = [
            {"priority": rng.choice([-1, 5])},
            {"timer": prefix},
            {"timer": prefix, "delay": 0.05, "timer_cap": 0.2},
            {"expires": rng.choice([0.05, 0.5])},
            {"abort": rng.choice([0, 0.02])},  # seconds after the send
        ]
        orders.append(order | rng.choice([{}] * 7 + terms))
    return orders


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
