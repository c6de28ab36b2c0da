"""The checks of workflows."""

import json
from collections import Counter, defaultdict

_CALLS = ("Pledge", "Review", "Reverse")
_STEPS = {1: ["house", "car", "grant"], 2: ["house", "car", "score", "grant"]}  # by version


def workflows(found):
    """Each run sent each command once, took the steps of its version, and ended as those say."""
    versions, effects, sent = defaultdict(list), defaultdict(list), Counter()
    for message in found.log:
        data = message.data
        if message.name == "LoanBegan":
            versions[data["ref"]].append(data["version"])
        elif message.name == "LoanStep":
            effects[data["ref"]].append((data["step"], data["receipt"]))
        elif message.name in _CALLS:
            sent[data["ref"], data["step"]] += 1
    for (ref, step), count in sent.items():
        if count > 1:
            yield f"the loan {ref} sent {step!r} {count} times"
    kinds = defaultdict(set)
    for order in found.orders:
        kinds[order["ref"]].add(order["kind"])
    for stray in sorted(ref for ref in versions.keys() | effects.keys() if "lend" not in kinds[ref]):
        yield f"{stray} ran as a workflow, and nobody ordered it"
    for order in (each for each in found.orders if each["kind"] == "lend"):
        ref, ending = order["ref"], found.loans.get(order["id"])
        if len(versions[ref]) != 1:
            yield f"the loan {ref} began {len(versions[ref])} times"
        elif ending is None:
            yield f"the loan {ref} has not ended"
        elif not _is_right(order, kinds[ref], _STEPS[versions[ref][0]], effects[ref], *ending):
            yield f"the loan {ref}, at version {versions[ref][0]}, took {effects[ref]} and ended as {ending}"


def _is_right(order, kinds, steps, effects, state, code, result):
    receipts = {step: receipt for step, receipt in effects if step in steps}
    done = [(step, receipts[step]) for step in steps if step in receipts]
    if effects[: len(done)] != done:
        return False
    undos, possible = effects[len(done) :], steps[: 2 if "sign" not in kinds else -order["refused"] or None]
    if state == "done":
        return (
            list(receipts) == possible == steps and not undos and json.loads(result) == [*receipts.values()]
        )
    if undos != [(f"undo {step}", receipt) for step, receipt in reversed(done)]:
        return False
    if code == "cancelled":
        return "call_off" in kinds and receipts.keys() <= set(possible)
    return code == "refused" and order["refused"] and list(receipts) == steps[:-1]
