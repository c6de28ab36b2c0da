"""The checks of limits, batches, cancellations and schedules."""

from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import pairwise

from chaos.rules import BATCH, BEAT, CONCURRENCY, RATE, RATE_SPAN, WORKERS

NOTICES = ("phone", "text", "letter")


def limits(found):
    """Among the calls that committed, no limit had too many at once, or too many starts in its span."""
    calls = defaultdict(set)
    for each in _notified(found):
        for key in each["limits"]:
            calls[key].add((each["began"], each["ended"], each["call"]))
    for key, spans in calls.items():
        name = key.partition("/")[0]
        if most := CONCURRENCY.get(name):
            running = []
            for began, ended, call in sorted(spans):
                running = [*(end for end in running if end > began), ended]
                if len(running) > most:
                    yield f"{key} had {len(running)} calls at once when {call} began"
        if rate := RATE.get(name):
            starts = sorted(began for began, _, _ in spans)
            for index, start in enumerate(starts):
                # Each worker may have been stopped between one start and its reading of the clock.
                if (count := bisect_left(starts, start + RATE_SPAN) - index) > rate + WORKERS:
                    yield f"{key} had {count} starts in {RATE_SPAN} s from {start}"


def notices(found):
    """Each notice went out once, or was cancelled for a reason of its own and left nothing."""
    sent = Counter(each["ref"] for each in _notified(found))
    codes = defaultdict(list)
    for message in found.log:
        if message.name.endswith("CommandFailed"):
            codes[message.data["command_id"]].append(message.data["code"])
    orders = [order for order in found.orders if order["kind"] in NOTICES]
    last = {order["timer"]: order for order in orders if "timer" in order}
    for order in orders:
        id = order["id"]
        endings = [] if id in found.aborted else [(1, [])]
        if "abort" in order:
            endings.append((0, ["aborted"]))
        if "expires" in order and id not in found.aborted:
            endings.append((0, ["expired"]))
        if "timer" in order and last[order["timer"]] is not order:
            endings.append((0, []))
        if (sent[order["ref"]], codes[id]) not in endings:
            yield f"{id} went out {sent[order['ref']]} times, and failed with {codes[id]}"
    for stray in sorted(sent.keys() - {order["ref"] for order in orders}):
        yield f"{stray} went out, and nobody ordered it"


def notice_order(found):
    """A customer's notices went out one call at a time, in log order. No batch was too large or mixed."""
    commands = {m.data["ref"]: m for m in found.log if m.name.lower() in NOTICES}
    lines, batches = defaultdict(list), defaultdict(list)
    for each in _notified(found):
        if command := commands.get(each["ref"]):
            batches[each["call"]].append(command.data["branch"])
            for customer in command.data["customers"]:
                lines[customer].append((command.position, each))
    for customer, line in lines.items():
        for (before, first), (after, second) in pairwise(line):
            if before > after:
                yield f"for {customer}, {first['ref']} overtook {second['ref']}"
            elif first["call"] != second["call"] and second["began"] < first["ended"]:
                yield f"for {customer}, {first['ref']} and {second['ref']} ran at once"
    for call, branches in batches.items():
        if len(branches) > BATCH or len(set(branches)) > 1:
            yield f"the batch of {call} had the branches {branches}"


def schedule(found):
    """Each due time from the first to the last was served once, in order."""
    served = [message.data["due"] for message in found.log if message.name == "Beaten"]
    if not served:
        yield "no due time was served"
    for first, second in pairwise(served):
        if (steps := round((second - first) / BEAT, 3)) != 1:
            yield f"after {first}, due times were {'lost' if steps > 1 else 'repeated'}: next came {second}"


def _notified(found):
    return [message.data for message in found.log if message.name == "Notified"]
