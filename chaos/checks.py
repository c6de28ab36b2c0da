"""The guarantees, as functions that yield what is wrong with the evidence of a run."""

from collections import Counter, defaultdict
from itertools import pairwise

from chaos.control_checks import limits, notice_order, notices, schedule
from chaos.evidence import FOLLOWED, NEWER
from chaos.workflow_checks import workflows

_WIRE_STEPS = {False: ["reserve", "convert", "deliver"], True: ["reserve", "convert", "revert", "release"]}
_ENDINGS = {"early": [["paid"]], "never": [["expired"]], "asked": [["paid"], ["expired"]]}


def once(found):
    """Each acknowledged message took effect exactly once, and nothing else took any."""
    logged = Counter(message.id for message in found.log)
    cancelled = {o["id"] for o in found.orders if o.keys() & {"timer", "expires", "abort"}}
    for order in found.orders:
        # A command that is cancelled before it is routed leaves the log, or never joins it.
        if logged[order["id"]] != 1 and (logged[order["id"]] or order["id"] not in cancelled):
            yield f"{order['id']} is in the log {logged[order['id']]} times"
    for order in found.rolled_back:
        if logged[order["id"]]:
            yield f"{order['id']} was rolled back, and is in the log"
    for (id, handler), count in Counter(outcome[:2] for outcome in found.outcomes).items():
        if count > 1:
            yield f"{handler} finished {id} {count} times"

    effects = defaultdict(list)
    for message in found.log:
        data = message.data
        if message.name == "Moved":
            effects[data["ref"]].append((_account(message), data["cents"]))
        elif message.name in ("Posted", "Ask", "Approved"):
            effects[data["ref"]].append((message.name, 0))
    for book, _, ref, cents, _ in found.entries:
        effects[ref].append((f"book {book}", cents))
    rejected = {id for id, _, state in found.outcomes if state == "rejected"}
    expected = defaultdict(list)
    for order in found.orders:
        expected[order["ref"]] += _effects(order, order["id"] in rejected)
    for ref in sorted(effects.keys() | expected.keys()):
        had, due = Counter(effects[ref]), Counter(expected[ref])
        if had - due:
            yield f"{ref} had effects too many: {list((had - due).elements())}"
        if due - had:
            yield f"{ref} lacks the effects {list((due - had).elements())}"


def _effects(order, rejected):
    match order:
        case {"kind": "deposit"}:
            return [(order["target"], order["cents"])]
        case {"kind": "transfer"} if not rejected:
            return [(order["source"], -order["cents"]), (order["target"], order["cents"])]
        case {"kind": "post" | "charge", "source": source, "target": target, "cents": cents}:
            return [(f"book {source}", -cents), (f"book {target}", cents), ("Posted", 0)]
        case {"kind": "pay", "approval": "asked"}:
            return [("Ask", 0), ("Approved", 0)]
        case {"kind": "approve"}:
            return [("Approved", 0)]
    return []


def processes(found):
    """Each saga ended once, and each slip took its steps, or undid them, once and in order."""
    endings, steps, results = defaultdict(list), defaultdict(list), defaultdict(list)
    for message in found.log:
        if message.name == "PaymentEnded":
            endings[message.data["ref"]].append(message.data["how"])
        elif message.name == "WireStep":
            steps[message.data["ref"]].append((message.data["number"], message.data["step"]))
        elif message.name.endswith(("SlipCompleted", "SlipFailed")):
            results[message.data["slip_id"]].append(message.name.endswith("SlipFailed"))
    known = {order[field] for order in found.orders for field in ("ref", "id")}
    for stray in sorted((endings.keys() | steps.keys() | results.keys()) - known):
        yield f"{stray} ran as a process, and nobody ordered it"
    for order in found.orders:
        ref = order["ref"]
        if order["kind"] == "pay" and endings[ref] not in _ENDINGS[order["approval"]]:
            yield f"the payment {ref}, with approval {order['approval']!r}, ended as {endings[ref]}"
        if order["kind"] == "wire":
            if steps[ref] != list(enumerate(_WIRE_STEPS[order["refused"]], 1)):
                yield f"the wire {ref} took the steps {steps[ref]}"
            if results[order["id"]] != [order["refused"]]:
                yield f"the wire {ref} ended {len(results[order['id']])} times, or in the wrong way"


def log_order(found):
    """The log keeps the order of each sender and of each stream."""
    positions = {message.id: message.position for message in found.log}
    prompt = (order for order in found.orders if order["id"] in positions and "delay" not in order)
    for first, second in pairwise(prompt):
        if first["sender"] == second["sender"] and positions[first["id"]] > positions[second["id"]]:
            yield f"{first['id']} was sent before {second['id']}, and is behind it in the log"
    versions = Counter()
    for message in found.log:
        if message.stream:
            if message.version != versions[message.stream] + 1:
                yield f"{message.stream} has version {message.version} after {versions[message.stream]}"
            versions[message.stream] = message.version


def latecomers(found):
    """The commands that may have waited while no worker knew them.

    They join their lines at the back, though in order with others of their name.
    """
    samples, stretches = found.samples, []
    for index, (before, after) in enumerate(pairwise(samples)):
        if set(before["leases"]).isdisjoint(after["leases"]):
            # One sample on, for a tick that began before the new lease and had yet to commit.
            stretches.append((before["routed"], samples[min(index + 2, len(samples) - 1)]["head"]))
    return {
        message.id
        for message in found.log
        if message.name in NEWER
        and any(routed[message.name] < message.position <= head for routed, head in stretches)
    }


