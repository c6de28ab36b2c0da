"""Breaks a copy of postroom in one way at a time, and expects a check to notice."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

import click

from chaos.faults import FAULTS

ROOT = Path(__file__).parent.parent
TRIES = 6


class Break(NamedTuple):
    # By store: the check that must notice, and words of its finding that no mere delay could cause.
    signs: dict[str, tuple[str, str]]
    faults: list[str]  # those that bring it out
    patches: dict[str, list[tuple[str, str, str]]]  # by store: file under storage/<store>, old text, new text
    messages: int = 400


def _in_both(file, old, new):
    return {store: [(file, old, new)] for store in FAULTS}


BREAKS = {
    # A worker that has lost a delivery may still commit it.
    "fencing": Break(
        dict.fromkeys(FAULTS, ("once", "effects too many")),
        ["expire-worker"] * 3,
        {
            "postgres": [("functions/1_commit.sql", "IF fenced IS NOT NULL THEN", "IF false THEN")],
            "sqlite": [
                (
                    "commit.py",
                    "    if len(keyed) < len(finishes):",
                    "    finishes = [f for f in finishes if f.delivery in keyed]\n    if False:",
                )
            ],
        },
    ),
    # A delivery waits for its first key alone.
    "key-order": Break(
        dict.fromkeys(FAULTS, ("key order", "overtook")),
        [],
        {
            "postgres": [("functions/3_routing.sql", "unnest(keys || links)", "unnest(keys[:1] || links)")],
            "sqlite": [("routing.py", "(e.keys or ()) +", "(e.keys or ())[:1] +")],
        },
    ),
    # An id that is sent again is stored again.
    "deduplication": Break(
        dict.fromkeys(FAULTS, ("once", "is in the log 2 times")),
        [],
        {
            "postgres": [
                (
                    "schema.sql",
                    'id text COLLATE "C" NOT NULL UNIQUE',
                    'id text COLLATE "C"',
                ),
                ("functions/1_commit.sql", "ON CONFLICT (id) DO NOTHING", ""),
            ],
            "sqlite": [
                ("schema.sql", "id TEXT NOT NULL UNIQUE", "id TEXT"),
                ("commit.py", "if m.id not in stored", ""),
            ],
        },
    ),
    # PostgreSQL: positions follow the inserts, not the commits. SQLite: each commit is numbered backwards.
    "numbering": Break(
        {"postgres": ("gaps", "skipped"), "sqlite": ("log order", "is behind it")},
        ["hold-then-commit"] * 3,
        {
            "postgres": [
                ("functions/2_numbering.sql", "nextval('postroom.positions')", "seq"),
                ("functions/2_numbering.sql", "IF floor > drawn", "IF false"),
                (
                    "functions/5_tick.sql",
                    "nextval('postroom.positions')",
                    "nextval('postroom.messages_seq_seq')",
                ),
            ],
            "sqlite": [("commit.sql", "due_at IS NULL ORDER BY seq", "due_at IS NULL ORDER BY seq DESC")],
        },
    ),
    # A limit admits twice its concurrency.
    "concurrency": Break(
        dict.fromkeys(FAULTS, ("limits", "calls at once")),
        [],
        _in_both(
            "../../engine/pacing.py", "limit.concurrency, pace", "2 * (limit.concurrency or 0) or None, pace"
        ),
    ),
    # A limit admits ten times its rate.
    "rate": Break(
        dict.fromkeys(FAULTS, ("limits", "starts in")),
        [],
        _in_both("../../engine/pacing.py", "limit.concurrency, pace", "limit.concurrency, pace // 10"),
        messages=1000,  # so that a backlog waits for the rate
    ),
    # A command that is replaced, expires or is aborted never passes its keys on.
    "debounce": Break(
        dict.fromkeys(FAULTS, ("notices", "went out 0 times")),
        [],
        {
            "postgres": [("functions/9_cancellation.sql", "WHERE d.holds_keys AND", "WHERE false AND")],
            "sqlite": [("cancellation.sql", "AND holds_keys AND", "AND false AND")],
        },
    ),
    # A cancelled workflow does not undo the calls that it had to wait for.
    "undo": Break(
        dict.fromkeys(FAULTS, ("workflows", "ended as ('rejected', 'cancelled'")),
        [],
        _in_both("../../workflows/machine.py", "if call.undo:", "if call.undo and not self.is_stopping:"),
    ),
    # A schedule drops the due times that passed while it was held up.
    "due-times": Break(
        dict.fromkeys(FAULTS, ("schedule", "were lost")),
        ["roll-back-release", "expire-worker", "pause-handler"] * 2,
        _in_both(
            "../../schedules/state.py",
            'if definition.missed != "all":\n                due,',
            "if True:\n                due,",
        ),
    ),
}


def broken_copy(name, store, folder):
    """Copies the package into `folder`, and patches it."""
    shutil.copytree(ROOT / "src/postroom", folder / "postroom")
    for file, old, new in BREAKS[name].patches[store]:
        path = folder / "postroom/storage" / store / file
        text = path.read_text()
        if text.count(old) != 1:
            raise click.ClickException(
                f"The patch for {name} no longer applies: {store}/{file} has {old!r} "
                f"{text.count(old)} times. Update it in chaos/breaks.py."
            )
        path.write_text(text.replace(old, new))


def violations(name, store, seed):
    """What the checks find in a run on the broken copy."""
    faults = BREAKS[name].faults
    with tempfile.TemporaryDirectory(prefix="postroom-broken-") as folder:
        broken_copy(name, store, Path(folder))
        command = [sys.executable, "-m", "chaos", "--json", f"--store={store}", f"--seed={seed}"]
        command += [f"--messages={BREAKS[name].messages}", f"--faults={len(faults)}"]
        command += [f"--only={fault}" for fault in faults]
        command += [f"--keep={folder}", "--patience=10"]  # a broken bank may never come to rest
        paths = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        return verdict(command, PYTHONPATH=paths)["violations"]


def verdict(command, **variables):
    """The JSON that a run prints."""
    environment = {**os.environ, **variables}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=PIPE, stderr=PIPE, text=True) as process:
        try:
            output, errors = process.communicate()
        finally:
            process.terminate()  # not killed, so that it ends its processes and its server
            process.wait()
    if not output:
        raise click.ClickException(f"The run gave no verdict:\n{errors}")
    return json.loads(output)


def catch(name, store, seed=1):
    """The first seed from this one on that shows the break's sign, that finding, and all the violations.

    A break shows only if a race goes the wrong way, which no seed can promise.
    """
    check, words = BREAKS[name].signs[store]
    for each in range(seed, seed + TRIES):
        found = violations(name, store, each)
        for finding in found[check]:
            if words in finding:
                return each, finding, found
    return None
