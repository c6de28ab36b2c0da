"""What a run left behind, read with plain SQL and JSON. Nothing here or in the checks imports postroom."""

import json
from typing import NamedTuple

from chaos import journal
from chaos.pruned import whole

FOLLOWED = ("Posted", "Approved", "PaymentEnded")  # by the live reader
LAST_FOLLOWED = f"SELECT max(position) FROM postroom.log WHERE name IN {FOLLOWED}"
NEWER = ("Transfer", "Charge")  # the names that need a worker of the new release
_LAST = "(SELECT max(position) FROM postroom.log l WHERE l.name = {}.name)"
# Leaves out the schedule's messages, which go on while all else is stuck.
_ORDERED = "name NOT IN ('Beat', 'Beaten', 'postroom.schedules.bank')"
PROGRESS = (
    f"SELECT (SELECT count(*) FROM postroom.deliveries WHERE {_ORDERED}), head,"
    " (SELECT sum(CASE WHEN position < head THEN position ELSE head END)"
    " FROM postroom.read_model_checkpoints)"
    f" FROM (SELECT max(position) AS head FROM postroom.log WHERE {_ORDERED}) AS ordered"
)
_UNFINISHED = {
    "deliveries": "postroom.deliveries",
    "turns": "postroom.key_queue",
    "timers": "postroom.delayed_messages",
    "erasures": "postroom.process_states WHERE collection = 'erasure'",
    "cursors behind the log": f"postroom.routing_cursors c WHERE position < {_LAST.format('c')}",
    "read models behind the log": (
        "postroom.read_model_checkpoints c JOIN postroom.read_model_events f"
        " ON (f.model, f.version) = (c.model, c.version)"
        " WHERE c.version = (SELECT max(version) FROM postroom.read_model_checkpoints WHERE model = c.model)"
        f" AND state <> 'retired' AND (state <> 'serving' OR position < {_LAST.format('f')})"
    ),
}


class Logged(NamedTuple):
    position: int
    id: str
    name: str
    data: dict
    stream: str | None
    version: int | None  # in its stream


class Evidence(NamedTuple):
    orders: list  # acknowledged, each sender's in the order sent, with `id` and `sender`
    rolled_back: list
    aborted: set  # the ids for which abort returned True
    log: list
    outcomes: list  # message id, handler, state; in the order of routing
    loans: dict  # by the id of the workflow's command: state, code, result
    entries: list  # book, line, ref, cents, balance; in order
    statements: dict  # the view's documents
    turnover: dict
    seen: list  # by the live reader: position, id
    failures: list  # the errors of failed attempts
    unfinished: dict
    samples: list  # of the leases, in order


def unfinished(store):
    """The unfinished work by kind, in one snapshot."""
    sources = dict(_UNFINISHED)
    if store.name == "postgres":
        sources["messages without a position"] = "postroom.unnumbered_messages"
    [counts] = store.rows(
        "SELECT " + ", ".join(f"(SELECT count(*) FROM {rows})" for rows in sources.values())
    )
    return {kind: count for kind, count in zip(sources, counts, strict=True) if count}


def sample(store):
    """In one snapshot: the new release's leases, the end of the log, and how far NEWER are routed."""
    cursors = ", ".join(
        f"(SELECT position FROM postroom.routing_cursors WHERE name = '{name}')" for name in NEWER
    )
    rows = store.rows(
        f"SELECT worker, (SELECT max(position) FROM postroom.log), {cursors}"
        " FROM (SELECT 1) AS one LEFT JOIN postroom.worker_capabilities ON name = 'Charge'"
    )
    head, *routed = (position or 0 for position in rows[0][1:])
    leases = [row[0] for row in rows if row[0]]
    return {"leases": leases, "head": head, "routed": dict(zip(NEWER, routed, strict=True))}


def seen(folder):
    return [tuple(record) for path in folder.glob("*.seen") for record in journal.read(path)]


def gather(store, folder):
    orders = {"acknowledged": [], "rolled back": []}
    for path in sorted(folder.glob("*.sent")):
        for record in journal.read(path):
            if record["is"] == "tried":
                batch = [
                    {**o, "id": f"{o['kind']}:{o['ref']}", "sender": path.stem} for o in record["orders"]
                ]
            else:
                orders[record["is"]] += batch
    log = store.rows(
        "SELECT position, id, m.name, CAST(payload AS text), stream, stream_version"
        f" FROM {whole('log')} l JOIN {whole('messages')} m ON m.seq = l.seq ORDER BY position"
    )
    statements = store.rows(
        "SELECT id, CAST(body AS text) FROM postroom.read_model_documents d"
        " JOIN postroom.read_model_checkpoints c ON c.generation = d.generation"
        " WHERE model = 'Statement' AND version = 2 AND state = 'serving'"
    )
    loans = store.rows(
        "SELECT id, state, code, CAST(result AS text)"
        f" FROM {whole('outcomes')} o JOIN {whole('messages')} m ON m.seq = o.seq WHERE name = 'Lend'"
    )
    return Evidence(
        orders=orders["acknowledged"],
        rolled_back=orders["rolled back"],
        aborted={id for path in folder.glob("*.aborted") for id in journal.read(path)},
        log=[Logged(*row[:3], json.loads(row[3]), *row[4:]) for row in log],
        outcomes=store.rows(
            f"SELECT id, handler, state FROM {whole('outcomes')} o JOIN {whole('messages')} m"
            " ON m.seq = o.seq ORDER BY delivery"
        ),
        loans={id: tuple(ending) for id, *ending in loans},
        entries=store.rows("SELECT book, line, ref, cents, balance FROM entries ORDER BY book, line"),
        statements={id: json.loads(body) for id, body in statements},
        turnover=dict(store.rows("SELECT book, cents FROM turnover")),
        seen=seen(folder),
        failures=[error for (error,) in store.rows(f"SELECT error FROM {whole('failures')} f")],
        unfinished=unfinished(store),
        samples=journal.read(folder / "samples"),
    )