def key_order(found):
    """On every key, commands took effect one at a time and in the order of the log."""
    names = ("Transfer", "Deposit", "Post", "Charge")
    commands = {message.data["ref"]: message for message in found.log if message.name in names}
    lines = defaultdict(list)
    moves = sorted((m for m in found.log if m.name == "Moved"), key=lambda m: m.version)
    effects = [(f"account:{_account(message)}", message.data["ref"]) for message in moves]
    effects += [(f"book:{book}", ref) for book, _, ref, _, _ in found.entries]
    for key, ref in effects:
        if ref in commands:
            lines[key].append(commands[ref])
        else:
            yield f"on {key}, {ref} took effect with no command in the log"
    late = latecomers(found)
    for key, line in lines.items():
        latest = {}  # by name
        for second in line:
            for first in latest.values():
                if first.position > second.position and (first.name == second.name or second.id not in late):
                    yield f"on {key}, {first.id} overtook {second.id}"
            latest[second.name] = second
    for (book, line), count in Counter(entry[:2] for entry in found.entries).items():
        if count > 1:
            yield f"{count} handlers held book:{book} at once, at line {line}"


def money(found):
    """The balances are those of a bank that takes the orders one by one, as they joined their lines."""
    orders = {order["id"]: order for order in found.orders if order["kind"] in ("deposit", "transfer")}
    expected = Counter()
    for order in (orders[id] for id, _, _ in found.outcomes if id in orders):
        if order["kind"] == "transfer":
            if expected[order["source"]] < order["cents"]:
                continue
            expected[order["source"]] -= order["cents"]
        expected[order["target"]] += order["cents"]
    balances = Counter()
    for message in found.log:
        if message.name == "Moved":
            balances[_account(message)] += message.data["cents"]
            if message.data["balance"] != balances[_account(message)]:
                yield f"{message.data['ref']} saw a wrong balance in {message.stream}"
    for account in sorted(expected.keys() | balances.keys()):
        if balances[account] != expected[account]:
            yield f"{account} holds {balances[account]}, not {expected[account]}"
    deposited = sum(order["cents"] for order in orders.values() if order["kind"] == "deposit")
    if balances.total() != deposited:
        yield f"the accounts hold {balances.total()}, and {deposited} was deposited"
    if total := sum({book: balance for book, _, _, _, balance in found.entries}.values()):
        yield f"the books add up to {total}, not 0"


def views(found):
    """The view and the projection equal a fresh fold of the log."""
    statements, turnover = {}, Counter()
    for message in found.log:
        if message.name == "Moved":
            statement = statements.setdefault(_account(message), {"balance": 0, "digest": 0, "moves": 0})
            statement["balance"] += message.data["cents"]
            statement["digest"] = (statement["digest"] * 31 + message.data["cents"]) % 1_000_000_007
            statement["moves"] += 1
        elif message.name == "Posted":
            turnover[message.data["target"]] += message.data["cents"]
    for name, kept, fresh in (
        ("statement", found.statements, statements),
        ("turnover", found.turnover, turnover),
    ):
        for id in sorted(kept.keys() | fresh.keys()):
            if kept.get(id) != fresh.get(id):
                yield f"the {name} of {id} is {kept.get(id)}, not {fresh.get(id)}"


def gaps(found):
    """The live reader saw each of its events, once and in order."""
    events = [(message.position, message.id) for message in found.log if message.name in FOLLOWED]
    missed = sorted(set(events) - set(found.seen))
    reached = max((position for position, _ in found.seen), default=0)
    for position, id in missed:
        yield f"the reader {'skipped' if position < reached else 'never reached'} {id} at {position}"
    if not missed and found.seen != events:
        yield "the reader saw an event twice, out of order, or one that is not in the log"


def attempts(found):
    """No fault made a handler fail."""
    for error, count in Counter(found.failures).items():
        if "planned failure" not in error:
            yield f"{count} attempts failed with {error}"


def stuck(found):
    """Nothing is left to do, and nothing is a dead letter."""
    for kind, count in found.unfinished.items():
        yield f"{count} {kind} are left"


def _account(message):
    return message.stream.removeprefix("Account/")


def erasures(found):
    """Each erased customer's address is gone, after the work that needed it. Every other one has stayed."""
    announced = {each.data["id"] for each in found.log if each.name == "postroom.SubjectErased"}
    for data in (each.data for each in found.log if each.name == "SignedUp"):
        customer, is_erased = data["customer"], data["customer"].endswith(".erased")
        if data["email"] != ("" if is_erased else f"{customer}@bank.example"):
            yield f"{customer} has the address {data['email']!r}"
        if not data["had_email"]:
            yield f"{customer} was erased before it had signed up"
        if is_erased != (customer in announced):
            yield f"SubjectErased was {'not ' if is_erased else ''}published for {customer}"


CHECKS = (
    *(once, processes, workflows, log_order, key_order, money, views, gaps),
    *(limits, notices, notice_order, schedule, erasures, attempts, stuck),
)


def check(found):
    return {each.__name__.replace("_", " "): list(each(found)) for each in CHECKS}
